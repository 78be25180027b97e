//! From a system as it is written to a [`Program`], or to all that is wrong with its names and types.

mod signals;
mod transition;

use std::collections::VecDeque;

use ahash::AHashMap;

use super::program::{Agent, OWN_SLOT, Program, State, Task, Variable};
use crate::data::{Slots, Value, Vocabulary};
use crate::model::{self, Design, Ident, System, declared_twice};
use crate::read::limits;
use crate::source::{Diagnostic, Name};
use signals::Signals;
use transition::Context;

/// The most messages in one queue.
const MOST_BUFFER: Value = 1000;

/// A transition that is checked more often than this passes on a number that it has made greater.
const MOST_CHECKS: usize = 32;

impl<'d> Program<'d> {
    /// Checks a system of `design`.
    ///
    /// # Errors
    ///
    /// If a name or a type is wrong.
    pub fn new(design: &'d Design, system: &'d System) -> Result<Self, Vec<Diagnostic>> {
        let agents = system.agents.iter().map(|agent| (agent.name, agent.count.as_ref()));
        let variables = system
            .agents
            .iter()
            .flat_map(|agent| agent.variables.iter().chain(agent.tasks.iter().flat_map(|task| &task.variables)));
        let vocabulary = Vocabulary::new(design, agents, variables).map_err(|error| vec![error])?;
        let (agents, tasks, signals) = (Vec::new(), Vec::new(), Vec::new());
        let program = Self { system, vocabulary, buffer: 0, agents, tasks, signals };
        let mut compiler = Compiler { program, drafts: Vec::new(), errors: Vec::new() };
        compiler.declare_all();
        // After a wrong declaration, its uses would be blamed although they are right.
        if compiler.errors.is_empty() {
            compiler.compile_all();
        }
        let Compiler { program, mut errors, .. } = compiler;
        errors.sort_by_key(Diagnostic::span);
        errors.truncate(limits::ERRORS);
        if errors.is_empty() { Ok(program) } else { Err(errors) }
    }
}

struct Compiler<'d> {
    program: Program<'d>,
    /// One for each task.
    drafts: Vec<Draft<'d>>,
    errors: Vec<Diagnostic>,
}

/// A task whose declarations are checked.
struct Draft<'d> {
    written: &'d model::Task,
    scope: Slots,
    states: AHashMap<Name, usize>,
}

impl<'d> Compiler<'d> {
    fn declare_all(&mut self) {
        let Program { system, ref vocabulary, .. } = self.program;
        let buffer = system.buffer.as_ref().map(|it| vocabulary.count(it, 0..=MOST_BUFFER, "the buffer"));
        self.program.buffer = buffer.and_then(|it| self.keep(it)).unwrap_or(0) as usize;
        self.ensure_some(&system.agents, "system", system.name, "task");
        for (position, agent) in system.agents.iter().enumerate() {
            self.ensure_some(&agent.tasks, "agent", agent.name, "task");
            self.ensure_distinct("task", agent.tasks.iter().map(|task| task.name));
            self.ensure_distinct("variable", agent.variables.iter().map(|variable| variable.name));
            let (variables, first) = (self.variables(&agent.variables, position), self.program.tasks.len());
            self.program.agents.push(Agent { variables, tasks: first..first + agent.tasks.len() });
            agent.tasks.iter().for_each(|task| self.declare_task(task, position));
        }
    }

