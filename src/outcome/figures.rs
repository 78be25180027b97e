//! The size of a check before and after each reduction, as `plancheck stats` gives it.

use super::{CheckKind, Count};
use crate::source::Diagnostic;

/// A check whose size was asked for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeasuredCheck {
    /// The reference's name.
    pub name: String,
    /// Whether the reference is a protocol or a scenario.
    pub kind: CheckKind,
    /// Each role that takes part, with the agent that plays it in this check.
    pub binding: Vec<(String, String)>,
    /// What is wrong with this check's input. If there is anything, it has no rows.
    pub errors: Vec<Diagnostic>,
    /// The figures with no reduction, and then with one more in each row.
    pub rows: Vec<Figures>,
}

/// The size of a check with some reductions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Figures {
    /// The reduction that this row adds to those before it, or `none`.
    pub reduction: String,
    /// The plans and `start` blocks of the plan graph.
    pub plans: usize,
    /// Its events.
    pub events: usize,
    /// The plans on its longest chain.
    pub depth: usize,
    /// Its plans that can post more than one event.
    pub forking_plans: usize,
    /// The places of the net that is searched.
    pub places: usize,
    /// Its transitions.
    pub transitions: usize,
    /// What the check's search expands, or why that is unknown.
    pub search: Result<SearchSize, Diagnostic>,
    /// The runs with their hidden events written in, or why their number is unknown.
    pub executions: Result<Count, Diagnostic>,
}

/// How much of the product of design and reference a search expands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchSize {
    /// States.
    pub states: u64,
    /// Steps between them.
    pub edges: u64,
}
