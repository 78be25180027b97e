//! A shard that takes no word besides its states. Each has its depth, modulo a small number, in bits that it keeps free.

use std::hint::select_unpredictable;

use super::pages::{Pages, prefetch};
use super::shard::{BATCH, Shard, home};
use super::space::{Edge, State};
use super::weights::{Weigh, Weights};

/// A cell is fetched so many edges before it is needed.
const LOOKAHEAD: usize = 24;
/// The words in a cache line. States of one word are searched a whole line at a time.
const LINE: usize = 8;

/// An open-addressed table. A fresh state's weight is the label that it was first reached by.
pub(super) struct Tagged<const N: usize> {
    /// Each is a state with its tag, or zeros.
    cells: Pages<State<N>>,
    /// The top bits of a state's first word.
    tag_bits: u64,
    /// That of the states that are added now.
    depth: usize,
    len: usize,
    fresh: Vec<State<N>>,
    labels: Vec<u64>,
}

impl<const N: usize> Tagged<N> {
    pub fn new(tag_bits: u64) -> Self {
        Self { cells: Pages::default(), tag_bits, depth: 0, len: 0, fresh: Vec::new(), labels: Vec::new() }
    }

    /// Holds if `state` lies at `depth`, and fails for every state not met and most others.
    pub fn may_lie_at(&self, state: &State<N>, depth: usize) -> bool {
        let cell = || find(&self.cells, first_cell(state, self.cells.len()), self.tag_bits, state).0;
        self.len > 0 && self.cells[cell()][0] & self.tag_bits == self.tag(depth)
    }

    /// Never zero, so that a cell with a state in it is not.
    fn tag(&self, depth: usize) -> u64 {
        let shift = self.tag_bits.trailing_zeros();
        (depth as u64 % (self.tag_bits >> shift) + 1) << shift
    }

    /// Whether a state is new cannot be predicted, so both cases do the same.
    #[inline(always)]
    fn insert(&mut self, batch: &[Edge<N>], tag: u64) {
        let (cells, tag_bits) = (&mut self.cells[..], self.tag_bits);
        // Each edge that has yet to find its cell, with the cell to look at next, as one number.
        let mut open = [0; BATCH + LOOKAHEAD];
        for (number, edge) in batch.iter().enumerate() {
            open[number] = first_cell(&edge.to, cells.len()) * BATCH + number;
        }
        open[..LOOKAHEAD.min(batch.len())].iter().for_each(|&it| prefetch(cells, it / BATCH));
        let (mut new, mut added, mut count) = ([0u8; BATCH], 0, batch.len());
        while count > 0 {
            // A search that must go on to the next line is put off, so that it too is fetched ahead.
            for turn in 0..std::mem::take(&mut count) {
                prefetch(cells, open[turn + LOOKAHEAD] / BATCH);
                let (number, first) = (open[turn] % BATCH, open[turn] / BATCH);
                let state = &batch[number].to;
                let (at, is_new) = if N == 1 {
                    let (cell, is_new) = find_in_line(cells, first, tag_bits, state[0]);
                    let next = select_unpredictable(cell == LINE, step(cells, first, LINE), first);
                    prefetch(cells, next);
                    open[count % BATCH] = next * BATCH + number;
                    count += usize::from(cell == LINE);
                    (first + cell % LINE, is_new)
                } else {
                    find(cells, first, tag_bits, state)
                };
                let cell = &mut cells[at];
                cell[0] = select_unpredictable(is_new, state[0] | tag, cell[0]);
                cell[1..].copy_from_slice(&state[1..]);
                new[added % BATCH] = number as u8;
                added += usize::from(is_new);
            }
        }
        let new = || new[..added].iter().map(|&number| &batch[usize::from(number)]);
        self.fresh.extend(new().map(|edge| edge.to));
        self.labels.extend(new().map(|edge| u64::from(edge.label)));
        self.len += added;
    }

