//! Runs of bits in a packed state.

use crate::data::{Family, Sort, Type, Value};
use crate::machine::bits;

/// Some adjacent bits. They may lie across words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bits {
    pub start: usize,
    pub count: usize,
}

impl Bits {
    /// The `count` bits from `*next` on, which it moves past them.
    pub fn take(next: &mut usize, count: usize) -> Self {
        *next += count;
        Self { start: *next - count, count }
    }

    /// The same bits of something that begins at `origin`.
    pub fn within(self, origin: usize) -> Self {
        Self { start: origin + self.start, ..self }
    }

    pub fn end(self) -> usize {
        self.start + self.count
    }

    /// There are at most 64 of them.
    #[inline(always)]
    pub fn get(self, words: &[u64]) -> u64 {
        bits::read(words, self.start, self.count)
    }

    /// There are at most 64 of them, and `value` fits.
    #[inline(always)]
    pub fn set(self, words: &mut [u64], value: u64) {
        bits::write(words, self.start, self.count, value);
    }

    /// The same bits, 64 at a time.
    #[inline(always)]
    pub fn pieces(self) -> impl Iterator<Item = Bits> {
        (0..self.count.div_ceil(64))
            .map(move |at| Bits { start: self.start + 64 * at, count: (self.count - 64 * at).min(64) })
    }

    /// Copies them to the bits of `target` from `start` on.
    pub fn copy(self, source: &[u64], target: &mut [u64], start: usize) {
        self.pieces().for_each(|it| Bits { start: it.start - self.start + start, ..it }.set(target, it.get(source)));
    }

    pub fn fill(self, words: &mut [u64], bit: bool) {
        self.pieces().for_each(|piece| piece.set(words, if bit { u64::MAX >> (64 - piece.count) } else { 0 }));
    }
}

/// Bits that hold a value of a type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub bits: Bits,
    pub of: Type,
}

impl Field {
    pub fn take(next: &mut usize, mut of: Type) -> Self {
        // Bits that are forgotten must not seem to name the first of several instances.
        if matches!(of.sort, Sort::Member(Family::Agent(_))) && of.high > 1 {
            of.low = 0;
        }
        Self { bits: Bits::take(next, of.bits()), of }
    }

    pub fn within(self, origin: usize) -> Self {
        Self { bits: self.bits.within(origin), ..self }
    }

    pub fn get(self, words: &[u64]) -> Value {
        self.of.decode(self.bits.get(words))
    }

    pub fn set(self, words: &mut [u64], value: Value) {
        self.bits.set(words, self.of.encode(value));
    }
}

/// The bits that a number up to `greatest` takes.
pub(super) fn bits_for(greatest: usize) -> usize {
    bits::width(greatest + 1)
}
