//! One owner's share of the states: an open-addressed table whose cells hold whole states.

use std::hint::select_unpredictable;

use super::pages::Pages;
use super::space::{Edge, Label, State};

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
/// The words in a cache line.
const LINE: usize = 8;

/// An edge into a state that is fresh in its shard.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    /// The state's position among the fresh ones.
    pub to: u32,
    pub from: u32,
    pub label: Label,
}

#[derive(Default)]
pub(super) struct Shard<const N: usize> {
    /// Each cell is a state, or zeros. One word of note follows it, unless it has a tag.
    words: Pages,
    /// The bits of a state's first word that hold its tag.
    tag_bits: u64,
    cells: usize,
    len: usize,
    /// The states added in this round, in order of arrival.
    pub fresh: Vec<State<N>>,
    /// Their weights, all of one width.
    pub weights: Vec<u64>,
}

impl<const N: usize> Shard<N> {
    const STRIDE: usize = N + 1;

    /// A shard for [`Self::insert_tagged`] and [`Self::tag`] only.
    pub fn tagged(tag_bits: u64) -> Self {
        Self { tag_bits, ..Self::default() }
    }

    /// Forgets every state, and makes room for about `expected` new ones.
    pub fn clear(&mut self, expected: usize) {
        // Empty cells cost little to wipe, and most searches then end at the first cell.
        (self.cells, self.len) = ((expected * 3).max(LINE), 0);
        self.words.reset(self.cells * Self::STRIDE);
        self.end_round();
    }

    pub fn end_round(&mut self) {
        self.fresh.clear();
        self.weights.clear();
    }

    /// Adds the target of each edge if it is new, with a note of zero, and lets `note` change its note.
    #[inline(always)]
    pub fn insert(&mut self, edges: &[Edge<N>], mut note: impl FnMut(&mut u64, &Edge<N>)) {
        self.insert_with(edges, Self::STRIDE, 0, |cell, edge, _| {
            cell[..N].copy_from_slice(&edge.to);
            note(&mut cell[N], edge);
        });
    }

    /// Adds the target of each edge if it is new, with this tag, and with the edge's label as its weight.
    #[inline(always)]
    pub fn insert_tagged(&mut self, edges: &[Edge<N>], tag: u64) {
        self.insert_with(edges, N, self.tag_bits, |cell, edge, is_new| {
            cell[0] = select_unpredictable(is_new, edge.to[0] | tag, cell[0]);
            cell[1..].copy_from_slice(&edge.to[1..]);
        });
    }

    /// Whether a state is new cannot be predicted, so `write` should do the same in both cases.
    #[inline(always)]
    fn insert_with(
        &mut self,
        edges: &[Edge<N>],
        stride: usize,
        tag_bits: u64,
        mut write: impl FnMut(&mut [u64], &Edge<N>, bool),
    ) {
        for batch in edges.chunks(BATCH) {
            if (self.len + batch.len()) * 20 > self.cells * if stride == 1 { 17 } else { 16 } {
                self.grow(self.len + batch.len(), stride);
            }
            let (words, cells) = (&mut self.words[..], self.cells);
            // Each edge that has yet to find its cell, with the word to look at next, as one number.
            let mut open = [0; BATCH + LOOKAHEAD];
            for (number, edge) in batch.iter().enumerate() {
                open[number] = home(&edge.to, cells, stride) * BATCH + number;
            }
            open[..LOOKAHEAD.min(batch.len())].iter().for_each(|&it| prefetch(words, it / BATCH, stride));
            let (mut new, mut added, mut count) = ([0u8; BATCH], 0, batch.len());
            while count > 0 {
                // A search that must go on to the next line is put off, so that it too is fetched ahead.
                for turn in 0..std::mem::take(&mut count) {
                    prefetch(words, open[turn + LOOKAHEAD] / BATCH, stride);
                    let (number, first) = (open[turn] % BATCH, open[turn] / BATCH);
                    let edge = &batch[number];
                    let (at, is_new) = if stride == 1 {
                        let (cell, is_new) = find_in_line(words, first, tag_bits, edge.to[0]);
                        let next = select_unpredictable(cell == LINE, next_line(words, first), first);
                        prefetch(words, next, stride);
                        open[count % BATCH] = next * BATCH + number;
                        count += usize::from(cell == LINE);
                        (first + cell % LINE, is_new)
                    } else {
                        find(words, first, stride, tag_bits, &edge.to)
                    };
                    write(&mut words[at..at + stride], edge, is_new);
                    new[added % BATCH] = number as u8;
                    added += usize::from(is_new);
                }
            }
            let new = || new[..added].iter().map(|&number| &batch[usize::from(number)]);
            self.fresh.extend(new().map(|edge| edge.to));
            if stride == N {
                self.weights.extend(new().map(|edge| u64::from(edge.label)));
            }
            self.len += added;
        }
    }

