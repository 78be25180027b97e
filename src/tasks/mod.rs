//! Agents as communicating state machines: can they get stuck talking to each other?
//!
//! A system is compiled to a `Program`, and laid out in bits. `runner` says what one task can do, `moves` remembers
//! that, and `steps` puts the moves of the tasks together. `slice`, `order` and `symmetry` are the reductions.

mod bits;
mod bursts;
mod compile;
mod compiled;
mod faults;
mod layout;
mod memo;
mod moves;
mod multicasts;
mod order;
pub(crate) mod program;
mod queues;
mod runner;
mod slice;
mod steps;
mod symmetry;
mod warnings;
mod watch;
mod words;

pub(crate) use program::Program;
pub(crate) use watch::Watching;

use crate::machine::{Machine, Shortcuts, Subject, Watch};
use crate::model::{Design, System};
use crate::outcome::{Change, Fault, RunStep, Warning};
use crate::source::Diagnostic;
use bits::Field;
use compiled::Compiled;
use layout::{Layout, Position};
use program::{Route, State, Task, Trigger, Variable};
use queues::Party;

/// A system that can be searched.
pub struct Tasks<'d> {
    program: Program<'d>,
    layout: Layout,
    /// The movers that have an `end` or a `progress` state. Each has the duty to come back to one.
    dutiful: Vec<usize>,
    /// For each signal, the first message or event of its name.
    namesakes: Vec<usize>,
    has_priority: bool,
    has_stalled: bool,
}

impl<'d> Tasks<'d> {
    /// Checks a system of `design`, and lays it out.
    ///
    /// # Errors
    ///
    /// If a name or a type is wrong, or a state would be too long.
    pub fn new(design: &'d Design, system: &'d System) -> Result<Self, Vec<Diagnostic>> {
        let program = Program::new(design, system)?;
        let layout = Layout::new(&program).map_err(|error| vec![error])?;
        let has_duty =
            Vec::from_iter(program.tasks.iter().map(|task| task.states.iter().any(|it| it.is_end || it.is_progress)));
        let dutiful = (0..layout.movers.len()).filter(|&mover| has_duty[layout.movers[mover].task]).collect();
        let mut firsts = ahash::AHashMap::new();
        let signals = program.signals.iter().enumerate();
        let namesakes =
            signals.map(|(at, it)| *firsts.entry((it.name.name, matches!(it.route, Route::Event(_)))).or_insert(at));
        let has_priority = program.tasks.iter().any(|task| task.has_priority);
        let has_stalled =
            program.tasks.iter().flat_map(|task| &task.transitions).any(|it| matches!(it.trigger, Trigger::Stalled));
        Ok(Self { namesakes: namesakes.collect(), program, layout, dutiful, has_priority, has_stalled })
    }

    /// The system, with its names and types checked.
    pub(crate) fn program(&self) -> &Program<'d> {
        &self.program
    }

    fn task_of(&self, mover: usize) -> &Task {
        &self.program.tasks[self.layout.movers[mover].task]
    }

    /// The state that a mover is in, unless it is in the middle of a transition.
    fn resting_in(&self, mover: usize, state: &[u64]) -> Option<&State> {
        match self.layout.position(mover, state) {
            Position::Resting(at) => Some(&self.task_of(mover).states[at]),
            Position::Transmitting { .. } => None,
        }
    }

    /// Every variable of every instance, with its owner.
    fn variable_fields(&self) -> impl Iterator<Item = (Party, &Variable, Field)> {
        self.layout.movers.iter().enumerate().flat_map(move |(at, mover)| {
            let instance = &self.layout.instances[mover.instance];
            let shared = self.program.agents[instance.agent].variables.len();
            let variables = self.program.variables_of(self.task_of(at)).zip(1..);
            variables.skip(if instance.movers.start == at { 0 } else { shared }).map(move |(variable, slot)| {
                let owner = if slot <= shared { Party::Instance(mover.instance) } else { Party::Mover(at) };
                (owner, variable, self.layout.variable(at, slot))
            })
        })
    }

    /// The state in which the variables have their first values, and no task has entered its first state yet.
    fn initial(&self) -> Vec<u64> {
        let mut state = vec![0; self.layout.words()];
        for (owner, variable, field) in self.variable_fields() {
            let number = self.layout.instances[owner.instance(&self.layout)].number;
            field.set(&mut state, variable.initial[number as usize - 1]);
        }
        state
    }
}

impl Subject for Tasks<'_> {
    fn machine(&self, watch: &Watch, shortcuts: Shortcuts) -> Result<Box<dyn Machine + '_>, Vec<Diagnostic>> {
        Ok(Box::new(Compiled::new(self, watch, shortcuts)?))
    }

    fn duties(&self) -> usize {
        self.dutiful.len()
    }

    fn facts(&self) -> usize {
        self.fact_count()
    }

    fn warnings(&self, is_noted: &dyn Fn(usize) -> bool) -> Vec<Warning> {
        self.unused(is_noted)
    }

    fn tell(&self, state: Option<&[u64]>, position: usize) -> RunStep {
        self.tell_each(state, &[position]).swap_remove(0)
    }

    fn tell_each(&self, state: Option<&[u64]>, positions: &[usize]) -> Vec<RunStep> {
        state.map_or_else(|| self.tell_openings(positions), |state| self.tell_steps(state, positions))
    }

    fn show(&self, state: &[u64]) -> Vec<Change> {
        self.values(state)
    }

    fn explain(&self, flaw: &[u32], state: Option<&[u64]>) -> Fault {
        self.faults(&[flaw], state).swap_remove(0)
    }

    fn explain_each(&self, flaws: &[&[u32]], state: Option<&[u64]>) -> Vec<Fault> {
        self.faults(flaws, state)
    }

    fn explain_cut(&self, cut: u32) -> Diagnostic {
        self.cut(cut)
    }
}
