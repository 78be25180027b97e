//! Firing sequences: a shortest one to a marking, and one that can be repeated for ever.

use ahash::AHashSet;

use super::layout::Layout;
use super::space::Markings;
use super::{initial, shift};
use crate::engine::{Flood, State};
use crate::model::PetriNet;
use crate::outcome::Extent;

/// The markings of a run that are compared with each other, at least. It grows with the search.
const FEWEST_COMPARED: usize = 256;

/// A shortest run to a state that lies at `depth`. It is found backwards, by taking firings back.
///
/// The engine knows a state's depth only modulo a small number, so a step may turn out to be a false lead. The run is
/// the first that is none, and so does not depend on how the search went.
pub(super) fn shortest_run<const N: usize>(
    net: &PetriNet,
    layout: &Layout,
    flood: &Flood<Markings<N>, N>,
    state: &State<N>,
    depth: usize,
) -> Vec<usize> {
    let (mut marking, first) = (layout.unpack(net, state), initial(net));
    let (mut backwards, mut tried, mut next) = (Vec::new(), AHashSet::new(), 0);
    while backwards.len() < depth || marking != first {
        match net.transitions.get(next).filter(|_| backwards.len() < depth) {
            Some(transition) if shift(&mut marking, &transition.outputs, &transition.inputs) => {
                let depth = depth - backwards.len() - 1;
                if layout
                    .pack(&marking)
                    .is_some_and(|before| flood.may_lie_at(&before, depth) && tried.insert((before, depth)))
                {
                    backwards.push(std::mem::take(&mut next));
                } else {
                    shift(&mut marking, &transition.inputs, &transition.outputs);
                    next += 1;
                }
            }
            Some(_) => next += 1,
            None => {
                let taken_back = backwards.pop().expect("a run leads to each state of a layer");
                shift(&mut marking, &net.transitions[taken_back].inputs, &net.transitions[taken_back].outputs);
                next = taken_back + 1;
            }
        }
    }
    backwards.reverse();
    backwards
}

/// A part of `run` that leaves no place with fewer tokens, and some with more.
///
/// Only the markings with more tokens than any before are compared. By Dickson's lemma, enough of those hold a pair.
pub(super) fn pump(net: &PetriNet, run: &[usize], states: u64) -> Option<Extent> {
    let sum = |arcs: &[(usize, u64)]| arcs.iter().map(|arc| i128::from(arc.1)).sum::<i128>();
    let (mut marking, mut gain, mut record) = (initial(net), 0, 0);
    let mut records = vec![(0, marking.clone())];
    for (length, transition) in (1..).zip(run.iter().map(|&at| &net.transitions[at])) {
        shift(&mut marking, &transition.inputs, &transition.outputs);
        gain += sum(&transition.outputs) - sum(&transition.inputs);
        if gain <= record {
            continue;
        }
        if let Some((start, before)) =
            records.iter().rfind(|(_, before)| before.iter().zip(&marking).all(|(a, b)| a <= b))
        {
            let places = (0..marking.len()).filter(|&place| before[place] < marking[place]).collect();
            return Some(Extent::Unbounded {
                prefix: run[..*start].to_vec(),
                pump: run[*start..length].to_vec(),
                places,
            });
        }
        if records.len() > FEWEST_COMPARED.max(states.isqrt() as usize) {
            break;
        }
        record = gain;
        records.push((length, marking.clone()));
    }
    None
}
