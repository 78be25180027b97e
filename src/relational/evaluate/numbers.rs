//! The values of integers, and which integers there are.

use std::collections::BTreeSet;

use super::rows::FIRST_OBJECT;
use super::{Evaluated, Evaluator, Obstacle, Value};
use crate::model::problem::{Arithmetic, Atom, Instance, Integer, IntegerId};

/// The range of a record's integers grows to at most so many bits.
const WIDEST_LISTED: u32 = 16;

/// What integers are, each with a bit width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::relational) enum Numbers {
    /// As in an instance that the solver has found, they wrap round.
    Wrapping(u32),
    /// As in a record, they have no bounds. The width is the least of the range that stands for them all.
    Exact(u32),
}

impl Numbers {
    pub(super) fn are_the_solvers(self) -> bool {
        matches!(self, Self::Wrapping(_))
    }

    pub(super) fn has_atoms(self) -> bool {
        self != Self::Wrapping(0)
    }
}

/// The integers that are taken one by one, where a term asks for all.
pub(super) struct Range {
    width: u32,
    /// Those of a record that do not fit the width.
    beyond: BTreeSet<i64>,
    is_listed: bool,
    is_left: bool,
}

impl Range {
    /// For a record, it grows to hold its integers and the number of its atoms.
    pub fn new(numbers: Numbers, instance: &Instance) -> Self {
        let mut range = Self { width: 0, beyond: BTreeSet::new(), is_listed: false, is_left: false };
        match numbers {
            Numbers::Wrapping(width) => range.width = width,
            Numbers::Exact(least) => {
                let atoms = instance.signatures.iter().flatten().chain(instance.fields.iter().flatten().flatten());
                let (mut recorded, mut objects) = (BTreeSet::new(), ahash::AHashSet::new());
                atoms.for_each(|atom| {
                    _ = if let Atom::Integer(it) = atom { recorded.insert(*it) } else { objects.insert(atom) }
                });
                let bits = |number: i64| i64::BITS + 1 - number.max(!number).leading_zeros();
                let widths = recorded.iter().copied().chain([objects.len() as i64]).map(bits);
                range.width = widths.fold(least, u32::max).min(WIDEST_LISTED);
                range.beyond = recorded.into_iter().filter(|number| !range.span().contains(number)).collect();
                range.is_left = !range.beyond.is_empty();
            }
        }
        range
    }

    pub fn span(&self) -> std::ops::Range<i64> {
        let half = (1 << self.width) / 2;
        -half..half
    }

    /// In order.
    pub fn members(&self) -> impl Iterator<Item = i64> {
        self.beyond.range(..0).copied().chain(self.span()).chain(self.beyond.range(0..).copied())
    }

    /// The same, for a term whose value depends on there being no others.
    pub fn list(&mut self) -> impl Iterator<Item = i64> {
        self.is_listed = true;
        self.members()
    }
}

impl Evaluator<'_> {
    /// The bit width that has stood for all integers, if a number has been met that does not fit it.
    pub fn doubtful_width(&self) -> Option<u32> {
        (self.range.is_listed && self.range.is_left).then_some(self.range.width)
    }

    pub(super) fn number(&mut self, id: IntegerId) -> Evaluated<i64> {
        let Value::Number(number) = self.value(id.into())? else { unreachable!("it is an integer") };
        Ok(number)
    }

    pub(super) fn work_out_number(&mut self, id: IntegerId) -> Evaluated<i64> {
        let problem = self.problem;
        let exact: i128 = match problem[id] {
            Integer::Literal(number) => number.into(),
            Integer::Least => self.range.list().next().unwrap_or(0).into(),
            Integer::Greatest => self.range.list().last().unwrap_or(0).into(),
            Integer::Count(relation) => self.rows(relation)?.len() as i128,
            Integer::Sum(set) => {
                self.rows(set)?.cells.iter().filter(|&&it| it < FIRST_OBJECT).map(|&it| i128::from(it)).sum()
            }
            Integer::SumOver(ref declared, summand) => {
                let mut sum = 0;
                self.each_binding(declared, &mut |it| {
                    it.number(summand).map(|number| sum += i128::from(number)).map(|()| true)
                })?;
                sum
            }
            Integer::Binary(operator, a, b) => {
                match (operator, i128::from(self.number(a)?), i128::from(self.number(b)?)) {
                    (Arithmetic::Plus, a, b) => a + b,
                    (Arithmetic::Minus, a, b) => a - b,
                    (Arithmetic::Times, a, b) => a * b,
                    (Arithmetic::Divide, a, b) => a.checked_div(b).unwrap_or(-a.signum()),
                    (Arithmetic::Remainder, a, b) => a.checked_rem(b).unwrap_or(a),
                }
            }
            Integer::If(condition, then, otherwise) => {
                self.holds(condition).and_then(|holds| self.number(if holds { then } else { otherwise }))?.into()
            }
        };
        let span = self.range.span();
        match self.numbers {
            // With no bits there are no atoms for integers, but Alloy still counts.
            Numbers::Wrapping(0) => Ok(exact as i64),
            Numbers::Wrapping(width) => Ok((exact - i128::from(span.start)).rem_euclid(1 << width) as i64 + span.start),
            Numbers::Exact(_) if exact.abs() >= FIRST_OBJECT.into() => Err(Obstacle::TooLarge(id.into())),
            Numbers::Exact(_) => {
                self.range.is_left |= !span.contains(&(exact as i64));
                Ok(exact as i64)
            }
        }
    }
}
