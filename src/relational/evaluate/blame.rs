//! Finds the part of a formula that gives it the wrong truth value.

use super::{Evaluated, Evaluator, tuples};
use crate::model::alloy::implication;
use crate::model::problem::{Declaration, Formula, FormulaId, Multiplicity, Tuples, VariableId};

pub(in crate::relational) struct Blame {
    /// The smallest part that is enough to go wrong.
    pub formula: FormulaId,
    /// Whether that part should hold and does not, or the other way round.
    pub should_hold: bool,
    /// What the variables round it stand for, the outermost first.
    pub bindings: Vec<(VariableId, Tuples)>,
}

impl Evaluator<'_> {
    /// There is none if the formula holds.
    pub fn blame(&mut self, formula: FormulaId) -> Evaluated<Option<Blame>> {
        if self.holds(formula)? {
            return Ok(None);
        }
        let (problem, mut blame) = (self.problem, Blame { formula, should_hold: true, bindings: Vec::new() });
        loop {
            (blame.formula, blame.should_hold) = match (&problem[blame.formula], blame.should_hold) {
                (Formula::And(all), truth @ true) | (Formula::Or(all), truth @ false) => {
                    (self.first_with(all, !truth)?.expect("one of them is to blame"), truth)
                }
                (_, true) if let Some((_, then)) = implication(problem, blame.formula) => (then, true),
                (&Formula::If(condition, then, otherwise), truth) => {
                    (if self.holds(condition)? { then } else { otherwise }, truth)
                }
                (&Formula::Not(inner), truth) if has_parts(&problem[inner]) => (inner, !truth),
                (Formula::All(declared, body), true) => self.offend(declared, *body, true, &mut blame)?,
                (Formula::Quantified(Multiplicity::No, declared, body), true)
                | (Formula::Quantified(Multiplicity::Some, declared, body), false) => {
                    self.offend(declared, *body, false, &mut blame)?
                }
                _ => return Ok(Some(blame)),
            };
        }
    }

    /// Binds the variables so that `body` has not the truth value that it should.
    fn offend(
        &mut self,
        declared: &[Declaration],
        body: FormulaId,
        should_hold: bool,
        blame: &mut Blame,
    ) -> Evaluated<(FormulaId, bool)> {
        self.each_binding(declared, &mut |it| Ok(it.holds(body)? == should_hold))?;
        blame.bindings.extend(declared.iter().map(|it| (it.variable, tuples(&self.bound[it.variable.0].0))));
        Ok((body, should_hold))
    }
}

/// `a != b` is written as one formula, so it is blamed as one.
fn has_parts(formula: &Formula) -> bool {
    !matches!(formula, Formula::Has(..) | Formula::Subset(..) | Formula::Equal(..) | Formula::Less(..))
}