    /// As [`Self::insert`], and lets `add` change the weights of the fresh states, which start as `width` zeros.
    /// The notes number the states, so that the weights can lie close together outside the half-empty table.
    #[inline(always)]
    pub fn weigh(&mut self, edges: &[Edge<N>], width: usize, add: impl Fn(&mut [u64], &[Arrival])) {
        let mut arrivals = [Arrival::default(); BATCH];
        for batch in edges.chunks(BATCH) {
            let (stale, mut numbered, mut count) = ((self.len - self.fresh.len()) as u64, self.len as u64, 0);
            self.insert(
                batch,
                #[inline(always)]
                |number, edge| {
                    numbered += u64::from(*number == 0);
                    *number = select_unpredictable(*number == 0, numbered, *number);
                    let to = number.wrapping_sub(stale + 1) as u32;
                    arrivals[count % BATCH] = Arrival { to, from: edge.from, label: edge.label };
                    count += usize::from(stale == 0 || *number > stale);
                },
            );
            self.weights.resize(self.fresh.len() * width, 0);
            add(&mut self.weights, &arrivals[..count]);
        }
    }

    /// The cell of a state that the shard holds. It stays the same until the next insertion.
    pub fn cell(&self, state: &State<N>) -> usize {
        let (at, is_new) = find(&self.words, home(state, self.cells, Self::STRIDE), Self::STRIDE, 0, state);
        assert!(!is_new, "successors are the same in every pass");
        at / Self::STRIDE
    }

    /// Each cell's state, or nothing, with its note.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = (Option<&State<N>>, u64)> {
        (0..self.cells).map(|cell| (self.state(cell), self.words[cell * Self::STRIDE + N]))
    }

    pub fn state(&self, cell: usize) -> Option<&State<N>> {
        self.words[cell * Self::STRIDE..].first_chunk().filter(|state| !is_empty(state))
    }

    /// The tag of a state, or zero if the shard does not hold it.
    pub fn tag(&self, state: &State<N>) -> u64 {
        let at = (self.cells > 0).then(|| find(&self.words, home(state, self.cells, N), N, self.tag_bits, state).0);
        at.map_or(0, |at| self.words[at] & self.tag_bits)
    }

    /// Grows in place, so that two tables are never held at once.
    ///
    /// Cells are nearly in the order of their hashes, and a state's home only moves up. So, from the last cell down,
    /// nearly every state moves into the part that is done. The few others are put back at the end.
    #[inline(always)]
    fn grow(&mut self, states: usize, stride: usize) {
        let (old_end, cells, tag_bits) = (
            self.words.len(),
            Pages::rounded((states * 7 / 4 + 1).next_multiple_of(LINE) * stride) / stride,
            self.tag_bits,
        );
        self.words.grow(cells * stride);
        self.cells = cells;
        let words = &mut self.words[..];
        let untagged =
            |cell: &[u64]| -> State<N> { std::array::from_fn(|at| cell[at] & if at == 0 { !tag_bits } else { !0 }) };
        let mut held_back = Vec::new();
        for from in (0..old_end).step_by(stride).rev() {
            let state: State<N> = std::array::from_fn(|at| words[from + at]);
            if is_empty(&state) {
                continue;
            }
            let note = words[from + stride - 1];
            words[from..from + N].fill(0);
            words[from + stride - 1] = 0;
            let first = home(&untagged(&state), cells, stride);
            match Some(first).filter(|&first| first >= from).map(|first| first_empty::<N>(words, first, stride)) {
                Some(to) if to >= first => put(words, to, stride, &state, note),
                _ => held_back.push((state, note)),
            }
        }
        for (state, note) in held_back {
            let to = first_empty::<N>(words, home(&untagged(&state), cells, stride), stride);
            put(words, to, stride, &state, note);
        }
    }
}

