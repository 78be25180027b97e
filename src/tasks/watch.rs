//! What a property's events and conditions stand for in a system.

use std::cell::RefCell;

use super::Tasks;
use super::bits::Field;
use super::program::{Program, Route, Variable};
use super::queues::Message;
use crate::data::{Choices, Scope, Term, Type, Value, Who};
use crate::machine::{Atom, Letter, Watch};
use crate::model::{EventPattern, Expression, Ident, Indexed, Verb, unknown};
use crate::source::{Diagnostic, Name};

pub(crate) struct Watching<'a> {
    tasks: &'a Tasks<'a>,
    pub counts_all_events: bool,
    events: Vec<Listener>,
    conditions: Vec<Condition>,
    /// The bits of the variables that the conditions read.
    read: Vec<u64>,
}

struct Listener {
    letter: Letter,
    verb: Verb,
    /// The signals that match, or for `enter` the facts of the states.
    matches: Vec<usize>,
    by: Option<Who>,
}

/// A signal or a state: its name, the agent type that has it, and its number.
type Candidate = (Ident, usize, usize);

struct Condition {
    letter: Letter,
    term: Term,
    /// One for each slot.
    variables: Vec<Watched>,
}

/// For each slot of a condition, the task, the slot there, and the number of the instance.
pub(crate) type Case = Vec<(usize, usize, Value)>;

/// A variable of one instance, or of each.
#[derive(Clone, Copy, PartialEq)]
struct Watched {
    owner: Who,
    task: usize,
    slot: usize,
}

impl<'a> Watching<'a> {
    pub fn nothing(tasks: &'a Tasks<'a>) -> Self {
        Self { tasks, counts_all_events: false, events: Vec::new(), conditions: Vec::new(), read: Vec::new() }
    }

    pub fn new(tasks: &'a Tasks<'a>, watch: &Watch) -> Result<Self, Vec<Diagnostic>> {
        let (mut watching, mut errors) = (Self::nothing(tasks), Vec::new());
        for (at, atom) in watch.atoms.iter().enumerate() {
            let added = match atom {
                Atom::Event(pattern) => Listener::new(tasks, pattern, 1 << at).map(|it| watching.events.push(it)),
                Atom::Condition(written) => {
                    Condition::new(tasks, written, 1 << at).map(|it| watching.conditions.push(it))
                }
            };
            errors.extend(added.err());
        }
        let mut read = vec![0; tasks.layout.words()];
        for variable in watching.variables() {
            let count = tasks.program.vocabulary.agents[variable.owner.agent].count as Value;
            (1..=count).for_each(|number| variable.field(tasks, number).bits.fill(&mut read, true));
        }
        if errors.is_empty() {
            Ok(Self { read, counts_all_events: watch.counts_all_events, ..watching })
        } else {
            Err(errors)
        }
    }

    /// Whether no step has a letter.
    pub fn is_deaf(&self) -> bool {
        self.events.is_empty() && !self.counts_all_events
    }

    /// The letter of a mover's entry into a state.
    pub fn entry(&self, mover: usize, state: usize) -> Letter {
        let mover = self.tasks.layout.movers[mover];
        self.letter(Verb::Enter, self.tasks.fact_of_state(mover.task, state), mover.instance)
    }

    /// The letters of sending or posting a message, and of receiving it.
    pub(super) fn letters(&self, message: &Message) -> (Letter, Option<Letter>) {
        let [from, to] = [message.from, message.to].map(|party| party.instance(&self.tasks.layout));
        match self.tasks.program.signals[message.signal].route {
            Route::Message(..) => {
                (self.letter(Verb::Send, message.signal, from), Some(self.letter(Verb::Receive, message.signal, to)))
            }
            Route::Event(_) => (self.letter(Verb::Post, message.signal, from), None),
        }
    }

    pub fn conditions(&self, state: &[u64]) -> Letter {
        self.conditions.iter().filter(|it| it.holds(self.tasks, state)).fold(0, |letter, it| letter | it.letter)
    }

    /// The letter of what the instance `number` of a task does with a signal, or for `enter` with one of its states.
    pub fn letter_of(&self, verb: Verb, subject: usize, task: usize, number: Value) -> Letter {
        let subject = if verb == Verb::Enter { self.tasks.fact_of_state(task, subject) } else { subject };
        self.letter(verb, subject, self.tasks.layout.instance(self.tasks.program.tasks[task].agent, number))
    }

    /// Each condition, with every choice of instances for which it must hold. If there are more than `most`, one more.
    pub fn cases(&self, most: usize) -> impl Iterator<Item = (Letter, &Term, Vec<Case>)> {
        self.conditions.iter().map(move |it| (it.letter, &it.term, it.cases(self.tasks).take(most + 1).collect()))
    }

    pub fn is_changed_by(&self, flips: &[u64]) -> bool {
        self.read.iter().zip(flips).any(|(read, flips)| read & flips != 0)
    }

    /// The variables that the conditions read, each as a task and a slot.
    pub fn slots(&self) -> impl Iterator<Item = (usize, usize)> {
        self.variables().map(|variable| (variable.task, variable.slot))
    }

