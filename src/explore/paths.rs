//! Firing sequences: a shortest one to a marking, and one that can be repeated for ever.

use std::collections::VecDeque;

use ahash::AHashSet;

use super::layout::Layout;
use super::rewinder::Rewinder;
use super::{initial, shift};
use crate::engine::{Depths, State};
use crate::model::PetriNet;
use crate::outcome::Extent;

/// The markings of a run that are compared with each other, at least. It grows with the search.
const FEWEST_COMPARED: usize = 256;

/// The steps that the look for an early pump may take. It takes well under a millisecond.
const EARLY_EFFORT: usize = 40_000;

/// A shortest run to a state that lies at `depth`. It is found backwards, by taking firings back.
///
/// The engine knows a state's depth only modulo a small number, so a step may turn out to be a false lead. The run is
/// the first that is none, and so does not depend on how the search went.
pub(super) fn shortest_run<const N: usize>(
    net: &PetriNet,
    layout: &Layout,
    may_lie_at: Depths<N>,
    state: &State<N>,
    depth: usize,
) -> Vec<usize> {
    let (mut marking, first) = (Rewinder::new(net, layout.unpack(net, state)), initial(net));
    let (mut backwards, mut tried, mut open) = (Vec::new(), AHashSet::new(), marking.arrivals(0));
    while backwards.len() < depth || marking.tokens != first {
        match open.pop().filter(|_| backwards.len() < depth) {
            Some(transition) if marking.take_back(transition) => {
                let (before, depth) = (layout.pack(marking.marked()), depth - backwards.len() - 1);
                if before.is_some_and(|before| may_lie_at(&before, depth) && tried.insert((before, depth))) {
                    backwards.push(transition);
                    open = marking.arrivals(0);
                } else {
                    marking.fire(transition);
                }
            }
            Some(_) => {}
            None => {
                let taken_back = backwards.pop().expect("a run leads to each state of a layer");
                marking.fire(taken_back);
                open = marking.arrivals(taken_back + 1);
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
    let mut records = VecDeque::from([(0, marking.clone())]);
    for (length, transition) in (1..).zip(run.iter().map(|&at| &net.transitions[at])) {
        shift(&mut marking, &transition.inputs, &transition.outputs);
        gain += sum(&transition.outputs) - sum(&transition.inputs);
        if gain <= record {
            continue;
        }
        if let Some((start, before)) = records.iter().rfind(|(_, before)| is_covered(before, &marking)) {
            return Some(unbounded(&run[..length], *start, before, &marking));
        }
        if records.len() > FEWEST_COMPARED.max(states.isqrt() as usize) {
            records.pop_front();
        }
        record = gain;
        records.push_back((length, marking.clone()));
    }
    None
}

/// A pump near the start, which the way to the fullest marking may pass by. Each of the first few markings is compared
/// with those on the way to it.
pub(super) fn early_pump(net: &PetriNet) -> Option<Extent> {
    // Each marking with the position of the one before it, and the transition between them.
    let mut tree = vec![(initial(net), None::<(usize, usize)>)];
    let (mut seen, mut effort, mut next) = (AHashSet::from([initial(net)]), 0, 0);
    while let Some(mut marking) = tree.get(next).map(|(marking, _)| marking.clone()) {
        for (at, transition) in net.transitions.iter().enumerate() {
            effort += 1;
            if effort > EARLY_EFFORT {
                return None;
            }
            if !shift(&mut marking, &transition.inputs, &transition.outputs) {
                continue;
            }
            let after = std::mem::replace(&mut marking, tree[next].0.clone());
            let way = Vec::from_iter(std::iter::successors(Some(next), |&node| tree[node].1.map(|(before, _)| before)));
            effort += after.len() + way.len();
            if !seen.insert(after.clone()) {
                continue;
            }
            if let Some(back) = way.iter().position(|&node| is_covered(&tree[node].0, &after)) {
                let run = Vec::from_iter(way.iter().rev().filter_map(|&node| tree[node].1).map(|it| it.1).chain([at]));
                return Some(unbounded(&run, way.len() - 1 - back, &tree[way[back]].0, &after));
            }
            tree.push((after, Some((next, at))));
        }
        next += 1;
    }
    None
}

fn is_covered(marking: &[u64], by: &[u64]) -> bool {
    marking.iter().zip(by).all(|(tokens, more)| tokens <= more)
}

/// `run` leads from `before`, at its step `start`, to the greater marking `after`.
fn unbounded(run: &[usize], start: usize, before: &[u64], after: &[u64]) -> Extent {
    let places = (0..after.len()).filter(|&place| before[place] < after[place]).collect();
    Extent::Unbounded { prefix: run[..start].to_vec(), pump: run[start..].to_vec(), places }
}
