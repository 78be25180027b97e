//! What flows along the edges: each state has a weight, made from those of its predecessors.

use super::space::Label;

/// A way to weigh the states of the next layer.
pub(super) trait Weigh: Sync {
    /// Whether the layer gets its states' weights.
    const FLOWS: bool = true;
    /// Whether a state's weight is the label that it was reached by. The labels met are then not recorded.
    const IS_ARRIVAL: bool = false;

    /// The words in a weight. A new weight is all zeros.
    fn width(&self) -> usize;

    /// Adds to the weight of each arrival's state what its edge carries from its source.
    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], sources: Weights);
}

/// Weights of equal width, one after another.
#[derive(Clone, Copy)]
pub(super) struct Weights<'a> {
    pub words: &'a [u64],
    pub width: usize,
}

/// An edge, by the positions of the weights at its ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    /// Where weights flow, it is beyond them all for a state of an earlier round.
    pub to: u32,
    pub from: u32,
    pub label: Label,
}
