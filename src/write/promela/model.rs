//! What both encodings share: where each value is kept, and what each place in a task is called.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::channels::Channels;
use super::code::{Code, storage};
use super::names::Namer;
use super::observer::Observer;
use super::places::Places;
use crate::data::{Type, Value};
use crate::model::Ident;
use crate::source::{Diagnostic, Name, Span};
use crate::tasks::Program;
use crate::tasks::program::{Task, Transition, Variable};

/// SPIN counts processes, channels and kinds of message in a byte. It needs two processes for itself and the referee.
pub(super) const MOST_THINGS: usize = 253;

pub(super) struct Model<'a> {
    pub program: &'a Program<'a>,
    /// Whether each step of the design is one step of the model. If not, the model is direct.
    pub is_stepwise: bool,
    /// What the properties watch, if there are any.
    pub observer: Option<&'a Observer<'a>>,
    pub channels: Channels,
    /// One for each task.
    pub proctypes: Vec<Proctype>,
    pub globals: Vec<Cell>,
    pub namer: Namer,
    /// The first reason why the design cannot be written.
    pub refusal: RefCell<Option<Diagnostic>>,
}

pub(super) struct Proctype {
    pub name: String,
    /// The instances of the tasks before it.
    pub offset: Value,
    pub places: Places,
    /// In the order of their slots, from 1.
    pub variables: Vec<Cell>,
    /// One for each name that its transitions bind.
    pub bound: BTreeMap<Name, Cell>,
    /// The receivers that are left, while it sends to a set.
    pub receivers: Cell,
    /// In a stepwise model, the place that it is at.
    pub at: Cell,
}

/// A variable that each instance has.
#[derive(Clone)]
pub(super) struct Cell {
    pub name: String,
    pub storage: &'static str,
    pub is_global: bool,
    /// Its first value in each instance.
    pub initial: Vec<Value>,
}

/// A task, run by the instance that `own` gives.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a> {
    pub model: &'a Model<'a>,
    pub index: usize,
    pub task: &'a Task,
    pub proctype: &'a Proctype,
    pub own: &'a Code,
}

impl<'a> Model<'a> {
    pub fn new(program: &'a Program<'a>, is_stepwise: bool, observer: Option<&'a Observer<'a>>) -> Self {
        let mut namer = Namer::default();
        let names = Vec::from_iter(program.tasks.iter().map(|task| namer.process(&full_name(program, task))));
        let channels = Channels::new(program, &names, &mut namer);
        let (proctypes, globals, refusal) = Default::default();
        let mut model = Self { program, is_stepwise, observer, channels, proctypes, globals, namer, refusal };
        for (position, agent) in program.agents.iter().enumerate() {
            let owner = program.spelling(program.vocabulary.agents[position].name);
            let shared = model.cells(&agent.variables, owner, is_stepwise || agent.tasks.len() > 1);
            agent.tasks.clone().for_each(|task| model.add(&program.tasks[task], &names[task], shared.clone()));
        }
        model
    }

    fn add(&mut self, task: &Task, name: &str, mut variables: Vec<Cell>) {
        let (program, is_global) = (self.program, self.is_stepwise);
        variables.extend(self.cells(&task.variables, name, is_global));
        let zeros = vec![0; self.count(task.agent) as usize];
        let mut scratch = |called: &str, types: Vec<Type>| self.cell((name, called), types, zeros.clone(), is_global);
        let mut types = BTreeMap::<Name, Vec<Type>>::new();
        task.transitions
            .iter()
            .flat_map(|it| &it.bound)
            .for_each(|(it, of)| types.entry(it.name).or_default().push(*of));
        let bound = types.into_iter().map(|(it, types)| (it, scratch(&program.vocabulary.names[it], types))).collect();
        let receivers = scratch("to", task.transmissions().filter_map(|it| Some(it.to.term()?.of)).collect());
        let at = scratch("at", vec![Type::numbers(0, Places::count(program, task) as Value)]);
        // Labels are a proctype's own, but must differ from every variable. Those end with `_`.
        let places = Places::new(program, task, self.namer.clone());
        let before = self.proctypes.last().map(|it| it.offset + it.at.initial.len() as Value);
        self.proctypes.push(Proctype {
            name: name.into(),
            offset: before.unwrap_or(0),
            places,
            variables,
            bound,
            receivers,
            at,
        });
    }

