//! From expressions to matrices.

use std::rc::Rc;

use super::Failure;
use super::circuit::TRUE;
use super::closure::closure;
use super::matrix::Matrix;
use super::translator::Translator;
use crate::model::problem::{Column, Expression, ExpressionId, Operator, Part};

impl Translator<'_> {
    pub fn matrix(&mut self, id: ExpressionId) -> Result<Rc<Matrix>, Failure> {
        Ok(match self.problem[id] {
            Expression::Variable(variable) => self.bindings[variable.0].value.clone(),
            Expression::Set(Column::Signature(signature)) => self.bounds.signatures[signature.0].clone(),
            Expression::Field(field) => self.bounds.fields[field.0].clone(),
            Expression::First(ordering) => self.bounds.orders[ordering.0].first.clone(),
            Expression::Next(ordering) => self.bounds.orders[ordering.0].next.clone(),
            _ => self.once(
                Part::Expression(id),
                |kept| &mut kept.matrices,
                |this| {
                    let matrix = this.compute(id)?;
                    if this.sharing.of(Part::Expression(id)).recurs {
                        this.circuit.meter.hold(size_of::<Matrix>() + size_of_val(&matrix.cells[..]));
                    }
                    this.circuit.meter.spend(matrix.cells.len())?;
                    Ok(Rc::new(matrix))
                },
            )?,
        })
    }

    fn compute(&mut self, id: ExpressionId) -> Result<Matrix, Failure> {
        Ok(match &self.problem[id] {
            Expression::None => self.bounds.none.clone(),
            Expression::Set(column) => Rc::unwrap_or_clone(self.bounds.column(&mut self.circuit, *column)?),
            Expression::Identity => {
                let all = self.bounds.column(&mut self.circuit, Column::Universe)?;
                let pairs = all.cells.iter().map(|&(atom, bit)| (all.tuple([atom, atom]), bit));
                all.of_arity(2)?.with(pairs.collect()).function_if(true)
            }
            Expression::Successor => {
                let all = self.bounds.column(&mut self.circuit, Column::Integers)?;
                let pairs = all.cells.windows(2).map(|pair| (all.tuple([pair[0].0, pair[1].0]), TRUE));
                all.of_arity(2)?.with(pairs.collect()).function_if(true)
            }
            &Expression::Atom(integer) => self.atom(integer)?,
            &Expression::Transpose(a) => self.matrix(a)?.transpose(&mut self.circuit),
            &Expression::Closure(a) => {
                let relation = self.matrix(a)?;
                closure(&mut self.circuit, &relation)?
            }
            Expression::Union(terms) => {
                let terms = terms.iter().map(|&term| self.matrix(term)).collect::<Result<Vec<_>, _>>()?;
                terms[0].gather(&mut self.circuit, terms.iter().flat_map(|it| &it.cells).copied().collect())
            }
            &Expression::Binary(operator, a, b) => {
                let (a, b) = (self.matrix(a)?, self.matrix(b)?);
                let circuit = &mut self.circuit;
                circuit.meter.spend(a.cells.len())?;
                match operator {
                    Operator::Join => a.join(circuit, &b)?,
                    Operator::Product => a.product(circuit, &b)?,
                    Operator::Intersection => a.intersection(circuit, &b),
                    Operator::Difference => a.filter(circuit, |tuple| !b.get(tuple)),
                    Operator::Override => a.overridden(circuit, &b),
                    Operator::Domain => b.filter(circuit, |tuple| a.get(b.split(tuple, b.arity - 1).0)),
                    Operator::Range => a.filter(circuit, |tuple| b.get(a.split(tuple, 1).1)),
                }
            }
            &Expression::If(condition, a, b) => {
                let (condition, a, b) = (self.bit(condition)?, self.matrix(a)?, self.matrix(b)?);
                Matrix::choose(&mut self.circuit, condition, &a, &b)
            }
            Expression::Comprehension(declarations, body) => {
                let shape =
                    self.bounds.none.of_arity(declarations.iter().map(|it| self.problem[it.variable].arity).sum())?;
                shape.with(self.satisfying(declarations, &mut |this| this.bit(*body))?)
            }
            Expression::Variable(_) | Expression::Field(_) | Expression::First(_) | Expression::Next(_) => {
                Rc::unwrap_or_clone(self.matrix(id)?)
            }
        })
    }
}