    /// Grows in place, so that two tables are never held at once.
    ///
    /// Cells are nearly in the order of their hashes, and a state's home only moves up. So, from the last cell down,
    /// nearly every state moves into the part that is done. The few others are put back at the end.
    #[inline(always)]
    fn grow(&mut self, size: usize) {
        let (old_size, tag_bits) = (self.cells.len(), self.tag_bits);
        self.cells.grow(size);
        let cells = &mut self.cells[..];
        let home = |state: &State<N>| {
            first_cell::<N>(&std::array::from_fn(|at| if at == 0 { state[0] & !tag_bits } else { state[at] }), size)
        };
        let first_empty = |cells: &[State<N>], first| find(cells, first, 0, &[0; N]).0;
        let mut held_back = Vec::new();
        for from in (0..old_size).rev() {
            let state = std::mem::replace(&mut cells[from], [0; N]);
            if state[0] == 0 {
                continue;
            }
            let first = home(&state);
            match (first >= from).then(|| first_empty(cells, first)) {
                Some(to) if to >= first => cells[to] = state,
                _ => held_back.push(state),
            }
        }
        held_back.into_iter().for_each(|state| cells[first_empty(cells, home(&state))] = state);
    }
}

impl<const N: usize> Shard<N> for Tagged<N> {
    fn len(&self) -> usize {
        self.len
    }

    fn capacity(&self) -> usize {
        self.cells.len() * if N == 1 { 17 } else { 16 } / 20
    }

    #[inline(always)]
    fn reserve(&mut self, states: usize) {
        if states > self.capacity() {
            self.grow(Pages::<State<N>>::rounded((states * 7 / 4 + 1).next_multiple_of(LINE)));
        }
    }

    fn clear(&mut self, _: usize) {
        *self = Self { depth: self.depth, ..Self::new(self.tag_bits) };
    }

    #[inline(always)]
    fn merge(&mut self, edges: &[Edge<N>], _: &impl Weigh, _: Weights) {
        let tag = self.tag(self.depth);
        for batch in edges.chunks(BATCH) {
            self.insert(batch, tag);
        }
    }

    fn fresh(&self) -> (&[State<N>], &[u64]) {
        (&self.fresh, &self.labels)
    }

    fn end_round(&mut self) {
        self.fresh.clear();
        self.labels.clear();
        self.depth += 1;
    }
}

#[inline(always)]
fn first_cell<const N: usize>(state: &State<N>, cells: usize) -> usize {
    if N == 1 { home(state, cells) / LINE * LINE } else { home(state, cells) }
}

/// The first cell from `at` on that holds `state` or is empty, and whether it is empty.
#[inline(always)]
fn find<const N: usize>(cells: &[State<N>], mut at: usize, tag_bits: u64, state: &State<N>) -> (usize, bool) {
    loop {
        if N == 1 {
            match find_in_line(cells, at, tag_bits, state[0]) {
                (LINE, _) => at = step(cells, at, LINE),
                (cell, is_new) => return (at + cell, is_new),
            }
            continue;
        }
        let cell = &cells[at];
        let differences = (1..N).fold((cell[0] ^ state[0]) & !tag_bits, |all, word| all | (cell[word] ^ state[word]));
        // One comparison for both, so that only a collision is a branch to predict.
        if std::hint::black_box(cell[0].min(differences)) == 0 {
            return (at, cell[0] == 0);
        }
        at = step(cells, at, 1);
    }
}

/// The cell of a line that holds `state` or is the first empty one, and whether it is empty. Or else `LINE`.
#[inline(always)]
fn find_in_line<const N: usize>(cells: &[State<N>], line: usize, tag_bits: u64, state: u64) -> (usize, bool) {
    let line = &cells.as_flattened()[line..line + LINE];
    let stops =
        (0..LINE).fold(0u8, |stops, at| stops | u8::from((line[at] == 0) | (line[at] & !tag_bits == state)) << at);
    let cell = stops.trailing_zeros() as usize;
    // The first cell of a full line is not empty.
    (cell, line[cell % LINE] == 0)
}

#[inline(always)]
fn step<T>(cells: &[T], at: usize, by: usize) -> usize {
    if at + by == cells.len() { 0 } else { at + by }
}
