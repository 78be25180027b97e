//! The participants of one protocol, and which seat an agent of a log takes in a conversation.

use std::sync::Arc;

use ahash::AHashMap;

use super::directory::Agent;
use crate::conformance::Seat;
use crate::data::{MOST_INSTANCES, Vocabulary};
use crate::model::{Block, Construct, Design, Entry, Expression, Form, Ident, Shape};
use crate::source::{Diagnostic, Name, Span};

/// For each agent, type and role of a design, how many agents it stands for.
pub(super) struct Declared<'d> {
    vocabulary: Vocabulary<'d>,
    counts: AHashMap<Name, u32>,
}

impl<'d> Declared<'d> {
    pub fn new(design: &'d Design) -> Result<Self, Diagnostic> {
        let vocabulary = Vocabulary::new(design, design.agents.iter().map(|it| (it.name, it.counts.first())), [])?;
        let mut counts = AHashMap::new();
        for (agent, kind) in design.agents.iter().zip(&vocabulary.agents) {
            let roles = agent.roles.iter().filter(|role| role.name != agent.name.name);
            roles.chain([&agent.name]).for_each(|it| *counts.entry(it.name).or_default() += kind.count as u32);
        }
        Ok(Self { vocabulary, counts })
    }
}

pub(super) struct Role {
    pub name: Ident,
    /// How many instances it has, or has at least. It has none if it is no type.
    pub count: Option<u32>,
    /// Whether it has as many instances as take part in a conversation.
    pub grows: bool,
    /// Whether an arrow has it as a plain participant.
    pub is_bare: bool,
    /// Whether the protocol names instances by number. Otherwise they are alike, and sit down in order of arrival.
    pub is_numbered: bool,
    /// Whether `each` or `some` goes over it.
    pub is_quantified: bool,
    /// Whether the design or the log has an agent for it by name, so that no stranger plays it.
    pub is_named: bool,
    /// The first strangers that have played it.
    pub strangers: Vec<Arc<Agent>>,
}

/// An arrow as written, with its ends as positions among the roles.
pub(super) struct Written {
    pub message: Name,
    pub roles: [u32; 2],
    pub span: Span,
}

/// The agents of a conversation.
pub(super) type Cast = smallvec::SmallVec<[(Seat, Arc<Agent>); 3]>;

/// The roles and the arrows of a script.
pub(super) fn survey(script: &Block<Entry>, declared: &Declared) -> (Vec<Role>, Vec<Written>) {
    let (roles, positions, arrows, bound) = Default::default();
    let mut survey = Survey { declared, roles, positions, arrows, bound };
    survey.block(script);
    for role in survey.roles.iter_mut().filter(|role| role.count.is_some()) {
        let count = declared.counts.get(&role.name.name).copied();
        (role.count, role.grows) = (count.or(role.count), count.is_none() && (role.is_quantified || role.is_bare));
    }
    (survey.roles, survey.arrows)
}

struct Survey<'a> {
    declared: &'a Declared<'a>,
    roles: Vec<Role>,
    positions: AHashMap<Name, usize>,
    arrows: Vec<Written>,
    bound: Vec<(Name, Ident)>,
}

impl Survey<'_> {
    fn block(&mut self, block: &Block<Entry>) {
        for step in block {
            let outer = self.bound.len();
            match &step.shape {
                &Shape::Leaf(Entry::Arrow { from, to, name }) => {
                    let roles = [from, to].map(|end| self.end(end));
                    self.arrows.push(Written { message: name, roles, span: step.span });
                }
                Shape::Derived(construct, _) => self.construct(construct),
                _ => {}
            }
            step.shape.regions().iter().for_each(|region| self.block(region));
            self.bound.truncate(outer);
        }
    }

    fn end(&mut self, end: Ident) -> u32 {
        let kind = self.bound.iter().rfind(|it| it.0 == end.name).map(|it| it.1);
        let at = self.role(kind.unwrap_or(end));
        self.roles[at].is_bare |= kind.is_none();
        at as u32
    }

    fn construct(&mut self, construct: &Construct) {
        let Some((name, kind)) = construct.bound_type() else { return };
        construct.expressions().into_iter().for_each(|it| self.numbered(it));
        // A `some` needs one that it does not leave out.
        let least = if let Construct::Some(it) = construct { 1 + it.except.len() as u32 } else { 1 };
        self.kind(kind, least).is_quantified |= !matches!(construct, Construct::Let(..));
        self.bound.push((name, kind));
    }

    /// What is wrong with the number is said when the pattern is made.
    fn numbered(&mut self, expression: &Expression) {
        let Form::Path(path) = &expression.form else { return };
        let Some(index) = &path[0].index else { return };
        let number = self.declared.vocabulary.count(index, 1..=MOST_INSTANCES, "").unwrap_or(1);
        self.kind(path[0].name, number as u32).is_numbered = true;
    }

    fn kind(&mut self, name: Ident, least: u32) -> &mut Role {
        let at = self.role(name);
        self.roles[at].count = self.roles[at].count.max(Some(least));
        &mut self.roles[at]
    }

    fn role(&mut self, name: Ident) -> usize {
        *self.positions.entry(name.name).or_insert_with(|| {
            let is_named = self.declared.counts.contains_key(&name.name);
            let (count, grows, is_bare, is_numbered, is_quantified, strangers) = Default::default();
            self.roles.push(Role { name, count, grows, is_bare, is_numbered, is_quantified, is_named, strangers });
            self.roles.len() - 1
        })
    }
}

impl Role {
    pub fn admits(&self, agent: &Agent) -> bool {
        match agent.plays.contains(&self.name.name) {
            true => !self.is_numbered || agent.number.is_some(),
            false => agent.is_stranger() && !self.is_named && !self.is_numbered,
        }
    }

    /// The seat that an admitted agent has or can take beside the `seated`, and whether it has it already.
    pub fn seat<'a>(
        &self,
        role: u32,
        agent: &Agent,
        seated: impl Iterator<Item = (Seat, &'a Agent)>,
    ) -> Option<(Seat, bool)> {
        let mut taken = 0;
        for (seat, other) in seated {
            match (other == agent, seat.role == role) {
                (true, true) => return Some((seat, true)),
                (true, false) if agent.is_stranger() => return None,
                (_, is_alike) => taken += u32::from(is_alike),
            }
        }
        let number = if self.is_numbered { agent.number? } else { taken + 1 };
        (number > 0 && (self.grows || number <= self.count.unwrap_or(1))).then_some((Seat { role, number }, false))
    }
}
