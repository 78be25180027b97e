//! Merges hidden transitions into their neighbours, so that most nets are left with none.
//!
//! The rules keep the label sequences and when the net can fall silent. None resolves a choice earlier than the
//! unreduced net must, so what is still ahead of a marking is kept too.

use std::sync::Arc;

use ahash::AHashSet;
use fixedbitset::FixedBitSet;
use petgraph::graph::DiGraph;
use smallvec::SmallVec;

use super::factor::Factoring;
use super::net::{Net, PlaceId, Places, Timing, Transition, TransitionId};
use super::slice::drop_dead;

/// Doubling chains of hidden steps would otherwise give a transition exponentially many outputs.
const MOST_ADDED_OUTPUTS: usize = 1024;
/// A chain of n hidden choices takes n²/2 transitions once they are all put off.
const MOST_COPIED_TRANSITIONS: usize = 1 << 20;

/// Each pass of factoring covers one more label of the beginning that two ways share.
const MOST_FACTORING_PASSES: usize = 64;

/// Applies all rules.
pub fn fuse(net: &mut Net) {
    reduce(net, MOST_FACTORING_PASSES);
}

/// Applies all rules but factoring, so that a marking still tells which of two like transitions has fired.
pub fn fuse_keeping_choices(net: &mut Net) {
    reduce(net, 0);
}

/// Takes out those of `places` whose only way on is certain, and leaves all others as they are.
pub fn bypass(net: &mut Net, places: &FixedBitSet) {
    if !places.is_clear() {
        fire_early(net, |place| places.contains(place));
        drop_dead(net);
    }
}

fn reduce(net: &mut Net, factoring_passes: usize) {
    net.drops_implied = true;
    fire_early(net, |_| true);
    drop_dead(net);
    let (mut factoring, mut budget) = (Factoring::default(), MOST_COPIED_TRANSITIONS + 4 * net.transitions.len());
    let most_places = 4 * net.places.len();
    for _ in 0..factoring_passes {
        if !factoring.apply_to_choices(net) {
            break;
        }
        fire_early(net, |_| true);
        drop_dead(net);
    }
    for pass in 1.. {
        put_off(net, &mut budget);
        drop_dead(net);
        if pass > factoring_passes || net.places.len() > most_places || !factoring.apply(net) {
            break;
        }
    }
    mark_urgent(net);
}

/// A join or a wait that has no rival is certain too, once enabled. When that is, only the search can tell.
fn mark_urgent(net: &mut Net) {
    let consumers = net.by_place(|it| &it.inputs);
    let is_certain = |it: &Transition| {
        it.is_hidden()
            && it.timing == Timing::Free
            && it.inputs.len() > 1
            && net.locks_of(it).next().is_none()
            && it.inputs.iter().all(|&place| consumers[place as usize].len() == 1)
    };
    let certain: Vec<bool> = net.transitions.iter().map(is_certain).collect();
    let after = |place: usize| {
        let ids = consumers[place].iter().filter(|&&id| certain[id as usize]);
        ids.flat_map(|&id| net.transitions[id as usize].outputs.iter().copied())
    };
    let off_cycles = FixedBitSet::from_iter(later_places_first(net, after));
    for (transition, _) in net.transitions.iter_mut().zip(&certain).filter(|(_, certain)| **certain) {
        if transition.inputs.iter().all(|&place| off_cycles.contains(place as usize)) {
            transition.timing = Timing::Urgent;
        }
    }
}

/// A hidden transition that alone takes from its only input is certain, so it fires with whatever marks that place.
fn fire_early(net: &mut Net, may_go: impl Fn(usize) -> bool) {
    let consumers = net.by_place(|it| &it.inputs);
    let certain = |place: usize| match consumers[place][..] {
        [only] if may_go(place) => Some(&net.transitions[only as usize])
            .filter(|it| it.is_hidden() && it.timing == Timing::Free && it.inputs.len() == 1),
        _ => None,
    };
    let mut results: Vec<Option<Places>> = vec![None; net.places.len()];
    let replace = |outputs: &Places, results: &[Option<Places>]| -> Places {
        outputs
            .iter()
            .flat_map(|place| results[*place as usize].as_deref().unwrap_or(std::slice::from_ref(place)))
            .copied()
            .collect()
    };
    for place in later_places_first(net, |place| certain(place).into_iter().flat_map(|it| it.outputs.iter().copied())) {
        if let Some(transition) = certain(place) {
            let length = |output: &PlaceId| results[*output as usize].as_ref().map_or(1, SmallVec::len);
            if transition.outputs.iter().map(length).sum::<usize>() <= 4 * transition.outputs.len() + MOST_ADDED_OUTPUTS
            {
                results[place] = Some(replace(&transition.outputs, &results));
            }
        }
    }
    for transition in &mut net.transitions {
        transition.outputs = replace(&transition.outputs, &results);
    }
}

