//! A process with numbers in place of names.

use crate::data::{Slots, Term, Type, Value, Vocabulary};
use crate::model::{Continuation, Ident, Sequencing};
use crate::source::{Name, Span};

/// A position among [`Program::exceptions`].
pub type Exception = u32;

/// The exceptions that every process has, in the order of their numbers.
pub const BUILT_IN: [&str; 3] = ["NoMoreAlternatives", "DeadlineExpired", "ResourceUnavailable"];
pub const NO_MORE_ALTERNATIVES: Exception = 0;
pub const DEADLINE_EXPIRED: Exception = 1;
pub const RESOURCE_UNAVAILABLE: Exception = 2;

/// The first step is the root.
pub const ROOT: usize = 0;

pub struct Program<'d> {
    pub vocabulary: Vocabulary<'d>,
    pub scope: Slots,
    pub variables: Vec<Variable>,
    pub resources: Vec<Resource>,
    pub steps: Vec<Step>,
    pub agents: Vec<Name>,
    /// The built-in ones first. They have no name or place unless the process mentions them.
    pub exceptions: Vec<Option<Ident>>,
    /// Each `handle` clause, with its step.
    pub handlers: Vec<(usize, Span)>,
    /// The steps in groups that use each other. A group comes after all that it uses.
    pub groups: Vec<Vec<usize>>,
}

pub struct Variable {
    pub name: Ident,
    pub of: Type,
    pub initial: Value,
}

pub struct Resource {
    pub name: Ident,
    pub units: u32,
}

pub struct Step {
    pub name: Ident,
    pub sequencing: Option<Sequencing>,
    /// With the copies written out.
    pub substeps: Vec<Use>,
    pub agent: Option<usize>,
    pub pre: Vec<usize>,
    pub post: Vec<usize>,
    /// The locks first, and each kind in the order written.
    pub claims: Vec<Claim>,
    pub has_deadline: bool,
    pub throws: Vec<Exception>,
    pub actions: Vec<Action>,
    /// The variables that its actions read or set, in order.
    pub accesses: Vec<Access>,
    /// At most one for each exception, in the order written.
    pub catches: Vec<Catch>,
    /// Whether it can be its own descendant.
    pub is_recursive: bool,
    /// If not, no instance of it terminates.
    pub may_terminate: bool,
    /// Whether one of its substeps may terminate.
    pub may_gather: bool,
}

/// A step as the child of another.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Use {
    pub step: usize,
    pub is_optional: bool,
    pub repeats: bool,
}

/// `needs` or `locks`.
pub struct Claim {
    pub resource: usize,
    /// The units that must be free, with those of the step's earlier claims.
    pub units: u32,
    /// What is thrown if they are not. A lock waits instead.
    pub otherwise: Option<Exception>,
    pub span: Span,
}

/// `require` or `set`.
pub struct Action {
    pub term: Term,
    pub effect: Effect,
    /// Whether it can have no `range` fault.
    pub is_safe: bool,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Effect {
    Require(Exception),
    Set(usize),
}

#[derive(Clone, Copy)]
pub struct Access {
    pub variable: usize,
    pub sets: bool,
}

/// What a handler does with one exception.
pub struct Catch {
    pub exception: Exception,
    pub step: Option<usize>,
    pub how: Continuation,
    /// A position among [`Program::handlers`].
    pub handler: usize,
}

impl Program<'_> {
    pub fn spell(&self, name: Ident) -> &str {
        &self.vocabulary.names[name.name]
    }

    pub fn step_name(&self, step: usize) -> &str {
        self.spell(self.steps[step].name)
    }

    pub fn exception_name(&self, exception: Exception) -> &str {
        self.exceptions[exception as usize].map_or_else(|| BUILT_IN[exception as usize], |name| self.spell(name))
    }
}

impl Step {
    /// Whether it posts all its substeps, and not one at a time.
    pub fn is_wide(&self) -> bool {
        matches!(self.sequencing, Some(Sequencing::Parallel | Sequencing::Choice))
    }

    pub fn is(&self, sequencing: Sequencing) -> bool {
        self.sequencing == Some(sequencing)
    }

    pub fn may_restart(&self) -> bool {
        self.catches.iter().any(|catch| catch.how == Continuation::Restart)
    }

    /// The steps that it runs by themselves: requisites and handlers.
    pub fn attendants(&self) -> impl Iterator<Item = usize> {
        self.pre.iter().chain(&self.post).copied().chain(self.catches.iter().filter_map(|catch| catch.step))
    }

    /// Every step that can be its child. One may come several times.
    pub fn children(&self) -> impl Iterator<Item = usize> {
        self.substeps.iter().map(|it| it.step).chain(self.attendants())
    }
}

impl Use {
    pub fn once(step: usize) -> Self {
        Self { step, ..Self::default() }
    }
}
