//! What the other references say about conversations that are taken to go well.

use std::collections::BTreeSet;

use plancheck::conformance::Loops;
use plancheck::source::Name;

use super::NoAnswer;
use super::roles::bindings;
use super::script::{Script, Sort};
use super::term::{Term, Token};

pub struct Others<'a> {
    this: &'a Script<'a>,
    /// Every other reference, under each of its bindings.
    scripts: Vec<Script<'a>>,
}

impl<'a> Others<'a> {
    pub fn of(this: &'a Script<'a>) -> Result<Self, NoAnswer> {
        let mut scripts = Vec::new();
        for other in this.cast.design.references.iter().filter(|it| it.name != this.reference.name) {
            for binding in bindings(this.cast, other).unwrap_or_default() {
                scripts.push(Script::new(this.cast, other, binding, Loops::Exact)?);
            }
        }
        Ok(Self { this, scripts })
    }

    /// The percepts of which `act action` in `agent` also delivers any one.
    pub fn answers(&self, agent: Name, action: Name) -> BTreeSet<Name> {
        let mut answers = BTreeSet::new();
        for other in &self.scripts {
            for (act, percept) in percepts_after(other, action) {
                let is_for_agent =
                    other.is_for(percept, agent) && (other.is_protocol() || other.cast.can_take(agent, percept.name));
                if other.passage(action, agent, None) == Some(act) && is_for_agent {
                    answers.insert(percept.name);
                }
            }
        }
        if answers.iter().any(|&it| self.this.names(it)) || !percepts_after(self.this, action).is_empty() {
            answers.clear();
        }
        answers
    }

    /// Whether the event is a percept: declared, or of another reference.
    pub fn is_percept(&self, event: Name) -> bool {
        self.is_declared(event) || self.scripts.iter().any(|it| it.all(Sort::Percept).any(|token| token.name == event))
    }

    /// Whether the event is a declared percept that no reference names.
    pub fn is_time_out(&self, event: Name) -> bool {
        self.is_declared(event) && !self.this.names(event) && !self.scripts.iter().any(|it| it.names(event))
    }

    fn is_declared(&self, event: Name) -> bool {
        self.this.cast.design.percepts.iter().any(|it| it.name == event)
    }
}

/// Each action of this name, with each percept that can stand directly after it in the text.
fn percepts_after(script: &Script, action: Name) -> BTreeSet<(Token, Token)> {
    let mut pairs = Neighbours::of(&script.term).pairs;
    pairs.retain(|&(act, next)| act.name == action && script.is(act, Sort::Action) && script.is(next, Sort::Percept));
    pairs
}

/// Which tokens stand next to which in a text. Tokens in different regions of a `par` never do.
#[derive(Default)]
struct Neighbours {
    may_be_empty: bool,
    first: BTreeSet<Token>,
    last: BTreeSet<Token>,
    pairs: BTreeSet<(Token, Token)>,
}

impl Neighbours {
    fn of(term: &Term) -> Self {
        let empty = Self { may_be_empty: true, ..Self::default() };
        match term {
            Term::Token(token) => Self { first: [*token].into(), last: [*token].into(), ..Self::default() },
            Term::Stop => Self::default(),
            Term::Seq(steps) => steps.iter().map(Self::of).fold(empty, Self::then),
            Term::Alt(regions) | Term::Ways(regions) => regions.iter().map(Self::of).fold(Self::default(), Self::or),
            Term::Par(regions) => regions
                .iter()
                .map(Self::of)
                .fold(empty, |a, b| Self { may_be_empty: a.may_be_empty && b.may_be_empty, ..a.or(b) }),
            Term::Each(_) | Term::Some(_) | Term::Times { .. } => Self::of(&term.spelt_out()),
            Term::Loop(body) => Self::of(body).or(Self::of(body).then(Self::of(body))),
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            may_be_empty: self.may_be_empty || other.may_be_empty,
            first: &self.first | &other.first,
            last: &self.last | &other.last,
            pairs: &self.pairs | &other.pairs,
        }
    }

    fn then(self, other: Self) -> Self {
        let across = self.last.iter().flat_map(|&a| other.first.iter().map(move |&b| (a, b))).collect();
        Self {
            may_be_empty: self.may_be_empty && other.may_be_empty,
            first: if self.may_be_empty { &self.first | &other.first } else { self.first },
            last: if other.may_be_empty { &self.last | &other.last } else { other.last },
            pairs: &(&self.pairs | &other.pairs) | &across,
        }
    }
}
