//! Variables that take each of their values in turn.

use std::rc::Rc;

use super::Failure;
use super::circuit::{Bit, FALSE, TRUE};
use super::counting::are_true;
use super::matrix::Tuple;
use super::meter::Forecast;
use super::translator::{Binding, Translator};
use crate::model::problem::{Declaration, Multiplicity};

/// What is done for one binding of some variables, given the tuple of their values and whether it is in range.
type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Translator<'a>, Tuple, Bit) -> Result<(), Failure>;

impl<'a> Translator<'a> {
    /// Whether so many bindings meet a condition.
    pub fn count(
        &mut self,
        multiplicity: Multiplicity,
        declarations: &[Declaration],
        condition: &mut dyn FnMut(&mut Self) -> Result<Bit, Failure>,
    ) -> Result<Bit, Failure> {
        let bits = self.satisfying(declarations, condition)?.into_iter().map(|(_, bit)| bit).collect();
        Ok(are_true(&mut self.circuit, multiplicity, bits))
    }

    /// The bindings that may meet a condition, each with whether it does.
    pub fn satisfying(
        &mut self,
        declarations: &[Declaration],
        condition: &mut dyn FnMut(&mut Self) -> Result<Bit, Failure>,
    ) -> Result<Vec<(Tuple, Bit)>, Failure> {
        let mut cells = Vec::new();
        self.bind(declarations, (0, TRUE), &mut |this, tuple, is_in_range| {
            let is_met = condition(this)?;
            match this.circuit.and(is_in_range, is_met) {
                FALSE => {}
                bit => cells.push((tuple, bit)),
            }
            this.circuit.meter.expect(cells.len() as u64)
        })?;
        Ok(cells)
    }

    /// Gives the variables all their values in turn.
    pub fn bind(
        &mut self,
        declarations: &[Declaration],
        (so_far, is_in_range): (Tuple, Bit),
        visit: Visit<'_, 'a>,
    ) -> Result<(), Failure> {
        let Some((declaration, later)) = declarations.split_first() else { return visit(self, so_far, is_in_range) };
        if declaration.multiplicity != Multiplicity::One {
            return Err(Failure::HigherOrder(declaration.variable));
        }
        let range = self.matrix(declaration.bound)?;
        let mut forecast = Forecast::new(&self.circuit.meter, range.cells.len());
        for &(tuple, bit) in &range.cells {
            self.circuit.meter.spend(declarations.len())?;
            let is_in_range = self.circuit.and(is_in_range, bit);
            if is_in_range != FALSE {
                self.bindings[declaration.variable.0] = Binding { value: Rc::new(range.only(tuple)), number: tuple };
                self.bind(later, (so_far << range.width(range.arity) | tuple, is_in_range), visit)?;
            }
            forecast.advance(&self.circuit.meter)?;
        }
        Ok(())
    }
}
