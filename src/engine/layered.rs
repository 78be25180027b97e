//! Counting in a layered graph: the counts flow forward with the search, in limbs of one width for each layer.

use num_bigint::BigUint;

use super::pages::prefetch;
use super::rounds::Front;
use super::weights::{Arrival, Weigh, Weights, bits_of};

/// Weighs each state by the number of paths that reach it.
pub(super) struct Paths {
    limbs: usize,
}

impl Paths {
    /// Chooses a width that no sum in the next layer can outgrow: there are at most `labels` edges from each state.
    pub fn after(layer: Front, labels: usize) -> Self {
        Self { limbs: (layer.bits + bits_of(&[layer.states]) + bits_of(&[labels as u64])).div_ceil(64) }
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

    fn join(&self, sum: &mut [u64], other: &[u64]) {
        add(sum, other);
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
pub(super) fn add(sum: &mut [u64], term: &[u64]) {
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
