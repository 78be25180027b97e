//! An edit that mends a fault.

use crate::source::{Edit, Span};

/// A small change with which the design was checked again: the fault was gone, and no check had a new one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// What sort of change it is.
    pub kind: FixKind,
    /// The change in the designer's words, in one line.
    pub description: String,
    /// Where it is made.
    pub span: Span,
    /// The change to the text, which [`write::diff`](crate::write::diff) shows. There is none for a file that is not
    /// `.mas`.
    pub edits: Vec<Edit>,
    /// Whether no check that passes with it has lost a flow, or lacks one for which the design had a run or the steps.
    pub keeps_coverage: bool,
    /// Whether every check passes with it.
    pub mends_all: bool,
}

/// The sorts of change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FixKind {
    /// Correct a name.
    Rename,
    /// Correct a receiver.
    Receiver,
    /// Make steps alternatives.
    Alternatives,
    /// Put steps in another order.
    Order,
    /// Let steps come in any order.
    AnyOrder,
    /// Take steps out of an `opt` or a loop.
    Unwrap,
    /// Serve again and again.
    Forever,
    /// Add a statement that makes something occur.
    AddStep,
    /// Add a `wait`.
    AddWait,
    /// Add a plan.
    AddPlan,
    /// Remove a statement.
    Remove,
    /// Mark the protocol or scenario `repeats`.
    Repeats,
}

impl FixKind {
    /// Whether it changes what is asked of the design, and not the design.
    pub fn edits_reference(self) -> bool {
        self == Self::Repeats
    }
}

/// One of the edits that `plancheck fix` found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    /// What sort of change it is.
    pub kind: FixKind,
    /// The change in the designer's words, in one line.
    pub description: String,
    /// Whether the patch makes it. One that concerns a file that is not `.mas` has to be made by hand.
    pub is_in_patch: bool,
    /// As [`Fix::keeps_coverage`].
    pub keeps_coverage: bool,
}
