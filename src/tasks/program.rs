//! A system whose names and types are right, with one copy of each task for all instances.

use std::ops::Range;

use crate::data::{Type, Typed, Value, Vocabulary};
use crate::model::{Ident, System};
use crate::source::Span;

/// The slot of `self`. The agent's variables follow it, then the task's, then the names that a transition binds.
pub const OWN_SLOT: usize = 0;

/// A system, checked.
#[derive(Clone, Debug)]
pub struct Program<'d> {
    /// As it is written.
    pub system: &'d System,
    /// Its constants, agent types and enumerations.
    pub vocabulary: Vocabulary<'d>,
    /// The messages that each queue holds. With 0 there are no queues.
    pub buffer: usize,
    /// In the order of [`Vocabulary::agents`].
    pub agents: Vec<Agent>,
    /// Those of all agents, in order.
    pub tasks: Vec<Task>,
    /// All that is sent, posted or waited for.
    pub signals: Vec<Signal>,
}

/// An agent type.
#[derive(Clone, Debug)]
pub struct Agent {
    /// Those that its tasks share.
    pub variables: Vec<Variable>,
    /// Its tasks, among [`Program::tasks`].
    pub tasks: Range<usize>,
}

/// A variable of an agent or a task.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: Ident,
    /// Its type.
    pub of: Type,
    /// Its first value, in each instance.
    pub initial: Vec<Value>,
}

/// A state machine, which each instance of its agent runs.
#[derive(Clone, Debug)]
pub struct Task {
    /// Its name.
    pub name: Ident,
    /// The position of its agent.
    pub agent: usize,
    /// Whether only the transitions of the first enabled class may fire.
    pub has_priority: bool,
    /// Its own variables.
    pub variables: Vec<Variable>,
    /// The slot of the first name that a transition binds.
    pub first_bound: usize,
    /// It starts in the first.
    pub states: Vec<State>,
    /// Those of all states, in order.
    pub transitions: Vec<Transition>,
}

/// A state of a task.
#[derive(Clone, Debug)]
pub struct State {
    /// Its name.
    pub name: Ident,
    /// Whether the task may rest here.
    pub is_end: bool,
    /// Whether being here counts against a livelock.
    pub is_progress: bool,
    /// What runs on each entry. It transmits nothing.
    pub entry: Vec<Action>,
    /// Its ways out, among [`Task::transitions`].
    pub transitions: Range<usize>,
}

/// A way from one state to another.
#[derive(Clone, Debug)]
pub struct Transition {
    /// Its text.
    pub span: Span,
    /// The position of the state that it leaves.
    pub source: usize,
    /// That of the state that it enters.
    pub target: usize,
    /// What it waits for.
    pub trigger: Trigger,
    /// The names that it binds: to the arguments, then to the sender, then to each pick.
    pub bound: Vec<(Ident, Type)>,
    /// What the last of those names are picked from.
    pub picks: Vec<Pick>,
    /// What must hold.
    pub condition: Option<Typed>,
    /// What it does, in order.
    pub actions: Vec<Action>,
}

/// What a transition waits for.
#[derive(Clone, Debug)]
pub enum Trigger {
    /// Nothing.
    Nothing,
    /// Any moment.
    Timeout,
    /// That nothing else in the system can move.
    Stalled,
    /// The signal at this position, from that sender.
    Take(usize, Sender),
}

/// Whose signal a transition takes.
#[derive(Clone, Debug)]
pub enum Sender {
    /// That of the instance which this gives.
    One(Typed),
    /// That of any instance, to which a name is bound.
    Any,
    /// That of any task of its own agent.
    Own,
}

/// What a name is picked from.
#[derive(Clone, Debug)]
pub enum Pick {
    /// The members of a set.
    Set(Typed),
    /// The numbers from one to another.
    Range(Typed, Typed),
}

/// One thing that a transition does.
#[derive(Clone, Debug)]
pub struct Action {
    /// What it is.
    pub deed: Deed,
    /// Its text.
    pub span: Span,
}

/// The kinds of action.
#[derive(Clone, Debug)]
pub enum Deed {
    /// A send or a post.
    Transmit(Transmission),
    /// Gives the variable in this slot a value, which may lie outside its type.
    Set(usize, Typed),
    /// A condition that must hold.
    Assert(Typed),
}

/// A send or a post.
#[derive(Clone, Debug)]
pub struct Transmission {
    /// Its position among [`Program::signals`].
    pub signal: usize,
    /// What it carries.
    pub arguments: Vec<Typed>,
    /// Where it goes.
    pub to: Receivers,
}

