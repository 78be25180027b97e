//! The plan graph of one check: what each statement does there, how a run opens, and what can come round again.

mod conversations;
mod cycles;
mod entries;
mod environment;
mod gates;
mod wiring;

pub(super) use cycles::Cycles;
pub(super) use environment::Environment;
pub(super) use gates::Gate;
pub(super) use wiring::{Way, Wiring};

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::index::{BodyId, InboxId, SiteId, Verb};
use super::{Loops, Settings};
use crate::engine::Label;
use crate::monitor::{Monitor, Pattern};
use crate::source::Diagnostic;
use conversations::{Conversation, Openings};

/// The plans that one check runs, and how they begin.
pub(super) struct PlanGraph<'a> {
    pub wiring: Wiring<'a>,
    pub environment: Environment,
    /// The `start` blocks that run.
    pub starts: Vec<BodyId>,
    /// The sets of entries, one of which may open a run.
    pub entry_sets: Vec<Vec<InboxId>>,
    /// Whether a run may also open with no entry.
    pub opens_bare: bool,
    /// Whether the environment has a first token to give.
    pub opens_from_outside: bool,
    /// One for each of several conversations that can open both from outside and by an entry.
    pub gates: Vec<Gate>,
    /// Whether one of several conversations may allow an outside token when it is already complete.
    pub has_spare_gifts: bool,
    /// Those of several conversations that must begin, although their references accept the empty sequence.
    pub must_begin: Vec<usize>,
    /// For each of several conversations, the plan graph of its own check, unless that is an error.
    pub alone: Vec<Option<PlanGraph<'a>>>,
    /// The plans and `start` blocks that can be reached.
    pub bodies: FixedBitSet,
    pub cycles: Cycles,
    /// The plans that a loop or a cycle, of the design or of the reference, can start any number of times.
    pub recurring: FixedBitSet,
    /// Whether the reference, or one of those side by side, is held again and again.
    pub is_repeated: bool,
    /// The same, for each conversation.
    pub are_repeated: Vec<bool>,
}

impl<'a> PlanGraph<'a> {
    /// `may_stay_idle` says of each conversation side by side whether it need not begin.
    pub fn new(mut wiring: Wiring<'a>, may_stay_idle: &[bool], settings: &Settings) -> Result<Self, Diagnostic> {
        let (index, all) = (wiring.index, Conversation::all(&wiring)?);
        let first = Vec::from_iter(BTreeSet::from_iter(all.iter().flat_map(|it| it.first.iter().copied())));
        let environment = Environment::new(&wiring, &first);
        let mut starts = wiring.starts();
        let given = || environment.gifts.iter().map(|&(_, inbox)| inbox);
        let always = wiring.downstream(starts.iter().copied().chain(wiring.plans_on(given())));
        let are_bare = Vec::from_iter(all.iter().map(|it| it.opens_bare(&wiring, &environment, &starts)));
        let Openings { entry_sets, is_bare: opens_bare, entries } = if settings.from.is_empty() {
            conversations::openings(&wiring, &all, &are_bare, &always)?
        } else {
            let entry_sets = vec![entries::named(index, &settings.from)?];
            Openings { entry_sets, is_bare: !are_bare.contains(&false), entries: vec![Vec::new(); all.len()] }
        };
        let mut bodies = wiring.downstream(wiring.plans_on(entry_sets.iter().flatten().copied()));
        if opens_bare || !entry_sets.is_empty() {
            bodies.union_with(&always);
        } else {
            starts.clear();
        }

        let cycles = Cycles::new(&wiring, &bodies);
        let mut recurring = FixedBitSet::with_capacity(index.bodies.len());
        let mut are_repeated = vec![false; all.len()];
        if settings.loops == Loops::Exact {
            recurring = cycles.downstream(&wiring, &bodies);
            let recurs = |site: SiteId| {
                let site = &index.sites[site];
                bodies[site.body] && (site.in_loop.is_some() || recurring[site.body])
            };
            are_repeated = all.iter().map(|it| it.is_repeated(&wiring, &environment, recurs)).collect();
            if are_repeated.contains(&true) || wiring.tokens.pattern.spread().is_none() {
                recurring.union_with(&wiring.downstream(wiring.plans_on(given())));
            }
        }
        let is_repeated = are_repeated.contains(&true);
        let (opens_from_outside, mut gates) = (first.iter().any(|&label| environment.gives(label)), Vec::new());
        let may_go_on = |(it, &is_repeated): (&Conversation, _)| it.may_go_on_from_outside(&environment, is_repeated);
        let has_spare_gifts = all.len() > 1 && all.iter().zip(&are_repeated).any(may_go_on);
        let mut must_begin = Vec::new();
        if all.len() > 1 {
            let mut regions = Vec::new();
            for (at, (it, entries)) in all.iter().zip(entries).enumerate() {
                gates.extend(Gate::of(it, entries, &all, (&wiring, &environment))?);
                regions.push(it.region(are_repeated[at], may_stay_idle[at]));
                must_begin.extend((it.accepts_silence() && !may_stay_idle[at]).then_some(at));
            }
            wiring.tokens.pattern = Pattern::Par(regions);
        }
        Ok(Self {
            wiring,
            environment,
            starts,
            entry_sets,
            opens_bare,
            opens_from_outside,
            gates,
            has_spare_gifts,
            must_begin,
            alone: Vec::new(),
            bodies,
            cycles,
            recurring,
            is_repeated,
            are_repeated,
        })
    }

