//! Counting in a layered graph: the counts flow forward with the search, in limbs of one width for each layer.

use num_bigint::BigUint;
use rayon::prelude::*;

use super::layer::Layer;
use super::pages::prefetch;
use super::weights::{Arrival, Weigh, Weights};

const SCANNED_TOGETHER: usize = 1 << 14;

/// Weighs each state by the number of paths that reach it.
pub(super) struct Paths {
    limbs: usize,
}

impl Paths {
    /// Chooses a width that no sum in the next layer can outgrow: there are at most `labels` edges from each state.
    pub fn after<const N: usize>(layer: &Layer<N>, labels: usize) -> Self {
        let bits_of = |number: u64| (u64::BITS - number.leading_zeros()) as usize;
        let any_in =
            |weights: &[u64], limb: usize| weights[limb..].iter().step_by(layer.width).fold(0, |all, it| all | it);
        let limb_bits = |limb| {
            if layer.states.len() <= SCANNED_TOGETHER {
                return bits_of(any_in(&layer.weights, limb));
            }
            let chunks = layer.weights.par_chunks(SCANNED_TOGETHER * layer.width);
            bits_of(chunks.map(|weights| any_in(weights, limb)).reduce(|| 0, |all, it| all | it))
        };
        let largest = (0..layer.width).rev().map(|limb| (limb, limb_bits(limb))).find(|&(_, bits)| bits > 0);
        let bits = largest.map_or(0, |(limb, bits)| limb * 64 + bits);
        Self { limbs: (bits + bits_of(layer.states.len() as u64) + bits_of(labels as u64)).div_ceil(64) }
    }

    pub fn number(limbs: &[u64]) -> BigUint {
        BigUint::new(limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect())
    }
}

impl Weigh for Paths {
    fn width(&self) -> usize {
        self.limbs
    }

    fn add(&self, sums: &mut [u64], arrivals: &[Arrival], sources: Weights) {
        // The common widths are constants here, so that each gets its own unrolled loop.
        macro_rules! by_width {
            ($($limbs:literal)*) => {
                match (self.limbs, sources.width) {
                    $(($limbs, $limbs) => add_alike::<$limbs>(sums, arrivals, sources.words),)*
                    (limbs, width) => arrivals.iter().for_each(|&Arrival { to, from, .. }| {
                        add(&mut sums[to as usize * limbs..][..limbs], &sources.words[from as usize * width..][..width])
                    }),
                }
            };
        }
        by_width!(1 2 3 4 5 6 7 8 9 10 11 12);
    }
}

#[inline(always)]
fn add_alike<const LIMBS: usize>(sums: &mut [u64], arrivals: &[Arrival], sources: &[u64]) {
    let (sums, sources) = (sums.as_chunks_mut::<LIMBS>().0, sources.as_chunks::<LIMBS>().0);
    // Asked for together, the sums arrive side by side, and not each behind the carries before it.
    arrivals.iter().for_each(|arrival| prefetch(sums, arrival.to as usize));
    arrivals.iter().for_each(|arrival| add(&mut sums[arrival.to as usize], &sources[arrival.from as usize]));
}

/// Any limbs that `term` has beyond those of `sum` are zero.
#[inline(always)]
fn add(sum: &mut [u64], term: &[u64]) {
    let (low, high) = sum.split_at_mut(sum.len().min(term.len()));
    let mut carry = false;
    for (limb, &term) in low.iter_mut().zip(term) {
        (*limb, carry) = limb.carrying_add(term, carry);
    }
    for limb in high {
        (*limb, carry) = limb.overflowing_add(carry.into());
    }
    debug_assert!(!carry);
}
