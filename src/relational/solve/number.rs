//! Integers in two's complement. Each has as many bits as its range needs, so nothing here wraps but [`Number::wrap`].

use std::ops::RangeInclusive;

use super::Failure;
use super::circuit::{Bit, Circuit, FALSE, TRUE};

#[derive(Clone, Debug)]
pub struct Number {
    /// The lowest first, and the sign last.
    bits: Vec<Bit>,
    least: i128,
    greatest: i128,
}

/// The integers of a bit width.
pub fn range_of(bit_width: u32) -> RangeInclusive<i64> {
    let half = (1_i64 << bit_width) / 2;
    -half..=half - 1
}

fn width_of(least: i128, greatest: i128) -> usize {
    let width = |value: i128| 1 + (i128::BITS - (if value < 0 { !value } else { value }).leading_zeros()) as usize;
    width(least).max(width(greatest))
}

impl Number {
    pub fn constant(value: i64) -> Number {
        Number::one_of_few(&[(value, TRUE)], |bits| bits.first().copied().unwrap_or(FALSE))
    }

    /// The value whose bit is true, or 0. At most one is.
    pub fn one_of(circuit: &mut Circuit, values: &[(i64, Bit)]) -> Number {
        Number::one_of_few(values, |bits| circuit.any(bits))
    }

    fn one_of_few(values: &[(i64, Bit)], mut any: impl FnMut(Vec<Bit>) -> Bit) -> Number {
        let (least, greatest) = values.iter().fold((0, 0), |(low, high), it| (it.0.min(low), it.0.max(high)));
        let (least, greatest) = (i128::from(least), i128::from(greatest));
        let having = |place: usize| values.iter().filter(|it| it.0 >> place & 1 == 1).map(|it| it.1).collect();
        Number::new((0..width_of(least, greatest)).map(|place| any(having(place))).collect(), least, greatest)
    }

    /// From bits that are enough for the range. Those that are constant may narrow it.
    fn new(mut bits: Vec<Bit>, least: i128, greatest: i128) -> Number {
        bits.truncate(width_of(least, greatest));
        let sign = bits.len() - 1;
        if least >= 0 {
            bits[sign] = FALSE;
        }
        let (mut low, mut high) = (0, 0);
        for (place, &bit) in bits.iter().enumerate() {
            let weight = if place == sign { -1_i128 << place } else { 1 << place };
            let (lower, higher) = match bit {
                TRUE => (weight, weight),
                FALSE => (0, 0),
                _ => (weight.min(0), weight.max(0)),
            };
            (low, high) = (low + lower, high + higher);
        }
        // Bits can lie outside the range only where the requirements contradict each other.
        Number { bits, least: least.clamp(low, high), greatest: greatest.clamp(low, high) }
    }

    fn bit(&self, place: usize) -> Bit {
        self.bits.get(place).copied().unwrap_or(self.sign())
    }

    fn sign(&self) -> Bit {
        self.bits[self.bits.len() - 1]
    }

    fn extended(&self, width: usize) -> Vec<Bit> {
        (0..width).map(|place| self.bit(place)).collect()
    }

    /// Fails if it could outgrow 64 bits. So no operation on two numbers that pass outgrows 128.
    pub fn range(&self) -> Result<RangeInclusive<i64>, Failure> {
        let narrow = |value| i64::try_from(value).map_err(|_| Failure::TooLarge);
        Ok(narrow(self.least)?..=narrow(self.greatest)?)
    }

    /// Its value in a bit width, and whether that is another.
    pub fn wrap(&self, circuit: &mut Circuit, bit_width: u32) -> (Number, Bit) {
        let width = bit_width as usize;
        if width_of(self.least, self.greatest) <= width {
            return (self.clone(), FALSE);
        }
        let (least, greatest) = range_of(bit_width).into_inner();
        let wrapped = match width {
            0 => Number::constant(0),
            _ => Number::new(self.extended(width), least.into(), greatest.into()),
        };
        let is_same = self.equals(circuit, &wrapped);
        (wrapped, !is_same)
    }

    pub fn equals(&self, circuit: &mut Circuit, other: &Number) -> Bit {
        if self.greatest < other.least || other.greatest < self.least {
            return FALSE;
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
        let sign = self.bits.len().max(other.bits.len()) - 1;
        (0..=sign).fold(FALSE, |is_less, place| {
            let (a, b) = (self.bit(place).negated_if(place == sign), other.bit(place).negated_if(place == sign));
            majority(circuit, !a, b, is_less)
        })
    }

    pub fn choose(circuit: &mut Circuit, condition: Bit, then: &Number, otherwise: &Number) -> Number {
        let (least, greatest) = (then.least.min(otherwise.least), then.greatest.max(otherwise.greatest));
        let bits = (0..width_of(least, greatest)).map(|it| circuit.choose(condition, then.bit(it), otherwise.bit(it)));
        Number::new(bits.collect(), least, greatest)
    }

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
        circuit.spend(1)?;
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

fn majority(circuit: &mut Circuit, a: Bit, b: Bit, c: Bit) -> Bit {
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