/// The instances that a transmission goes to.
#[derive(Clone, Debug)]
pub enum Receivers {
    /// This one, which may be `none`.
    One(Typed),
    /// Those of a set, in order.
    Set(Typed),
    /// All of the type, in order.
    All,
    /// Its own, since it is a post.
    Own,
}

/// A message between two agent types, or an event for a task.
#[derive(Clone, Debug)]
pub struct Signal {
    /// Its name, where it is first written.
    pub name: Ident,
    /// Where it goes.
    pub route: Route,
    /// They hold all that any transmission gives.
    pub arguments: Vec<Type>,
}

/// Where a signal goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// From the first agent type to the second.
    Message(usize, usize),
    /// To the task at this position, from any task of the same instance.
    Event(usize),
}

/// The classes of transitions in a task with `priority`, from the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// It takes an event.
    On,
    /// Its first transmission is a post.
    Post,
    /// It takes a message.
    Receive,
    /// Its first transmission is a send.
    Send,
    /// It has a time-out, a pick or a condition.
    Guarded,
    /// It has none of these.
    Bare,
}

impl Program<'_> {
    /// The variables that a task can use, in the order of their slots from 1.
    pub fn variables_of<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Variable> {
        self.agents[task.agent].variables.iter().chain(&task.variables)
    }

    /// The variable in a slot of `task`.
    pub fn variable<'a>(&'a self, task: &'a Task, slot: usize) -> &'a Variable {
        let shared = &self.agents[task.agent].variables;
        shared.get(slot - 1).unwrap_or_else(|| &task.variables[slot - 1 - shared.len()])
    }

    /// The agent type that a signal goes to.
    pub fn receiver(&self, signal: usize) -> usize {
        match self.signals[signal].route {
            Route::Message(_, to) => to,
            Route::Event(task) => self.tasks[task].agent,
        }
    }

    /// How a name is spelled.
    pub fn spelling(&self, name: Ident) -> &str {
        &self.vocabulary.names[name.name]
    }
}

impl Task {
    /// Its sends and posts.
    pub fn transmissions(&self) -> impl Iterator<Item = &Transmission> {
        self.transitions.iter().flat_map(Transition::transmissions)
    }
}

impl Transition {
    /// Its sends and posts, in order.
    pub fn transmissions(&self) -> impl Iterator<Item = &Transmission> {
        self.actions.iter().filter_map(Action::transmission)
    }

    /// The signal that it takes.
    pub fn taken(&self) -> Option<usize> {
        if let Trigger::Take(signal, _) = self.trigger { Some(signal) } else { None }
    }

    /// The first class that fits it.
    pub fn class(&self) -> Class {
        match (&self.trigger, self.transmissions().next().map(|first| &first.to)) {
            (Trigger::Take(_, Sender::Own), _) => Class::On,
            (_, Some(Receivers::Own)) => Class::Post,
            (Trigger::Take(..), _) => Class::Receive,
            (_, Some(_)) => Class::Send,
            (Trigger::Nothing, None) if self.condition.is_none() && self.picks.is_empty() => Class::Bare,
            _ => Class::Guarded,
        }
    }

    /// The terms that decide whether it can fire.
    pub fn guards(&self) -> impl Iterator<Item = &Typed> {
        let sender = if let Trigger::Take(_, Sender::One(sender)) = &self.trigger { Some(sender) } else { None };
        let picks = self.picks.iter().flat_map(|pick| match pick {
            Pick::Set(set) => [Some(set), None],
            Pick::Range(low, high) => [Some(low), Some(high)],
        });
        sender.into_iter().chain(picks.flatten()).chain(&self.condition)
    }
}

impl Action {
    /// Itself, if it is a send or a post.
    pub fn transmission(&self) -> Option<&Transmission> {
        if let Deed::Transmit(transmission) = &self.deed { Some(transmission) } else { None }
    }

    /// The terms in it.
    pub fn terms(&self) -> impl Iterator<Item = &Typed> {
        let (first, rest) = match &self.deed {
            Deed::Set(_, term) | Deed::Assert(term) => (Some(term), &[][..]),
            Deed::Transmit(Transmission { arguments, to, .. }) => (to.term(), &arguments[..]),
        };
        first.into_iter().chain(rest)
    }
}

impl Transmission {
    /// Whether it may go to several instances, one after another.
    pub fn is_multicast(&self) -> bool {
        matches!(self.to, Receivers::All | Receivers::Set(_))
    }
}

impl Receivers {
    /// What gives them, if that is not known beforehand.
    pub fn term(&self) -> Option<&Typed> {
        if let Receivers::One(term) | Receivers::Set(term) = self { Some(term) } else { None }
    }
}
