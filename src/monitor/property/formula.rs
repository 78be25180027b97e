//! Formulas with `not` only before atoms. Equal ones are kept once, and each is simplified as it is made.

use ahash::AHashMap;

use super::atoms::Atoms;
use crate::machine::Letter;
use crate::model::{Form, Formula};
use crate::source::Diagnostic;

/// A position in [`Formulas`]. A formula comes after its parts.
pub(super) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(bool),
    /// An atom, and whether it is to hold.
    Literal(Letter, bool),
    And(Id, Id),
    Or(Id, Id),
    Next(Id),
    Until(Id, Id),
    /// The second holds up to and at the first position at which the first does, or else for ever.
    Release(Id, Id),
}

#[derive(Default)]
pub(super) struct Formulas {
    pub nodes: Vec<Node>,
    ids: AHashMap<Node, Id>,
}

impl Formulas {
    /// Adds the claim that `formula` has this `value`.
    pub fn add<'p>(&mut self, formula: &'p Formula, value: bool, atoms: &mut Atoms<'p>) -> Result<Id, Vec<Diagnostic>> {
        let node = match formula {
            Formula::Event(event) => Node::Literal(atoms.event(event)?, value),
            Formula::Condition(condition) => match condition.form {
                Form::Truth(truth) => Node::Constant(truth == value),
                _ => Node::Literal(atoms.condition(condition)?, value),
            },
            Formula::Not(inner) => return self.add(inner, !value, atoms),
            Formula::Next(inner) => Node::Next(self.add(inner, value, atoms)?),
            Formula::Always(inner) | Formula::Eventually(inner) => {
                let (inner, must_come) =
                    (self.add(inner, value, atoms)?, matches!(formula, Formula::Eventually(_)) == value);
                let constant = self.make(Node::Constant(must_come));
                if must_come { Node::Until(constant, inner) } else { Node::Release(constant, inner) }
            }
            Formula::And(pair) | Formula::Or(pair) | Formula::Implies(pair) | Formula::Until(pair) => {
                let left = self.add(&pair[0], value != matches!(formula, Formula::Implies(_)), atoms)?;
                let right = self.add(&pair[1], value, atoms)?;
                match formula {
                    Formula::Until(_) if value => Node::Until(left, right),
                    Formula::Until(_) => Node::Release(left, right),
                    _ if matches!(formula, Formula::And(_)) == value => Node::And(left.min(right), left.max(right)),
                    _ => Node::Or(left.min(right), left.max(right)),
                }
            }
        };
        Ok(self.make(node))
    }

    /// Whether it holds of the word that has `letter` at every position.
    pub fn holds_for_ever(&self, id: Id, letter: Letter) -> bool {
        match self.nodes[id] {
            Node::Constant(value) => value,
            Node::Literal(atom, value) => (letter & atom != 0) == value,
            Node::And(left, right) => self.holds_for_ever(left, letter) && self.holds_for_ever(right, letter),
            Node::Or(left, right) => self.holds_for_ever(left, letter) || self.holds_for_ever(right, letter),
            Node::Next(last) | Node::Until(_, last) | Node::Release(_, last) => self.holds_for_ever(last, letter),
        }
    }

    fn make(&mut self, node: Node) -> Id {
        let node = self.simplified(node);
        *self.ids.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    fn simplified(&self, node: Node) -> Node {
        use Node::{And, Constant, Literal, Next, Or, Release, Until};
        let nodes = &self.nodes;
        match node {
            And(left, right) | Or(left, right) => {
                let deciding = matches!(node, Or(..));
                match (nodes[left], nodes[right]) {
                    (one, other) if one == other => one,
                    (Constant(value), other) | (other, Constant(value)) if value != deciding => other,
                    (Constant(_), _) | (_, Constant(_)) => Constant(deciding),
                    (Literal(one, _), Literal(other, _)) if one == other => Constant(deciding),
                    _ => node,
                }
            }
            Next(inner) if matches!(nodes[inner], Constant(_)) => nodes[inner],
            Until(left, right) | Release(left, right) => match (node, nodes[left], nodes[right]) {
                (_, _, last @ Constant(_))
                | (Until(..), Constant(false), last)
                | (Release(..), Constant(true), last) => last,
                (Until(..), _, last @ Until(inner, _)) | (Release(..), _, last @ Release(inner, _))
                    if inner == left =>
                {
                    last
                }
                (_, first, last) if first == last => last,
                _ => node,
            },
            _ => node,
        }
    }
}
