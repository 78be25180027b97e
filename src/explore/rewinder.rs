//! A marking whose firings can be taken back, at a cost that follows its tokens and not the size of the net.

use std::collections::BTreeSet;

use super::shift;
use crate::model::PetriNet;

pub(super) struct Rewinder<'a> {
    net: &'a PetriNet,
    pub tokens: Vec<u64>,
    marked: BTreeSet<usize>,
    /// For each place, some of the transitions that fill it. Each is listed once, at the place that fewest others fill.
    fillers: Vec<Vec<usize>>,
    /// The transitions that fill no place.
    sinks: Vec<usize>,
}

impl<'a> Rewinder<'a> {
    pub fn new(net: &'a PetriNet, tokens: Vec<u64>) -> Self {
        let filled = |at: usize| net.transitions[at].outputs.iter().map(|arc| arc.0);
        let (mut counts, mut fillers, mut sinks) = (vec![0; tokens.len()], vec![Vec::new(); tokens.len()], Vec::new());
        (0..net.transitions.len()).flat_map(filled).for_each(|place| counts[place] += 1);
        for at in 0..net.transitions.len() {
            filled(at).min_by_key(|&place| counts[place]).map_or(&mut sinks, |place| &mut fillers[place]).push(at);
        }
        let marked = (0..tokens.len()).filter(|&place| tokens[place] > 0).collect();
        Self { net, tokens, marked, fillers, sinks }
    }

    /// The places that have tokens, with their tokens.
    pub fn marked(&self) -> impl Iterator<Item = (usize, u64)> {
        self.marked.iter().map(|&place| (place, self.tokens[place]))
    }

    /// The transitions from `first` on that may have led here, in falling order.
    pub fn arrivals(&self, first: usize) -> Vec<usize> {
        let all = self.marked.iter().flat_map(|&place| &self.fillers[place]).chain(&self.sinks);
        let mut arrivals = Vec::from_iter(all.copied().filter(|&at| at >= first));
        arrivals.sort_unstable_by(|one, other| other.cmp(one));
        arrivals
    }

    /// Says whether it could.
    pub fn take_back(&mut self, transition: usize) -> bool {
        let transition = &self.net.transitions[transition];
        self.shift(&transition.outputs, &transition.inputs)
    }

    /// Fires a transition that has just been taken back.
    pub fn fire(&mut self, transition: usize) {
        let transition = &self.net.transitions[transition];
        self.shift(&transition.inputs, &transition.outputs);
    }

    fn shift(&mut self, taken: &[(usize, u64)], given: &[(usize, u64)]) -> bool {
        let can = shift(&mut self.tokens, taken, given);
        for &(place, _) in taken.iter().chain(given).filter(|_| can) {
            _ = if self.tokens[place] > 0 { self.marked.insert(place) } else { self.marked.remove(&place) };
        }
        can
    }
}

#[cfg(test)]
mod tests {
    use super::Rewinder;
    use crate::model::{NetTransition, PetriNet};

    #[test]
    fn a_chain_is_rewound_with_one_try_a_step_although_all_its_transitions_share_a_place() {
        const SHARED: usize = 1001;
        let link = |at: usize| NetTransition {
            name: String::new(),
            inputs: vec![(at, 1), (SHARED, 1)],
            outputs: vec![(at + 1, 1), (SHARED, 1)],
        };
        let net = PetriNet { transitions: (0..1000).map(link).collect(), ..PetriNet::default() };
        let mut marking = Rewinder::new(&net, (0..=SHARED).map(|place| u64::from(place >= 1000)).collect());
        for at in (0..1000).rev() {
            assert_eq!(marking.arrivals(0), [at]);
            assert!(marking.take_back(at));
            assert_eq!(Vec::from_iter(marking.marked()), [(at, 1), (SHARED, 1)]);
        }
    }
}
