//! One owner's share of the states: an open-addressed table whose cells hold whole states, each with its weight.

use super::space::{Edge, State};

/// The same on every machine, so that a state's shard is too. The low bits pick the shard, the high bits the cell.
#[inline]
pub(super) fn hash<const N: usize>(state: &State<N>) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let fold = |word: u64, factor: u64| {
        let product = u128::from(word) * u128::from(factor);
        product as u64 ^ (product >> 64) as u64
    };
    // Each word has its own factor, so the multiplications do not wait for each other.
    let sum = (0..N).fold(0u64, |sum, at| sum.wrapping_add(fold(state[at], ODD.wrapping_mul(2 * at as u64 + 1))));
    fold(sum, 0xD6E8_FEB8_6659_FD93)
}

/// Edges whose cells are worked out together.
const BATCH: usize = 256;
/// A cell is fetched so many edges before it is needed.
const LOOKAHEAD: usize = 24;
const FEWEST_CELLS: usize = 8;

#[derive(Default)]
pub(super) struct Shard<const N: usize> {
    /// Each cell is a state, or zeros, and then `width` words of weight.
    words: Vec<u64>,
    width: usize,
    cells: usize,
    len: usize,
    /// The states added since this was last cleared, in order of arrival.
    pub fresh: Vec<State<N>>,
}

impl<const N: usize> Shard<N> {
    /// Forgets every state, and makes room for about `expected` new ones with weights of `width` words.
    pub fn clear(&mut self, expected: usize, width: usize) {
        // Half-empty cells cost little to wipe, and most searches then end at the first cell.
        (self.cells, self.width, self.len) = ((expected * 3).max(FEWEST_CELLS), width, 0);
        self.words.clear();
        self.words.resize(self.cells * (N + width), 0);
        self.fresh.clear();
    }

    /// Adds the target of each edge if it is new, with a weight of zeros, and lets `weigh` change its weight.
    /// `width` is the shard's own; a caller that passes a constant gets a loop made for it.
    #[inline(always)]
    pub fn insert(&mut self, edges: &[Edge<N>], width: usize, weigh: impl Fn(&mut [u64], &Edge<N>)) {
        let stride = N + width;
        let mut homes = [0; BATCH + LOOKAHEAD];
        for batch in edges.chunks(BATCH) {
            if (self.len + batch.len()) * 5 > self.cells * 4 {
                self.grow(self.len + batch.len());
            }
            let (words, cells) = (&mut self.words[..], self.cells);
            homes.iter_mut().zip(batch).for_each(|(at, edge)| *at = home(&edge.to, cells) * stride);
            homes[..LOOKAHEAD.min(batch.len())].iter().for_each(|&at| prefetch(words, at, stride));
            let (mut new, mut added) = ([0u8; BATCH], 0);
            for (number, edge) in batch.iter().enumerate() {
                prefetch(words, homes[number + LOOKAHEAD], stride);
                let (at, is_new) = find(words, homes[number], stride, &edge.to);
                // Whether a state is new cannot be predicted, so both cases do the same.
                let (state, weight) = words[at..at + stride].split_at_mut(N);
                state.copy_from_slice(&edge.to);
                weigh(weight, edge);
                new[added % BATCH] = number as u8;
                added += usize::from(is_new);
            }
            self.fresh.extend(new[..added].iter().map(|&number| batch[usize::from(number)].to));
            self.len += added;
        }
    }

    /// The cell of a state that the shard holds. It stays the same until the next insertion.
    pub fn cell(&self, state: &State<N>) -> usize {
        self.offset(state) / (N + self.width)
    }

    /// The weight of a state that the shard holds.
    pub fn weight(&self, state: &State<N>) -> &[u64] {
        &self.words[self.offset(state) + N..][..self.width]
    }

    /// Each cell's state, or nothing, with its weight.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = (Option<&State<N>>, &[u64])> {
        (0..self.cells).map(|cell| (self.state(cell), &self.words[cell * (N + self.width) + N..][..self.width]))
    }

    pub fn state(&self, cell: usize) -> Option<&State<N>> {
        self.words[cell * (N + self.width)..].first_chunk().filter(|state| !is_empty(state))
    }

    #[inline]
    fn offset(&self, state: &State<N>) -> usize {
        let stride = N + self.width;
        let (at, is_new) = find(&self.words, home(state, self.cells) * stride, stride, state);
        assert!(!is_new, "successors are the same in every pass");
        at
    }

    #[inline(never)]
    fn grow(&mut self, states: usize) {
        let stride = N + self.width;
        self.cells = states * 2;
        let old = std::mem::replace(&mut self.words, vec![0; self.cells * stride]);
        // Cells are in the order of their hashes, so this writes the new table from front to back.
        for cell in old.chunks_exact(stride) {
            if let Some(state) = cell.first_chunk::<N>().filter(|state| !is_empty(state)) {
                let (at, _) = find(&self.words, home(state, self.cells) * stride, stride, state);
                self.words[at..at + stride].copy_from_slice(cell);
            }
        }
    }
}

#[inline]
fn home<const N: usize>(state: &State<N>, cells: usize) -> usize {
    ((u128::from(hash(state)) * cells as u128) >> 64) as usize
}

/// The first cell from the word `at` on that holds `state` or is empty, and whether it is empty.
#[inline(always)]
fn find<const N: usize>(words: &[u64], mut at: usize, stride: usize, state: &State<N>) -> (usize, bool) {
    loop {
        let cell = &words[at..at + N];
        let (bits, differences) =
            (0..N).fold((0, 0), |all, word| (all.0 | cell[word], all.1 | (cell[word] ^ state[word])));
        // One comparison for both, so that only a collision is a branch to predict.
        if std::hint::black_box(bits.min(differences)) == 0 {
            return (at, bits == 0);
        }
        at = if at + stride == words.len() { 0 } else { at + stride };
    }
}

#[inline]
fn is_empty<const N: usize>(state: &State<N>) -> bool {
    state.iter().fold(0, |all, word| all | word) == 0
}

/// Asks for the cache lines at both ends of a cell.
#[inline(always)]
fn prefetch(words: &[u64], at: usize, stride: usize) {
    #[cfg(target_arch = "x86_64")]
    for word in [at, at + stride - 1].into_iter().take(stride) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has SSE, and a prefetch reads nothing and cannot fault, whatever its address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(words.as_ptr().wrapping_add(word).cast()) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (words, at, stride);
}
