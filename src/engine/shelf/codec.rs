//! Records of words, each stored as its difference from the one before. Sorted states differ in a few bytes, however
//! long they are.
//!
//! Records lie in blocks of one size, so that a search can leap from block to block. A block holds its number of
//! records in two bytes, its first state whole, and then the records. Each word of a record is one byte, and then the
//! bytes in which it differs: the low four bits count those, and the high four count the equal bytes below them. If
//! none differs, the high four count further words that are equal.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// Words are read and written whole, so a buffer has so many bytes after its last record.
pub(super) const SLACK: usize = 8;

const COUNT_BYTES: usize = 2;
const SMALLEST_BLOCK: usize = 128;

/// The words of a record: a state, which is its key, and then a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::engine) struct Shape {
    pub key: usize,
    pub value: usize,
}

impl Shape {
    pub fn len(self) -> usize {
        self.key + self.value
    }

    pub(super) fn longest_record(self) -> usize {
        9 * self.len()
    }

    pub(super) fn block(self) -> usize {
        (4 * self.longest_record()).max(SMALLEST_BLOCK)
    }
}

/// Begins a block with `key`, and gives the length of its head. `last` becomes what the first record differs from.
pub(super) fn write_head(block: &mut [u8], key: &[u64], last: &mut [u64]) -> usize {
    block[COUNT_BYTES..].chunks_mut(8).zip(key).for_each(|(bytes, word)| bytes.copy_from_slice(&word.to_le_bytes()));
    read_head(block, key.len(), last).1
}

pub(super) fn write_count(block: &mut [u8], records: u16) {
    block[..COUNT_BYTES].copy_from_slice(&records.to_le_bytes());
}

/// Gives the number of records and the length of the head. `record` becomes what the first record differs from.
#[inline]
pub(super) fn read_head(block: &[u8], key: usize, record: &mut [u64]) -> (usize, usize) {
    for (at, word) in record.iter_mut().enumerate() {
        *word = if at < key { word_at(block, COUNT_BYTES + 8 * at) } else { 0 };
    }
    (u16::from_le_bytes([block[0], block[1]]).into(), COUNT_BYTES + 8 * key)
}

/// Whether the block's first state comes before `key`.
#[inline(always)]
pub(super) fn begins_before(block: &[u8], key: &[u64]) -> bool {
    let mut words = key.iter().enumerate().map(|(at, &word)| (word_at(block, COUNT_BYTES + 8 * at), word));
    words.find(|(first, word)| first != word).is_some_and(|(first, word)| first < word)
}

/// Writes `record` at `at`, makes it the `last`, and gives its end.
#[inline(always)]
pub(super) fn write(bytes: &mut [u8], mut at: usize, record: &[u64], last: &mut [u64]) -> usize {
    let mut equal_words = 0;
    for (&word, last) in record.iter().zip(last) {
        let difference = word ^ std::mem::replace(last, word);
        if difference == 0 && equal_words % 16 != 0 {
            bytes[at - 1] += 1 << 4;
        } else {
            let below = difference.trailing_zeros() / 8 % 8;
            let differing = difference >> (8 * below);
            let len = 8 - differing.leading_zeros() / 8;
            let room = &mut bytes[at..at + 9];
            room[0] = (below << 4 | len) as u8;
            room[1..].copy_from_slice(&differing.to_le_bytes());
            at += 1 + len as usize;
        }
        equal_words = if difference == 0 { equal_words + 1 } else { 0 };
    }
    at
}

/// Turns `record` into the one at `at`, and gives its end.
#[inline(always)]
pub(super) fn read(bytes: &[u8], mut at: usize, record: &mut [u64]) -> usize {
    let mut position = 0;
    while let Some(word) = record.get_mut(position) {
        let room = &bytes[at..at + 9];
        let (len, high) = (usize::from(room[0] & 15), usize::from(room[0] >> 4));
        *word ^= (word_at(room, 1) & LOW_BYTES[len]) << (8 * high % 64);
        position += 1 + if len == 0 { high } else { 0 };
        at += 1 + len;
    }
    at
}

/// Compares as many words as `key` has.
#[inline(always)]
pub(super) fn compare(record: &[u64], key: &[u64]) -> Ordering {
    record.iter().zip(key).find(|(a, b)| a != b).map_or(Ordering::Equal, |(a, b)| a.cmp(b))
}

#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().expect("they are eight"))
}

/// For each number of bytes, their mask.
const LOW_BYTES: [u64; 16] = {
    let (mut masks, mut len) = ([u64::MAX; 16], 0);
    while len < 8 {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};
