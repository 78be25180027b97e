//! What the rounds ask of one owner's share of the states.

use super::space::{Edge, State};
use super::weights::{Weigh, Weights};

/// Edges whose cells are worked out, and fetched, together.
pub(super) const BATCH: usize = 256;

/// A set of whole states that remembers which of them came in this round.
pub(super) trait Shard<const N: usize>: Send + Sync + Sized {
    /// Whether a state's weight is the label that it was reached by. Endings and the labels met are then not recorded.
    const WEIGHS_BY_ARRIVAL: bool = false;

    /// One of the same kind that holds no memory.
    fn emptied(&self) -> Self;

    /// The states that it holds.
    fn len(&self) -> usize;

    /// The states that it can hold before it may grow.
    fn capacity(&self) -> usize;

    /// Makes room for `states` in all. It is likely never to hold more than `forecast`.
    fn reserve(&mut self, states: usize, forecast: usize);

    /// Forgets every state, and makes room for about `expected` new ones.
    fn clear(&mut self, expected: usize);

    /// Adds the targets of `edges`, and weighs them. It must have room for all to be new.
    fn merge(&mut self, edges: &[Edge<N>], weigh: &dyn Weigh, sources: Weights);

    /// The states added in this round, in about the order of their arrival, and their weights.
    fn fresh(&self) -> (&[State<N>], &[u64]);

    fn end_round(&mut self);

    /// Gives up the states of earlier rounds, up to `batch` at a time. Each comes with its weight if that stays with
    /// it, and else with its [`Depth`]. Only the fresh states can be asked for afterwards.
    fn drain_stale(&mut self, batch: usize, take: &mut dyn FnMut(&[State<N>], &[u64]));
}

/// What is known of a state's depth, in one word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Depth(pub u64);

impl Depth {
    pub fn exactly(depth: usize) -> Self {
        Self(2 * depth as u64)
    }

    /// It stands for all depths that have this tag.
    pub fn tagged(tag: u64) -> Self {
        Self(2 * tag + 1)
    }
}

/// The same on every machine, so that a state's shard is too. The high half picks the cell.
#[inline(always)]
pub(super) fn hash<const N: usize>(state: &State<N>) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    const SALT: u64 = 0xD6E8_FEB8_6659_FD93;
    let salted = |at: usize| state.get(at).unwrap_or(&0) ^ SALT.wrapping_mul(2 * at as u64 + 1);
    // Words are multiplied in pairs, and the products do not wait for each other.
    let fold = |pair: usize| {
        let product = u128::from(salted(2 * pair)) * u128::from(salted(2 * pair + 1));
        product as u64 ^ (product >> 64) as u64
    };
    (0..N.div_ceil(2)).map(fold).fold(0, u64::wrapping_add).wrapping_mul(ODD)
}

/// The shard of a state, among a number of them that is a power of two, up to 256.
#[inline(always)]
pub(super) fn owner<const N: usize>(state: &State<N>, shards: usize) -> usize {
    (hash(state) >> 24) as usize & (shards - 1)
}

/// The host of a state, by other bits of its hash than those that pick its shard and its cell.
#[inline(always)]
pub(super) fn host<const N: usize>(state: &State<N>, hosts: usize) -> usize {
    (usize::from(hash(state) as u16) * hosts) >> 16
}

/// The cell at which the search for a state begins. Cells are in the order of hashes, whatever their number.
#[inline(always)]
pub(super) fn home<const N: usize>(state: &State<N>, cells: usize) -> usize {
    ((u128::from(hash(state)) * cells as u128) >> 64) as usize
}
