//! A table for states of one word. Each holds its depth, modulo a small number, in bits that it keeps free.

use std::hint::select_unpredictable;

use super::pages::{Pages, prefetch};
use super::shard::{BATCH, Depth, Shard, home};
use super::space::{Edge, State};
use super::weights::{Weigh, Weights};

/// A line is fetched so many edges before it is needed.
const LOOKAHEAD: usize = 24;
const FULL_PERCENT: usize = 87;
/// A table that is fuller is slow, which costs less than growing if few states are left.
const LAST_FULL_PERCENT: usize = 94;
const CELLS: usize = 8;

/// A cache line, which is searched all at once. Its first cells are states with their tags, and the others zero.
type Line = [u64; CELLS];

/// It looks at the first word of a state only. A fresh state's weight is the label that it was first reached by.
pub(super) struct Tagged<const N: usize> {
    lines: Pages<Line>,
    /// The top bits of a word.
    tag_bits: u64,
    /// That of the states that are added now.
    depth: usize,
    len: usize,
    /// The lines that it has had before it was cleared.
    soiled: usize,
    fresh: Vec<State<N>>,
    labels: Vec<u64>,
}

impl<const N: usize> Tagged<N> {
    pub fn new(tag_bits: u64) -> Self {
        Self { lines: Pages::default(), tag_bits, depth: 0, len: 0, soiled: 0, fresh: Vec::new(), labels: Vec::new() }
    }

    pub fn may_lie_at(&self, state: u64, depth: usize) -> bool {
        self.cell(state).is_some_and(|(line, cell)| self.lines[line][cell] == state | self.tag(depth))
    }

    /// What [`Shard::drain_stale`] says of a state at `depth`.
    pub fn depth(&self, depth: usize) -> Depth {
        Depth::tagged(self.tag(depth) >> self.tag_bits.trailing_zeros())
    }

    /// The line and the cell that hold `state`, or would.
    fn cell(&self, state: u64) -> Option<(usize, usize)> {
        let home = home(&[state], self.lines.len());
        let mut cells =
            (home..self.lines.len()).chain(0..home).map(|at| (at, find(&self.lines[at], self.tag_bits, state)));
        cells.find(|&(_, cell)| cell < CELLS)
    }

    /// Never zero, so that a cell with a state in it is not.
    fn tag(&self, depth: usize) -> u64 {
        let shift = self.tag_bits.trailing_zeros();
        (depth as u64 % (self.tag_bits >> shift) + 1) << shift
    }

    /// Whether a state is new cannot be predicted, so both cases do the same.
    #[inline(always)]
    fn insert(&mut self, batch: &[Edge<N>], tag: u64, open: &mut [usize; BATCH + LOOKAHEAD]) {
        let (lines, tag_bits) = (&mut self.lines[..], self.tag_bits);
        // Each edge that has yet to find its cell, with the line to look at next, as one number.
        for (number, (edge, open)) in batch.iter().zip(&mut *open).enumerate() {
            *open = home(&[edge.to[0]], lines.len()) * BATCH + number;
        }
        open[..LOOKAHEAD.min(batch.len())].iter().for_each(|&it| prefetch(lines, it / BATCH));
        let (mut new, mut added, mut count) = ([0u8; BATCH], 0, batch.len());
        while count > 0 {
            // A search that must go on to the next line is put off, so that it too is fetched ahead.
            for turn in 0..std::mem::take(&mut count) {
                prefetch(lines, open[turn + LOOKAHEAD] / BATCH);
                let (number, at) = (open[turn] % BATCH, open[turn] / BATCH);
                let state = batch[number].to[0];
                let cell = find(&lines[at], tag_bits, state);
                let next = select_unpredictable(cell == CELLS, if at + 1 == lines.len() { 0 } else { at + 1 }, at);
                prefetch(lines, next);
                open[count % BATCH] = next * BATCH + number;
                count += usize::from(cell == CELLS);
                // The first cell of a full line is not empty.
                let cell = &mut lines[at][cell % CELLS];
                new[added % BATCH] = number as u8;
                added += usize::from(*cell == 0);
                *cell = select_unpredictable(*cell == 0, state | tag, *cell);
            }
        }
        let new = || new[..added].iter().map(|&number| &batch[usize::from(number)]);
        self.fresh.extend(new().map(|edge| edge.to));
        self.labels.extend(new().map(|edge| u64::from(edge.label)));
        self.len += added;
    }

