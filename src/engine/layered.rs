//! Counting in a layered graph: the counts flow forward with the search, in limbs of one width for each layer.

use num_bigint::BigUint;

use super::rounds::{Layer, Tally, Weigh, Weights};
use super::shard::Shard;
use super::space::Edge;

/// Weighs each state by the number of paths that reach it.
pub(super) struct Paths {
    limbs: usize,
}

impl Paths {
    /// Chooses a width that no sum in the next layer can outgrow: there are at most `labels` edges from each state.
    pub fn after<const N: usize>(layer: &Layer<N>, labels: usize) -> Self {
        let bits_of = |number: u64| (u64::BITS - number.leading_zeros()) as usize;
        let limb_bits =
            |limb| bits_of(layer.weights[limb..].iter().step_by(layer.width).fold(0, |all, word| all | word));
        let largest = (0..layer.width).rev().map(|limb| (limb, limb_bits(limb))).find(|&(_, bits)| bits > 0);
        let bits = largest.map_or(0, |(limb, bits)| limb * 64 + bits);
        Self { limbs: (bits + bits_of(layer.states.len() as u64) + bits_of(labels as u64)).div_ceil(64) }
    }
}

impl Tally for Paths {
    fn number(limbs: &[u64]) -> BigUint {
        BigUint::new(limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect())
    }
}

impl Weigh for Paths {
    fn width(&self) -> usize {
        self.limbs
    }

    fn merge<const N: usize>(&self, shard: &mut Shard<N>, edges: &[Edge<N>], sources: Weights) {
        // The common widths are constants here, so that each gets its own unrolled loop.
        match (self.limbs, sources.width) {
            (1, 1) => add_all(shard, 1, edges, sources.words, 1),
            (2, 2) => add_all(shard, 2, edges, sources.words, 2),
            (3, 3) => add_all(shard, 3, edges, sources.words, 3),
            (4, 4) => add_all(shard, 4, edges, sources.words, 4),
            (5, 5) => add_all(shard, 5, edges, sources.words, 5),
            (limbs, source_limbs) => add_all(shard, limbs, edges, sources.words, source_limbs),
        }
    }
}

#[inline(always)]
fn add_all<const N: usize>(
    shard: &mut Shard<N>,
    limbs: usize,
    edges: &[Edge<N>],
    sources: &[u64],
    source_limbs: usize,
) {
    shard.insert(
        edges,
        limbs,
        #[inline(always)]
        |sum, edge| {
            let term = &sources[edge.from as usize * source_limbs..][..source_limbs];
            let mut carry = false;
            for (at, limb) in sum.iter_mut().enumerate() {
                (*limb, carry) = limb.carrying_add(term.get(at).copied().unwrap_or(0), carry);
            }
            debug_assert!(!carry);
        },
    );
}
