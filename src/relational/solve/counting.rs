//! How many of some bits are true.

use super::circuit::{Bit, Circuit, TRUE};
use super::matrix::Matrix;
use crate::model::problem::Multiplicity;

/// Up to so many bits are kept apart pair by pair, which needs no further variables.
const FEW: usize = 6;

/// Whether a relation has so many tuples.
pub fn has(circuit: &mut Circuit, multiplicity: Multiplicity, relation: &Matrix) -> Bit {
    match multiplicity {
        Multiplicity::Lone if relation.is_lone() => TRUE,
        Multiplicity::One if relation.is_lone() => circuit.any(relation.bits()),
        _ => are_true(circuit, multiplicity, relation.bits()),
    }
}

/// Whether so many of the bits are true.
pub fn are_true(circuit: &mut Circuit, multiplicity: Multiplicity, bits: Vec<Bit>) -> Bit {
    match multiplicity {
        Multiplicity::Set => TRUE,
        Multiplicity::No => !circuit.any(bits),
        Multiplicity::Some => circuit.any(bits),
        Multiplicity::Lone => at_most_one(circuit, &bits),
        Multiplicity::One => {
            let (is_lone, is_some) = (at_most_one(circuit, &bits), circuit.any(bits));
            circuit.and(is_lone, is_some)
        }
    }
}

/// Whether no two of the bits are true.
pub fn at_most_one(circuit: &mut Circuit, bits: &[Bit]) -> Bit {
    let mut clashes = Vec::new();
    let mut earlier = Vec::new();
    for &bit in bits {
        if earlier.len() == FEW {
            earlier = vec![circuit.any(earlier)];
        }
        clashes.extend(earlier.iter().map(|&other| circuit.and(other, bit)));
        earlier.push(bit);
    }
    !circuit.any(clashes)
}

/// Whether at least 1, 2, ... of the bits are true, as far as `most`.
pub fn tally(circuit: &mut Circuit, bits: &[Bit], most: usize) -> Vec<Bit> {
    if bits.len() <= 1 {
        return bits.to_vec();
    }
    let (left, right) = bits.split_at(bits.len() / 2);
    let (left, right) = (tally(circuit, left, most), tally(circuit, right, most));
    let at_least = |levels: &[Bit], count: usize| count.checked_sub(1).map_or(TRUE, |index| levels[index]);
    (1..=most.min(bits.len()))
        .map(|total| {
            let shares = total.saturating_sub(right.len())..=total.min(left.len());
            let ways = Vec::from_iter(shares.map(|it| circuit.and(at_least(&left, it), at_least(&right, total - it))));
            circuit.any(ways)
        })
        .collect()
}
