//! Agents and their plans.

use super::{Assignment, Block, Expression, Ident, Variable};
use crate::source::{Name, Span};

/// An agent, with everything that is declared for it anywhere.
#[derive(Clone, Debug)]
pub struct Agent {
    /// Its name, where it is first declared.
    pub name: Ident,
    /// The number of its instances, as each declaration that has one gives it. With none it is one agent.
    pub counts: Vec<Expression>,
    /// Each instance has its own.
    pub variables: Vec<Variable>,
    /// The roles that it plays.
    pub roles: Vec<Ident>,
    /// Its beliefs.
    pub beliefs: Vec<Belief>,
    /// Blocks that run, side by side, at the start of every run.
    pub starts: Vec<Start>,
    /// Its plans.
    pub plans: Vec<Plan>,
    /// Messages and actions that a diagram gives to the agent as a whole. They only help to explain a fault.
    pub owns: Vec<Ident>,
}

/// A belief, and the events that writing it posts.
#[derive(Clone, Debug)]
pub struct Belief {
    /// Its name.
    pub name: Ident,
    /// The events that `write` posts, in any order.
    pub posts: Vec<Ident>,
}

/// A `start` block.
#[derive(Clone, Debug)]
pub struct Start {
    /// The keyword.
    pub span: Span,
    /// What it does.
    pub body: Block<Statement>,
}

/// What an agent may do when an event is delivered to it.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Its name.
    pub name: Ident,
    /// Distinct events, any of which starts it.
    pub triggers: Vec<Ident>,
    /// Distinct events, the failure of any of which starts it. This list and `triggers` are not both empty.
    pub failures: Vec<Ident>,
    /// What must hold for it to be a candidate.
    pub context: Option<Expression>,
    /// Goals that occur, in any order, before the body.
    pub realises: Vec<Ident>,
    /// What it does.
    pub body: Block<Statement>,
    /// Whether its file records no order or choice inside a plan, so that the body is one `par` by assumption.
    pub unordered: bool,
}

/// One statement of a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Statement {
    /// The event occurs and is delivered to the plan's own agent.
    Post(Name),
    /// The message occurs and is delivered to another agent.
    Send {
        /// The message.
        message: Name,
        /// An agent, a role, a variable or a bound name. With none, it goes to an agent that can take it.
        to: Option<Ident>,
    },
    /// The action occurs.
    Act(Name),
    /// As `Post`, but the plan goes on only when the plan that it started has ended.
    Achieve(Name),
    /// Blocks until the event has been delivered, and uses it up.
    Wait(Name),
    /// Posts each event of the belief.
    Write(Name),
    /// As `Send`, to the agent that this gives, such as `sender` or `Bidder[2]`.
    SendTo(Name, Box<Expression>),
    /// As `Wait`, for a delivery that this agent has made.
    WaitFrom(Name, Box<Expression>),
    /// Blocks until the condition holds.
    WaitUntil(Box<Expression>),
    /// Gives a variable a value.
    Set(Box<Assignment>),
    /// Ends the plan as failed.
    Fail,
}

impl Statement {
    /// The event, message or action that it makes occur.
    pub fn made(&self) -> Option<Name> {
        match *self {
            Self::Post(name) | Self::Send { message: name, .. } | Self::SendTo(name, _) => Some(name),
            Self::Act(name) | Self::Achieve(name) => Some(name),
            _ => None,
        }
    }

    /// The expression in it.
    pub fn expression(&self) -> Option<&Expression> {
        match self {
            Self::SendTo(_, it) | Self::WaitFrom(_, it) | Self::WaitUntil(it) => Some(it),
            Self::Set(assignment) => Some(&assignment.value),
            _ => None,
        }
    }
}

impl Agent {
    /// One with nothing declared yet.
    pub fn new(name: Ident) -> Self {
        let (counts, variables, roles, beliefs, starts, plans, owns) = Default::default();
        Self { name, counts, variables, roles, beliefs, starts, plans, owns }
    }

    /// The bodies of its `start` blocks and its plans.
    pub fn bodies(&self) -> impl Iterator<Item = &Block<Statement>> {
        self.starts.iter().map(|start| &start.body).chain(self.plans.iter().map(|plan| &plan.body))
    }
}

impl Plan {
    /// One that has no context, realises nothing, and handles no failure.
    pub fn new(name: Ident, triggers: Vec<Ident>, body: Block<Statement>) -> Self {
        Self { name, triggers, failures: Vec::new(), context: None, realises: Vec::new(), body, unordered: false }
    }
}
