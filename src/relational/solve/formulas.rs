//! From formulas to bits.

use smallvec::SmallVec;

use super::Failure;
use super::circuit::{Bit, FALSE, TRUE};
use super::counting::has;
use super::matrix::Matrix;
use super::translator::Translator;
use crate::model::problem::{Expression, ExpressionId, Formula, FormulaId, Multiplicity, Operator, Part};

impl Translator<'_> {
    /// True just when the formula is.
    pub fn bit(&mut self, id: FormulaId) -> Result<Bit, Failure> {
        self.once(Part::Formula(id), |kept| &mut kept.bits, |this| this.decide(id))
    }

    fn decide(&mut self, id: FormulaId) -> Result<Bit, Failure> {
        Ok(match &self.problem[id] {
            Formula::And(terms) => self.each(terms, &mut |this, term| this.bit(term))?,
            Formula::Or(terms) => !self.each(terms, &mut |this, term| Ok(!this.bit(term)?))?,
            &Formula::Not(a) => !self.bit(a)?,
            &Formula::Iff(a, b) => {
                let (a, b) = (self.bit(a)?, self.bit(b)?);
                self.circuit.same(a, b)
            }
            &Formula::If(condition, a, b) => match self.bit(condition)? {
                TRUE => self.bit(a)?,
                FALSE => self.bit(b)?,
                condition => {
                    let (a, b) = (self.bit(a)?, self.bit(b)?);
                    self.circuit.choose(condition, a, b)
                }
            },
            &Formula::Has(multiplicity, a) => {
                let relation = self.matrix(a)?;
                has(&mut self.circuit, multiplicity, &relation)
            }
            &(Formula::Subset(a, b) | Formula::Equal(a, b))
                if let (&Expression::Atom(a), &Expression::Atom(b)) = (&self.problem[a], &self.problem[b]) =>
            {
                let (a, b) = (self.number(a)?, self.number(b)?);
                a.equals(&mut self.circuit, &b)
            }
            &Formula::Subset(a, b) => {
                let a = self.matrix(a)?;
                self.lies_in(&a, b)?
            }
            &Formula::Equal(a, b) => {
                let (a, b) = (self.matrix(a)?, self.matrix(b)?);
                let (forth, back) = (self.lies_in_product(&a, &[&b])?, self.lies_in_product(&b, &[&a])?);
                self.circuit.and(forth, back)
            }
            &Formula::Less(a, b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                a.is_less(&mut self.circuit, &b)
            }
            Formula::All(declarations, body) => {
                self.count(Multiplicity::No, declarations, &mut |this| Ok(!this.bit(*body)?))?
            }
            Formula::Quantified(multiplicity, declarations, body) => {
                self.count(*multiplicity, declarations, &mut |this| this.bit(*body))?
            }
        })
    }

    /// The conjunction of a bit for each term. Those after a false one are not translated.
    pub fn each(
        &mut self,
        terms: &[FormulaId],
        bit: &mut dyn FnMut(&mut Self, FormulaId) -> Result<Bit, Failure>,
    ) -> Result<Bit, Failure> {
        let mut bits = SmallVec::<[Bit; 8]>::new();
        for &term in terms {
            match bit(self, term)? {
                FALSE => return Ok(FALSE),
                bit => bits.push(bit),
            }
        }
        Ok(self.circuit.all(bits))
    }

    /// A product on the right is not built: declarations have large ones.
    pub fn lies_in(&mut self, relation: &Matrix, bound: ExpressionId) -> Result<Bit, Failure> {
        let (mut pending, mut factors) = (vec![bound], Vec::new());
        while let Some(term) = pending.pop() {
            match self.problem[term] {
                Expression::Binary(Operator::Product, a, b) => pending.extend([b, a]),
                _ => factors.push(self.matrix(term)?),
            }
        }
        self.lies_in_product(relation, &Vec::from_iter(factors.iter().map(|it| &**it)))
    }

    fn lies_in_product(&mut self, relation: &Matrix, factors: &[&Matrix]) -> Result<Bit, Failure> {
        let mut strays = Vec::new();
        for &(mut tuple, bit) in &relation.cells {
            self.circuit.meter.spend(1)?;
            for factor in factors.iter().rev() {
                let (rest, part) = relation.split(tuple, factor.arity);
                strays.push(self.circuit.and(bit, !factor.get(part)));
                tuple = rest;
            }
        }
        Ok(!self.circuit.any(strays))
    }
}