    /// The agent types whose instances it tells apart.
    pub fn singled_out(&self) -> Vec<usize> {
        let named = self.events.iter().filter_map(|event| event.by).chain(self.variables().map(|it| it.owner));
        let mut agents = Vec::from_iter(named.filter(|who| who.number.is_some()).map(|who| who.agent));
        self.conditions.iter().for_each(|condition| agents.extend(condition.term.indexed_agents()));
        agents
    }

    fn variables(&self) -> impl Iterator<Item = &Watched> {
        self.conditions.iter().flat_map(|condition| &condition.variables)
    }

    fn letter(&self, verb: Verb, subject: usize, instance: usize) -> Letter {
        let doer = &self.tasks.layout.instances[instance];
        let is_doer = |by: Who| by.includes(doer.agent, doer.number);
        let heard = self
            .events
            .iter()
            .filter(|it| it.verb == verb && it.matches.contains(&subject) && it.by.is_none_or(is_doer));
        heard.fold(0, |letter, listener| letter | listener.letter)
    }
}

impl Listener {
    fn new(tasks: &Tasks, pattern: &EventPattern, letter: Letter) -> Result<Self, Diagnostic> {
        let program = &tasks.program;
        let by = pattern.by.as_ref().map(|by| program.vocabulary.who(by)).transpose()?;
        let (what, all) = Self::candidates(tasks, pattern)?;
        let named = Vec::from_iter(all.iter().filter(|(name, ..)| name.name == pattern.name.name));
        let matches = Vec::from_iter(named.iter().filter(|it| by.is_none_or(|by| by.agent == it.1)).map(|it| it.2));
        match (&pattern.by, named.is_empty()) {
            (_, true) => Err(unknown(&what, pattern.name, all.iter().map(|it| it.0.name), program.vocabulary.names)),
            (Some(by), _) if matches.is_empty() => {
                let (agent, name) = (program.spelling(by.name), program.spelling(pattern.name));
                let message = format!("`{agent}` has no `{} {name}`", pattern.verb.keyword());
                Err(Diagnostic::new(message).at(pattern.span, ""))
            }
            _ => Ok(Self { letter, verb: pattern.verb, matches, by }),
        }
    }

    /// What the pattern's name is the name of, and all such.
    fn candidates(tasks: &Tasks, pattern: &EventPattern) -> Result<(String, Vec<Candidate>), Diagnostic> {
        let program = &tasks.program;
        // A message that only one side knows is a fault to look for, and no slip of the pen in the property.
        let signals = |wanted: &dyn Fn(Route) -> Option<usize>| {
            program.signals.iter().enumerate().filter_map(|(at, it)| Some((it.name, wanted(it.route)?, at))).collect()
        };
        let ends = |route| if let Route::Message(from, to) = route { Some((from, to)) } else { None };
        let poster = |route| if let Route::Event(task) = route { Some(program.tasks[task].agent) } else { None };
        Ok(match pattern.verb {
            Verb::Send => ("message".to_owned(), signals(&|route| Some(ends(route)?.0))),
            Verb::Receive => ("message".to_owned(), signals(&|route| Some(ends(route)?.1))),
            Verb::Post => ("event".to_owned(), signals(&poster)),
            Verb::Enter => {
                let owners =
                    pattern.task.map_or(Ok((0..program.tasks.len()).collect()), |name| tasks_called(program, name))?;
                let states = owners.into_iter().flat_map(|task| {
                    let (agent, states) = (program.tasks[task].agent, program.tasks[task].states.iter().enumerate());
                    states.map(move |(at, state)| (state.name, agent, tasks.fact_of_state(task, at)))
                });
                let what =
                    pattern.task.map_or("state".to_owned(), |task| format!("state of `{}`", program.spelling(task)));
                (what, states.collect())
            }
            verb => {
                let owner = if matches!(verb, Verb::Act | Verb::Failed) { "plans" } else { "a process" };
                let message = format!("`{}` is an event of {owner}, and this is a system", verb.keyword());
                let help = "a system has `send`, `receive`, `post` and `enter`".to_owned();
                return Err(Diagnostic::new(message).at(pattern.span, "").help(help));
            }
        })
    }
}

/// The tasks of this name, or else those of the agent that has it.
fn tasks_called(program: &Program, name: Ident) -> Result<Vec<usize>, Diagnostic> {
    let named = Vec::from_iter((0..program.tasks.len()).filter(|&task| program.tasks[task].name.name == name.name));
    match program.vocabulary.agent(name) {
        _ if !named.is_empty() => Ok(named),
        Ok(agent) => Ok(program.agents[agent].tasks.clone().collect()),
        Err(_) => Err(unknown("task", name, program.tasks.iter().map(|task| task.name.name), program.vocabulary.names)),
    }
}

impl Watched {
    /// `number` is that of the instance, unless it names its own.
    fn field(self, tasks: &Tasks, number: Value) -> Field {
        let instance = tasks.layout.instance(self.owner.agent, self.owner.number.unwrap_or(number));
        tasks.layout.variable(tasks.layout.mover(instance, self.task), self.slot)
    }
}

