//! Skolemisation: where a formula only needs to be shown, an existential variable becomes a matrix of unknowns.
//!
//! Under a universal quantifier that is done only for variables of higher order, once for each binding. As in
//! Alloy, it is not done in an alternative there.

use std::rc::Rc;

use super::Failure;
use super::bounds::unknown;
use super::circuit::Bit;
use super::counting::has;
use super::matrix::Matrix;
use super::translator::{Binding, Translator};
use crate::model::problem::{Declaration, Formula, FormulaId, Multiplicity, Part, VariableId};

/// Tuples leave the highest bit free, so it tells a witness's number from theirs.
const WITNESS: u64 = 1 << 63;

pub struct Witness {
    pub variable: VariableId,
    pub value: Rc<Matrix>,
    pub is_under_universal: bool,
    /// The formulas round it. It shows something only if all are true.
    pub context: Vec<Bit>,
}

/// What is to be shown of a formula.
#[derive(Clone, Copy)]
struct Aim {
    truth: bool,
    is_under_universal: bool,
}

impl Aim {
    fn negated_if(self, is_negated: bool) -> Aim {
        Aim { truth: self.truth != is_negated, ..self }
    }
}

impl Translator<'_> {
    /// Requires the formulas. The shallow ones go first, since what they settle makes the others smaller.
    pub fn require(&mut self, roots: &[FormulaId]) -> Result<(), Failure> {
        let (mut pending, mut seen, mut parts) = (roots.to_vec(), ahash::AHashSet::new(), Vec::new());
        while let Some(id) = pending.pop() {
            match &self.problem[id] {
                _ if !seen.insert(id) => {}
                Formula::And(terms) => pending.extend(terms),
                _ => parts.push(id),
            }
        }
        parts.reverse();
        parts.sort_by_key(|&id| self.sharing.of(Part::Formula(id)).depth);
        for id in parts {
            let is_shown = self.show(id, Aim { truth: true, is_under_universal: false })?;
            self.circuit.require(is_shown);
        }
        self.kept = Default::default();
        Ok(())
    }

    /// A bit that some witnesses make true just when the formula has the truth that is aimed at.
    fn show(&mut self, id: FormulaId, aim: Aim) -> Result<Bit, Failure> {
        let profile = self.sharing.of(Part::Formula(id));
        if profile.depth == 0 || aim.is_under_universal && !profile.is_higher_order {
            return Ok(self.bit(id)?.negated_if(!aim.truth));
        }
        let earlier = self.witnesses.len();
        let table = usize::from(aim.truth);
        let is_shown = self.once(Part::Formula(id), |kept| &mut kept.shown[table], |this| this.argue(id, aim))?;
        for witness in self.witnesses[earlier..].iter_mut().filter(|it| !it.is_under_universal) {
            witness.context.push(is_shown);
        }
        Ok(is_shown)
    }

    fn argue(&mut self, id: FormulaId, aim: Aim) -> Result<Bit, Failure> {
        match (&self.problem[id], aim.truth) {
            (&Formula::Not(a), _) => self.show(a, aim.negated_if(true)),
            (Formula::And(terms), true) | (Formula::Or(terms), false) => {
                self.each(terms, &mut |this, term| this.show(term, aim))
            }
            (Formula::And(terms), false) | (Formula::Or(terms), true) if !aim.is_under_universal => {
                Ok(!self.each(terms, &mut |this, term| Ok(!this.show(term, aim)?))?)
            }
            (&Formula::If(condition, a, b), _) if !aim.is_under_universal => {
                let (condition, earlier) = (self.bit(condition)?, self.witnesses.len());
                let (a, between, b) = (self.show(a, aim)?, self.witnesses.len(), self.show(b, aim)?);
                for (index, witness) in self.witnesses.iter_mut().enumerate().skip(earlier) {
                    witness.context.push(condition.negated_if(index >= between));
                }
                Ok(self.circuit.choose(condition, a, b))
            }
            (Formula::All(declarations, body), false)
            | (Formula::Quantified(Multiplicity::Some, declarations, body), true) => {
                self.some(declarations, *body, aim)
            }
            (Formula::Quantified(Multiplicity::No, declarations, body), false) => {
                self.some(declarations, *body, aim.negated_if(true))
            }
            (Formula::All(declarations, body), true)
            | (Formula::Quantified(Multiplicity::Some, declarations, body), false) => {
                self.every(declarations, *body, aim)
            }
            (Formula::Quantified(Multiplicity::No, declarations, body), true) => {
                self.every(declarations, *body, aim.negated_if(true))
            }
            _ => Ok(self.bit(id)?.negated_if(!aim.truth)),
        }
    }

    fn every(&mut self, declarations: &[Declaration], body: FormulaId, aim: Aim) -> Result<Bit, Failure> {
        let aim = Aim { is_under_universal: true, ..aim };
        self.count(Multiplicity::No, declarations, &mut |this| Ok(!this.show(body, aim)?))
    }

    fn some(&mut self, declarations: &[Declaration], body: FormulaId, aim: Aim) -> Result<Bit, Failure> {
        let mut conditions = Vec::new();
        for &Declaration { variable, multiplicity, bound } in declarations {
            let range = self.matrix(bound)?;
            let is_lone = range.arity == 1 && matches!(multiplicity, Multiplicity::One | Multiplicity::Lone);
            let value = Rc::new(unknown(&mut self.circuit, &range, is_lone)?);
            conditions.extend([self.lies_in(&value, bound)?, has(&mut self.circuit, multiplicity, &value)]);
            self.bindings[variable.0] = Binding { value: value.clone(), number: WITNESS | self.witnesses.len() as u64 };
            let is_under_universal = aim.is_under_universal;
            self.witnesses.push(Witness { variable, value, is_under_universal, context: Vec::new() });
        }
        conditions.push(self.show(body, aim)?);
        Ok(self.circuit.all(conditions))
    }
}
