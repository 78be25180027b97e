//! A shard that numbers its states. They lie in order of arrival, as do their weights, and a small index finds them.
//!
//! States that are found together are mostly met again together, so only the index is read at random.

use super::pages::{Pages, prefetch};
use super::shard::{BATCH, Shard, home};
use super::space::{Edge, State};
use super::weights::{Arrival, Weigh, Weights};

/// A cell of the index that holds no number. It is above every number.
const EMPTY: u32 = u32::MAX;
/// The cells for each state of a new index. It is full at half as many.
const CELLS_PER_STATE: usize = 4;

#[derive(Default)]
pub(super) struct Numbered<const N: usize> {
    index: Pages<u32>,
    /// What lies beyond the first `len` is scrap.
    states: Pages<State<N>>,
    len: usize,
    /// The states of earlier rounds.
    stale: usize,
    /// One for each state, all of one width.
    weights: Vec<u64>,
    width: usize,
}

impl<const N: usize> Numbered<N> {
    pub fn states(&self) -> &[State<N>] {
        &self.states[..self.len]
    }

    pub fn weights(&self) -> &[u64] {
        &self.weights
    }

    /// The position of a state that the shard holds.
    pub fn number(&self, state: &State<N>) -> usize {
        let (index, states) = (&self.index[..], self.states());
        let numbers = cells_from(home(state, index.len()), index.len()).map(|cell| index[cell] as usize);
        let mut candidates = numbers.take_while(|&number| number < states.len());
        candidates.find(|&number| states[number] == *state).expect("successors are the same in every pass")
    }

    /// Gives each edge's arrival the number of its target, which is added if it is new.
    ///
    /// Neither whether a state is new nor whether its cell is another's can be predicted, so there is no branch: an
    /// edge that must look at the next cell is put off until the others have had their turn.
    #[inline(always)]
    fn number_all(&mut self, edges: &[Edge<N>], arrivals: &mut [Arrival; BATCH]) {
        let (index, states, mut len) = (&mut self.index[..], &mut self.states[..], self.len as u32);
        // Each edge that has yet to find its state, with the cell to look at, as one number.
        let mut open = [0; BATCH];
        for (at, (edge, open)) in edges.iter().zip(&mut open).enumerate() {
            let cell = home(&edge.to, index.len());
            prefetch(index, cell);
            *open = cell * BATCH + at;
        }
        let mut count = edges.len().min(BATCH);
        while count > 0 {
            open[..count].iter().for_each(|open| prefetch(states, index[open / BATCH].min(len) as usize));
            for turn in 0..std::mem::take(&mut count) {
                let (cell, at) = (open[turn] / BATCH, open[turn] % BATCH);
                let (edge, number) = (&edges[at], index[cell].min(len));
                (index[cell], states[len as usize]) = (number, edge.to);
                len += u32::from(number == len);
                arrivals[at] = Arrival { to: number, from: edge.from, label: edge.label };
                let found = &states[number as usize];
                open[count % BATCH] = open[turn];
                count += usize::from((0..N).fold(0, |all, word| all | (found[word] ^ edge.to[word])) != 0);
            }
            let end = index.len() * BATCH;
            open[..count].iter_mut().for_each(|open| *open = (*open + BATCH).min((*open + BATCH).wrapping_sub(end)));
        }
        self.len = len as usize;
    }

    fn reindex(&mut self, states: usize) {
        assert!(states < EMPTY as usize, "a shard holds fewer than 2^32 states");
        self.index.reset(states * CELLS_PER_STATE, EMPTY);
        let (index, cells) = (&mut self.index[..], states * CELLS_PER_STATE);
        for (first, batch) in (0..).step_by(BATCH).zip(self.states[..self.len].chunks(BATCH)) {
            batch.iter().for_each(|state| prefetch(index, home(state, cells)));
            for (number, state) in (first..).zip(batch) {
                let empty = cells_from(home(state, cells), cells).find(|&cell| index[cell] == EMPTY);
                index[empty.expect("most cells are empty")] = number;
            }
        }
    }
}

impl<const N: usize> Shard<N> for Numbered<N> {
    fn len(&self) -> usize {
        self.len
    }

    fn capacity(&self) -> usize {
        self.index.len() / (CELLS_PER_STATE / 2)
    }

    fn reserve(&mut self, states: usize) {
        if states > self.capacity() {
            self.reindex(states);
        }
    }

    fn clear(&mut self, expected: usize) {
        (self.len, self.stale) = (0, 0);
        self.weights.clear();
        // Empty cells cost little to wipe, and nearly every search then ends at the first cell.
        self.reindex(2 * expected);
    }

    #[inline(always)]
    fn merge(&mut self, edges: &[Edge<N>], weigh: &impl Weigh, sources: Weights) {
        self.states.grow(self.len + edges.len() + 1);
        self.width = weigh.width();
        let mut arrivals = [Arrival::default(); BATCH];
        for batch in edges.chunks(BATCH) {
            self.number_all(batch, &mut arrivals);
            self.weights.resize(self.len * self.width, 0);
            weigh.add(&mut self.weights, &arrivals[..batch.len()], sources);
        }
    }

    fn fresh(&self) -> (&[State<N>], &[u64]) {
        (&self.states()[self.stale..], &self.weights[self.stale * self.width..])
    }

    fn end_round(&mut self) {
        self.stale = self.len;
    }
}

fn cells_from(first: usize, cells: usize) -> impl Iterator<Item = usize> {
    (first..cells).chain(0..first)
}
