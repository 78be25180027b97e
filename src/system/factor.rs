//! Merges transitions that look alike, so that a thread's choice between them is made only when it shows.
//!
//! Otherwise each such thread would double the sets of markings that a sequence of labels can leave.

use std::collections::BTreeMap;

use ahash::AHashMap;

use super::net::{Effect, Net, PlaceId, Places, StandIn, Timing, Transition};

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
            if let (Effect::Makes(label), None) = (transition.effect, &transition.code) {
                alike.entry((transition.inputs.clone(), label)).or_default().push(id);
            }
        }
        self.merge(net, alike.into_values(), |_, _, _| true)
    }

    /// Takes out of each hidden choice what all its options do, so that a thread need not choose in order to go on.
    /// Says whether there was any such.
    pub fn apply_to_choices(&mut self, net: &mut Net) -> bool {
        let is_option = |it: &Transition| it.is_hidden() && it.timing == Timing::Free && it.inputs.len() == 1;
        let mut choices = net.by_place(|it| &it.inputs);
        choices.retain(|ids| ids.iter().all(|&id| is_option(&net.transitions[id as usize])));
        let choices = choices.into_iter().map(|ids| ids.into_iter().map(|id| id as usize).collect());
        // Where a cycle fills places, choices that are not yet made would pile up under limits that are not theirs.
        let is_limited = |net: &Net, place: &PlaceId| net.places[*place as usize].capacity < u32::MAX;
        self.merge(net, choices, |net, shared, rests| {
            !shared.is_empty() && !shared.iter().chain(rests.iter().flatten()).any(|place| is_limited(net, place))
        })
    }

    /// Merges each set of transitions of which `pays` says so, given the outputs that all have and those of each.
    fn merge(
        &mut self,
        net: &mut Net,
        sets: impl Iterator<Item = Vec<usize>>,
        pays: impl Fn(&Net, &Places, &[Places]) -> bool,
    ) -> bool {
        let mut kept = vec![true; net.transitions.len()];
        for ids in sets.filter(|ids| ids.len() > 1) {
            let mut rests: Vec<Places> = ids.iter().map(|&id| net.transitions[id].outputs.clone()).collect();
            let shared = take_shared(&mut rests);
            if !pays(net, &shared, &rests) {
                continue;
            }
            let like = net.transitions[ids[0]].inputs[0];
            let undecided = (rests.len() > 1).then(|| self.place_for(net, rests, like));
            let merged = &mut net.transitions[ids[0]];
            // The first output carries the thread on.
            merged.outputs = if merged.is_hidden() {
                shared.into_iter().chain(undecided).collect()
            } else {
                undecided.into_iter().chain(shared).collect()
            };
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

/// Takes from the lists what all have, and leaves them in order without repeats.
fn take_shared(lists: &mut Vec<Places>) -> Places {
    let mut shared = Places::new();
    for place in lists[0].clone() {
        let positions: Option<Vec<usize>> = lists.iter().map(|list| list.iter().position(|&it| it == place)).collect();
        if let Some(positions) = positions {
            lists.iter_mut().zip(positions).for_each(|(list, at)| _ = list.remove(at));
            shared.push(place);
        }
    }
    lists.sort_unstable();
    lists.dedup();
    shared
}
