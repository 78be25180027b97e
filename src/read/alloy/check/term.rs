//! A model whose names are resolved, and whose terms have types.

use std::rc::Rc;

use super::types::Type;
use crate::model::problem::{Expression, Integer, Multiplicity, SignatureId};
use crate::read::alloy::syntax::{Binder, Operation, Word};
use crate::source::Span;

/// A position among the functions and predicates of all modules.
pub type FunctionId = usize;

/// What a parameter, a quantifier or a `let` declares. No two declarations have the same number.
pub type LocalId = usize;

/// The readings of an overloaded name share what stands round it.
#[derive(Clone)]
pub struct Term {
    pub shape: Rc<Shape>,
    pub of: Type,
    pub span: Span,
    /// How far-fetched its readings of names are. Of those that fit, the least is taken.
    pub penalty: usize,
}

pub enum Shape {
    /// One with no operands.
    Relation(Expression),
    Number(Integer),
    Local(LocalId),
    Apply(Operation, Vec<Term>),
    Call(FunctionId, Vec<Term>),
    Let(LocalId, Term, Term),
    Bind(Binder, Vec<Declared>, Term),
    /// The readings of a name, each with the place of its declaration. None is left once a term is resolved.
    Choice(Vec<(Term, Span)>),
}

impl Term {
    pub fn new(shape: Shape, of: Type, span: Span) -> Self {
        let penalty = match &shape {
            Shape::Apply(_, operands) | Shape::Call(_, operands) => operands.iter().map(|it| it.penalty).sum(),
            Shape::Let(.., body) => body.penalty,
            Shape::Choice(readings) => readings.iter().map(|(it, _)| it.penalty).min().unwrap_or(0),
            _ => 0,
        };
        Self { shape: shape.into(), of, span, penalty }
    }

    /// Whether it is an arrow with a multiplicity in it.
    pub fn is_constraining(&self) -> bool {
        match &*self.shape {
            Shape::Apply(Operation::Arrow(Multiplicity::Set, Multiplicity::Set), sides) => {
                sides.iter().any(Self::is_constraining)
            }
            Shape::Apply(Operation::Arrow(..), _) => true,
            _ => false,
        }
    }
}

/// What follows the colon of a declaration.
#[derive(Clone)]
pub struct Bound {
    pub multiplicity: Multiplicity,
    pub term: Term,
}

impl Bound {
    /// Whether it lets the other columns decide the last.
    pub fn is_function(&self) -> bool {
        let (mut multiplicity, mut last) = (self.multiplicity, &self.term);
        while let Shape::Apply(Operation::Arrow(_, after), sides) = &*last.shape
            && !sides[0].is_constraining()
        {
            (multiplicity, last) = (*after, &sides[1]);
        }
        last.of.arity() == 1 && matches!(multiplicity, Multiplicity::One | Multiplicity::Lone)
    }
}

#[derive(Clone)]
pub struct Declared {
    pub variables: Vec<(LocalId, Word)>,
    pub bound: Bound,
    pub is_disjoint: bool,
}

pub struct Function {
    pub parameters: Vec<Declared>,
    /// A predicate has none.
    pub result: Option<Bound>,
}

impl Function {
    /// Each parameter with its type.
    pub fn each_parameter(&self) -> impl Iterator<Item = (LocalId, &Type)> {
        self.parameters.iter().flat_map(|it| it.variables.iter().map(move |(id, _)| (*id, &it.bound.term.of)))
    }
}

/// What is said of each atom of a signature, which `this` stands for.
pub struct Appended<T> {
    pub signature: SignatureId,
    pub this: LocalId,
    pub said: T,
}