impl Condition {
    fn new(tasks: &Tasks, written: &Expression, letter: Letter) -> Result<Self, Diagnostic> {
        let scope = Everything { program: &tasks.program, used: RefCell::default() };
        let term = tasks.program.vocabulary.condition(written, &scope)?.term;
        Ok(Self { letter, term, variables: scope.used.into_inner() })
    }

    fn cases(&self, tasks: &Tasks) -> impl Iterator<Item = Case> {
        let (mut choices, mut has_more) = (Choices::default(), true);
        std::iter::from_fn(move || {
            let mut chosen = ahash::AHashMap::new();
            let case = self.variables.iter().map(|&Watched { owner: Who { agent, number }, task, slot }| {
                let choose = || 1 + choices.choose(tasks.program.vocabulary.agents[agent].count as u64) as Value;
                (task, slot, number.unwrap_or_else(|| *chosen.entry(agent).or_insert_with(choose)))
            });
            let case = has_more.then(|| case.collect())?;
            has_more = choices.advance();
            Some(case)
        })
    }

    fn holds(&self, tasks: &Tasks, state: &[u64]) -> bool {
        let value = |slot: usize, number| self.variables[slot].field(tasks, number).get(state);
        tasks.program.vocabulary.holds_for_all(&self.term, self.variables.iter().map(|it| it.owner), value)
    }
}

/// All variables of a system. Each gets a slot when it is first read.
struct Everything<'a> {
    program: &'a Program<'a>,
    used: RefCell<Vec<Watched>>,
}

impl Everything<'_> {
    /// Each variable with its task and slot. A shared one comes with its agent's first task.
    fn all(&self) -> impl Iterator<Item = (&Variable, usize, usize)> {
        self.program.tasks.iter().enumerate().flat_map(|(at, task)| {
            let agent = &self.program.agents[task.agent];
            let variables = self.program.variables_of(task).zip(1..).map(move |(variable, slot)| (variable, at, slot));
            variables.skip(if agent.tasks.start == at { 0 } else { agent.variables.len() })
        })
    }

    fn find(&self, owners: &[Indexed], name: Ident) -> Result<Watched, Diagnostic> {
        let program = self.program;
        let (who, task) = match owners {
            [] => (None, None),
            [task @ Indexed { index: None, .. }] if program.vocabulary.agent(task.name).is_err() => (None, Some(task)),
            [agent] => (Some(program.vocabulary.who(agent)?), None),
            [agent, task @ Indexed { index: None, .. }] => (Some(program.vocabulary.who(agent)?), Some(task)),
            [.., last] => return Err(Diagnostic::new("write `Agent[1].Task.variable`, or less").at(last.name.span, "")),
        };
        let within = task.map(|task| tasks_called(program, task.name)).transpose()?;
        let is_shared = |task: usize, slot| slot <= program.agents[program.tasks[task].agent].variables.len();
        let is_within = |task: usize, slot, tasks: &Vec<usize>| {
            tasks
                .iter()
                .any(|&it| it == task || is_shared(task, slot) && program.tasks[it].agent == program.tasks[task].agent)
        };
        let visible = Vec::from_iter(self.all().filter(|&(_, task, slot)| {
            who.is_none_or(|who| who.agent == program.tasks[task].agent)
                && within.as_ref().is_none_or(|it| is_within(task, slot, it))
        }));
        match Vec::from_iter(visible.iter().filter(|it| it.0.name.name == name.name))[..] {
            [] => {
                Err(unknown("variable here", name, visible.iter().map(|it| it.0.name.name), program.vocabulary.names))
            }
            [&(_, task, slot)] => {
                Ok(Watched { owner: who.unwrap_or(Who { agent: program.tasks[task].agent, number: None }), task, slot })
            }
            [one, other, ..] => {
                let task = &program.tasks[one.1];
                let agent = program.spelling(program.vocabulary.agents[task.agent].name);
                let owner = if program.agents[task.agent].tasks.len() == 1 || is_shared(one.1, one.2) {
                    agent.to_owned()
                } else {
                    format!("{agent}.{}", program.spelling(task.name))
                };
                Err(program.vocabulary.ambiguous(name, [one.0.name, other.0.name], &owner))
            }
        }
    }
}

impl Scope for Everything<'_> {
    fn variable(&self, path: &[Indexed]) -> Option<Result<(usize, Type), Diagnostic>> {
        let (Indexed { name, index: None }, owners) = path.split_last()? else { return None };
        if owners.is_empty() && self.all().all(|it| it.0.name.name != name.name) {
            return None;
        }
        Some(self.find(owners, *name).map(|watched| {
            let mut used = self.used.borrow_mut();
            used.push(watched);
            (used.len() - 1, self.program.variable(&self.program.tasks[watched.task], watched.slot).of)
        }))
    }

    fn names(&self) -> Vec<Name> {
        self.all().map(|(variable, ..)| variable.name.name).collect()
    }
}
