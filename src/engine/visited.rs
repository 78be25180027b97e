//! A shard that only tells which states were met, and at what depth, in as little memory as whole states allow.

use super::numbered::Numbered;
use super::shard::{Depth, Shard};
use super::space::{Edge, State};
use super::tagged::Tagged;
use super::weights::{Admit, Weigh, Weights};

/// States of one word lie in their table. Longer ones lie beside an index, where no empty cell takes their room.
pub(super) struct Visited<const N: usize> {
    short: Tagged<N>,
    long: Numbered<N>,
}

/// Calls the store that this length of state uses.
macro_rules! in_use {
    ($visited:ident.$($call:tt)+) => {
        if N == 1 { $visited.short.$($call)+ } else { $visited.long.$($call)+ }
    };
}

impl<const N: usize> Visited<N> {
    /// No state of one word has any of `free_bits` set.
    pub fn new(free_bits: u64) -> Self {
        Self { short: Tagged::new(free_bits), long: Numbered::new(Admit::First) }
    }

    /// Holds if `state` lies at `depth`, and fails for every state not met and most others.
    pub fn may_lie_at(&self, state: &State<N>, depth: usize) -> bool {
        if N == 1 {
            self.short.may_lie_at(state[0], depth)
        } else {
            self.long.number(state).map(|number| self.long.depth(number)) == Some(depth)
        }
    }

    /// Whether a state that has left such a shard as `known` may lie at `depth`.
    pub fn allows(&self, known: Depth, depth: usize) -> bool {
        known == Depth::exactly(depth) || N == 1 && known == self.short.depth(depth)
    }
}

impl<const N: usize> Shard<N> for Visited<N> {
    const WEIGHS_BY_ARRIVAL: bool = true;

    fn emptied(&self) -> Self {
        Self { short: self.short.emptied(), long: self.long.emptied() }
    }

    fn len(&self) -> usize {
        in_use!(self.len())
    }

    fn capacity(&self) -> usize {
        in_use!(self.capacity())
    }

    #[inline(always)]
    fn reserve(&mut self, states: usize, forecast: usize) {
        in_use!(self.reserve(states, forecast))
    }

    fn clear(&mut self, expected: usize) {
        in_use!(self.clear(expected))
    }

    #[inline(always)]
    fn merge(&mut self, edges: &[Edge<N>], weigh: &dyn Weigh, sources: Weights) {
        in_use!(self.merge(edges, weigh, sources))
    }

    fn fresh(&self) -> (&[State<N>], &[u64]) {
        in_use!(self.fresh())
    }

    fn end_round(&mut self) {
        in_use!(self.end_round())
    }

    fn drain_stale(&mut self, batch: usize, take: &mut dyn FnMut(&[State<N>], &[u64])) {
        in_use!(self.drain_stale(batch, take))
    }
}
