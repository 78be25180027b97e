//! All that following the plans has shown so far. It only grows.

use std::collections::{BTreeMap, BTreeSet};

use ahash::AHashMap;

use super::scope::Scope;
use crate::read::jason::cast::AgentId;
use crate::read::jason::moves::{Choice, EventId, Moves, Remark};
use crate::read::jason::syntax::{Key, Sort};
use crate::read::jason::value::Value;
use crate::source::Span;

#[derive(Default)]
pub(in crate::read::jason) struct Facts {
    /// What each agent does at first.
    pub starts: Vec<Moves>,
    pub events: Vec<Event>,
    pub arrivals: Vec<Arrival>,
    pub beliefs: BTreeMap<(AgentId, Key), Belief>,
    /// The events that have plans, and that neither a statement nor anything outside can raise.
    pub unraised: Vec<EventId>,
    pub(super) variants: AHashMap<(AgentId, Sort, Key), Vec<EventId>>,
    pub(super) arrival_ids: AHashMap<(AgentId, Purpose, Key), usize>,
    /// The variables that each plan of an agent leaves to its sub-plans.
    pub(super) scopes: AHashMap<(AgentId, usize), Scope>,
    pub(super) has_grown: bool,
    /// Whether all that can run has been found, so that what is still unreached is dead.
    pub(super) is_settled: bool,
}

/// All that comes to one event, arrival or belief.
#[derive(Clone, Default)]
pub(in crate::read::jason) struct Inflow {
    /// The namespace and the arguments. There are none until something comes.
    pub fields: Vec<Value>,
    pub source: Value,
    /// Whether it can come twice from one instance.
    pub repeats: bool,
    /// The percept that has led to it, if that is always the same.
    pub percept: Option<u64>,
    /// Each agent that it comes from, with the first statement and event that it came from there.
    pub sites: BTreeMap<AgentId, (Span, Option<EventId>)>,
}

/// The plans on one trigger, for some of the ways in which it comes.
pub(in crate::read::jason) struct Event {
    pub agent: AgentId,
    pub sort: Sort,
    pub key: Key,
    pub variant: Variant,
    pub span: Span,
    pub inflow: Inflow,
    /// The fields once a plan has ended.
    pub results: Vec<Value>,
    /// Whether a plan that waits for it has a failure plan, or is waited for by one that has.
    pub is_guarded: bool,
    pub choices: Vec<Choice>,
    pub handlers: Vec<Choice>,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, PartialEq)]
pub(in crate::read::jason) enum Variant {
    Sent,
    /// A percept, or a goal from Java or an organisation.
    Outside,
    /// The agent's own, with the functors that are known of its fields.
    Own {
        functors: Vec<Option<String>>,
        has_sender: bool,
    },
}

/// What a message is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::read::jason) enum Purpose {
    Tell,
    Signal,
    Untell,
    Achieve,
    Unachieve,
    Ask {
        is_awaited: bool,
    },
    /// An answer that a `.send` waits for.
    Answer,
}

/// Messages of one kind as they reach an agent.
pub(in crate::read::jason) struct Arrival {
    pub agent: AgentId,
    pub purpose: Purpose,
    pub key: Key,
    pub span: Span,
    pub inflow: Inflow,
    /// The ground literals among them, each with the first statement that sends it.
    pub literals: Vec<(Vec<Value>, AgentId, Span)>,
    /// The fields of the answer, if it is a question.
    pub results: Vec<Value>,
    /// Whether the answer may be `false`, for want of a belief.
    pub may_decline: bool,
    pub moves: Moves,
}

/// An agent's beliefs of one key.
#[derive(Default)]
pub(in crate::read::jason) struct Belief {
    pub forms: Vec<Form>,
    /// Whether several may be there at once.
    pub piles_up: bool,
    /// Whether one can go with no other in its place.
    pub is_dropped: bool,
    /// Whether some can go while others stay.
    pub is_whittled: bool,
    /// Whether a condition asks for it.
    pub is_read: bool,
    /// Whether two statements of one agent tell the same literal.
    pub is_retold: bool,
    pub tellers: BTreeSet<AgentId>,
}

/// One ground belief, or all the others of its key.
#[derive(Default)]
pub(in crate::read::jason) struct Form {
    pub inflow: Inflow,
    pub is_ground: bool,
    pub is_initial: bool,
    pub is_removed: bool,
}

impl Purpose {
    /// What a diagram calls a message with this content.
    pub fn message(self, (functor, _): &Key) -> String {
        match self {
            Purpose::Untell => format!("untell {functor}"),
            Purpose::Unachieve => format!("unachieve {functor}"),
            _ => functor.clone(),
        }
    }
}

impl Inflow {
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    pub(super) fn unknown((_, arity): &Key) -> Self {
        Self { fields: vec![Value::any(); arity + 1], source: Value::any(), repeats: true, ..Self::default() }
    }

    /// Says whether anything is new.
    pub(super) fn absorb(&mut self, other: &Inflow) -> bool {
        let before = (self.repeats, self.percept, self.sites.len());
        self.percept = other.percept.filter(|_| self.is_empty() || self.percept == other.percept);
        for (&agent, site) in &other.sites {
            self.repeats |= self.sites.entry(agent).or_insert(*site) != site;
        }
        self.repeats |= other.repeats;
        let has_grown = grow_all(&mut self.fields, &other.fields) | self.source.grow(&other.source);
        has_grown || before != (self.repeats, self.percept, self.sites.len())
    }
}

/// Says whether anything is new.
pub(super) fn grow_all(fields: &mut Vec<Value>, more: &[Value]) -> bool {
    let is_first = fields.len() < more.len();
    fields.resize(fields.len().max(more.len()), Value::default());
    fields.iter_mut().zip(more).fold(is_first, |has_grown, (field, more)| field.grow(more) | has_grown)
}

/// Sets `flag` if `holds`, and says whether that is new.
pub(super) fn raise_flag(flag: &mut bool, holds: bool) -> bool {
    holds && !std::mem::replace(flag, true)
}

impl Facts {
    pub fn variants(&self, agent: AgentId, sort: Sort, key: &Key) -> &[EventId] {
        self.variants.get(&(agent, sort, key.clone())).map_or(&[], Vec::as_slice)
    }

    /// The event, which is made if it is new.
    pub(super) fn event(&mut self, agent: AgentId, sort: Sort, key: &Key, variant: Variant, span: Span) -> EventId {
        let known = self.variants.entry((agent, sort, key.clone())).or_default();
        known.iter().copied().find(|&id| self.events[id].variant == variant).unwrap_or_else(|| {
            let (inflow, results, is_guarded, choices, handlers, remarks) = Default::default();
            let key = key.clone();
            known.push(self.events.len());
            self.events.push(Event {
                agent,
                sort,
                key,
                variant,
                span,
                inflow,
                results,
                is_guarded,
                choices,
                handlers,
                remarks,
            });
            self.has_grown = true;
            self.events.len() - 1
        })
    }

    pub(super) fn arrival(&mut self, agent: AgentId, purpose: Purpose, key: &Key, span: Span) -> &mut Arrival {
        let id = *self.arrival_ids.entry((agent, purpose, key.clone())).or_insert_with(|| {
            let (inflow, literals, results, may_decline, moves) = Default::default();
            self.arrivals.push(Arrival {
                agent,
                purpose,
                key: key.clone(),
                span,
                inflow,
                literals,
                results,
                may_decline,
                moves,
            });
            self.arrivals.len() - 1
        });
        &mut self.arrivals[id]
    }
}
