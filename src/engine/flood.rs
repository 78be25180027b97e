//! A search that only visits each state once, in as little memory as a whole state allows.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::rounds::{Pass, Rounds};
use super::shard::Depth;
use super::space::{NO_LABEL, Space, State};
use super::visited::Visited;
use super::weights::{Admit, Arrival, Weigh, Weights};
use super::{Halt, Phase, Supervisor};

/// A breadth-first search that its caller advances round by round. It counts no runs, and ignores endings.
///
/// The space keeps some bits of a state's first word free. In a state of one word they hold its depth, modulo a small
/// number, so that it takes no word besides its own.
pub struct Flood<'a, S: Space<N>, const N: usize> {
    rounds: Rounds<'a, S, Visited<N>, N>,
    states: u64,
}

/// Says of a state and a depth whether the one may lie at the other. It holds if it does, and fails for every state
/// not met and most others.
pub type Depths<'a, const N: usize> = &'a dyn Fn(&State<N>, usize) -> bool;

/// Weighs each state by a label that it was reached by.
pub(super) struct Arriving;

impl Weigh for Arriving {
    fn width(&self) -> usize {
        1
    }

    fn add(&self, labels: &mut [u64], arrivals: &[Arrival], _: Weights) {
        for arrival in arrivals {
            labels.get_mut(arrival.to as usize).into_iter().for_each(|label| *label = arrival.label.into());
        }
    }

    fn join(&self, _: &mut [u64], _: &[u64]) {}

    fn reads_sources(&self) -> bool {
        false
    }
}

impl<'a, S: Space<N>, const N: usize> Flood<'a, S, N> {
    /// Starts at the initial state. `free_bits` are the top bits of a word, at least two.
    pub fn new(space: &'a S, free_bits: u64, supervisor: &'a Supervisor) -> Self {
        let pass = Pass::new(supervisor, Admit::First, Phase::Searching);
        Self { rounds: Rounds::new(space, pass, Visited::new(free_bits), &Arriving, NO_LABEL.into()), states: 0 }
    }

    /// Expands one layer, and gives the number of states in the next.
    pub fn advance(&mut self) -> u64 {
        let Some(round) = self.rounds.advance(&Arriving) else { return 0 };
        self.states += round.states;
        self.rounds.front().states
    }

    /// The states expanded so far.
    pub fn states(&self) -> u64 {
        self.states
    }

    /// The contexts of the workers that have expanded any state.
    pub fn contexts(&mut self) -> impl Iterator<Item = &mut S::Context> {
        self.rounds.contexts()
    }

    /// What `look` makes of the states met so far. It must give the same on every host.
    pub fn look_back<T: Serialize + DeserializeOwned>(&mut self, look: impl FnOnce(Depths<N>) -> T) -> T {
        let own = |rounds: &mut Rounds<S, Visited<N>, N>| {
            look(&|state, depth| {
                let lies_here = || match rounds.home(state) {
                    (shard, None) => shard.may_lie_at(state, depth),
                    (shard, Some(ledger)) => ledger.get(state).is_some_and(|known| shard.allows(Depth(known), depth)),
                };
                rounds.peers().gather(rounds.peers().owns(state) && lies_here()).contains(&true)
            })
        };
        self.rounds.agree(own).swap_remove(0)
    }

    /// Saves the search if there are checkpoints, and halts it because it has more than `limit` states.
    pub fn halt_at(&mut self, limit: u64) {
        self.rounds.pause(|_| Halt::States(limit).raise())
    }
}
