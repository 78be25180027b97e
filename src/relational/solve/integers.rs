//! From integer terms to numbers, with a note of each that may overflow.

use std::rc::Rc;

use super::Failure;
use super::circuit::TRUE;
use super::matrix::Matrix;
use super::number::Number;
use super::translator::{Integers, Translator};
use crate::model::problem::{Arithmetic, Expression, ExpressionId, Integer, IntegerId, Part};

impl Translator<'_> {
    pub fn number(&mut self, id: IntegerId) -> Result<Rc<Number>, Failure> {
        self.once(
            Part::Integer(id),
            |kept| &mut kept.numbers,
            |this| {
                let exact = this.calculate(id)?;
                let (wrapped, overflows) = exact.wrap(&mut this.circuit, this.bounds.bit_width).unzip();
                this.overflows.extend(overflows);
                let number = wrapped.filter(|_| this.integers == Integers::Wrapping).unwrap_or(exact);
                number.range()?;
                Ok(Rc::new(number))
            },
        )
    }

    fn calculate(&mut self, id: IntegerId) -> Result<Number, Failure> {
        Ok(match &self.problem[id] {
            &Integer::Literal(value) => Number::constant(value),
            Integer::Least => Number::constant(*self.bounds.integers.start()),
            Integer::Greatest => Number::constant(*self.bounds.integers.end()),
            &Integer::Count(a) => {
                let relation = self.matrix(a)?;
                let bits = if relation.is_lone() { vec![self.circuit.any(relation.bits())] } else { relation.bits() };
                Number::count(&mut self.circuit, bits)?
            }
            &Integer::Sum(a) => self.sum(a)?,
            Integer::SumOver(declarations, body) => {
                let (mut terms, zero) = (Vec::new(), Number::constant(0));
                self.bind(declarations, (0, TRUE), &mut |this, _, is_in_range| {
                    let term = this.number(*body)?;
                    terms.push(Number::choose(&mut this.circuit, is_in_range, &term, &zero));
                    this.circuit.meter.expect(terms.len() as u64)
                })?;
                Number::sum(&mut self.circuit, &terms)?
            }
            &Integer::Binary(operator, a, b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                let circuit = &mut self.circuit;
                match operator {
                    Arithmetic::Plus => a.plus(circuit, &b),
                    Arithmetic::Minus => a.minus(circuit, &b),
                    Arithmetic::Times => a.times(circuit, &b),
                    Arithmetic::Divide => a.divided(circuit, &b).0,
                    Arithmetic::Remainder => a.divided(circuit, &b).1,
                }
            }
            &Integer::If(condition, a, b) => {
                let (condition, a, b) = (self.bit(condition)?, self.number(a)?, self.number(b)?);
                Number::choose(&mut self.circuit, condition, &a, &b)
            }
        })
    }

    fn sum(&mut self, id: ExpressionId) -> Result<Number, Failure> {
        if let Expression::Atom(integer) = self.problem[id] {
            return Ok(Rc::unwrap_or_clone(self.number(integer)?));
        }
        let set = self.matrix(id)?;
        let values =
            Vec::from_iter(set.cells.iter().filter_map(|&(atom, bit)| Some((self.bounds.value_of(atom)?, bit))));
        if set.is_lone() {
            return Ok(Number::one_of(&mut self.circuit, &values));
        }
        let terms = Vec::from_iter(values.into_iter().map(|value| Number::one_of(&mut self.circuit, &[value])));
        Number::sum(&mut self.circuit, &terms)
    }

    /// The set whose one atom is a number.
    pub fn atom(&mut self, id: IntegerId) -> Result<Matrix, Failure> {
        let number = self.number(id)?;
        let (range, numbered) = (number.range()?, &self.bounds.numbered);
        if self.bounds.bit_width == 0 {
            return Ok(self.bounds.none.clone());
        } else if !numbered.contains(range.start()) || !numbered.contains(range.end()) {
            return Err(Failure::TooLarge);
        }
        self.circuit.meter.expect(range.end().abs_diff(*range.start()) * u64::from(self.bounds.bit_width))?;
        let mut cells = Vec::new();
        for value in range {
            self.circuit.meter.spend(self.bounds.bit_width as usize)?;
            cells.push((self.bounds.atom_of(value), number.equals(&mut self.circuit, &Number::constant(value))));
        }
        Ok(self.bounds.none.with(cells).function_if(true))
    }
}
