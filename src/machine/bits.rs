//! Strings of bits, from the lowest of the first word on.

use std::ops::Range;

const WORD: usize = u64::BITS as usize;

/// The bits that tell `count` things apart.
pub fn width(count: usize) -> usize {
    count.next_power_of_two().trailing_zeros() as usize
}

#[inline]
fn mask(bits: usize) -> u64 {
    !u64::MAX.unbounded_shl(bits as u32)
}

/// At most a word of bits. Those past the end are zero.
#[inline(always)]
pub fn read(words: &[u64], at: usize, bits: usize) -> u64 {
    if let [only] = words {
        return only.unbounded_shr(at as u32) & mask(bits);
    }
    let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
    ((word(at / WORD) | word(at / WORD + 1) << WORD) >> (at % WORD)) as u64 & mask(bits)
}

/// Overwrites at most a word of bits. Those past the end are lost.
#[inline(always)]
pub fn write(words: &mut [u64], at: usize, bits: usize, value: u64) {
    let [mask, value] = [mask(bits), value].map(|it| u128::from(it) << (at % WORD));
    for shift in [0, WORD] {
        if let Some(word) = words.get_mut((at + shift) / WORD) {
            *word = *word & !(mask >> shift) as u64 | (value >> shift) as u64;
        }
    }
}

/// A stretch of bits in pieces of at most a word, each with its length.
#[inline]
pub fn pieces(words: &[u64], range: Range<usize>) -> impl Iterator<Item = (u64, usize)> {
    let end = range.end;
    range.step_by(WORD).map(move |at| (read(words, at, WORD.min(end - at)), WORD.min(end - at)))
}

/// Writes one field after another. It counts on past the end of its words.
pub struct Writer<'w> {
    pub words: &'w mut [u64],
    pub at: usize,
}

impl Writer<'_> {
    #[inline]
    pub fn push(&mut self, value: u64, bits: usize) {
        write(self.words, self.at, bits, value);
        self.at += bits;
    }

    #[inline]
    pub fn copy(&mut self, source: &[u64], range: Range<usize>) {
        pieces(source, range).for_each(|(value, bits)| self.push(value, bits));
    }
}
