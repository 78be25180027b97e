//! A relational model: a problem, and the commands that ask about it.

use ahash::AHashMap;

use super::Ident;
use crate::relational::problem::{
    Declaration, Expression, ExpressionId, Formula, FormulaId, Integer, IntegerId, Problem, Query, Scope, SignatureId,
};
use crate::source::{Diagnostic, Span};

/// One `.als` file, with the modules that it opens.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// Its signatures, fields and facts, and the terms of its commands.
    pub problem: Problem,
    /// In the order written. There is at least one.
    pub commands: Vec<Command>,
    /// The goal of `run {}`.
    pub facts_alone: FormulaId,
    /// Where each term is written, or the first of those that are the same.
    pub places: AHashMap<Part, Span>,
    /// Where each signature is declared.
    pub declared: Vec<Span>,
    /// What its types show to be pointless.
    pub warnings: Vec<Diagnostic>,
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
    /// Asks for an instance of `goal` within them.
    pub fn query(&self, goal: FormulaId) -> Query {
        Query { goal, scopes: self.signatures.clone(), bit_width: self.bit_width }
    }
}

/// A term of any sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// A relation.
    Expression(ExpressionId),
    /// A formula.
    Formula(FormulaId),
    /// A number.
    Integer(IntegerId),
}

impl From<ExpressionId> for Part {
    fn from(id: ExpressionId) -> Self {
        Self::Expression(id)
    }
}

impl From<FormulaId> for Part {
    fn from(id: FormulaId) -> Self {
        Self::Formula(id)
    }
}

impl From<IntegerId> for Part {
    fn from(id: IntegerId) -> Self {
        Self::Integer(id)
    }
}

/// The variables that a term itself declares.
pub(crate) fn declarations(problem: &Problem, whole: Part) -> &[Declaration] {
    match whole {
        Part::Expression(id) if let Expression::Comprehension(declared, _) = &problem[id] => declared,
        Part::Formula(id) if let Formula::All(declared, _) | Formula::Quantified(_, declared, _) = &problem[id] => declared,
        Part::Integer(id) if let Integer::SumOver(declared, _) = &problem[id] => declared,
        _ => &[],
    }
}

/// The terms directly below one, with the bounds of its variables.
pub(crate) fn parts(problem: &Problem, whole: Part) -> Vec<Part> {
    let mut parts: Vec<Part> = match whole {
        Part::Expression(id) => match problem[id] {
            Expression::Atom(a) => vec![a.into()],
            Expression::Transpose(a) | Expression::Closure(a) => vec![a.into()],
            Expression::Union(ref all) => all.iter().map(|&it| it.into()).collect(),
            Expression::Binary(_, a, b) => vec![a.into(), b.into()],
            Expression::If(condition, a, b) => vec![condition.into(), a.into(), b.into()],
            Expression::Comprehension(_, body) => vec![body.into()],
            _ => Vec::new(),
        },
        Part::Formula(id) => match problem[id] {
            Formula::And(ref all) | Formula::Or(ref all) => all.iter().map(|&it| it.into()).collect(),
            Formula::Not(a) | Formula::All(_, a) | Formula::Quantified(_, _, a) => vec![a.into()],
            Formula::Iff(a, b) => vec![a.into(), b.into()],
            Formula::If(condition, a, b) => vec![condition.into(), a.into(), b.into()],
            Formula::Has(_, a) => vec![a.into()],
            Formula::Subset(a, b) | Formula::Equal(a, b) => vec![a.into(), b.into()],
            Formula::Less(a, b) => vec![a.into(), b.into()],
        },
        Part::Integer(id) => match problem[id] {
            Integer::Literal(_) | Integer::Least | Integer::Greatest => Vec::new(),
            Integer::Count(a) | Integer::Sum(a) => vec![a.into()],
            Integer::SumOver(_, a) => vec![a.into()],
            Integer::Binary(_, a, b) => vec![a.into(), b.into()],
            Integer::If(condition, a, b) => vec![condition.into(), a.into(), b.into()],
        },
    };
    parts.extend(declarations(problem, whole).iter().map(|it| Part::from(it.bound)));
    parts
}
