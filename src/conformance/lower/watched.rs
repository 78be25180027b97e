//! What a lowering keeps and shows besides the tokens, for those who follow single executions.

use fixedbitset::FixedBitSet;
use smallvec::smallvec;

use super::builder::{Builder, Next};
use super::calls::Context;
use super::{Deed, Meaning};
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{BodyId, InboxId, SiteId};
use crate::system::{Effect, PlaceId, Transition};

/// What becomes of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::conformance) enum Stage {
    Started,
    Completed,
    Failed,
}

/// The default is that of an ordinary check, and adds nothing to its net.
#[derive(Clone, Default)]
pub(in crate::conformance) struct Watched {
    /// The statements that stay, whether or not they can affect a token.
    pub sites: FixedBitSet,
    /// For each [`Stage`], the bodies at which it is a transition.
    stages: [FixedBitSet; 3],
    /// The inboxes at which it is a transition that a delivery fails and no plan waits for it.
    pub failures: FixedBitSet,
    /// Whether retries, and failures in a `par`, have deeds of their own.
    pub(super) is_on: bool,
}

impl Watched {
    /// Nothing yet.
    pub fn new() -> Self {
        Self { is_on: true, ..Self::default() }
    }

    pub fn add_sites(&mut self, sites: impl IntoIterator<Item = SiteId>) {
        self.sites.extend(sites);
    }

    /// A plan ends as its last statement runs, so to watch that keeps all its statements, and those of its subgoals.
    pub fn add_stage(&mut self, graph: &PlanGraph, stage: Stage, bodies: impl IntoIterator<Item = BodyId>) {
        let (index, mut open) = (graph.wiring.index, Vec::from_iter(bodies));
        self.stages[stage as usize].extend(open.iter().copied());
        let mut kept = FixedBitSet::with_capacity(if stage == Stage::Started { 0 } else { index.bodies.len() });
        while let Some(body) = open.pop().filter(|_| stage != Stage::Started) {
            if !kept.put(body) {
                let sites = index.bodies[body].sites.clone();
                open.extend(graph.wiring.plans_on(sites.clone().filter_map(|site| index.achieved(site))));
                self.add_sites(sites);
            }
        }
    }

    fn has(&self, body: BodyId, stage: Stage) -> bool {
        self.stages[stage as usize][body]
    }

    /// The bodies that count on its account, besides those of its statements.
    pub(super) fn bodies<'a>(&'a self, graph: &'a PlanGraph) -> impl Iterator<Item = BodyId> {
        self.stages.iter().flat_map(FixedBitSet::ones).chain(graph.wiring.plans_on(self.failures.ones()))
    }

    fn keeps(&self, deed: Deed) -> bool {
        match deed {
            Deed::Statement(site, _) => self.sites[site],
            _ => deed.is_consequence(),
        }
    }
}

impl Builder<'_, '_> {
    /// Lowers a body from its entry on.
    pub(super) fn body(&mut self, entry: PlaceId, context: &Context) {
        let (body, watched) = (&self.graph.wiring.index.bodies[context.body], &self.relevance.watched);
        let mut inside = std::borrow::Cow::Borrowed(context);
        if watched.has(context.body, Stage::Completed) {
            inside.to_mut().call.returns = Some(self.end(Stage::Completed, context.call.returns, context));
        }
        if watched.has(context.body, Stage::Failed) && body.can_fail {
            inside.to_mut().call.fails = Some(self.end(Stage::Failed, context.call.fails, context));
        }
        let first = self.block(&body.steps, inside.call.returns, &inside);
        match watched.has(context.body, Stage::Started) {
            true => self.show(entry, Stage::Started, first, context),
            false => self.go(entry, first),
        }
    }

    fn end(&mut self, stage: Stage, next: Next, context: &Context) -> PlaceId {
        let here = self.within(context);
        self.show(here, stage, next, context);
        here
    }

    fn show(&mut self, here: PlaceId, stage: Stage, next: Next, context: &Context) {
        let step =
            self.made(smallvec![here], next.into_iter().collect(), Effect::Hidden, Deed::Plan(context.body, stage));
        self.push(context.while_alive(step));
    }

    /// Where a delivery that no plan waits for goes if it fails.
    pub(super) fn unhandled(&mut self, inbox: InboxId) -> Next {
        if self.relevance.watched.failures[inbox] && !self.unhandled.contains_key(&inbox) {
            let here = self.place(Meaning::Choosing(inbox), false);
            self.transition(smallvec![here], smallvec![], Effect::Hidden, Deed::Unhandled(inbox));
            self.unhandled.insert(inbox, here);
        }
        self.unhandled.get(&inbox).copied()
    }

    /// `deed`, unless this is an ordinary check, to which it is mere control.
    pub(super) fn if_watched(&self, deed: Deed) -> Deed {
        if self.relevance.watched.is_on { deed } else { Deed::Control }
    }

    /// The places from which a transition that is watched takes its thread.
    pub(super) fn watched_places(&self) -> Vec<usize> {
        let watched = &self.relevance.watched;
        let is_kept = |transition: &&Transition| watched.keeps(self.deeds[transition.origin as usize]);
        let transitions = if watched.is_on { &self.net.transitions[..] } else { &[] };
        transitions.iter().filter(is_kept).map(|transition| transition.inputs[0] as usize).collect()
    }
}
