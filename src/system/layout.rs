//! Chooses the slots in which a net's markings are stored.
//!
//! The choice is a guess. A marking that does not fit it is kept unpacked, so a bad guess costs time, never an answer.

use super::implied::drop_implied;
use super::net::{Effect, Marking, Net, PlaceId};
use super::stepper::Stepper;

/// A bounded integer that stands for some places.
pub(super) enum Slot {
    /// At most one of the places is marked, once. The value is 0 for none, or else its position from 1.
    Thread(Vec<PlaceId>),
    /// The number of tokens in a place, which fits so many bits.
    Counter(PlaceId, u32),
    /// A place with no bits. It has a token while one thread has passed `sent` and another has not passed `taken`.
    Implied { place: PlaceId, sent: Passed, taken: Passed },
}

/// Holds while a thread's slot is at most a value.
#[derive(Clone, Copy)]
pub(super) struct Passed {
    pub slot: usize,
    pub at_most: u64,
}

const SAMPLE_WALKS: u64 = 6;
/// Keeps the sample short for a net that never stops, or that has very many tokens.
const SAMPLE_WORK_PER_TRANSITION: usize = 64;
const MOST_SAMPLE_WORK: usize = 1 << 20;

/// Gives each thread of control one slot, unless a sample of runs finds two tokens in it.
pub(super) fn slots(stepper: &Stepper) -> Vec<Slot> {
    let threads = threads(&stepper.net);
    let mut thread_of = vec![0; stepper.net.places.len()];
    for (thread, places) in threads.iter().enumerate() {
        places.iter().for_each(|&place| thread_of[place as usize] = thread);
    }
    let mut most_tokens = vec![0; threads.len()];
    let mut occupied = Vec::new();
    sample(stepper, |marking| {
        occupied.clear();
        occupied.extend(marking.iter().map(|&place| thread_of[place as usize]));
        occupied.sort_unstable();
        for same in occupied.chunk_by(PartialEq::eq) {
            most_tokens[same[0]] = most_tokens[same[0]].max(same.len() as u32);
        }
    });
    let mut slots = Vec::new();
    for (places, most) in threads.into_iter().zip(most_tokens) {
        if most <= 1 {
            slots.push(Slot::Thread(places));
        } else {
            // A random run seldom meets the extremes, so a lone place gets a spare bit.
            let bits = most.ilog2() + 1 + u32::from(places.len() == 1);
            slots.extend(places.into_iter().map(|place| Slot::Counter(place, bits)));
        }
    }
    if stepper.net.drops_implied {
        drop_implied(&stepper.net, &mut slots);
    }
    slots
}

/// Groups the places that can be marked, later ones first. A transition's first control output joins the group of its first input.
fn threads(net: &Net) -> Vec<Vec<PlaceId>> {
    let led = net.by_place(|it| it.inputs.get(..1).unwrap_or_default());
    let is_control = |place: &PlaceId| net.places[*place as usize].is_control;
    let heir = |id: &u32| net.transitions[*id as usize].outputs.iter().copied().find(is_control);
    let mut is_placed = vec![false; net.places.len()];
    let mut threads = Vec::new();
    let mut roots: std::collections::VecDeque<PlaceId> =
        net.transitions.iter().filter(|it| it.inputs.is_empty()).flat_map(|it| &it.outputs).copied().collect();
    while let Some(root) = roots.pop_front() {
        let mut thread = Vec::new();
        let mut open = vec![root];
        while let Some(place) = open.pop() {
            if !std::mem::replace(&mut is_placed[place as usize], true) {
                thread.push(place);
                open.extend(led[place as usize].iter().filter(|_| is_control(&place)).filter_map(heir));
                roots.extend(led[place as usize].iter().flat_map(|&id| &net.transitions[id as usize].outputs));
            }
        }
        thread.reverse();
        threads.extend((!thread.is_empty()).then_some(thread));
    }
    threads.extend((0..).zip(&net.places).filter(|(_, it)| it.is_value).map(|(place, _)| vec![place]));
    threads
}

/// Shows `visit` the markings of a few seeded runs, in which the environment gives each of its labels once.
fn sample(stepper: &Stepper, mut visit: impl FnMut(&Marking)) {
    let net = &stepper.net;
    let openings: Vec<Marking> = net.openings().map(|(marking, _)| marking).collect();
    for walk in 0..SAMPLE_WALKS {
        let mut random = fastrand::Rng::with_seed(walk);
        let Some(mut marking) = random.choice(&openings).cloned() else { return };
        let mut gifts = net.transitions.iter().filter(|it| matches!(it.effect, Effect::Given(_)));
        let mut work = MOST_SAMPLE_WORK.min(SAMPLE_WORK_PER_TRANSITION * net.transitions.len());
        while net.overflow(&marking).is_none() && work > marking.len() {
            visit(&marking);
            let enabled: Vec<_> = stepper.enabled(&marking).collect();
            work = work.saturating_sub(marking.len() + enabled.len() + 1);
            // Always taking the first or the last lets one thread run far ahead, which fills the places between.
            let chosen = match walk {
                0 => enabled.first(),
                1 => enabled.last(),
                _ => random.choice(&enabled),
            };
            let next = chosen.map(|&id| stepper.transition(id)).or_else(|| gifts.find(|it| it.is_enabled(&marking)));
            let Some(next) = next else { break };
            marking = next.fire(&marking);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::{Place, Transition, fuse};

    #[test]
    fn only_fusing_drops_an_implied_place() {
        let (sender, receiver, message) = (0, 1, 2);
        let step = |inputs: &[PlaceId], outputs: &[PlaceId], effect| Transition {
            inputs: inputs.into(),
            effect,
            ..Transition::hidden(0, outputs.into())
        };
        let mut net = Net::default();
        net.places.extend([true, true, false].map(|is_control| Place {
            is_control,
            capacity: 9,
            crowd: 9,
            is_value: false,
            is_fault: false,
        }));
        net.transitions = vec![
            step(&[], &[sender, receiver], Effect::Opens { listens: true }),
            step(&[sender], &[message], Effect::Makes(0)),
            step(&[receiver, message], &[], Effect::Makes(1)),
        ];
        let has_implied =
            |net: &Net| slots(&Stepper::new(net.clone())).iter().any(|slot| matches!(slot, Slot::Implied { .. }));
        assert!(!has_implied(&net));
        fuse(&mut net);
        assert!(has_implied(&net));
    }
}