    /// Grows in place, so that two tables are never held at once.
    ///
    /// Lines are nearly in the order of their hashes, and a state's home only moves up. So, from the last line down,
    /// nearly every state moves into the part that is done. The few others are put back at the end.
    #[inline(always)]
    fn grow(&mut self, size: usize) {
        let (old_size, tag_bits) = (self.lines.len(), self.tag_bits);
        self.lines.extend_to(self.soiled.clamp(old_size, size), [0; CELLS]);
        self.lines.grow(size);
        let lines = &mut self.lines[..];
        let home = |cell: u64| home(&[cell & !tag_bits], size);
        // Counting the states of each line is quicker than reading back a line that has just been written.
        let mut filled = vec![0u8; size];
        let mut put = |lines: &mut [Line], mut at: usize, cell: u64| {
            while usize::from(*filled.get(at)?) == CELLS {
                at += 1;
            }
            lines[at][usize::from(filled[at]) % CELLS] = cell;
            filled[at] += 1;
            Some(())
        };
        let mut held_back = Vec::new();
        for from in (0..old_size).rev() {
            for cell in std::mem::take(&mut lines[from]).into_iter().take_while(|&cell| cell != 0) {
                if home(cell) < from || put(lines, home(cell), cell).is_none() {
                    held_back.push(cell);
                }
            }
        }
        for cell in held_back {
            put(lines, home(cell), cell).or_else(|| put(lines, 0, cell)).expect("the table has grown");
        }
    }
}

impl<const N: usize> Shard<N> for Tagged<N> {
    fn emptied(&self) -> Self {
        Self::new(self.tag_bits)
    }

    fn len(&self) -> usize {
        self.len
    }

    fn capacity(&self) -> usize {
        self.lines.len() * CELLS * FULL_PERCENT / 100
    }

    #[inline(always)]
    fn reserve(&mut self, states: usize, forecast: usize) {
        let last_capacity = self.lines.len() * CELLS * LAST_FULL_PERCENT / 100;
        if states > self.capacity() && states.max(forecast) > last_capacity {
            let cells = |states: usize, percent: usize| states.saturating_mul(100) / percent;
            let (least, most) = (cells(states + states / 8, FULL_PERCENT), cells(states + states / 2, FULL_PERCENT));
            self.grow(cells(forecast, LAST_FULL_PERCENT).clamp(least, most) / CELLS + 1);
        }
    }

    fn clear(&mut self, expected: usize) {
        self.soiled = self.soiled.max(self.lines.len());
        self.lines.reset(2 * expected / CELLS + 1, [0; CELLS]);
        self.len = 0;
        self.fresh.clear();
        self.labels.clear();
    }

    #[inline(always)]
    fn merge(&mut self, edges: &[Edge<N>], _: &dyn Weigh, _: Weights) {
        let (tag, mut open) = (self.tag(self.depth), [0; BATCH + LOOKAHEAD]);
        for batch in edges.chunks(BATCH) {
            self.insert(batch, tag, &mut open);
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

    fn drain_stale(&mut self, batch: usize, take: &mut dyn FnMut(&[State<N>], &[u64])) {
        // The fresh states lose their tags. The state zero is last, as its cell then ends every search that meets it.
        let words = || self.fresh.iter().map(|state| state[0]);
        for state in words().filter(|&it| it != 0).chain(words().find(|&it| it == 0)) {
            if let Some((line, cell)) = self.cell(state) {
                self.lines[line][cell] &= !self.tag_bits;
            }
        }
        let (lines, tag_bits) = (std::mem::take(&mut self.lines), self.tag_bits);
        let (mut states, mut depths) = (Vec::new(), Vec::new());
        for cells in lines.as_flattened().chunks(batch) {
            for cell in cells.iter().filter(|&cell| cell & tag_bits != 0) {
                states.push([cell & !tag_bits; N]);
                depths.push(Depth::tagged(cell >> tag_bits.trailing_zeros()).0);
            }
            take(&states, &depths);
            states.clear();
            depths.clear();
        }
    }
}

/// The cell that holds `state` or is the first empty one, or else `CELLS`.
#[inline(always)]
fn find(line: &Line, tag_bits: u64, state: u64) -> usize {
    let stops = |at: usize| u8::from((line[at] == 0) | (line[at] & !tag_bits == state)) << at;
    (0..CELLS).map(stops).fold(0, |all, stop| all | stop).trailing_zeros() as usize
}
