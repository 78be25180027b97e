//! The work of a leaf: its `require` and `set`, as one move.

use super::Enactment;
use super::program::{Effect, Exception, Step};
use crate::data::{Choices, Trouble, Value};

/// Where work is done. It keeps its memory.
pub struct Bench {
    /// Of the variables, only those that the last work used are up to date.
    pub values: Vec<Value>,
    pub choices: Choices,
}

/// A `range` fault.
pub struct Mishap {
    /// The position of its action.
    pub action: usize,
    pub cause: Cause,
}

pub enum Cause {
    NoValue(Trouble),
    Outside { variable: usize, value: Value },
}

impl Bench {
    pub fn new(enactment: &Enactment) -> Self {
        Self { values: vec![0; enactment.program.variables.len()], choices: Choices::default() }
    }

    /// Does the work in the way that `choices` stands at, and gives the exception that stops it.
    pub fn work(&mut self, enactment: &Enactment, step: &Step, state: &[u64]) -> Result<Option<Exception>, Mishap> {
        step.accesses.iter().for_each(|it| self.values[it.variable] = enactment.layout.value(state, it.variable));
        for (position, action) in step.actions.iter().enumerate() {
            let mishap = |cause| Mishap { action: position, cause };
            let value =
                action.term.evaluate(&self.values, &mut self.choices).map_err(Cause::NoValue).map_err(mishap)?;
            match action.effect {
                Effect::Require(exception) if value == 0 => return Ok(Some(exception)),
                Effect::Require(_) => {}
                Effect::Set(variable) if enactment.program.variables[variable].of.contains(value) => {
                    self.values[variable] = value;
                }
                Effect::Set(variable) => return Err(mishap(Cause::Outside { variable, value })),
            }
        }
        Ok(None)
    }
}