    fn declare_task(&mut self, written: &'d model::Task, agent: usize) {
        let model::Task { name, has_priority, .. } = *written;
        self.ensure_some(&written.states, "task", name, "state");
        self.ensure_distinct("state", written.states.iter().map(|state| state.name));
        let shared = self.program.system.agents[agent].variables.iter();
        self.ensure_distinct("variable", shared.chain(&written.variables).map(|variable| variable.name));
        let variables = self.variables(&written.variables, agent);
        let first_bound = 1 + self.program.agents[agent].variables.len() + variables.len();
        let (states, transitions) = (Vec::new(), Vec::new());
        let task = Task { name, agent, has_priority, variables, first_bound, states, transitions };
        let slots = (1..).zip(self.program.variables_of(&task)).map(|(slot, it)| (it.name.name, (slot, it.of)));
        let own = Some((OWN_SLOT, self.program.vocabulary.agents[agent].instances()));
        let scope = Slots { variables: slots.collect(), own, allows_any: true };
        let states = written.states.iter().enumerate().map(|(at, state)| (state.name.name, at)).collect();
        self.drafts.push(Draft { written, scope, states });
        self.program.tasks.push(task);
    }

    fn variables(&mut self, written: &[model::Variable], agent: usize) -> Vec<Variable> {
        let instances = self.program.vocabulary.agents[agent].instances();
        let declare = |variable: &model::Variable, vocabulary: &Vocabulary| {
            let each = (1..=instances.high).map(|own| vocabulary.declare(variable, Some((own, instances))));
            let (types, initial): (Vec<_>, _) = each.collect::<Result<_, _>>()?;
            Ok(Variable { name: variable.name, of: types[0], initial })
        };
        written.iter().filter_map(|variable| self.keep(declare(variable, &self.program.vocabulary))).collect()
    }

    /// The types of a signal's arguments are those of what is sent, so a transition that takes it is checked again
    /// whenever they grow.
    fn compile_all(&mut self) {
        let Self { program, drafts, errors } = self;
        let context = |task: usize| Context { program, task, draft: &drafts[task] };
        let mut all = Vec::new();
        for (task, draft) in drafts.iter().enumerate() {
            for (source, state) in draft.written.states.iter().enumerate() {
                all.extend(state.transitions.iter().map(|written| (task, source, written)));
            }
        }
        let mut signals = Signals::default();
        let (mut waiting, mut checks) = (VecDeque::from_iter(0..all.len()), vec![0; all.len()]);
        let (mut results, mut is_waiting) = (vec![None; all.len()], vec![true; all.len()]);
        while let Some(at) = waiting.pop_front() {
            let (task, source, written) = all[at];
            (checks[at], is_waiting[at]) = (checks[at] + 1, false);
            signals.begin(at, checks[at] > MOST_CHECKS);
            results[at] = Some(context(task).transition(written, source, &mut signals));
            waiting.extend(signals.outdated().filter(|&at| !std::mem::replace(&mut is_waiting[at], true)));
        }
        let mut states = Vec::new();
        for (task, draft) in drafts.iter().enumerate() {
            let mut first = 0;
            for &model::TaskState { name, is_end, is_progress, ref entry, ref transitions } in &draft.written.states {
                let entry = context(task).actions(entry, &draft.scope, &mut signals);
                let (entry, transitions) = (entry.map_err(|it| errors.push(it)), first..first + transitions.len());
                first = transitions.end;
                states.push((task, State { name, is_end, is_progress, entry: entry.unwrap_or_default(), transitions }));
            }
        }
        states.into_iter().for_each(|(task, state)| program.tasks[task].states.push(state));
        for ((task, ..), result) in all.into_iter().zip(results.into_iter().flatten()) {
            program.tasks[task].transitions.extend(result.map_err(|error| errors.push(error)));
        }
        program.signals = signals.finish();
    }

    fn ensure_some<T>(&mut self, parts: &[T], what: &str, name: Ident, part: &str) {
        if parts.is_empty() {
            let message = format!("the {what} `{}` has no {part}", self.program.spelling(name));
            self.errors.push(Diagnostic::new(message).at(name.span, ""));
        }
    }

    fn ensure_distinct(&mut self, what: &str, names: impl Iterator<Item = Ident>) {
        for error in declared_twice(what, names, self.program.vocabulary.names).take(limits::ERRORS) {
            if !self.errors.contains(&error) && self.errors.len() < limits::ERRORS {
                self.errors.push(error);
            }
        }
    }

    fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }
}
