//! Single runs, as `plancheck runs` lists them.

use super::{Event, FaultKind};
use crate::source::{Diagnostic, Span};

/// A check whose runs were asked for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ListedCheck {
    /// The reference's name.
    pub name: String,
    /// Where the reference is declared.
    pub span: Span,
    /// Each role that takes part, with the agent that plays it in this check.
    pub binding: Vec<(String, String)>,
    /// What is wrong with this check's input. If there is anything, it has no runs.
    pub errors: Vec<Diagnostic>,
    /// The limit that cut the search short, so that only some of the runs are known.
    pub limit: Option<Diagnostic>,
    /// What its runs are made of, each at the place where the reference first names it.
    pub tokens: Vec<Event>,
}

/// One sequence of tokens, and how it ends.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run<'a> {
    /// The check that has it.
    pub check: &'a ListedCheck,
    /// How it fails, unless it passes.
    pub fault: Option<FaultKind>,
    /// What occurs, in order.
    pub tokens: Vec<&'a Event>,
}
