//! Drops the parts of a net that can never fire, and the hidden work that can affect no label.

use fixedbitset::FixedBitSet;

use super::net::{Net, PlaceId, Timing};

/// Keeps the label sequences, when the net can fall silent, and the tokens in the `observed` places.
///
/// A place counts if it is observed, or is an input of a transition that is kept. A transition is kept if it is not
/// hidden, or if it adds to or takes from a place that counts. Nothing else can enable or disable a kept one.
/// The `spared` places stay although they may not count, with the transitions that take from them alone.
pub fn slice(net: &mut Net, observed: &FixedBitSet, spared: &FixedBitSet) {
    drop_dead(net);
    let (producers, consumers) = (net.by_place(|it| &it.outputs), net.by_place(|it| &it.inputs));
    let mut kept: Vec<bool> = net.transitions.iter().map(|transition| !transition.is_hidden()).collect();
    let shown = net.transitions.iter().filter(|transition| !transition.is_hidden());
    let mut open: Vec<usize> =
        shown.flat_map(|it| &it.inputs).map(|&place| place as usize).chain(observed.ones()).collect();
    let mut counts = FixedBitSet::with_capacity(net.places.len());
    while let Some(place) = open.pop() {
        if !counts.put(place) {
            for &id in producers[place].iter().chain(&consumers[place]) {
                if !std::mem::replace(&mut kept[id as usize], true) {
                    open.extend(net.transitions[id as usize].inputs.iter().map(|&place| place as usize));
                }
            }
        }
    }
    for (transition, kept) in net.transitions.iter().zip(&mut kept) {
        *kept |= transition.inputs.iter().all(|&place| spared.contains(place as usize));
    }
    counts.union_with(spared);
    net.retain(&kept);
    net.transitions.iter_mut().for_each(|transition| transition.outputs.retain(|place| counts[*place as usize]));
}

/// Drops each transition with an input that nothing could mark, even if no token were ever used up.
pub(super) fn drop_dead(net: &mut Net) {
    let consumers = net.by_place(|it| &it.inputs);
    let mut missing: Vec<usize> = net.transitions.iter().map(|transition| transition.inputs.len()).collect();
    let sources = net.transitions.iter().filter(|transition| transition.inputs.is_empty());
    let mut open: Vec<PlaceId> = sources.flat_map(|transition| &transition.outputs).copied().collect();
    let mut marked = FixedBitSet::with_capacity(net.places.len());
    while let Some(place) = open.pop() {
        if !marked.put(place as usize) {
            for &id in &consumers[place as usize] {
                missing[id as usize] -= 1;
                if missing[id as usize] == 0 {
                    open.extend(&net.transitions[id as usize].outputs);
                }
            }
        }
    }
    // A thread with a way that is blocked for good still has that way ahead, until it takes another.
    for place in marked.ones().filter(|&place| net.places[place].is_control) {
        if consumers[place].iter().any(|&id| missing[id as usize] > 0) {
            consumers[place].iter().for_each(|&id| net.transitions[id as usize].timing = Timing::Lingers);
        }
    }
    net.retain(&Vec::from_iter(missing.iter().map(|&inputs| inputs == 0)));
}
