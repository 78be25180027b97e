//! A graph whose states are all kept. Its edges are not: each pass over it makes them again.

use std::sync::Mutex;

use rayon::prelude::*;

use super::Progress;
use super::rounds::{Weigh, Weights, this_thread};
use super::shard::{Shard, hash};
use super::space::{Edge, Space, State, Successors};

/// Weighs each state by the number of edges that lead to it.
pub(super) struct InDegree;

impl Weigh for InDegree {
    fn width(&self) -> usize {
        1
    }

    fn add<const N: usize>(&self, weights: &mut [u64], positions: &[u32], _: &[Edge<N>], _: Weights) {
        positions.iter().for_each(|&position| weights[position as usize] += 1);
    }
}

/// The states of a finished search, numbered from 0. The numbers depend on timing, and never decide anything.
pub(super) struct Stored<const N: usize> {
    shards: Vec<Shard<N>>,
    /// The number of each shard's first state.
    firsts: Vec<usize>,
    len: usize,
}

impl<const N: usize> Stored<N> {
    pub fn new(shards: Vec<Shard<N>>) -> Self {
        let mut len = 0;
        let firsts = shards.iter().map(|shard| (len, len += shard.states.len()).0).collect();
        Self { shards, firsts, len }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn number(&self, state: &State<N>) -> usize {
        let shard = hash(state) as usize & (self.shards.len() - 1);
        self.firsts[shard] + self.shards[shard].position(state).expect("successors are the same in every pass")
    }

    pub fn state(&self, number: usize) -> &State<N> {
        let shard = self.firsts.partition_point(|&first| first <= number) - 1;
        &self.shards[shard].states[number - self.firsts[shard]]
    }

    pub fn in_degrees(&self) -> impl Iterator<Item = u64> {
        self.shards.iter().flat_map(|shard| shard.weights.iter().copied())
    }

    /// All numbers, roughly from the states found last to those found first.
    pub fn latest_first(&self) -> Vec<usize> {
        let longest = self.shards.iter().map(|shard| shard.states.len()).max().unwrap_or(0);
        let at_rank = |rank| {
            let shards = self.shards.iter().zip(&self.firsts).filter(move |(shard, _)| rank < shard.states.len());
            shards.map(move |(shard, first)| first + shard.states.len() - 1 - rank)
        };
        (0..longest).flat_map(at_rank).collect()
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
                successors.expand(self.space, context, std::slice::from_ref(self.stored.state(number)), 0);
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
