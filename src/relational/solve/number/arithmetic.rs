//! Adders, and what is built of them.

use super::{Number, width_of};
use crate::relational::solve::Failure;
use crate::relational::solve::circuit::{Bit, Circuit, FALSE, TRUE};

impl Number {
    pub fn plus(&self, circuit: &mut Circuit, other: &Number) -> Number {
        let (least, greatest) = (self.least + other.least, self.greatest + other.greatest);
        let width = width_of(least, greatest);
        Number::new(add(circuit, &self.extended(width), &other.extended(width), FALSE), least, greatest)
    }

    pub fn minus(&self, circuit: &mut Circuit, other: &Number) -> Number {
        let (least, greatest) = (self.least - other.greatest, self.greatest - other.least);
        let width = width_of(least, greatest);
        let complement = Vec::from_iter((0..width).map(|place| !other.bit(place)));
        Number::new(add(circuit, &self.extended(width), &complement, TRUE), least, greatest)
    }

    pub fn sum(circuit: &mut Circuit, terms: &[Number]) -> Result<Number, Failure> {
        circuit.meter.spend(1)?;
        Ok(match terms {
            [] => Number::constant(0),
            [only] => only.clone(),
            _ => {
                let (left, right) = terms.split_at(terms.len() / 2);
                let (left, right) = (Number::sum(circuit, left)?, Number::sum(circuit, right)?);
                left.plus(circuit, &right)
            }
        })
    }

    pub fn times(&self, circuit: &mut Circuit, other: &Number) -> Number {
        let corners = [self.least, self.greatest].map(|it| [it * other.least, it * other.greatest]).concat();
        let (least, greatest) = corners.iter().fold((i128::MAX, i128::MIN), |(a, b), &it| (a.min(it), b.max(it)));
        let width = width_of(least, greatest);
        let bits = (0..width).fold(vec![FALSE; width], |total, shift| {
            let shifted = |place: usize| place.checked_sub(shift).map_or(FALSE, |place| self.bit(place));
            let row = Vec::from_iter((0..width).map(|place| circuit.and(shifted(place), other.bit(shift))));
            add(circuit, &total, &row, FALSE)
        });
        Number::new(bits, least, greatest)
    }

    fn negated_if(&self, circuit: &mut Circuit, condition: Bit) -> Number {
        let negated = Number::constant(0).minus(circuit, self);
        Number::choose(circuit, condition, &negated, self)
    }

    fn magnitude(&self, circuit: &mut Circuit) -> Number {
        let magnitude = self.negated_if(circuit, self.sign());
        Number::new(magnitude.bits, 0, magnitude.greatest)
    }

    /// The quotient and the remainder, by long division of the magnitudes.
    pub fn divided(&self, circuit: &mut Circuit, other: &Number) -> (Number, Number) {
        let (dividend, divisor) = (self.magnitude(circuit), other.magnitude(circuit));
        let (mut digits, mut rest) = (vec![FALSE; dividend.bits.len()], Number::constant(0));
        for place in (0..digits.len() - 1).rev() {
            rest = Number::new([&[dividend.bit(place)], &rest.bits[..]].concat(), 0, 2 * rest.greatest + 1);
            let reduced = rest.minus(circuit, &divisor);
            digits[place] = !reduced.sign();
            rest = Number::new(Number::choose(circuit, digits[place], &reduced, &rest).bits, 0, rest.greatest);
        }
        let zero = Number::constant(0);
        let (is_by_zero, is_of_zero) = (other.equals(circuit, &zero), self.equals(circuit, &zero));
        let unit = Number::one_of(circuit, &[(1, !is_of_zero)]);
        let quotient = Number::choose(circuit, is_by_zero, &unit, &Number::new(digits, 0, dividend.greatest));
        let counts_as_negative = circuit.or(other.sign(), is_by_zero);
        let is_positive = circuit.same(self.sign(), counts_as_negative);
        (quotient.negated_if(circuit, !is_positive), rest.negated_if(circuit, self.sign()))
    }
}

pub fn majority(circuit: &mut Circuit, a: Bit, b: Bit, c: Bit) -> Bit {
    let (both, either) = (circuit.and(a, b), circuit.or(a, b));
    let with_third = circuit.and(either, c);
    circuit.or(both, with_third)
}

fn add(circuit: &mut Circuit, left: &[Bit], right: &[Bit], mut carry: Bit) -> Vec<Bit> {
    let digits = left.iter().zip(right).map(|(&a, &b)| {
        let is_even = circuit.same(a, b);
        let digit = circuit.same(is_even, carry);
        carry = majority(circuit, a, b, carry);
        digit
    });
    digits.collect()
}
