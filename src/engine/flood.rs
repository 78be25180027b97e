//! A search that only visits each state once, in as little memory as a whole state allows.

use super::Progress;
use super::rounds::{Rounds, Weigh, Weights};
use super::shard::{Arrival, Shard};
use super::space::{Edge, NO_LABEL, Space, State};

/// A breadth-first search that its caller advances round by round. It counts no runs, and ignores endings.
///
/// The space keeps some bits of a state's first word free. In the store they hold the state's depth, modulo a small
/// number, so a state takes no word besides its own, and may be all zeros.
pub struct Flood<'a, S: Space<N>, const N: usize> {
    rounds: Rounds<'a, S, N>,
    free_bits: u64,
    depth: usize,
    states: u64,
}

/// Weighs each state by the label that it was first reached by.
struct Arriving {
    tag: u64,
}

impl Weigh for Arriving {
    const IS_ARRIVAL: bool = true;

    fn width(&self) -> usize {
        1
    }

    fn add(&self, _: &mut [u64], _: &[Arrival], _: Weights) {}

    #[inline(always)]
    fn merge<const N: usize>(&self, shard: &mut Shard<N>, edges: &[Edge<N>], _: Weights) {
        shard.insert_tagged(edges, self.tag);
    }
}

impl<'a, S: Space<N>, const N: usize> Flood<'a, S, N> {
    /// Starts at the initial state. `free_bits` are the top bits of a word, at least two.
    pub fn new(space: &'a S, free_bits: u64, progress: &'a Progress) -> Self {
        let store = |shard: &mut Shard<N>, initial: &[Edge<N>]| {
            *shard = Shard::tagged(free_bits);
            shard.insert_tagged(initial, tag(free_bits, 0));
        };
        Self { rounds: Rounds::storing(space, NO_LABEL.into(), None, progress, store), free_bits, depth: 0, states: 0 }
    }

    /// Expands one layer, and says whether there is another.
    pub fn advance(&mut self) -> bool {
        self.depth += 1;
        let round = self.rounds.advance(&Arriving { tag: tag(self.free_bits, self.depth) });
        self.states += round.as_ref().map_or(0, |round| round.states as u64);
        round.is_some() && !self.rounds.layer.states.is_empty()
    }

    /// The states expanded so far.
    pub fn states(&self) -> u64 {
        self.states
    }

    /// The contexts of the workers that have expanded any state.
    pub fn contexts(&mut self) -> impl Iterator<Item = &mut S::Context> {
        self.rounds.contexts()
    }

    /// Holds if `state` lies at `depth`, and fails for every state not met and most others.
    pub fn may_lie_at(&self, state: &State<N>, depth: usize) -> bool {
        self.rounds.owner(state).tag(state) == tag(self.free_bits, depth)
    }
}

/// Never zero, so that a cell with a state in it is not.
fn tag(free_bits: u64, depth: usize) -> u64 {
    let shift = free_bits.trailing_zeros();
    (depth as u64 % (free_bits >> shift) + 1) << shift
}
