//! Markings as a few words.

use super::layout::{Slot, slots};
use super::net::{Marking, PlaceId, tokens};
use super::stepper::Stepper;

/// Some adjacent bits of one word of a state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Field {
    /// The word.
    pub word: u32,
    /// The lowest bit.
    pub shift: u32,
    /// The largest value.
    pub max: u64,
}

impl Field {
    /// Its value in `state`.
    #[inline]
    pub fn get(self, state: &[u64]) -> u64 {
        state[self.word as usize] >> self.shift & self.max
    }

    /// Adds to its value. Adding the wrapping negation of a number subtracts it.
    #[inline]
    pub fn add(self, state: &mut [u64], value: u64) {
        state[self.word as usize] = state[self.word as usize].wrapping_add(value << self.shift);
    }
}

/// Hands out fields that do not overlap.
#[derive(Clone, Debug, Default)]
pub struct FieldAllocator {
    used_bits: Vec<u32>,
}

impl FieldAllocator {
    /// Only so many of the last words are searched for a gap, which keeps very long states cheap to lay out.
    const OPEN_WORDS: usize = 16;

    /// A field for values up to `largest`.
    pub fn field(&mut self, largest: u64) -> Field {
        let bits = largest.max(1).ilog2() + 1;
        let mut open = self.used_bits.len().saturating_sub(Self::OPEN_WORDS)..self.used_bits.len();
        let word = open.find(|&word| self.used_bits[word] + bits <= u64::BITS).unwrap_or_else(|| {
            self.used_bits.push(0);
            self.used_bits.len() - 1
        });
        let shift = self.used_bits[word];
        self.used_bits[word] += bits;
        Field { word: word as u32, shift, max: u64::MAX >> (u64::BITS - bits) }
    }

    /// The words that the fields so far take up.
    pub fn words(&self) -> usize {
        self.used_bits.len()
    }
}

/// Where a place's tokens are stored.
#[derive(Clone, Copy)]
pub(super) enum Home {
    /// Its one token is this value of the slot.
    Value { slot: usize, value: u64 },
    /// The slot counts its tokens. The field's top bit is spare, so that an overflow shows.
    Count { slot: usize },
}

/// A layout of a net's markings in the fields of a state.
pub struct Packing {
    pub(super) slots: Vec<(Slot, Field)>,
    /// Nothing, for a place that is never marked.
    pub(super) homes: Vec<Option<Home>>,
}

impl Packing {
    /// Lays the net out in fields from `fields`.
    pub fn new(stepper: &Stepper, fields: &mut FieldAllocator) -> Self {
        let mut homes = vec![None; stepper.net.places.len()];
        let place_slot = |(at, slot): (usize, Slot)| {
            let largest = match &slot {
                Slot::Thread(places) => {
                    (1..)
                        .zip(places)
                        .for_each(|(value, &place)| homes[place as usize] = Some(Home::Value { slot: at, value }));
                    places.len() as u64
                }
                Slot::Counter(place, bits) => {
                    homes[*place as usize] = Some(Home::Count { slot: at });
                    1 << bits
                }
            };
            (slot, fields.field(largest))
        };
        Self { slots: slots(stepper).into_iter().enumerate().map(place_slot).collect(), homes }
    }

    /// Writes `marking` into fields that are zero, and says whether it fits.
    pub fn pack(&self, marking: &Marking, state: &mut [u64]) -> bool {
        tokens(marking).all(|(place, count)| {
            let (field, value) = match self.homes[place as usize] {
                Some(Home::Value { slot, value }) if count == 1 && self.field(slot).get(state) == 0 => {
                    (self.field(slot), value)
                }
                Some(Home::Count { slot }) if u64::from(count) <= self.field(slot).max / 2 => {
                    (self.field(slot), count.into())
                }
                _ => return false,
            };
            field.add(state, value);
            true
        })
    }

    /// The marking that `state` holds.
    pub fn unpack(&self, state: &[u64]) -> Marking {
        let mut marking = Marking::new();
        for (slot, field) in &self.slots {
            match (slot, field.get(state) as usize) {
                (_, 0) => {}
                (Slot::Thread(places), value) => marking.push(places[value - 1]),
                (Slot::Counter(place, _), count) => marking.extend(std::iter::repeat_n::<PlaceId>(*place, count)),
            }
        }
        marking.sort_unstable();
        marking
    }

    pub(super) fn field(&self, slot: usize) -> Field {
        self.slots[slot].1
    }
}
