//! What the rounds ask of one owner's share of the states.

use super::space::{Edge, State};
use super::weights::{Weigh, Weights};

/// Edges whose cells are worked out, and fetched, together.
pub(super) const BATCH: usize = 256;

/// A set of whole states that remembers which of them came in this round.
pub(super) trait Shard<const N: usize>: Send + Sync {
    /// The states that it holds.
    fn len(&self) -> usize;

    /// The states that it can hold before it may grow.
    fn capacity(&self) -> usize;

    /// Makes room for `states` in all. It is likely never to hold more than `forecast`.
    fn reserve(&mut self, states: usize, forecast: usize);

    /// Forgets every state, and makes room for about `expected` new ones.
    fn clear(&mut self, expected: usize);

    /// Adds the targets of `edges`, and weighs them. It must have room for all to be new.
    fn merge<W: Weigh>(&mut self, edges: &[Edge<N>], weigh: &W, sources: Weights);

    /// The states added in this round, in about the order of their arrival, and their weights if those flow.
    fn fresh(&self) -> (&[State<N>], &[u64]);

    fn end_round(&mut self);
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

/// The cell at which the search for a state begins. Cells are in the order of hashes, whatever their number.
#[inline(always)]
pub(super) fn home<const N: usize>(state: &State<N>, cells: usize) -> usize {
    ((u128::from(hash(state)) * cells as u128) >> 64) as usize
}
