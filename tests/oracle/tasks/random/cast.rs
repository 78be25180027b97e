//! The agents of a random system, their variables, and their text.

use std::ops::Range;

use super::Author;
use super::expressions::Scope;
use crate::designs::tree::pick;

/// Numbers lie in `0..2`, but for a fault. An agent type is given by its position.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Truth,
    Number,
    Colour,
    Colours,
    Agent(usize),
    Agents(usize),
}

/// A name that has a value.
#[derive(Clone)]
pub struct Known {
    pub name: String,
    pub sort: Sort,
}

pub struct Variable {
    pub known: Known,
    /// What follows the colon.
    pub declaration: String,
}

pub struct Agent {
    pub name: String,
    pub count: Option<usize>,
    pub variables: Vec<Variable>,
    pub tasks: Vec<Task>,
}

#[derive(Default)]
pub struct Task {
    pub name: String,
    pub has_priority: bool,
    pub variables: Vec<Variable>,
    /// The declarations of variables that only the conversation uses, so that no random action upsets it.
    pub tallies: Vec<String>,
    /// The conversation goes on from the last.
    pub states: Vec<State>,
}

#[derive(Default)]
pub struct State {
    pub marks: &'static str,
    pub entry: Vec<String>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone)]
pub struct Transition {
    /// The trigger and the picks.
    pub head: String,
    pub condition: Option<String>,
    pub actions: Vec<String>,
    pub target: usize,
    pub scope: Scope,
}

/// The position of an agent, and that of one of its tasks.
pub type Who = (usize, usize);

impl Author {
    pub fn add_agent(&mut self, count: Option<usize>, may_be_large: bool) {
        let name = ["Ann", "Bob", "Cat", "Dan", "Eve"][self.agents.len()].to_owned();
        let names = match self.chance(if may_be_large { 45 } else { 10 }) {
            true => vec![format!("{name}Front"), format!("{name}Back")],
            false if self.chance(15) => vec![format!("{name}Work")],
            false => vec![name.clone()],
        };
        let task =
            |name| Task { name, has_priority: self.chance(20), states: vec![State::default()], ..Task::default() };
        let tasks = names.into_iter().map(task).collect();
        self.agents.push(Agent { name, count, variables: Vec::new(), tasks });
    }

    pub fn add_variables(&mut self, agent: usize, part: Range<usize>) {
        for number in 0..self.rng.usize(1..=if self.agents[agent].count.is_some() { 2 } else { 3 }) {
            let declares_colours = self.has_colours && (agent, number) == (0, 0);
            let sort = if declares_colours { Sort::Colour } else { self.sort(part.clone()) };
            let (stem, of) = match sort {
                Sort::Truth => ("flag", "bool".to_owned()),
                Sort::Number => ("num", pick(&mut self.rng, &["0..2", "0..Top", "0..Top + 1"]).to_owned()),
                Sort::Colour => ("hue", "{Red, Green, Blue}".to_owned()),
                Sort::Colours => ("hues", "set of {Red, Green, Blue}".to_owned()),
                Sort::Agent(of) => ("who", self.agents[of].name.clone()),
                Sort::Agents(of) => ("group", format!("set of {}", self.agents[of].name)),
            };
            let scope = Scope { names: Vec::new(), variables: 0, own: Some(agent) };
            let declaration = if self.chance(30) { format!("{of} = {}", self.leaf(sort, &scope)) } else { of };
            let variable = Variable { known: Known { name: format!("{stem}{number}"), sort }, declaration };
            let agent = &mut self.agents[agent];
            match self.rng.usize(..agent.tasks.len()) {
                task if agent.is_task() || !declares_colours && self.rng.u8(..3) == 0 => {
                    agent.tasks[task].variables.push(variable)
                }
                _ => agent.variables.push(variable),
            }
        }
    }

    pub fn sort(&mut self, part: Range<usize>) -> Sort {
        use Sort::{Agent, Agents, Colour, Colours, Number, Truth};
        let agent = self.rng.usize(part);
        let sorts = [Truth, Truth, Number, Number, Number, Agent(agent), Agents(agent), Colour, Colours, Colours];
        pick(&mut self.rng, &sorts[..if self.has_colours { 10 } else { 7 }])
    }

    pub fn task(&mut self, (agent, task): Who) -> &mut Task {
        &mut self.agents[agent].tasks[task]
    }

    /// A transition that does nothing yet.
    pub fn transition(&self, (agent, task): Who, target: usize) -> Transition {
        let variables = self.agents[agent].variables.iter().chain(&self.agents[agent].tasks[task].variables);
        let names = Vec::from_iter(variables.map(|it| it.known.clone()));
        let scope = Scope { variables: names.len(), names, own: Some(agent) };
        Transition { head: String::new(), condition: None, actions: Vec::new(), target, scope }
    }
}

impl Agent {
    /// Whether it is written as a task that stands alone.
    pub fn is_task(&self) -> bool {
        self.tasks[0].name == self.name
    }

    pub fn all_variables(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().chain(self.tasks.iter().flat_map(|task| &task.variables))
    }

    pub fn text(&self) -> String {
        let count = self.count.map(|count| format!("[{count}]")).unwrap_or_default();
        if self.is_task() {
            return indented(&self.tasks[0].text(&count));
        }
        let members = self.variables.iter().map(Variable::text).chain(self.tasks.iter().map(|task| task.text("")));
        indented(&block(&format!("agent {}{count}", self.name), members))
    }
}

impl Variable {
    fn text(&self) -> String {
        format!("var {}: {}\n", self.known.name, self.declaration)
    }
}

impl Task {
    fn text(&self, count: &str) -> String {
        let head = format!("task {}{count}{}", self.name, if self.has_priority { " priority" } else { "" });
        let states = self.states.iter().enumerate().map(|(number, state)| {
            let entry = (!state.entry.is_empty()).then(|| format!("do {{ {} }}\n", state.entry.join("; ")));
            let transitions = state.transitions.iter().map(Transition::text);
            block(&format!("{}state S{number}", state.marks), entry.into_iter().chain(transitions))
        });
        block(&head, self.variables.iter().map(Variable::text).chain(self.tallies.clone()).chain(states))
    }
}

impl Transition {
    fn text(&self) -> String {
        let condition = self.condition.as_ref().map(|condition| format!("if {condition} ")).unwrap_or_default();
        let actions = String::from_iter(self.actions.iter().map(|action| format!("{action} ")));
        format!("{}{condition}{actions}-> S{}\n", self.head, self.target)
    }
}

fn block(head: &str, members: impl Iterator<Item = String>) -> String {
    format!("{head} {{\n{}}}\n", indented(&String::from_iter(members)))
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}