/// `last` is the cell's last word: its note, or else the state's own.
#[inline(always)]
fn put<const N: usize>(words: &mut [u64], at: usize, stride: usize, state: &State<N>, last: u64) {
    words[at..at + N].copy_from_slice(state);
    words[at + stride - 1] = last;
}

#[inline(always)]
fn first_empty<const N: usize>(words: &[u64], at: usize, stride: usize) -> usize {
    find(words, at, stride, 0, &[0; N]).0
}

/// The word at which the search for a state begins. Cells of one word are searched a whole line at a time.
#[inline(always)]
fn home<const N: usize>(state: &State<N>, cells: usize, stride: usize) -> usize {
    let cell = ((u128::from(hash(state)) * cells as u128) >> 64) as usize;
    if stride == 1 { cell / LINE * LINE } else { cell * stride }
}

/// The first cell from the word `at` on that holds `state` or is empty, and whether it is empty.
#[inline(always)]
fn find<const N: usize>(words: &[u64], mut at: usize, stride: usize, tag_bits: u64, state: &State<N>) -> (usize, bool) {
    loop {
        if stride == 1 {
            match find_in_line(words, at, tag_bits, state[0]) {
                (LINE, _) => at = next_line(words, at),
                (cell, is_new) => return (at + cell, is_new),
            }
            continue;
        }
        let cell = &words[at..at + N];
        let first = (cell[0], (cell[0] ^ state[0]) & !tag_bits);
        let (bits, differences) =
            (1..N).fold(first, |all, word| (all.0 | cell[word], all.1 | (cell[word] ^ state[word])));
        // One comparison for both, so that only a collision is a branch to predict.
        if std::hint::black_box(bits.min(differences)) == 0 {
            return (at, bits == 0);
        }
        at = if at + stride == words.len() { 0 } else { at + stride };
    }
}

/// The cell of a line that holds `state` or is the first empty one, and whether it is empty. Or else `LINE`.
#[inline(always)]
fn find_in_line(words: &[u64], line: usize, tag_bits: u64, state: u64) -> (usize, bool) {
    let line = &words[line..line + LINE];
    let stops =
        (0..LINE).fold(0u8, |stops, at| stops | u8::from((line[at] == 0) | (line[at] & !tag_bits == state)) << at);
    let cell = stops.trailing_zeros() as usize;
    // The first cell of a full line is not empty.
    (cell, line[cell % LINE] == 0)
}

#[inline(always)]
fn next_line(words: &[u64], line: usize) -> usize {
    if line + LINE == words.len() { 0 } else { line + LINE }
}

#[inline]
fn is_empty<const N: usize>(state: &State<N>) -> bool {
    state.iter().fold(0, |all, word| all | word) == 0
}

/// Asks for the cache lines at both ends of `stride` words.
#[inline(always)]
pub(super) fn prefetch(words: &[u64], at: usize, stride: usize) {
    #[cfg(target_arch = "x86_64")]
    for word in [at, at + stride - 1].into_iter().take(stride) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has SSE, and a prefetch reads nothing and cannot fault, whatever its address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(words.as_ptr().wrapping_add(word).cast()) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (words, at, stride);
}
