//! The substeps of a `parallel` that may as well start at once, although a sibling could have them retracted.
//!
//! A step is *quiet* if it can always complete, and nothing in it touches a variable, a resource or the property. A run
//! that retracts it looks just like one in which it has started first, and completed.

use crate::machine::Order;
use crate::model::{Continuation, Sequencing, Verb};
use crate::process::analysis::own_exceptions;
use crate::process::letters::Letters;
use crate::process::program::{Program, Step};

pub struct Quiet {
    steps: Vec<bool>,
    /// For each step, whether nothing shows how often it has continued. Otherwise it matters that a substep can be
    /// retracted, and terminate in a later round.
    hides_rounds: Vec<bool>,
}

impl Quiet {
    pub fn new(program: &Program, letters: &Letters, order: Order) -> Self {
        let mut steps = vec![false; program.steps.len()];
        for &at in program.groups.iter().flatten() {
            let step = &program.steps[at];
            let is_stuck = step.substeps.is_empty() && (step.is(Sequencing::Choice) || step.is(Sequencing::Try));
            // A search for cycles can tell when a loop goes on for ever.
            let loops = step.may_restart() || order == Order::FewOffCycles && step.substeps.iter().any(|it| it.repeats);
            let is_seen = letters.names_step(at) || own_exceptions(step).any(|it| letters.names_exception(it));
            let touches = !step.actions.is_empty() || !step.claims.is_empty();
            steps[at] = !(is_stuck || loops || is_seen || touches) && step.children().all(|child| steps[child]);
        }
        let hides_rounds = |step: &Step| {
            let is_hidden = |substep: usize| {
                let shows_rounds = [Verb::Posted, Verb::Retracted].into_iter().any(|it| letters.names(it, substep));
                steps[substep] || !shows_rounds && !program.steps[substep].may_terminate
            };
            step.catches.iter().all(|catch| catch.how != Continuation::Continue)
                || step.catches.iter().all(|it| it.step.is_none()) && step.substeps.iter().all(|it| is_hidden(it.step))
        };
        Self { hides_rounds: program.steps.iter().map(hides_rounds).collect(), steps }
    }

    pub fn may_go_first(&self, program: &Program, parent: usize, substep: usize) -> bool {
        self.steps[substep] && (self.hides_rounds[parent] || !program.steps[substep].may_terminate)
    }
}
