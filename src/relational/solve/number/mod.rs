//! Integers in two's complement. Each has as many bits as its range needs, so nothing here wraps but [`Number::wrap`].

mod arithmetic;
mod comparison;

use std::ops::RangeInclusive;

use super::Failure;
use super::circuit::{Bit, Circuit, FALSE, TRUE};

#[derive(Clone, Debug)]
pub struct Number {
    /// The lowest first, and the sign last.
    bits: Vec<Bit>,
    least: i128,
    greatest: i128,
    /// If it is the count of some bits, those. Counts are compared in unary, which a solver sees through far better.
    counted: Option<Vec<Bit>>,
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
        Number::from_places(&[(value, TRUE)], |bits| bits.first().copied().unwrap_or(FALSE))
    }

    /// The value whose bit is true, or 0. At most one is.
    pub fn one_of(circuit: &mut Circuit, values: &[(i64, Bit)]) -> Number {
        Number::from_places(values, |bits| circuit.any(bits))
    }

    fn from_places(values: &[(i64, Bit)], mut any: impl FnMut(Vec<Bit>) -> Bit) -> Number {
        let (least, greatest) = values.iter().fold((0, 0), |(low, high), it| (it.0.min(low), it.0.max(high)));
        let (least, greatest) = (i128::from(least), i128::from(greatest));
        let having = |place: usize| values.iter().filter(|it| it.0 >> place & 1 == 1).map(|it| it.1).collect();
        Number::new((0..width_of(least, greatest)).map(|place| any(having(place))).collect(), least, greatest)
    }

    pub fn count(circuit: &mut Circuit, bits: Vec<Bit>) -> Result<Number, Failure> {
        let ones = Vec::from_iter(bits.iter().map(|&bit| Number::one_of(circuit, &[(1, bit)])));
        Ok(Number { counted: Some(bits), ..Number::sum(circuit, &ones)? })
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
        Number { bits, least: least.clamp(low, high), greatest: greatest.clamp(low, high), counted: None }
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

    /// Its value in a bit width, and whether that is another, unless its whole range fits.
    pub fn wrap(&self, circuit: &mut Circuit, bit_width: u32) -> Option<(Number, Bit)> {
        let width = bit_width as usize;
        if width == 0 || width_of(self.least, self.greatest) <= width {
            return None;
        }
        let (least, greatest) = range_of(bit_width).into_inner();
        let wrapped = Number::new(self.extended(width), least.into(), greatest.into());
        let is_same = self.equals(circuit, &wrapped);
        Some((wrapped, !is_same))
    }

    pub fn choose(circuit: &mut Circuit, condition: Bit, then: &Number, otherwise: &Number) -> Number {
        let (least, greatest) = (then.least.min(otherwise.least), then.greatest.max(otherwise.greatest));
        let bits = (0..width_of(least, greatest)).map(|it| circuit.choose(condition, then.bit(it), otherwise.bit(it)));
        Number::new(bits.collect(), least, greatest)
    }
}
