//! Little-JIL processes, as a [`Subject`] to search.
//!
//! A state is the variables and then the tree of live instances. Each instance records only what last happened to it,
//! and the `rules` work out from that what comes next. So a move rewrites one stretch of bits, and a parent needs no
//! move of its own to learn that a child has ended.

mod analysis;
mod compile;
mod exceptions;
mod explain;
mod layout;
mod letters;
mod moves;
mod order;
mod paths;
mod program;
mod rewrite;
mod rules;
mod slice;
mod stepper;
mod symmetry;
mod tell;
mod tree;
mod warnings;
mod work;

use std::sync::Arc;

use crate::machine::{Machine, Shortcuts, Subject, Watch};
use crate::model::{Design, Process};
use crate::outcome::{Change, Fault, RunStep, Warning};
use crate::source::Diagnostic;
use layout::Layout;
use letters::Letters;
use paths::Paths;
use program::Program;
use warnings::Facts;

/// A process whose names and types are right.
pub struct Enactment<'d> {
    program: Program<'d>,
    layout: Layout,
    facts: Facts,
    paths: Paths,
    /// Those of no property.
    no_letters: Arc<Letters>,
    /// The most nested instances of one step.
    bound: u32,
}

impl<'d> Enactment<'d> {
    /// Checks `process`. Its recursion will be followed to `bound` nested instances of one step.
    ///
    /// # Errors
    ///
    /// If a name or a type is wrong, a clause is out of place, or the process is too large.
    pub fn new(design: &'d Design, process: &Process, bound: u32) -> Result<Self, Vec<Diagnostic>> {
        let mut program = compile::compile(design, process)?;
        analysis::analyse(&mut program).map_err(|error| vec![error])?;
        let no_letters = Arc::new(Letters::new(&program, &Watch::default())?);
        let (layout, facts) = (Layout::new(&program), Facts::new(&program));
        Ok(Self { layout, facts, paths: Paths::default(), no_letters, program, bound })
    }
}

impl Subject for Enactment<'_> {
    fn machine(&self, watch: &Watch, shortcuts: Shortcuts) -> Result<Box<dyn Machine + '_>, Vec<Diagnostic>> {
        Ok(Box::new(stepper::Compiled::new(self, watch, shortcuts)?))
    }

    /// The root must be able to end.
    fn duties(&self) -> usize {
        1
    }

    fn facts(&self) -> usize {
        self.facts.count
    }

    fn warnings(&self, is_noted: &dyn Fn(usize) -> bool) -> Vec<Warning> {
        self.facts.warnings(&self.program, is_noted)
    }

    fn tell(&self, state: Option<&[u64]>, position: usize) -> RunStep {
        tell::tell(self, state, position)
    }

    fn show(&self, state: &[u64]) -> Vec<Change> {
        tell::show(self, state)
    }

    fn explain(&self, flaw: &[u32], state: Option<&[u64]>) -> Fault {
        explain::explain(self, flaw, state.unwrap_or_default())
    }

    fn explain_cut(&self, cut: u32) -> Diagnostic {
        explain::explain_cut(self, cut as usize)
    }
}
