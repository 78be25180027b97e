//! Little-JIL processes.

use super::{Assignment, Expression, Ident, Indexed, Variable};
use crate::source::Span;

/// `process NAME { ... }`
#[derive(Clone, Debug)]
pub struct Process {
    /// Its name.
    pub name: Ident,
    /// Every step can use them.
    pub variables: Vec<Variable>,
    /// Each with the number of its units, which is one if none is given.
    pub resources: Vec<Indexed>,
    /// The first is the root.
    pub steps: Vec<ProcessStep>,
}

/// `step NAME [= KIND SUBSTEPS] [{ CLAUSE... }]`
#[derive(Clone, Debug)]
pub struct ProcessStep {
    /// Its name.
    pub name: Ident,
    /// How its substeps run. A leaf has none.
    pub sequencing: Option<Sequencing>,
    /// Empty for a leaf.
    pub substeps: Vec<Substep>,
    /// In the order written, each with its text.
    pub clauses: Vec<(Clause, Span)>,
}

/// How a step runs its substeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequencing {
    /// One after another.
    Sequential,
    /// Side by side.
    Parallel,
    /// Whichever is started first.
    Choice,
    /// One after another, until one completes.
    Try,
}

impl Sequencing {
    /// How it is written.
    pub fn keyword(self) -> &'static str {
        ["sequential", "parallel", "choice", "try"][self as usize]
    }
}

/// A use of a step.
#[derive(Clone, Debug)]
pub struct Substep {
    /// The step.
    pub name: Ident,
    /// How often it is done.
    pub cardinality: Cardinality,
}

/// How often a substep is done.
#[derive(Clone, Debug)]
pub enum Cardinality {
    /// One time.
    Once,
    /// `?`
    Optional,
    /// `+`: one or more times, one after another.
    Repeated,
    /// `*`: optional and repeated.
    Any,
    /// `[N]`: as if it were written N times.
    Copies(Expression),
}

/// One thing that a step says of itself.
#[derive(Clone, Debug)]
pub enum Clause {
    /// `by AGENT`
    By(Ident),
    /// `pre STEPS`
    Pre(Vec<Ident>),
    /// `post STEPS`
    Post(Vec<Ident>),
    /// `needs RESOURCE [else EXCEPTION]`
    Needs(Ident, Option<Ident>),
    /// `locks RESOURCE`
    Locks(Ident),
    /// `deadline`
    Deadline,
    /// `throws EXCEPTIONS`
    Throws(Vec<Ident>),
    /// `require CONDITION else EXCEPTION`
    Require(Expression, Ident),
    /// `set VARIABLE = VALUE`
    Set(Assignment),
    /// `handle EXCEPTIONS [with STEP] HOW`
    Handle(Vec<Ident>, Option<Ident>, Continuation),
}

/// How a step goes on after an exception. Of several, the greatest decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Continuation {
    /// With its other substeps.
    Continue,
    /// Its work is done.
    Complete,
    /// It is posted afresh.
    Restart,
    /// It terminates.
    Rethrow,
}

impl Continuation {
    /// How it is written.
    pub fn keyword(self) -> &'static str {
        ["continue", "complete", "restart", "rethrow"][self as usize]
    }
}
