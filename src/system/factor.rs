//! Merges transitions that look alike, so that a thread's choice between them is made only when it shows.
//!
//! Otherwise each such thread would double the sets of markings that a sequence of labels can leave.

use std::collections::BTreeMap;

use ahash::AHashMap;

use super::net::{Effect, Net, PlaceId, Places, StandIn, Transition};

/// Remembers the choices that it has made places for, so that a loop leads back to the same place.
#[derive(Default)]
pub(super) struct Factoring {
    undecided: AHashMap<Vec<Places>, PlaceId>,
}

impl Factoring {
    /// Replaces transitions with the same inputs and label by one, followed by a hidden choice of what they do
    /// differently. Says whether there were any.
    pub fn apply(&mut self, net: &mut Net) -> bool {
        let mut alike = BTreeMap::<_, Vec<usize>>::new();
        for (id, transition) in net.transitions.iter().enumerate() {
            if let Effect::Makes(label) = transition.effect {
                alike.entry((transition.inputs.clone(), label)).or_default().push(id);
            }
        }
        let mut kept = vec![true; net.transitions.len()];
        for ids in alike.into_values().filter(|ids| ids.len() > 1) {
            let mut rests: Vec<Places> = ids.iter().map(|&id| net.transitions[id].outputs.clone()).collect();
            let mut shared = Places::new();
            for place in rests[0].clone() {
                let positions: Option<Vec<usize>> =
                    rests.iter().map(|rest| rest.iter().position(|&it| it == place)).collect();
                if let Some(positions) = positions {
                    rests.iter_mut().zip(positions).for_each(|(rest, at)| _ = rest.remove(at));
                    shared.push(place);
                }
            }
            rests.sort_unstable();
            rests.dedup();
            let like = net.transitions[ids[0]].inputs[0];
            let undecided = (rests.len() > 1).then(|| self.place_for(net, rests, like));
            net.transitions[ids[0]].outputs = undecided.into_iter().chain(shared).collect();
            ids[1..].iter().for_each(|&id| kept[id] = false);
        }
        kept.resize(net.transitions.len(), true);
        net.retain(&kept);
        kept.contains(&false)
    }

    fn place_for(&mut self, net: &mut Net, options: Vec<Places>, like: PlaceId) -> PlaceId {
        *self.undecided.entry(options).or_insert_with_key(|options| {
            let mut ahead: Places = options.iter().flatten().flat_map(|place| net.originals(place)).copied().collect();
            ahead.sort_unstable();
            ahead.dedup();
            let place = net.add_stand_in(StandIn { like: net.original(like), ahead });
            net.transitions.extend(options.iter().map(|outputs| Transition::hidden(place, outputs.clone())));
            place
        })
    }
}
