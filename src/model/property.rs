//! Properties over events and variables.

use super::{Expression, Ident, Indexed};
use crate::source::Span;

/// `property NAME of SUBJECT { CLAIM }`
#[derive(Clone, Debug)]
pub struct Property {
    /// Its name.
    pub name: Ident,
    /// The system, process, protocol or scenario that it speaks of.
    pub subject: Ident,
    /// What it says.
    pub claim: Claim,
    /// The text of the claim.
    pub span: Span,
}

/// What a property says.
#[derive(Clone, Debug)]
pub enum Claim {
    /// `never A [after B]... [until C]`
    Never {
        /// In the order of time, which is the opposite of the order written. There is at least one.
        sequence: Vec<Events>,
        /// What breaks the sequence off.
        until: Option<Events>,
    },
    /// `A precedes B`
    Precedes(Events, Events),
    /// `A leads to B`
    LeadsTo(Events, Events),
    /// `possible A`
    Possible(Events),
    /// `invariant CONDITION`
    Invariant(Expression),
    /// A deterministic automaton that starts in the first state. There is at least one.
    Automaton(Vec<ClaimState>),
    /// `ltl FORMULA`
    Ltl(Formula),
}

/// `A`, or `(A or B)`. There is at least one.
pub type Events = Vec<EventPattern>;

/// `VERB [TASK.]NAME [by AGENT]`
#[derive(Clone, Debug)]
pub struct EventPattern {
    /// What happens.
    pub verb: Verb,
    /// For `enter`, the task whose state it is.
    pub task: Option<Ident>,
    /// The message, event, state, step, exception, action or plan.
    pub name: Ident,
    /// An agent type, or one instance.
    pub by: Option<Indexed>,
    /// All of its text.
    pub span: Span,
}

/// What happens in an event. The first four are those of a system, and the last two those of plans alone. The others
/// are those of a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`keyword` says what each is")]
#[non_exhaustive]
pub enum Verb {
    Send,
    Receive,
    Post,
    Enter,
    Posted,
    Started,
    Completed,
    Terminated,
    Retracted,
    Ended,
    Thrown,
    Act,
    Failed,
}

impl Verb {
    /// How it is written.
    pub fn keyword(self) -> &'static str {
        match self {
            Verb::Send => "send",
            Verb::Receive => "receive",
            Verb::Post => "post",
            Verb::Enter => "enter",
            Verb::Posted => "posted",
            Verb::Started => "started",
            Verb::Completed => "completed",
            Verb::Terminated => "terminated",
            Verb::Retracted => "retracted",
            Verb::Ended => "ended",
            Verb::Thrown => "thrown",
            Verb::Act => "act",
            Verb::Failed => "failed",
        }
    }
}

/// `[accept] state NAME { EVENTS -> STATE ... }`
#[derive(Clone, Debug)]
pub struct ClaimState {
    /// Its name.
    pub name: Ident,
    /// Whether a run may finish here.
    pub accepts: bool,
    /// Each with the state that it leads to.
    pub transitions: Vec<(Events, Ident)>,
}

/// A formula of linear temporal logic.
#[derive(Clone, Debug)]
pub enum Formula {
    /// This event occurs now.
    Event(EventPattern),
    /// `{CONDITION}` holds now.
    Condition(Expression),
    /// `not F`
    Not(Box<Formula>),
    /// `always F`
    Always(Box<Formula>),
    /// `eventually F`
    Eventually(Box<Formula>),
    /// `next F`
    Next(Box<Formula>),
    /// `F and G`
    And(Box<[Formula; 2]>),
    /// `F or G`
    Or(Box<[Formula; 2]>),
    /// `F implies G`
    Implies(Box<[Formula; 2]>),
    /// `F until G`, where G must come.
    Until(Box<[Formula; 2]>),
}
