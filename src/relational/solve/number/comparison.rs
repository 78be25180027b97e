//! Comparisons of numbers.

use super::Number;
use super::arithmetic::majority;
use crate::relational::solve::circuit::{Bit, Circuit, FALSE, TRUE};
use crate::relational::solve::counting::tally;

/// A comparison in unary may take about so many gates.
const MOST_UNARY_GATES: usize = 4096;

impl Number {
    pub fn equals(&self, circuit: &mut Circuit, other: &Number) -> Bit {
        if self.greatest < other.least || other.greatest < self.least {
            return FALSE;
        }
        if let Some(levels) = self.in_unary(circuit, other) {
            let mut reached = (TRUE, TRUE);
            let meetings = Vec::from_iter(levels.into_iter().map(|(a, b)| {
                let (below_a, below_b) = std::mem::replace(&mut reached, (a, b));
                let (is_a, is_b) = (circuit.and(below_a, !a), circuit.and(below_b, !b));
                circuit.and(is_a, is_b)
            }));
            return circuit.any(meetings);
        }
        let places = 0..self.bits.len().max(other.bits.len());
        let agreements = Vec::from_iter(places.map(|place| circuit.same(self.bit(place), other.bit(place))));
        circuit.all(agreements)
    }

    pub fn is_less(&self, circuit: &mut Circuit, other: &Number) -> Bit {
        if self.greatest < other.least {
            return TRUE;
        } else if self.least >= other.greatest {
            return FALSE;
        }
        if let Some(levels) = self.in_unary(circuit, other) {
            let gaps = Vec::from_iter(levels.into_iter().map(|(a, b)| circuit.and(!a, b)));
            return circuit.any(gaps);
        }
        let sign = self.bits.len().max(other.bits.len()) - 1;
        (0..=sign).fold(FALSE, |is_less, place| {
            let (a, b) = (self.bit(place).negated_if(place == sign), other.bit(place).negated_if(place == sign));
            majority(circuit, !a, b, is_less)
        })
    }

    /// For 1, 2, ... as far as they can differ: whether this is at least that, and whether the other is.
    fn in_unary(&self, circuit: &mut Circuit, other: &Number) -> Option<Vec<(Bit, Bit)>> {
        let most = usize::try_from(self.greatest.min(other.greatest) + 1).ok()?;
        let is_fit = |it: &Number| match &it.counted {
            Some(bits) => bits.len() * most <= MOST_UNARY_GATES,
            None => it.least == it.greatest && it.least >= 0,
        };
        if !is_fit(self) || !is_fit(other) || self.counted.is_none() && other.counted.is_none() {
            return None;
        }
        let [ours, theirs] = [self, other].map(|it| match &it.counted {
            Some(bits) => tally(circuit, bits, most),
            None => vec![TRUE; most.min(it.least as usize)],
        });
        let at = |levels: &[Bit], index: usize| levels.get(index).copied().unwrap_or(FALSE);
        Some((0..most).map(|index| (at(&ours, index), at(&theirs, index))).collect())
    }
}
