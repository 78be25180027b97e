//! Operators between operands, and how tightly each binds.

use super::Parser;
use crate::model::problem::{Arithmetic, Multiplicity, Operator};
use crate::read::alloy::Attempt;
use crate::read::alloy::syntax::{Form, JOIN, Node, Operation};
use crate::source::Span;

/// The loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Any,
    Or,
    Iff,
    Implies,
    And,
    Comparison,
    Union,
    Times,
    Override,
    Intersection,
    Arrow,
    Domain,
    Range,
    Join,
}

pub(super) fn multiplicity(word: &str) -> Option<Multiplicity> {
    Some(match word {
        "no" => Multiplicity::No,
        "lone" => Multiplicity::Lone,
        "one" => Multiplicity::One,
        "some" => Multiplicity::Some,
        "set" => Multiplicity::Set,
        _ => return None,
    })
}

fn is_comparison(symbol: &str) -> bool {
    matches!(symbol, "in" | "=" | "<" | ">" | "=<" | ">=")
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Attempt<Node> {
        self.tighter_than(Level::Any)
    }

    /// An expression whose operators all bind more tightly than `floor`.
    pub(super) fn tighter_than(&mut self, floor: Level) -> Attempt<Node> {
        self.nested(|parser| {
            let start = parser.ahead(0).span;
            let mut left = parser.operand()?;
            while let Some((level, operation)) = parser.next_operator().filter(|&(level, _)| level > floor) {
                left = match level {
                    Level::Implies => parser.implication(start, left),
                    Level::Comparison => parser.comparison(start, left),
                    Level::Arrow => parser.arrow(start, left),
                    Level::Join => parser.join(start, left),
                    _ => parser.chain(start, left, level, operation),
                }?;
            }
            Ok(left)
        })
    }

    fn next_operator(&self) -> Option<(Level, Operation)> {
        let (first, second) = (self.ahead(0).text, self.ahead(1).text);
        Some(match first {
            "or" => (Level::Or, Operation::Or),
            "iff" => (Level::Iff, Operation::Iff),
            "implies" => (Level::Implies, Operation::Implies),
            "and" => (Level::And, Operation::And),
            _ if is_comparison(if first == "not" { second } else { first }) => (Level::Comparison, Operation::In),
            "+" => (Level::Union, Operation::Union),
            "-" => (Level::Union, Operation::Relational(Operator::Difference)),
            "++" => (Level::Override, Operation::Relational(Operator::Override)),
            "&" => (Level::Intersection, Operation::Relational(Operator::Intersection)),
            "->" => (Level::Arrow, Operation::Arrow(Multiplicity::Set, Multiplicity::Set)),
            _ if second == "->" => (Level::Arrow, Operation::Arrow(self.arrow_multiplicity()?, Multiplicity::Set)),
            "<:" => (Level::Domain, Operation::Relational(Operator::Domain)),
            ":>" => (Level::Range, Operation::Relational(Operator::Range)),
            "." | "[" => (Level::Join, JOIN),
            "fun" if second == "/" => match self.ahead(2).text {
                "add" => (Level::Union, Operation::Arithmetic(Arithmetic::Plus)),
                "sub" => (Level::Union, Operation::Arithmetic(Arithmetic::Minus)),
                "mul" => (Level::Times, Operation::Arithmetic(Arithmetic::Times)),
                "div" => (Level::Times, Operation::Arithmetic(Arithmetic::Divide)),
                "rem" => (Level::Times, Operation::Arithmetic(Arithmetic::Remainder)),
                _ => return None,
            },
            _ => return None,
        })
    }

    pub(super) fn apply(&self, start: Span, operation: Operation, operands: impl Into<Vec<Node>>) -> Attempt<Node> {
        self.node(start, Form::Apply(operation, operands.into()))
    }

    /// A row of `and`, `or` or `+` is one node, so that a long table of tuples is not deep.
    fn chain(&mut self, start: Span, left: Node, level: Level, operation: Operation) -> Attempt<Node> {
        let is_flat = matches!(operation, Operation::And | Operation::Or | Operation::Union);
        let mut operands = vec![left];
        while operands.len() == 1 || is_flat && self.next_operator() == Some((level, operation)) {
            self.at += if self.sees("fun") { 3 } else { 1 };
            operands.push(self.tighter_than(level)?);
        }
        self.apply(start, operation, operands)
    }

    fn implication(&mut self, start: Span, condition: Node) -> Attempt<Node> {
        self.take();
        let then = self.tighter_than(Level::Iff)?;
        if !self.eat("else") {
            return self.apply(start, Operation::Implies, [condition, then]);
        }
        let otherwise = self.tighter_than(Level::Iff)?;
        self.apply(start, Operation::If, [condition, then, otherwise])
    }

    fn comparison(&mut self, start: Span, left: Node) -> Attempt<Node> {
        let is_negated = self.eat("not");
        let symbol = self.take().text;
        let right = self.tighter_than(Level::Comparison)?;
        let node = match symbol {
            "in" => self.apply(start, Operation::In, [left, right]),
            "=" => self.apply(start, Operation::Equal, [left, right]),
            "<" | ">=" => self.apply(start, Operation::Less, [left, right]),
            _ => self.apply(start, Operation::Less, [right, left]),
        }?;
        if is_negated == matches!(symbol, ">=" | "=<") { Ok(node) } else { self.apply(start, Operation::Not, [node]) }
    }

    fn arrow_multiplicity(&self) -> Option<Multiplicity> {
        multiplicity(self.ahead(0).text).filter(|&it| it != Multiplicity::No)
    }

    fn arrow(&mut self, start: Span, left: Node) -> Attempt<Node> {
        let side = |parser: &mut Self| parser.arrow_multiplicity().inspect(|_| parser.at += 1);
        let (before, _, after) = (side(self), self.take(), side(self));
        let right = self.tighter_than(Level::Intersection)?;
        let [before, after] = [before, after].map(|it| it.unwrap_or(Multiplicity::Set));
        self.apply(start, Operation::Arrow(before, after), [left, right])
    }

    /// `a[b, c]` is `c.(b.a)`.
    fn join(&mut self, start: Span, left: Node) -> Attempt<Node> {
        if self.take().text == "[" {
            let mut arguments = self.list_until("]", Self::expression)?.into_iter();
            return arguments.try_fold(left, |right, argument| self.apply(start, JOIN, [argument, right]));
        }
        if self.eat("sum") || self.eat("int") {
            return self.apply(start, Operation::Sum, [left]);
        }
        let right = self.tighter_than(Level::Join)?;
        self.apply(start, JOIN, [left, right])
    }
}
