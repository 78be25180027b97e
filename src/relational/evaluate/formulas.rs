//! The truth of formulas, and the bindings of variables.

use std::borrow::Cow;

use super::rows::Point;
use super::{Evaluated, Evaluator, Obstacle, Value, rows};
use crate::model::problem::{Declaration, Formula, FormulaId, Multiplicity};

/// A variable ranges over the subsets of at most so many tuples.
const MOST_TUPLES_FOR_SUBSETS: usize = 16;

pub(super) fn admits(multiplicity: Multiplicity, count: usize) -> bool {
    match multiplicity {
        Multiplicity::No => count == 0,
        Multiplicity::Lone => count <= 1,
        Multiplicity::One => count == 1,
        Multiplicity::Some => count >= 1,
        Multiplicity::Set => true,
    }
}

impl Evaluator<'_> {
    pub fn holds(&mut self, id: FormulaId) -> Evaluated<bool> {
        let Value::Truth(truth) = self.value(id.into())? else { unreachable!("it is a formula") };
        Ok(truth)
    }

    pub(super) fn work_out_truth(&mut self, id: FormulaId) -> Evaluated<bool> {
        let problem = self.problem;
        Ok(match problem[id] {
            Formula::And(ref all) => self.first_with(all, false)?.is_none(),
            Formula::Or(ref all) => self.first_with(all, true)?.is_some(),
            Formula::Not(a) => !self.holds(a)?,
            Formula::Iff(a, b) => self.holds(a)? == self.holds(b)?,
            Formula::If(condition, then, otherwise) => {
                self.holds(condition).and_then(|holds| self.holds(if holds { then } else { otherwise }))?
            }
            Formula::Has(multiplicity, a) => admits(multiplicity, self.rows(a)?.len()),
            Formula::Subset(a, b) => {
                let rows = self.rows(a)?;
                self.among(&rows, b)?.len() == rows.len()
            }
            Formula::Equal(a, b) => self.rows(a)?.cells == self.rows(b)?.cells,
            Formula::Less(a, b) => self.number(a)? < self.number(b)?,
            Formula::All(ref declared, body) => self.each_binding(declared, &mut |it| it.holds(body))?,
            Formula::Quantified(multiplicity, ref declared, body) => {
                let enough = if matches!(multiplicity, Multiplicity::No | Multiplicity::Some) { 1 } else { 2 };
                let mut count = 0;
                self.each_binding(declared, &mut |it| {
                    count += usize::from(it.holds(body)?);
                    Ok(count < enough)
                })?;
                admits(multiplicity, count)
            }
        })
    }

    pub(super) fn first_with(&mut self, formulas: &[FormulaId], truth: bool) -> Evaluated<Option<FormulaId>> {
        formulas
            .iter()
            .find_map(|&id| self.holds(id).map(|holds| (holds == truth).then_some(id)).transpose())
            .transpose()
    }

    /// Calls `goes_on` under each binding, and says whether it always did. If not, the last binding stays.
    pub fn each_binding(
        &mut self,
        declared: &[Declaration],
        goes_on: &mut dyn FnMut(&mut Self) -> Evaluated<bool>,
    ) -> Evaluated<bool> {
        let Some((&Declaration { variable, multiplicity, bound }, later)) = declared.split_first() else {
            return goes_on(self);
        };
        let (range, instance) = (self.rows(bound)?, self.instance);
        let arity = range.arity;
        // What the solver chose comes first. It ends the search at once, and is the binding that reports show.
        let chosen = instance.skolems.iter().filter(|it| it.variable == variable).map(|it| rows(arity, &it.tuples));
        let mut chosen =
            Vec::from_iter(chosen.filter(|it| admits(multiplicity, it.len()) && it.iter().all(|row| range.has(row))));
        chosen.sort_by(|one, other| one.cells.cmp(&other.cells));
        chosen.dedup_by(|one, other| one.cells == other.cells);
        let others: Box<dyn Iterator<Item = Cow<[Point]>>> = match multiplicity {
            Multiplicity::One => Box::new(range.iter().map(Cow::from)),
            // The solver takes a variable of higher order only where one value settles the matter, and gives that value.
            _ if self.numbers.are_the_solvers() => Box::new(std::iter::empty()),
            Multiplicity::Lone => Box::new(range.iter().chain([&[][..]]).map(Cow::from)),
            _ if range.len() > MOST_TUPLES_FOR_SUBSETS => return Err(Obstacle::HigherOrder(variable)),
            _ => Box::new((usize::from(multiplicity == Multiplicity::Some)..1 << range.len()).map(|bits| {
                let mut members = (0..).map(|position| bits >> position & 1 == 1);
                range.filter(|_| members.next() == Some(true)).cells.into()
            })),
        };
        let first = chosen.iter().map(|it| Cow::from(&it.cells));
        for value in first.chain(others.filter(|other| chosen.iter().all(|it| it.cells[..] != other[..]))) {
            self.bind(variable, arity, &value);
            if !self.each_binding(later, goes_on)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
