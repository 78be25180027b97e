//! A design as plain data, whatever files it was read from.

mod agent;
mod block;
mod net;
mod reference;

pub use agent::{Agent, Belief, Plan, Start, Statement};
pub use block::{Block, Shape, Step, leaves};
pub use net::{NetPlace, NetTransition, PetriNet};
pub use reference::{Entry, Goal, Occurrence, Reference, ReferenceKind, Refinement, Repetition};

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
    /// The agents. Several declarations of one agent are merged.
    pub agents: Vec<Agent>,
    /// The protocols and scenarios, in the order written.
    pub references: Vec<Reference>,
}
