//! What flows along the edges: each state has a weight, made from those of its predecessors.

use super::numbered::Address;
use super::space::Label;

/// Which of the states that a round reaches make the next layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Admit {
    /// All of them. No earlier state is kept.
    #[default]
    Always,
    /// Those that no earlier round has reached.
    First,
    /// The same, but the weights stay with the states, and every edge adds to them.
    FirstAndWeighAll,
    /// Those whose weights, over all rounds, have come to zero in their first word.
    Last,
    /// None. Each edge is kept by itself, with its source as the source's weight. An ending is an edge to its source.
    Never,
}

/// A way to weigh the states of the next layer.
pub(super) trait Weigh: Sync {
    /// The words in a weight. A new weight is all zeros.
    fn width(&self) -> usize;

    /// Adds to the weight of each arrival's state what its edge carries from its source.
    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], sources: Weights);

    /// Where new states are admitted, it is shown the arrivals at states too, with the address of the first state that
    /// has a weight. Its shard is that among 256.
    fn see(&self, _arrivals: &[Arrival], _sources: Weights, _first_weighed: Address) {}

    /// Adds the weight that other edges have given the same state. It is no wider.
    fn join(&self, weight: &mut [u64], other: &[u64]);

    /// Whether [`Self::add`] looks at the sources' weights.
    fn reads_sources(&self) -> bool {
        true
    }
}

/// Weights of equal width, one after another.
#[derive(Clone, Copy)]
pub(super) struct Weights<'a> {
    pub words: &'a [u64],
    pub width: usize,
}

impl<'a> Weights<'a> {
    #[inline(always)]
    pub fn get(self, position: u32) -> &'a [u64] {
        &self.words[position as usize * self.width..][..self.width]
    }
}

/// An edge, by the positions of the weights at its ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    /// Where weights flow, it is beyond them all for a state of an earlier round.
    pub to: u32,
    pub from: u32,
    pub label: Label,
}

/// The bits of a number whose lowest word comes first.
pub(super) fn bits_of(number: &[u64]) -> usize {
    number.iter().rposition(|&word| word != 0).map_or(0, |top| 64 * top + number[top].ilog2() as usize + 1)
}
