//! Resolves names and checks types, as Alloy does.
//!
//! A term is built from its leaves up, with every reading of each overloaded name. Then what matters of its type is
//! handed down, and chooses among the readings.

mod declarations;
mod draft;
mod functions;
mod names;
mod operations;
mod paragraphs;
mod resolve;
pub(super) mod term;
mod types;
mod warnings;

use ahash::AHashMap;

use super::modules::{ModuleId, Modules};
use super::syntax::{self, Word};
use crate::model::problem::{FieldId, OrderingId, Signature, SignatureId};
use crate::source::{Diagnostic, Span};
pub(super) use paragraphs::check;
use term::{Appended, Bound, Function, FunctionId, LocalId, Term};
use types::{Type, Types};

/// All paragraphs of all modules.
#[derive(Default)]
pub(super) struct Checked<'m> {
    pub fields: Vec<Field<'m>>,
    pub field_declarations: Vec<Appended<FieldDeclaration<'m>>>,
    pub functions: Vec<Function>,
    /// One for each function.
    pub bodies: Vec<Term>,
    pub facts: Vec<Term>,
    pub appended_facts: Vec<Appended<Term>>,
    /// One for each command of the first file.
    pub goals: Vec<Goal>,
    /// The assertions of the first file, and its predicates that have no parameters.
    pub claims: Vec<(&'m Word, Goal)>,
    pub warnings: Vec<Diagnostic>,
}

pub(super) struct Field<'m> {
    pub owner: SignatureId,
    pub name: &'m Word,
    pub of: Type,
    is_private: bool,
}

pub(super) struct FieldDeclaration<'m> {
    pub fields: Vec<FieldId>,
    pub bound: Bound,
    pub written: &'m syntax::Declaration,
}

/// What a command runs or checks.
pub(super) enum Goal {
    Formula(Term),
    Function(FunctionId),
}

struct Checker<'m> {
    modules: &'m Modules,
    signatures: &'m [Signature],
    signature_types: Vec<Type>,
    orderings: &'m AHashMap<ModuleId, OrderingId>,
    written_functions: Vec<&'m syntax::Function>,
    functions_by_name: AHashMap<(ModuleId, &'m str), Vec<FunctionId>>,
    fields_by_name: AHashMap<&'m str, Vec<FieldId>>,
    checked: Checked<'m>,
    /// The functions that each paragraph calls, with the place of each call.
    calls: Vec<(FunctionId, FunctionId, Span)>,
    declared_locals: LocalId,
    here: Place,
}

/// Where the term that is being checked stands.
#[derive(Default)]
struct Place {
    module: ModuleId,
    /// The signature whose field or appended fact it is.
    signature: Option<SignatureId>,
    /// The function whose body it is.
    function: Option<FunctionId>,
    /// In the bound of a field or a parameter, which can call nothing.
    is_bound: bool,
    /// The innermost last.
    locals: Vec<Local>,
    /// The readings that have been tried out, because their types did not decide.
    trials: usize,
}

struct Local {
    name: Word,
    id: LocalId,
    of: Type,
    is_used: bool,
}

impl<'m> Checker<'m> {
    fn types(&self) -> Types<'m> {
        Types(self.signatures)
    }

    fn declare(&mut self, name: &Word, of: &Type) -> LocalId {
        self.declared_locals += 1;
        self.here.locals.push(Local { name: name.clone(), id: self.declared_locals, of: of.clone(), is_used: false });
        self.declared_locals
    }

    fn warn(&mut self, warning: Diagnostic) {
        if self.modules.all[self.here.module].file.built_in.is_none() {
            self.checked.warnings.push(warning);
        }
    }
}
