//! What the translation of terms into the circuit has at hand, and what it remembers.

use std::rc::Rc;

use ahash::AHashMap;
use smallvec::SmallVec;

use super::Failure;
use super::bounds::Bounds;
use super::circuit::{Bit, Circuit};
use super::matrix::Matrix;
use super::number::Number;
use super::sharing::Sharing;
use super::skolem::Witness;
use crate::model::problem::{FormulaId, Part, Problem};

/// A term, and what tells the values of its free variables from others.
pub type Key = (Part, SmallVec<[u64; 3]>);

/// What becomes of a number that does not fit the query's bit width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integers {
    Wrapping,
    /// It keeps its value, and `Int` has so many more bits.
    Exact {
        more_bits: u32,
    },
}

/// The value of a variable, and a number that no other value of it has.
#[derive(Clone)]
pub struct Binding {
    pub value: Rc<Matrix>,
    pub number: u64,
}

pub struct Translator<'a> {
    pub problem: &'a Problem,
    pub circuit: Circuit<'a>,
    pub bounds: Bounds,
    pub sharing: Sharing,
    pub integers: Integers,
    /// For each number that may not fit in the bit width, whether it does not.
    pub overflows: Vec<Bit>,
    pub witnesses: Vec<Witness>,
    pub bindings: Vec<Binding>,
    pub kept: Kept,
}

/// The translations that may be asked for again.
#[derive(Default)]
pub struct Kept {
    pub matrices: AHashMap<Key, Rc<Matrix>>,
    pub bits: AHashMap<Key, Bit>,
    pub numbers: AHashMap<Key, Rc<Number>>,
    /// Of formulas that are shown with witnesses to be false, and to be true.
    pub shown: [AHashMap<Key, Bit>; 2],
}

impl<'a> Translator<'a> {
    /// For the terms below `roots`.
    pub fn new(
        problem: &'a Problem,
        roots: &[FormulaId],
        circuit: Circuit<'a>,
        bounds: Bounds,
        integers: Integers,
    ) -> Self {
        let bindings = vec![Binding { value: Rc::new(bounds.none.clone()), number: 0 }; problem.variables.len()];
        let (sharing, kept) = (Sharing::new(problem, roots), Kept::default());
        Self {
            problem,
            circuit,
            bounds,
            sharing,
            integers,
            overflows: Vec::new(),
            witnesses: Vec::new(),
            bindings,
            kept,
        }
    }

    /// Translates a term, unless that was done with the same values of its variables.
    pub fn once<T: Clone>(
        &mut self,
        term: Part,
        table: impl Fn(&mut Kept) -> &mut AHashMap<Key, T>,
        translate: impl FnOnce(&mut Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let profile = self.sharing.of(term);
        if !profile.recurs {
            return translate(self);
        }
        let key = (term, profile.free.iter().map(|variable| self.bindings[variable.0].number).collect());
        if let Some(known) = table(&mut self.kept).get(&key) {
            return Ok(known.clone());
        }
        let translation = translate(self)?;
        self.circuit.meter.hold(2 * size_of::<(Key, T)>());
        table(&mut self.kept).insert(key, translation.clone());
        Ok(translation)
    }
}
