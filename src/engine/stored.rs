//! A graph whose states are all kept. Its edges are not: each pass over it makes them again.

use std::sync::Mutex;

use rayon::prelude::*;

use super::Progress;
use super::numbered::Numbered;
use super::shard::{Shard, owner};
use super::space::{Space, State, Successors};
use super::team::{claim, member};
use super::weights::{Arrival, Weigh, Weights};

/// Weighs each state by the number of edges that lead to it, and each ending by the number of times that it is met.
pub(super) struct InDegree;

impl Weigh for InDegree {
    const FLOWS: bool = false;

    fn width(&self) -> usize {
        1
    }

    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], _: Weights) {
        arrivals.iter().for_each(|arrival| weights[arrival.to as usize] += 1);
    }
}

/// The states of a finished search, with a number for each and a few to spare.
/// The numbers depend on timing, and decide nothing.
pub(super) struct Stored<const N: usize> {
    shards: Vec<Numbered<N>>,
}

impl<const N: usize> Stored<N> {
    pub fn new(shards: Vec<Numbered<N>>) -> Self {
        Self { shards }
    }

    /// A number above every state's.
    pub fn numbers(&self) -> usize {
        self.shards.iter().map(Shard::len).max().unwrap_or(0) * self.shards.len()
    }

    pub fn number(&self, state: &State<N>) -> usize {
        let shard = owner(state, self.shards.len());
        self.shards[shard].number(state).expect("successors are the same in every pass") * self.shards.len() + shard
    }

    pub fn state(&self, number: usize) -> Option<&State<N>> {
        let (shard, at) = self.locate(number);
        shard.states().get(at)
    }

    /// The numbers of all states, from the deepest to the initial one.
    pub fn latest_first(&self) -> Vec<usize> {
        let shards = self.shards.iter().enumerate();
        let mut layers = Vec::from_iter(shards.flat_map(|(at, shard)| shard.layers().map(move |layer| (layer, at))));
        layers.sort_by_key(|((depth, _), _)| std::cmp::Reverse(*depth));
        layers.into_iter().flat_map(|((_, numbers), at)| numbers.map(move |it| it * self.shards.len() + at)).collect()
    }

    /// One for each number. The start of the search counts as an edge to the initial state.
    pub fn in_degrees(&self) -> impl Iterator<Item = u64> {
        let located = (0..self.numbers()).map(|number| self.locate(number));
        located.map(|(shard, at)| shard.weights().get(at).copied().unwrap_or(0))
    }

    /// The number of shards is a power of two.
    fn locate(&self, number: usize) -> (&Numbered<N>, usize) {
        (&self.shards[number & (self.shards.len() - 1)], number >> self.shards.len().trailing_zeros())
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
            let mut worker = claim(&self.workers[member()]);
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