/// A hidden transition that only moves a thread on fires with the thread's next transition, and not before.
///
/// That would lose the silence of a thread that chooses a way and blocks there. So the thread must be sure to go on
/// from its new place, or have had no other way.
fn put_off(net: &mut Net, budget: &mut usize) {
    let mut consumers = net.by_place(|it| &it.inputs);
    let rivals: Vec<usize> = consumers.iter().map(SmallVec::len).collect();
    let moves_to = |net: &Net, transition: &Transition| match transition.outputs[..] {
        [next] if transition.is_hidden() && transition.code.is_none() && net.places[next as usize].is_control => {
            Some(next as usize)
        }
        _ => None,
    };
    let moves = |place: usize| consumers[place].iter().filter_map(|&id| moves_to(net, &net.transitions[id as usize]));
    let order = later_places_first(net, |place| moves(place).map(|next| next as PlaceId));
    let mut replaced = AHashSet::new();
    for place in order {
        for id in consumers[place].clone() {
            let hidden = net.transitions[id as usize].clone();
            let Some(next) = moves_to(net, &hidden).filter(|_| hidden.inputs[0] as usize == place) else { continue };
            let follow_ups: Vec<&Transition> = consumers[next]
                .iter()
                .filter(|id| !replaced.contains(*id))
                .map(|&id| &net.transitions[id as usize])
                .collect();
            let goes_on = follow_ups.iter().any(|it| it.inputs.len() == 1);
            let had_no_other_way = hidden.inputs.iter().all(|&input| rivals[input as usize] == 1);
            let can_merge = |it: &&Transition| {
                // Another thread's transition, such as a join, would get a copy for each way of each thread.
                it.inputs[1..].iter().all(|&input| !net.places[input as usize].is_control)
                    && it.inputs.iter().all(|input| !hidden.inputs.contains(input))
            };
            if !(goes_on || had_no_other_way) || !follow_ups.iter().all(can_merge) || follow_ups.len() > *budget {
                continue;
            }
            *budget -= follow_ups.len();
            let merge = |it: &Transition| Transition {
                inputs: hidden.inputs.iter().chain(&it.inputs[1..]).copied().collect(),
                timing: it.timing.max(hidden.timing),
                ..it.clone()
            };
            for merged in Vec::from_iter(follow_ups.into_iter().map(merge)) {
                merged
                    .inputs
                    .iter()
                    .for_each(|&input| consumers[input as usize].push(net.transitions.len() as TransitionId));
                net.transitions.push(merged);
            }
            replaced.insert(id);
        }
    }
    let (mut ids, mut distinct) = (0.., AHashSet::new());
    net.transitions.retain(|it| {
        !ids.next().is_some_and(|id| replaced.contains(&id))
            && distinct.insert((
                it.inputs.clone(),
                it.outputs.clone(),
                it.effect,
                it.timing,
                it.code.as_ref().map(Arc::as_ptr),
            ))
    });
}

/// The places that are on no cycle of `next`, each after all that it leads to.
fn later_places_first<I: Iterator<Item = PlaceId>>(net: &Net, next: impl Fn(usize) -> I) -> Vec<usize> {
    let edges = (0..net.places.len()).flat_map(|place| next(place).map(move |later| (place as PlaceId, later)));
    let mut graph = DiGraph::<(), ()>::from_edges(edges);
    (graph.node_count()..net.places.len()).for_each(|_| _ = graph.add_node(()));
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
    components
        .filter(|nodes| nodes.len() == 1 && !graph.contains_edge(nodes[0], nodes[0]))
        .map(|nodes| nodes[0].index())
        .collect()
}
