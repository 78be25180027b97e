//! Protocols, scenarios and goals: what a design is checked against.

use serde::{Deserialize, Serialize};

use super::{Block, Design, Ident, Shape, Step, leaves};
use crate::source::{Diagnostic, Name};

/// A protocol or a scenario.
#[derive(Clone, Debug)]
pub struct Reference {
    /// Its name.
    pub name: Ident,
    /// What it is.
    pub kind: ReferenceKind,
    /// Whether it says how often it is held.
    pub repetition: Option<Repetition>,
    /// Its steps.
    pub body: Block<Entry>,
    /// Whether its file gives one example path, with the variations in prose. It then cannot tell other checks what
    /// answers an action.
    pub is_example: bool,
    /// What is wrong with its text, in a file whose other references are still worth checking.
    pub errors: Vec<Diagnostic>,
}

/// The kinds of reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReferenceKind {
    /// Who sends what to whom.
    Protocol,
    /// Percepts, goals and actions, whoever has them.
    Scenario,
    /// Several of those side by side. No file declares one: its body is a `par` of a `ref` to each.
    Together,
}

impl Reference {
    /// The one in which `parts` run side by side.
    pub(crate) fn together(name: Ident, parts: &[Ident]) -> Self {
        let region = |&part: &Ident| vec![Step { shape: Shape::Leaf(Entry::Ref(part)), span: part.span }];
        let body = vec![Step { shape: Shape::Par(parts.iter().map(region).collect()), span: name.span }];
        Self { name, kind: ReferenceKind::Together, repetition: None, body, is_example: true, errors: Vec::new() }
    }

    /// The names of the conversations that its check holds: its own, or those that it has side by side.
    pub fn conversations(&self) -> Vec<Name> {
        if self.kind != ReferenceKind::Together {
            return vec![self.name.name];
        }
        leaves(&self.body)
            .filter_map(|(it, _)| if let Entry::Ref(part) = it { Some(part.name) } else { None })
            .collect()
    }
}

impl Design {
    /// The events that come from outside, by a declaration or in some reference. One may come several times.
    pub(crate) fn outside_events(&self) -> impl Iterator<Item = Name> {
        let actors = ahash::AHashSet::from_iter(self.actors.iter().map(|actor| actor.name));
        let entries = self.references.iter().flat_map(|reference| leaves(&reference.body));
        let named = entries.filter_map(move |(entry, _)| match *entry {
            Entry::Arrow { from, name, .. } if actors.contains(&from.name) => Some(name),
            Entry::Occurs { kind: Occurrence::Percept, name, .. } => Some(name),
            _ => None,
        });
        named.chain(self.percepts.iter().map(|percept| percept.name))
    }
}

/// How often a reference says that it is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    /// One time.
    Once,
    /// Again and again.
    Repeats,
}

/// One step of a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A step of a protocol: a message, or an action if `to` is an actor, or a percept if `from` is.
    Arrow {
        /// The sender: an agent, a role or an actor.
        from: Ident,
        /// The receiver, likewise.
        to: Ident,
        /// What is sent.
        name: Name,
    },
    /// A step of a scenario.
    Occurs {
        /// What sort of step it is.
        kind: Occurrence,
        /// What occurs.
        name: Name,
        /// The role in whose agents it must occur.
        by: Option<Ident>,
    },
    /// The steps of another reference.
    Ref(Ident),
    /// The whole reference is complete here.
    Stop,
}

/// The sorts of step in a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occurrence {
    /// Comes from outside.
    Percept,
    /// May be realised by its children.
    Goal,
    /// Goes to the outside.
    Action,
}

/// A goal with children.
#[derive(Clone, Debug)]
pub struct Goal {
    /// Its name.
    pub name: Ident,
    /// How its children realise it.
    pub refinement: Refinement,
    /// Its children, at least one.
    pub children: Vec<Ident>,
}

/// How the children of a goal realise it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refinement {
    /// All, in any order.
    And,
    /// All, in the order written.
    Seq,
    /// Exactly one.
    Or,
}

impl Refinement {
    /// The word for it in a `.mas` file.
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Refinement::And => "and",
            Refinement::Seq => "seq",
            Refinement::Or => "or",
        }
    }
}
