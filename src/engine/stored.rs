//! A graph whose states are all kept. Its edges are not: each pass over it makes them again.

use std::sync::Mutex;

use rayon::prelude::*;

use super::Progress;
use super::rounds::{Weigh, Weights, this_thread};
use super::shard::{Arrival, Shard, hash};
use super::space::{Edge, Space, State, Successors};

/// Notes for each state the number of edges that lead to it, and in the top bits how early it was found.
/// An ending is weighed by the number of times that it is met.
pub(super) struct InDegree {
    earliness: u64,
}

const DEGREE_BITS: u32 = 44;

impl InDegree {
    pub fn at_depth(depth: usize) -> Self {
        Self { earliness: (u64::MAX >> DEGREE_BITS).saturating_sub(depth as u64) << DEGREE_BITS }
    }
}

impl Weigh for InDegree {
    const FLOWS: bool = false;

    fn width(&self) -> usize {
        1
    }

    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], _: Weights) {
        arrivals.iter().for_each(|arrival| weights[arrival.to as usize] += 1);
    }

    #[inline(always)]
    fn merge<const N: usize>(&self, shard: &mut Shard<N>, edges: &[Edge<N>], _: Weights) {
        shard.insert(edges, |note, _| *note = std::hint::select_unpredictable(*note == 0, self.earliness, *note) + 1);
    }
}

/// The states of a finished search, numbered by their cells. The numbers depend on timing, and decide nothing.
pub(super) struct Stored<const N: usize> {
    shards: Vec<Shard<N>>,
    /// The number of each shard's first cell.
    firsts: Vec<usize>,
    cells: usize,
}

impl<const N: usize> Stored<N> {
    pub fn new(shards: Vec<Shard<N>>) -> Self {
        let mut cells = 0;
        let firsts = shards.iter().map(|shard| (cells, cells += shard.cells().len()).0).collect();
        Self { shards, firsts, cells }
    }

    /// A number above every state's.
    pub fn cells(&self) -> usize {
        self.cells
    }

    pub fn number(&self, state: &State<N>) -> usize {
        let shard = hash(state) as usize & (self.shards.len() - 1);
        self.firsts[shard] + self.shards[shard].cell(state)
    }

    pub fn state(&self, number: usize) -> Option<&State<N>> {
        let shard = self.firsts.partition_point(|&first| first <= number) - 1;
        self.shards[shard].state(number - self.firsts[shard])
    }

    /// All numbers, from the states found last to those found first.
    pub fn latest_first(&self) -> Vec<usize> {
        let cells = self.shards.iter().flat_map(Shard::cells).enumerate();
        let mut states =
            Vec::from_iter(cells.filter_map(|(number, (state, note))| state.map(|_| (note >> DEGREE_BITS, number))));
        states.par_sort_unstable();
        states.into_iter().map(|(_, number)| number).collect()
    }

    /// One for each cell. The start of the search counts as an edge to the initial state.
    pub fn in_degrees(&self) -> impl Iterator<Item = u64> {
        self.shards.iter().flat_map(Shard::cells).map(|(_, note)| note & ((1 << DEGREE_BITS) - 1))
    }
}

/// It is made when its thread first needs it.
type Worker<C, const N: usize> = Option<(C, Successors<N>)>;

/// Expands stored states again, in parallel.
pub(super) struct Revisit<'a, S: Space<N>, const N: usize> {
    pub space: &'a S,
    pub stored: &'a Stored<N>,
    progress: &'a Progress,
    workers: Vec<Mutex<Worker<S::Context, N>>>,
}

impl<'a, S: Space<N>, const N: usize> Revisit<'a, S, N> {
    const CHUNK: usize = 64;

    pub fn new(space: &'a S, stored: &'a Stored<N>, progress: &'a Progress) -> Self {
        Self { space, stored, progress, workers: (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect() }
    }

    /// Shows `visit` the successors of each of the states, and collects what it adds to the list that it is given.
    pub fn each<T: Send>(
        &self,
        numbers: &[usize],
        visit: impl Fn(usize, &mut Successors<N>, &mut Vec<T>) + Sync,
    ) -> Vec<T> {
        let visit_chunk = |chunk: &[usize]| {
            let mut worker = this_thread(&self.workers);
            let (context, successors) = worker.get_or_insert_with(|| (self.space.context(), Successors::default()));
            let mut results = Vec::new();
            for &number in chunk {
                successors.expand(self.space, context, self.stored.state(number).copied().as_slice(), 0);
                visit(number, successors, &mut results);
            }
            self.progress.add(chunk.len());
            results
        };
        if numbers.len() <= Self::CHUNK {
            visit_chunk(numbers)
        } else {
            numbers.par_chunks(Self::CHUNK).flat_map_iter(visit_chunk).collect()
        }
    }
}
