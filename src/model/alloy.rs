//! A relational model: a problem, and the commands that ask about it.

use std::collections::BTreeSet;

use ahash::AHashMap;

use super::Ident;
use super::problem::{FieldId, Formula, FormulaId, Instance, Part, Problem, Query, Scope, SignatureId};
use crate::source::{Diagnostic, Span};

/// One `.als` file, with the modules that it opens.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// Its signatures, fields and facts, and the terms of its commands.
    pub problem: Problem,
    /// In the order written. There is at least one.
    pub commands: Vec<Command>,
    /// A `check` of each assertion of the file, and a `run` of each predicate that has no parameters, to try on a record.
    pub(crate) paragraphs: Vec<Command>,
    /// The instance that the commands are asked of, if they are not to look for one.
    pub(crate) record: Option<Record>,
    /// The goal of `run {}`.
    pub facts_alone: FormulaId,
    /// Where each term is written, or the first of those that are the same.
    pub places: AHashMap<Part, Span>,
    /// Where each signature is declared.
    pub declared: Vec<Span>,
    /// What its types show to be pointless.
    pub warnings: Vec<Diagnostic>,
}

/// An instance that is given, such as a recorded negotiation.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub instance: Instance,
    /// The name of each atom, by its number. Atoms are numbered across all signatures.
    pub atoms: Vec<String>,
    /// The fields that it does not give. They are empty in `instance`.
    pub omitted: BTreeSet<FieldId>,
    /// The signatures that it does not list, and that so have no atom.
    pub unlisted: Vec<SignatureId>,
    /// The start of its file.
    pub span: Span,
}

impl Model {
    /// Whether `command` is the one that asks if the record satisfies the declarations and the facts.
    pub(crate) fn asks_of_facts(&self, command: &Command) -> bool {
        self.record.as_ref().is_some_and(|record| record.span == command.name.span)
    }
}

/// A `run` or a `check`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Command {
    /// No other command of the model has it.
    pub name: Ident,
    /// Whether it is a `check`.
    pub is_check: bool,
    /// Whether it passes if it has an instance, or if it has none.
    pub expects_instance: bool,
    /// What an instance satisfies besides the facts. For a `check`, that is `not` its assertion.
    pub goal: FormulaId,
    /// Its scopes, or what is wrong with them.
    pub scopes: Result<Scopes, Diagnostic>,
}

/// How large the instances of a command may be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Scopes {
    /// One for each signature. A subset has none.
    pub signatures: Vec<Option<Scope>>,
    /// The signatures that the command names.
    pub written: Vec<SignatureId>,
    /// The bits of an integer.
    pub bit_width: u32,
}

impl Scopes {
    /// The bit width of a command that gives none.
    pub const USUAL_BIT_WIDTH: u32 = 4;

    /// Asks for an instance of `goal` within them.
    pub fn query(&self, goal: FormulaId) -> Query {
        Query { goal, scopes: self.signatures.clone(), bit_width: self.bit_width }
    }
}

/// The premise and the conclusion, if it has the form of an implication.
pub(crate) fn implication(problem: &Problem, formula: FormulaId) -> Option<(FormulaId, FormulaId)> {
    match &problem[formula] {
        Formula::Or(both)
            if let [unless, then] = both[..]
                && let Formula::Not(premise) = problem[unless] =>
        {
            Some((premise, then))
        }
        _ => None,
    }
}