    fn cells(&mut self, variables: &[Variable], owner: &str, is_global: bool) -> Vec<Cell> {
        let cells = variables.iter().map(|variable| {
            if Code::read("", variable.of).is_too_wide {
                self.refuse(variable.name.span, "this variable needs more than Promela's 32 bits");
            }
            let name = (owner, self.program.spelling(variable.name));
            self.cell(name, vec![variable.of], variable.initial.clone(), is_global)
        });
        cells.collect()
    }

    fn cell(&mut self, (owner, name): (&str, &str), types: Vec<Type>, initial: Vec<Value>, is_global: bool) -> Cell {
        let name = self.namer.variable(&if is_global { format!("{owner}_{name}") } else { name.to_owned() });
        let cell = Cell { name, storage: storage(types), is_global, initial };
        self.globals.extend(is_global.then(|| cell.clone()));
        cell
    }

    pub fn refuse(&self, span: Span, reason: impl Into<String>) {
        self.refusal.borrow_mut().get_or_insert_with(|| super::refusal(self.program, span, reason));
    }

    /// The instances of an agent type.
    pub fn count(&self, agent: usize) -> Value {
        self.program.vocabulary.agents[agent].count as Value
    }

    /// `self`, in the proctype of a task.
    pub fn own(&self, task: usize) -> Code {
        Code::read("self", Type::numbers(1, self.count(self.program.tasks[task].agent)))
    }

    pub fn mover<'m>(&'m self, index: usize, own: &'m Code) -> Mover<'m> {
        Mover { model: self, index, task: &self.program.tasks[index], proctype: &self.proctypes[index], own }
    }

    /// Each task with the number of each of its instances, in the order of the opening.
    pub fn movers(&self) -> Vec<(usize, Code)> {
        let agents = self.program.agents.iter().enumerate();
        let instances = agents.flat_map(|(at, agent)| (1..=self.count(at)).map(move |number| (agent, number)));
        instances.flat_map(|(agent, number)| agent.tasks.clone().map(move |it| (it, Code::number(number)))).collect()
    }
}

/// A task that stands alone has its agent's name.
fn full_name(program: &Program, task: &Task) -> String {
    let agent = program.vocabulary.agents[task.agent].name;
    let name = program.spelling(task.name);
    if agent.name == task.name.name { name.to_owned() } else { format!("{}_{name}", program.spelling(agent)) }
}

impl Cell {
    /// The variable of the instance `own`.
    pub fn of(&self, own: &Code) -> String {
        if self.is_array() { format!("{}[{}]", self.name, own.plus(-1)) } else { self.name.clone() }
    }

    fn is_array(&self) -> bool {
        self.is_global && self.initial.len() > 1
    }

    /// A global one starts with the first instance's value in all of them.
    pub fn declaration(&self, own: &Code) -> String {
        let length = if self.is_array() { format!("[{}]", self.initial.len()) } else { String::new() };
        let first = own.select(self.initial.iter().copied());
        let initial = if first.is_false() { String::new() } else { format!(" = {first}") };
        format!("{} {}{length}{initial};", self.storage, self.name)
    }
}

impl Mover<'_> {
    /// `self` and the variables.
    pub fn slots(self) -> Vec<Code> {
        let variables = self.proctype.variables.iter().zip(self.model.program.variables_of(self.task));
        [self.own.clone()].into_iter().chain(variables.map(|(cell, it)| Code::read(cell.of(self.own), it.of))).collect()
    }

    /// The same, and the names that `transition` has bound.
    pub fn slots_in(self, transition: &Transition) -> Vec<Code> {
        let bound = transition.bound.iter().map(|&(name, of)| Code::read(self.bound(name), of));
        self.slots().into_iter().chain(bound).collect()
    }

    pub fn bound(self, name: Ident) -> String {
        self.proctype.bound[&name.name].of(self.own)
    }

    /// Its number among all instances of all tasks, from 1.
    pub fn number(self) -> Code {
        self.own.plus(self.proctype.offset)
    }

    /// The head of its proctype, up to the declaration of `self`.
    pub fn head(self) -> String {
        let Proctype { name, offset, .. } = self.proctype;
        match self.model.count(self.task.agent) {
            1 => format!("active proctype {name}() {{\n"),
            count => {
                let number = Code::read("_pid", Type::numbers(0, MOST_THINGS as Value)).plus(1 - offset);
                format!("active [{count}] proctype {name}() {{\n  byte self = {number};\n")
            }
        }
    }
}
