//! Finds the places whose tokens follow from how far two threads have come, so that they need no bits.
//!
//! A message that one thread sends once and another takes once is there exactly while the first has passed its send
//! and the second has not passed its wait. A thread's values fall as it goes on, and are 0 once it has ended.

use super::layout::{Passed, Slot};
use super::net::{Net, PlaceId, Transition};

/// Turns the slot of each such place into [`Slot::Implied`].
pub(super) fn drop_implied(net: &Net, slots: &mut [Slot]) {
    let mut homes = vec![None; net.places.len()];
    for (slot, kind) in slots.iter().enumerate() {
        if let Slot::Thread(places) = kind {
            let controls = places.iter().zip(1..).filter(|(place, _)| net.places[**place as usize].is_control);
            controls.for_each(|(&place, value)| homes[place as usize] = Some((slot, value)));
        }
    }
    let threads = Threads::new(net, slots, homes);
    let (producers, consumers) = (net.by_place(|it| &it.outputs), net.by_place(|it| &it.inputs));
    let implied = |place: PlaceId| {
        let (&[producer], &[consumer]) = (&producers[place as usize][..], &consumers[place as usize][..]) else {
            return None;
        };
        let (producer, consumer) = (&net.transitions[producer as usize], &net.transitions[consumer as usize]);
        let (sent, taken) = (threads.passed(producer)?, threads.passed(consumer)?);
        let is_single = producer.outputs.iter().filter(|&&output| output == place).count() == 1;
        // A guard cannot ask both for a value of a slot and for a range of it.
        (is_single && threads.value(&consumer.inputs, sent.slot) == 0).then_some(Slot::Implied { place, sent, taken })
    };
    for slot in slots {
        if let Slot::Thread(places) = slot
            && let [place] = places[..]
            && !net.places[place as usize].is_control
            && let Some(implied) = implied(place)
        {
            *slot = implied;
        }
    }
}

struct Threads {
    /// The slot and value of each control place.
    homes: Vec<Option<(usize, u64)>>,
    /// For each slot and value, how many transitions take the slot from above that value to at most it, or back.
    crossings: Vec<Vec<i64>>,
    /// For each slot, its lowest value in any opening.
    lowest_at_first: Vec<u64>,
}

impl Threads {
    fn new(net: &Net, slots: &[Slot], homes: Vec<Option<(usize, u64)>>) -> Self {
        let values = |slot: &Slot| if let Slot::Thread(places) = slot { places.len() + 1 } else { 0 };
        let crossings = slots.iter().map(|slot| vec![0; values(slot)]).collect();
        let mut threads = Self { homes, crossings, lowest_at_first: vec![u64::MAX; slots.len()] };
        for transition in net.transitions.iter().filter(|it| !it.is_opening()) {
            let mut moves = std::collections::BTreeMap::<usize, [u64; 2]>::new();
            for (side, places) in [&transition.inputs, &transition.outputs].into_iter().enumerate() {
                places
                    .iter()
                    .filter_map(|&it| threads.homes[it as usize])
                    .for_each(|(slot, value)| moves.entry(slot).or_default()[side] = value);
            }
            for (slot, [from, to]) in moves {
                threads.crossings[slot][from.min(to) as usize] += 1;
                threads.crossings[slot][from.max(to) as usize] -= 1;
            }
        }
        for crossings in &mut threads.crossings {
            (1..crossings.len()).for_each(|at| crossings[at] += crossings[at - 1]);
        }
        for (marking, _) in net.openings() {
            let mut values = vec![0; slots.len()];
            marking.iter().filter_map(|&it| threads.homes[it as usize]).for_each(|(slot, value)| values[slot] = value);
            threads.lowest_at_first.iter_mut().zip(values).for_each(|(lowest, value)| *lowest = value.min(*lowest));
        }
        threads
    }

    fn value(&self, places: &[PlaceId], slot: usize) -> u64 {
        places
            .iter()
            .filter_map(|&place| self.homes[place as usize])
            .find(|home| home.0 == slot)
            .map_or(0, |home| home.1)
    }

    /// A test of the transition's thread that turns true when it fires, and that nothing else changes.
    fn passed(&self, transition: &Transition) -> Option<Passed> {
        let (slot, from) = self.homes[*transition.inputs.first()? as usize]?;
        let to = self.value(&transition.outputs, slot);
        let is_only_way = to < from && self.crossings[slot][to as usize] == 1 && self.lowest_at_first[slot] > to;
        is_only_way.then_some(Passed { slot, at_most: to })
    }
}
