//! Tells a design that grows without bound from one that is only large.

use std::collections::BinaryHeap;

use ahash::AHashSet;

use super::judge::{Aim, Judge};
use crate::system::{Cut, Effect, Marking};

const MOST_STATES: usize = 20_000;

/// Looks for one execution that the search follows and that outgrows the net, always going on from the most crowded marking.
pub(super) fn outgrows(judge: Judge) -> Option<Cut> {
    let (machine, stepper) = (judge.machine, &judge.machine.stepper);
    let crowding = |marking: &Marking| {
        let piles =
            marking.chunk_by(PartialEq::eq).filter(|pile| stepper.net.places[pile[0] as usize].crowd != u32::MAX);
        piles.map(|pile| pile.len() * pile.len()).sum::<usize>()
    };
    let opening = judge.opening();
    let mut open: BinaryHeap<_> =
        opening.markings.into_iter().map(|it| (0, 0, it, opening.positions.clone())).collect();
    let mut seen = AHashSet::new();
    while let Some((_, depth, marking, positions)) = open.pop().filter(|_| seen.len() < MOST_STATES) {
        if let Some(place) = stepper.net.overflow(&marking) {
            return Some(Cut::Overflow(place));
        }
        if !seen.insert((marking.clone(), positions.clone())) {
            continue;
        }
        let outlook = judge.monitor.outlook(&positions);
        let gifts = outlook.allowed().flat_map(|it| machine.gifts(it.label, &marking));
        for transition in stepper.enabled(&marking).chain(gifts).map(|id| stepper.transition(id)) {
            let positions = match transition.effect {
                Effect::Unbuilt(place) if machine.ending_at(Cut::Unbuilt(place)).fault().is_some() => continue,
                Effect::Unbuilt(place) => return Some(Cut::Unbuilt(place)),
                Effect::Makes(label) | Effect::Given(label) => outlook.after(label),
                Effect::Hidden | Effect::Opens { .. } => positions.clone(),
            };
            if !positions.is_empty() || judge.aim == Aim::Continuations {
                let next = transition.fire(&marking);
                open.push((crowding(&next), depth + 1, next, positions));
            }
        }
    }
    None
}
