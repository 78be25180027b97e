//! The ids of the conversations that have been forgotten, in a Bloom filter of a fixed size.

use twox_hash::XxHash3_64;

/// 8 MiB. With three million ids, it takes about one new id in 500 for an old one.
const WORDS: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Forgotten {
    /// There are none until an id is added.
    words: Vec<u64>,
}

impl Forgotten {
    pub fn add(&mut self, id: &[u8]) {
        self.words.resize(WORDS, 0);
        let (word, bits) = marks(id);
        self.words[word] |= bits;
    }

    /// It is never wrong when it says no.
    pub fn may_have(&self, id: &[u8]) -> bool {
        !self.words.is_empty() && {
            let (word, bits) = marks(id);
            self.words[word] & bits == bits
        }
    }
}

/// All bits of an id are in one word, so that it costs one look at memory.
fn marks(id: &[u8]) -> (usize, u64) {
    let hash = XxHash3_64::oneshot(id);
    ((hash >> 32) as usize % WORDS, (0..5).fold(0, |bits, at| bits | 1 << (hash >> (6 * at) & 63)))
}
