//! The meaning of a net, written to be obviously right: a breadth-first search over whole markings.

use std::collections::HashSet;
use std::iter::successors;

use plancheck::model::{NetTransition, PetriNet};

/// Wider than the product's counts, so that it shows where those would wrap.
pub type Marking = Vec<u128>;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Figures {
    pub states: u64,
    pub edges: u64,
    pub max_place: u128,
    pub max_marking: u128,
    pub steps_to_deadlock: Option<usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Bounded(Figures),
    Unbounded,
}

pub fn initial(net: &PetriNet) -> Marking {
    net.places.iter().map(|place| place.tokens.into()).collect()
}

pub fn fire(marking: &Marking, transition: &NetTransition) -> Option<Marking> {
    if transition.inputs.iter().any(|&(place, weight)| marking[place] < weight.into()) {
        return None;
    }
    let mut next = marking.clone();
    transition.inputs.iter().for_each(|&(place, weight)| next[place] -= u128::from(weight));
    transition.outputs.iter().for_each(|&(place, weight)| next[place] += u128::from(weight));
    Some(next)
}

pub fn covers(larger: &Marking, smaller: &Marking) -> bool {
    larger.iter().zip(smaller).all(|(one, other)| one >= other)
}

/// Gives nothing if the answer takes more than `most_states`. A net is unbounded exactly if some path of the search tree
/// has a marking that covers an earlier one.
pub fn search(net: &PetriNet, most_states: usize) -> Option<Answer> {
    let mut seen = HashSet::from([initial(net)]);
    let mut tree: Vec<(Marking, Option<usize>)> = vec![(initial(net), None)];
    let mut figures = Figures::default();
    for at in 0..most_states {
        let Some((marking, _)) = tree.get(at) else { return Some(Answer::Bounded(figures)) };
        let ancestors: Vec<_> = successors(tree[at].1, |&it| tree[it].1).collect();
        if ancestors.iter().any(|&earlier| covers(marking, &tree[earlier].0)) {
            return Some(Answer::Unbounded);
        }
        let next: Vec<_> = net.transitions.iter().filter_map(|transition| fire(marking, transition)).collect();
        figures.states += 1;
        figures.edges += next.len() as u64;
        figures.max_place = marking.iter().copied().fold(figures.max_place, u128::max);
        figures.max_marking = figures.max_marking.max(marking.iter().sum());
        if next.is_empty() {
            figures.steps_to_deadlock.get_or_insert(ancestors.len());
        }
        tree.extend(next.into_iter().filter(|it| seen.insert(it.clone())).map(|it| (it, Some(at))));
    }
    None
}
