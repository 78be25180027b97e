//! A design as plain data, whatever files it was read from.

mod agent;
pub mod alloy;
mod block;
mod caveat;
mod expression;
mod naming;
mod net;
pub mod problem;
mod process;
mod property;
pub mod purpose;
mod reference;
mod ruling;
mod task;

pub use agent::{Agent, Belief, Plan, Start, Statement};
pub use block::{Block, Construct, Quantifier, Shape, Step, leaves, steps};
pub use caveat::{Caveat, Place};
pub use expression::{Assignment, Constant, Domain, Expression, Form, Indexed, Operator, Variable};
pub(crate) use naming::{declared_twice, unknown};
pub use net::{NetPlace, NetTransition, PetriNet};
pub use process::{Cardinality, Clause, Continuation, Process, ProcessStep, Sequencing, Substep};
pub use property::{Claim, ClaimState, EventPattern, Events, Formula, Property, Verb};
pub use reference::{Entry, Goal, Occurrence, Reference, ReferenceKind, Refinement, Repetition};
pub use ruling::Ruling;
pub use task::{Action, Deed, Pick, Sender, System, Task, TaskAgent, TaskState, Transition, Trigger};

use crate::source::{Name, Names, Span};

/// A name where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident {
    /// The name.
    pub name: Name,
    /// Where it is written.
    pub span: Span,
}

/// Agents, and the protocols and scenarios that they should follow.
///
/// In a design that a reader has accepted, agents, actors, goals and references each have distinct names, no goal is
/// its own descendant, and every receiver of a `send` is an agent or a role.
#[derive(Clone, Debug, Default)]
pub struct Design {
    /// The spelling of every name.
    pub names: Names,
    /// Participants outside the system.
    pub actors: Vec<Ident>,
    /// Events that are declared to come from outside.
    pub percepts: Vec<Ident>,
    /// The goals that have children.
    pub goals: Vec<Goal>,
    /// What the agents leave out of the program that they stand for.
    pub caveats: Vec<Caveat>,
    /// The agents. Several declarations of one agent are merged.
    pub agents: Vec<Agent>,
    /// The protocols and scenarios, in the order written.
    pub references: Vec<Reference>,
    /// The constants.
    pub constants: Vec<Constant>,
    /// The systems of communicating state machines.
    pub systems: Vec<System>,
    /// The Little-JIL processes.
    pub processes: Vec<Process>,
    /// The properties of the systems, processes and references.
    pub properties: Vec<Property>,
    /// The environments in which agents are simulated.
    pub environments: Vec<purpose::Environment>,
    /// The purposes. Each is in one of the environments.
    pub purposes: Vec<purpose::Purpose>,
    /// The relational models.
    pub models: Vec<alloy::Model>,
    /// What is allowed and denied.
    pub rulings: Vec<Ruling>,
    /// The names that `label` and `lifeline` declarations have put into the protocols.
    pub settled: Vec<Name>,
}
