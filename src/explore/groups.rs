//! Finds sets of places that hold at most one token together, so that one small number can say which has it.

use super::effect;
use crate::model::PetriNet;

/// The arcs that the search for groups may follow, for each arc of the net.
const EFFORT_PER_ARC: usize = 64;

/// A group's number indexes tables, so a larger one is split.
const LARGEST_GROUP: usize = 1023;

/// Disjoint groups of places: those that the file declares, then those that its arcs show.
/// `most` has, for each place, a number of tokens that it is known to reach.
pub(super) fn groups(net: &PetriNet, most: &[u64]) -> Vec<Vec<usize>> {
    let effects: Vec<_> = net.transitions.iter().map(effect).collect();
    let mut producers = vec![Vec::new(); net.places.len()];
    for (transition, effect) in effects.iter().enumerate() {
        effect.iter().filter(|(_, change)| *change > 0).for_each(|&(place, _)| producers[place].push(transition));
    }
    let effort = EFFORT_PER_ARC * (effects.iter().map(Vec::len).sum::<usize>() + 64);
    let places = net.places.len();
    let mut search =
        Search { net, most, effects, producers, is_taken: vec![false; places], is_in: vec![false; places], effort };
    let mut groups = Vec::new();
    for unit in &net.units {
        groups.extend(search.take(unit.clone()));
    }
    // A group grows backwards along the arcs, so those that begin at the places written last grow largest.
    for place in (0..places).rev() {
        if !search.is_taken[place] {
            groups.extend(search.grow(place).and_then(|group| search.take(group)));
        }
    }
    groups.iter().flat_map(|group| group.chunks(LARGEST_GROUP)).map(<[usize]>::to_vec).collect()
}

struct Search<'a> {
    net: &'a PetriNet,
    most: &'a [u64],
    effects: Vec<Vec<(usize, i128)>>,
    producers: Vec<Vec<usize>>,
    is_taken: Vec<bool>,
    /// Marks the group at hand.
    is_in: Vec<bool>,
    effort: usize,
}

impl Search<'_> {
    /// The places of `group` that no other has, unless the start or a single firing puts two tokens in them.
    fn take(&mut self, mut group: Vec<usize>) -> Option<Vec<usize>> {
        group.sort_unstable();
        group.dedup();
        group.retain(|&place| self.is_taken.get(place) == Some(&false) && self.most[place] <= 1);
        group.iter().for_each(|&place| self.is_in[place] = true);
        let fits = group.iter().map(|&place| self.net.places[place].tokens).sum::<u64>() <= 1
            && group.iter().flat_map(|&place| &self.producers[place]).all(|&transition| self.added(transition) <= 1);
        group.iter().for_each(|&place| self.is_in[place] = false);
        (fits && group.len() > 1).then(|| {
            group.iter().for_each(|&place| self.is_taken[place] = true);
            group
        })
    }

    /// A set with `first` in it that no transition adds a token to without taking one. It does not back up.
    fn grow(&mut self, first: usize) -> Option<Vec<usize>> {
        let (mut group, mut tokens) = (Vec::new(), 0);
        // A transition with several places to take from waits, as the others may show which belongs to the group.
        let (mut open, mut put_off) = (Vec::new(), Vec::new());
        let mut next = Some(first).filter(|&place| self.most[place] <= 1);
        let is_closed = next.is_some()
            && loop {
                if let Some(place) = next.take() {
                    group.push(place);
                    self.is_in[place] = true;
                    tokens += self.net.places[place].tokens;
                    open.extend(&self.producers[place]);
                }
                let may_wait = !open.is_empty();
                let Some(transition): Option<usize> = open.pop().or_else(|| put_off.pop()) else { break true };
                let effect = &self.effects[transition];
                self.effort = self.effort.saturating_sub(effect.len());
                let taken = || effect.iter().filter(|(_, change)| *change < 0).map(|&(place, _)| place);
                if self.effort == 0 || self.added(transition) > 1 {
                    break false;
                }
                if taken().any(|place| self.is_in[place]) {
                    continue;
                }
                let fits = |&place: &usize| {
                    self.most[place] <= 1
                        && tokens + self.net.places[place].tokens <= 1
                        && self.producers[place].iter().all(|&producer| self.added(producer) == 0)
                };
                let sources: Vec<usize> = taken().filter(fits).collect();
                // A place that few transitions add to is likelier to be one thread's own than a lock or a counter.
                next = sources.iter().copied().min_by_key(|&place| (self.is_taken[place], self.producers[place].len()));
                match sources.len() {
                    0 => break false,
                    2.. if may_wait => put_off.extend(next.take().map(|_| transition)),
                    _ => {}
                }
            };
        group.iter().for_each(|&place| self.is_in[place] = false);
        is_closed.then_some(group)
    }

    /// The tokens that a transition puts into the group at hand.
    fn added(&self, transition: usize) -> i128 {
        self.effects[transition].iter().filter(|(place, _)| self.is_in[*place]).map(|(_, change)| *change.max(&0)).sum()
    }
}
