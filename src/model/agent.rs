//! Agents and their plans.

use super::{Block, Ident};
use crate::source::{Name, Span};

/// An agent, with everything that is declared for it anywhere.
#[derive(Clone, Debug)]
pub struct Agent {
    /// Its name, where it is first declared.
    pub name: Ident,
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
    /// Distinct events, any of which starts it. There is at least one.
    pub triggers: Vec<Ident>,
    /// Goals that occur, in any order, before the body.
    pub realises: Vec<Ident>,
    /// What it does.
    pub body: Block<Statement>,
    /// Whether its file records no order or choice inside a plan, so that the body is one `par` by assumption.
    pub unordered: bool,
}

/// One statement of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement {
    /// The event occurs and is delivered to the plan's own agent.
    Post(Name),
    /// The message occurs and is delivered to another agent.
    Send {
        /// The message.
        message: Name,
        /// An agent or a role. With none, it goes to an agent that can take it.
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
}
