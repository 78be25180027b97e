//! The design's plans as numbered statements, each knowing its tokens and its receivers in one check.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::source::Name;

use super::scope::{Reading, Slot, Store};
use super::term::Token;
use crate::plain::values::Value;

/// A position in [`Program::nodes`].
pub type NodeId = usize;

/// An event at an agent: a trigger, or what a `wait` waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub agent: Name,
    pub event: Name,
    /// Who has made the delivery, if the agent minds.
    pub sender: Option<Name>,
}

/// One way for a statement to go.
#[derive(Clone, Copy)]
pub struct Effect {
    pub token: Option<Token>,
    pub delivery: Option<Address>,
}

/// The one agent that a statement is meant for, if there is one.
pub type Party<'a> = Option<Reading<'a, Option<Name>>>;

pub enum Node<'a> {
    /// Has any one of the effects. An `achieve` then awaits the plan that it started.
    Do {
        effects: Vec<Effect>,
        awaits: bool,
        to: Party<'a>,
    },
    /// Uses up any one of the deliveries.
    Wait {
        event: Name,
        takes: Vec<Address>,
        from: Party<'a>,
    },
    Until(Reading<'a, bool>),
    Set(Slot, Reading<'a, Value>),
    Fail,
    /// Those of the regions whose conditions hold as it begins.
    Par(Vec<Branch<'a>>),
    /// An `alt`, an `opt`, an `if`, a `some`, or the choice at the end of a round of a loop.
    Choice(Vec<Branch<'a>>),
}

#[derive(Default)]
pub struct Branch<'a> {
    pub body: Vec<NodeId>,
    /// Whether it is chosen only as the wait that comes next passes.
    pub guarded: bool,
    pub condition: Option<Reading<'a, bool>>,
}

/// A plan as it runs on one of its triggers, or on the failure of one.
pub struct Handler<'a> {
    /// Tells plans apart, whichever of their triggers starts them.
    pub plan: usize,
    pub on_failure: bool,
    pub context: Option<Reading<'a, bool>>,
    pub context_reads: Vec<Slot>,
    pub body: Vec<NodeId>,
}

#[derive(Default)]
pub struct Program<'a> {
    pub nodes: Vec<Node<'a>>,
    /// The variables that each node reads.
    pub reads: BTreeMap<NodeId, Vec<Slot>>,
    /// The action, message or declared goal of each node that has one.
    pub behaviour: BTreeMap<NodeId, Name>,
    /// The `start` blocks that run.
    pub starts: Vec<Vec<NodeId>>,
    /// The events whose plans are among the nodes.
    pub written: BTreeSet<Address>,
    /// An event that has no ordinary plan has none.
    pub handlers: BTreeMap<Address, Vec<Handler<'a>>>,
    /// For a wait that is the first statement of a region of an `alt`, the events of all such waits in that `alt`.
    pub rivals: BTreeMap<NodeId, Vec<Name>>,
    pub first_store: Store,
}

impl<'a> Program<'a> {
    pub fn plans_on(&self, trigger: Address) -> &[Handler<'a>] {
        self.handlers.get(&trigger).map_or(&[], Vec::as_slice)
    }
}

/// What a condition can come to. One that is not written holds.
pub fn truths(condition: &Option<Reading<bool>>, store: &Store) -> Vec<Option<bool>> {
    condition.as_ref().map_or_else(|| vec![Some(true)], |it| it(store))
}
