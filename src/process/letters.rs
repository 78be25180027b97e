//! The atoms of a property, as tables over steps, exceptions and agents.

use super::moves::Occurrence;
use super::program::{BUILT_IN, Exception, Program};
use crate::data::{Slots, Term};
use crate::machine::{Atom, Letter, Watch};
use crate::model::{EventPattern, Indexed, Verb, unknown};
use crate::source::{Diagnostic, Name, suggest};

/// The verbs of what happens to a step.
const VERBS: [Verb; 5] = [Verb::Posted, Verb::Started, Verb::Completed, Verb::Terminated, Verb::Retracted];

pub struct Letters {
    steps: Vec<[Letter; VERBS.len()]>,
    exceptions: Vec<Letter>,
    /// For no agent and then for each, the atoms that allow it.
    agents: Vec<Letter>,
    pub conditions: Vec<(Letter, Term)>,
    /// The variables that the conditions read.
    pub variables: Vec<usize>,
    pub counts_all_events: bool,
}

impl Letters {
    pub fn new(program: &Program, watch: &Watch) -> Result<Self, Vec<Diagnostic>> {
        let mut letters = Self {
            steps: vec![Default::default(); program.steps.len()],
            exceptions: vec![0; program.exceptions.len()],
            agents: vec![0; program.agents.len() + 1],
            conditions: Vec::new(),
            variables: Vec::new(),
            counts_all_events: watch.counts_all_events,
        };
        let scope = Slots { allows_any: false, ..program.scope.clone() };
        let added = watch.atoms.iter().enumerate().map(|(position, atom)| match atom {
            Atom::Event(event) => letters.add_event(program, event, 1 << position),
            Atom::Condition(condition) => program.vocabulary.condition(condition, &scope).map(|typed| {
                letters.variables.extend(typed.term.reads());
                letters.conditions.push((1 << position, typed.term));
            }),
        });
        let errors = Vec::from_iter(added.filter_map(Result::err));
        letters.variables.sort_unstable();
        letters.variables.dedup();
        if errors.is_empty() { Ok(letters) } else { Err(errors) }
    }

    #[inline]
    pub fn of(&self, Occurrence { verb, subject, agent }: Occurrence) -> Letter {
        self.agents[agent] & column(verb).map_or_else(|| self.exceptions[subject], |verb| self.steps[subject][verb])
    }

    pub fn names(&self, verb: Verb, step: usize) -> bool {
        column(verb).is_some_and(|verb| self.steps[step][verb] != 0)
    }

    pub fn names_step(&self, step: usize) -> bool {
        VERBS.into_iter().any(|verb| self.names(verb, step))
    }

    pub fn names_exception(&self, exception: Exception) -> bool {
        self.exceptions[exception as usize] != 0
    }

    fn add_event(&mut self, program: &Program, event: &EventPattern, atom: Letter) -> Result<(), Diagnostic> {
        let names = program.vocabulary.names;
        let verbs = if event.verb == Verb::Ended { &[Verb::Completed, Verb::Terminated] } else { &[event.verb][..] };
        if event.verb == Verb::Thrown {
            self.exceptions[exception_named(program, event)?] |= atom;
        } else if column(verbs[0]).is_none() || event.task.is_some() {
            let help = "its events are `posted`, `started`, `completed`, `terminated`, `retracted` or `ended` with a \
                        step, and `thrown` with an exception";
            return Err(Diagnostic::new("a process has no such event").at(event.span, "").help(help.to_owned()));
        } else {
            let steps = || program.steps.iter().map(|step| step.name.name);
            let step = position(steps(), event.name.name).ok_or_else(|| unknown("step", event.name, steps(), names))?;
            verbs.iter().filter_map(|&verb| column(verb)).for_each(|verb| self.steps[step][verb] |= atom);
        }
        match &event.by {
            None => self.agents.iter_mut().for_each(|allowed| *allowed |= atom),
            Some(Indexed { index: Some(index), .. }) => {
                return Err(Diagnostic::new("the agents of a process have no numbers").at(index.span, ""));
            }
            Some(Indexed { name, .. }) => {
                let agents = || program.agents.iter().copied();
                let agent = position(agents(), name.name).ok_or_else(|| unknown("agent", *name, agents(), names))?;
                self.agents[agent + 1] |= atom;
            }
        }
        Ok(())
    }
}

#[inline]
fn column(verb: Verb) -> Option<usize> {
    VERBS.iter().position(|&it| it == verb)
}

fn position(mut names: impl Iterator<Item = Name>, name: Name) -> Option<usize> {
    names.position(|it| it == name)
}

fn exception_named(program: &Program, event: &EventPattern) -> Result<usize, Diagnostic> {
    let (names, name) = (program.vocabulary.names, Some(event.name.name));
    let built_in = BUILT_IN.iter().position(|it| names.get(it) == name);
    built_in.or_else(|| program.exceptions.iter().position(|it| it.map(|it| it.name) == name)).ok_or_else(|| {
        let known = (0..program.exceptions.len()).map(|it| program.exception_name(it as u32));
        unknown("exception", event.name, [], names).help(suggest(program.spell(event.name), known))
    })
}
