//! Markings as a few words.

use super::layout::{Passed, Slot, slots};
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
    /// Nowhere: it has its token once the sender has passed this. The sender's field has a spare top bit.
    Implied { sent: Passed },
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
        let slots = slots(stepper);
        let mut is_sender = vec![false; slots.len()];
        for slot in &slots {
            if let Slot::Implied { sent, .. } = slot {
                is_sender[sent.slot] = true;
            }
        }
        let mut homes = vec![None; stepper.net.places.len()];
        let mut house = |place: PlaceId, home| homes[place as usize] = Some(home);
        let lay_out = |(slot, kind): (usize, Slot)| {
            let field = match kind {
                Slot::Thread(ref places) => {
                    (1..).zip(places).for_each(|(value, &place)| house(place, Home::Value { slot, value }));
                    fields.field((places.len() as u64) << u32::from(is_sender[slot]))
                }
                Slot::Counter(place, bits) => {
                    house(place, Home::Count { slot });
                    fields.field(1 << bits)
                }
                Slot::Implied { place, sent, .. } => {
                    house(place, Home::Implied { sent });
                    Field::default()
                }
            };
            (kind, field)
        };
        Self { slots: slots.into_iter().enumerate().map(lay_out).collect(), homes }
    }

    /// Writes `marking` into fields that are zero, and says whether they then stand for it.
    pub fn pack(&self, marking: &Marking, state: &mut [u64]) -> bool {
        self.write(marking, state)
            && self.slots.iter().all(|(slot, _)| match *slot {
                Slot::Implied { place, sent, taken } => {
                    let count = marking[marking.partition_point(|&it| it < place)..]
                        .iter()
                        .take_while(|&&it| it == place)
                        .count();
                    usize::from(self.has_passed(sent, state)) == usize::from(self.has_passed(taken, state)) + count
                }
                _ => true,
            })
    }

    /// Writes the tokens that have bits into fields that are zero, and says whether they fit.
    pub(super) fn write(&self, marking: &Marking, state: &mut [u64]) -> bool {
        tokens(marking).all(|(place, count)| {
            let (slot, value) = match self.homes[place as usize] {
                Some(Home::Value { slot, value }) if count == 1 && self.field(slot).get(state) == 0 => (slot, value),
                Some(Home::Count { slot }) if u64::from(count) <= self.field(slot).max / 2 => (slot, count.into()),
                Some(Home::Implied { .. }) => return true,
                _ => return false,
            };
            self.field(slot).add(state, value);
            true
        })
    }

    /// The marking that `state` holds.
    pub fn unpack(&self, state: &[u64]) -> Marking {
        let mut marking = Marking::new();
        for (slot, field) in &self.slots {
            let value = field.get(state) as usize;
            match *slot {
                Slot::Thread(ref places) => marking.extend(value.checked_sub(1).map(|at| places[at])),
                Slot::Counter(place, _) => marking.extend(std::iter::repeat_n(place, value)),
                Slot::Implied { place, sent, taken } => {
                    marking.extend((self.has_passed(sent, state) && !self.has_passed(taken, state)).then_some(place));
                }
            }
        }
        marking.sort_unstable();
        marking
    }

    pub(super) fn field(&self, slot: usize) -> Field {
        self.slots[slot].1
    }

    fn has_passed(&self, passed: Passed, state: &[u64]) -> bool {
        self.field(passed.slot).get(state) <= passed.at_most
    }
}
