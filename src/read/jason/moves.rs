//! What plans do once their terms are abstracted, before anything has a name in the design.

use std::collections::BTreeSet;

use super::cast::{AgentId, Instance};
use super::formula::Formula;
use super::syntax::{Key, Sort};
use crate::model::{Block, Shape, Step, leaves};
use crate::source::Span;

/// A position among the events of all agents.
pub(super) type EventId = usize;

pub(super) type Moves = Block<Move>;

#[derive(Clone, PartialEq)]
pub(super) enum Move {
    Raise { event: EventId, waits: bool },
    Send { message: String, to: Party, answer: Answer },
    Act(String),
    Perceive(String),
    Until(Formula),
    Change(Key, Change),
    Fail,
    If(Formula, Moves, Moves),
    While(Formula, Moves),
}

/// Whether a sender waits for an answer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    Ignored,
    Awaited,
    AwaitedForATime,
}

#[derive(Clone, PartialEq)]
pub(super) enum Party {
    Sender,
    Own,
    /// Any one of these. With a belief, it is one that has told it.
    OneOf(BTreeSet<Instance>, Option<Key>),
    /// Each of these, in any order.
    EachOf(BTreeSet<Instance>),
    /// Each agent but the sender.
    Others,
}

/// What happens to the beliefs of one key.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    /// Whether there is one of this form.
    Form(usize, bool),
    OneMore,
    NoneLeft,
    /// The sender has told one.
    Told,
}

/// One plan, as it is for one event.
pub(super) struct Choice {
    /// Its position in the program.
    pub plan: usize,
    /// When it applies, if no plan before it does.
    pub context: Formula,
    pub moves: Moves,
}

/// A caveat.
#[derive(Clone)]
pub(super) struct Remark {
    pub is_assumed: bool,
    pub text: String,
    pub span: Span,
    pub about: About,
}

#[derive(Clone)]
pub(super) enum About {
    /// The event whose plan has the remark.
    Here,
    Events(Vec<(AgentId, Sort, Key)>),
    Agents(BTreeSet<AgentId>),
    Anything,
}

impl Move {
    pub fn at(self, span: Span) -> Moves {
        vec![Step { shape: Shape::Leaf(self), span }]
    }
}

/// Every move of `moves`, at any depth.
pub(super) fn every(moves: &Moves) -> Vec<&Move> {
    let mut all = Vec::new();
    for (it, _) in leaves(moves) {
        all.push(it);
        match it {
            Move::If(_, then, otherwise) => all.extend(every(then).into_iter().chain(every(otherwise))),
            Move::While(_, body) => all.extend(every(body)),
            _ => {}
        }
    }
    all
}
