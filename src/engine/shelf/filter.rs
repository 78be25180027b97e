//! Tells of most new states that they are not in a partition, so that no segment is searched for them.

use super::cursor::read_all;
use super::segment::Segment;
use crate::engine::pages::{Pages, prefetch};
use crate::engine::shard::hash;

/// A filter is made once a partition has so many times the states of its arrivals, and dropped below a quarter of
/// that. Where arrivals are dense, passing over all states costs less.
const SPARSE: u64 = 16;
/// It is made for so many bits a state, and made again when it has a quarter of them.
const BITS_PER_STATE: u64 = 32;

/// A Bloom filter with two bits in one word for each state. One that has no words lets everything pass.
#[derive(Default)]
pub(in crate::engine) struct Filter {
    words: Pages<u64>,
}

impl Filter {
    /// Suits it to a round that brings so many `arrivals` to a partition. It may have `most_bytes`.
    pub(super) fn prepare(&mut self, settled: &[Segment], arrivals: u64, most_bytes: impl FnOnce() -> usize) {
        let states: u64 = settled.iter().map(|segment| segment.records).sum();
        if states < arrivals * SPARSE / 4 {
            *self = Self::default();
        } else if states >= arrivals * SPARSE && states * BITS_PER_STATE / 4 > 64 * self.words.len() as u64 {
            let len = ((states * BITS_PER_STATE).div_ceil(64) as usize).min(most_bytes() / 8);
            if len > self.words.len() {
                self.words.reset(len, 0);
                for segment in settled {
                    read_all(&segment.sheets, |record| _ = self.test_and_add(&record[..segment.sheets[0].shape.key]));
                }
            }
        }
    }

    /// Adds the state, and says whether it may have been there.
    #[inline(always)]
    pub(super) fn test_and_add(&mut self, state: &[u64]) -> bool {
        let (at, bits) = self.place(state);
        self.words.get_mut(at).is_none_or(|word| std::mem::replace(word, *word | bits) & bits == bits)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, state: &[u64]) {
        prefetch(&self.words, self.place(state).0);
    }

    /// The position of a state's word, and its bits there.
    #[inline(always)]
    fn place(&self, state: &[u64]) -> (usize, u64) {
        let mixed = state.iter().fold(0, |so_far, &word| hash(&[word, so_far]));
        let at = ((u128::from(mixed) * self.words.len() as u128) >> 64) as usize;
        // A state's partition and host follow from other bits.
        (at, 1 << (mixed >> 32 & 63) | 1 << (mixed >> 18 & 63))
    }
}