    /// Whether several conversations run side by side. The tokens' pattern then repeats each one that is repeated.
    pub fn is_together(&self) -> bool {
        self.wiring.conversations.len() > 1
    }

    /// What the monitor follows.
    pub fn pattern(&self) -> Pattern {
        let round = self.wiring.tokens.pattern.clone();
        if self.is_repeated && !self.is_together() {
            Pattern::Loop(Box::new(Pattern::Round(Box::new(round))))
        } else {
            round
        }
    }

    pub fn monitor(&self) -> Monitor {
        Monitor::new(&self.pattern()).requiring(&self.must_begin)
    }

    /// The pattern of each conversation: its region, or the whole if it is the only one.
    pub fn regions(&self) -> &[Pattern] {
        let whole = &self.wiring.tokens.pattern;
        if self.is_together() { whole.parts() } else { std::slice::from_ref(whole) }
    }

    /// Whether a conversation must fall silent to pass, and has a loop that lets it go on for ever instead.
    pub fn may_never_fall_silent(&self, conversation: usize) -> bool {
        !self.are_repeated[conversation] && self.regions()[conversation].spread().is_none()
    }

    /// Whether the reference may allow an outside token any number of times.
    pub fn gives_without_end(&self) -> bool {
        self.is_repeated || self.wiring.tokens.pattern.spread().is_none()
    }

    /// The triggers that open a run, each as `Agent.Trigger`.
    pub fn entry_names(&self) -> Vec<String> {
        let (index, entries) = (self.wiring.index, BTreeSet::from_iter(self.entry_sets.iter().flatten()));
        let entries = entries.into_iter().map(|&entry| &index.inboxes[entry]);
        entries.map(|it| format!("{}.{}", index.agent_name(it.agent), index.spelling(it.name))).collect()
    }

    /// The statements of the plan graph.
    pub fn sites(&self) -> impl Iterator<Item = SiteId> {
        self.bodies.ones().flat_map(|body| self.wiring.index.bodies[body].sites.clone())
    }

    pub fn has(&self, site: SiteId) -> bool {
        self.bodies[self.wiring.index.sites[site].body]
    }

    /// The statements of the plan graph that can deliver to this inbox.
    pub fn deliverers(&self, inbox: InboxId) -> impl Iterator<Item = SiteId> {
        self.wiring.deliverers_among(inbox, |site| self.has(site))
    }

    /// The statements of the plan graph that make one of `labels`, or can start a plan that leads to one.
    pub fn leading_to(&self, labels: impl IntoIterator<Item = Label>) -> FixedBitSet {
        let makers = labels.into_iter().flat_map(|label| self.wiring.makers_among(label, |site| self.has(site)));
        self.wiring.upstream(makers, |site| self.has(site), |_| true)
    }

    /// Whether another conversation is taken to serve this `wait`.
    pub fn is_served_elsewhere(&self, wait: SiteId) -> bool {
        let Wiring { index, library, tokens, .. } = &self.wiring;
        let site = &index.sites[wait];
        debug_assert_eq!(site.verb, Verb::Wait);
        // Where this conversation delivers the event, a wait for another sender's really blocks.
        let mut from_anyone = index.inboxes_of(site.agent, site.name).flat_map(|it| self.deliverers(it));
        let is_percept = index.declared_percepts.contains(&site.name) || library.has_percept(site.name);
        !tokens.names(site.name)
            && from_anyone.next().is_none()
            && (is_percept || index.awaited(wait).any(|it| self.wiring.deliverers(it).next().is_some()))
    }
}
