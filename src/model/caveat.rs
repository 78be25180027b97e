//! Where a design is known to differ from the program that it stands for.

use super::Ident;
use crate::source::Span;

/// `unmodelled|assume "TEXT" [after PLACE] [for PLACE, ...]`
#[derive(Clone, Debug)]
pub struct Caveat {
    /// Whether a check that it concerns only lists it. Otherwise that check cannot pass.
    pub is_assumed: bool,
    /// What is left out or taken on trust, as a clause.
    pub text: String,
    /// Where that stands.
    pub span: Span,
    /// The plans that have it, unless it holds from the start.
    pub after: Option<Place>,
    /// What it can affect. With none, that is anything.
    pub about: Vec<Place>,
}

/// `AGENT` or `AGENT.EVENT`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// An agent, with all its instances. In [`Caveat::about`] it may also be a protocol or a scenario.
    pub agent: Ident,
    /// It narrows the place to the agent's plans on this event.
    pub event: Option<Ident>,
}
