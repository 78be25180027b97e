//! A search that only visits each state once, in as little memory as a whole state allows.

use super::Progress;
use super::rounds::Rounds;
use super::space::{NO_LABEL, Space, State};
use super::visited::Visited;
use super::weights::{Arrival, Weigh, Weights};

/// A breadth-first search that its caller advances round by round. It counts no runs, and ignores endings.
///
/// The space keeps some bits of a state's first word free. In a state of one word they hold its depth, modulo a small
/// number, so that it takes no word besides its own.
pub struct Flood<'a, S: Space<N>, const N: usize> {
    rounds: Rounds<'a, S, Visited<N>, N>,
    states: u64,
}

/// Weighs each state by a label that it was reached by.
pub(super) struct Arriving;

impl Weigh for Arriving {
    const IS_ARRIVAL: bool = true;

    fn width(&self) -> usize {
        1
    }

    fn add(&self, labels: &mut [u64], arrivals: &[Arrival], _: Weights) {
        for arrival in arrivals {
            labels.get_mut(arrival.to as usize).into_iter().for_each(|label| *label = arrival.label.into());
        }
    }
}

impl<'a, S: Space<N>, const N: usize> Flood<'a, S, N> {
    /// Starts at the initial state. `free_bits` are the top bits of a word, at least two.
    pub fn new(space: &'a S, free_bits: u64, progress: &'a Progress) -> Self {
        Self { rounds: Rounds::new(space, || Visited::new(free_bits), &Arriving, NO_LABEL.into(), progress), states: 0 }
    }

    /// Expands one layer, and says whether there is another.
    pub fn advance(&mut self) -> bool {
        let round = self.rounds.advance(&Arriving);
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
        self.rounds.owner(state).may_lie_at(state, depth)
    }
}
