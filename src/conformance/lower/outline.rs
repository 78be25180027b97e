//! The plan graph as reductions see it, and what their marks mean for the design's plans and statements.

use ahash::AHashMap;
use fixedbitset::FixedBitSet;

use super::relevance::Relevance;
use crate::conformance::graph::{PlanGraph, Way};
use crate::conformance::index::{AgentId, BodyId, InboxId, SiteId, Verb};
use crate::model::{Shape, Step};
use crate::reduce::{self, Event, EventId, Plan, Posts, Reductions};
use crate::source::Name;

pub(super) struct Outline<'a> {
    pub graph: reduce::PlanGraph,
    source: &'a PlanGraph<'a>,
    /// The body of each plan, in order.
    pub bodies: Vec<BodyId>,
    events: AHashMap<Occurrence, EventId>,
    /// Each statement that has one way, with its event.
    statements: Vec<(SiteId, EventId)>,
}

/// What tells one event from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Occurrence {
    Delivered(InboxId),
    /// No plan and no wait takes it, at the agent that gets it or does it.
    Untaken(Name, AgentId),
}

/// The parts of the design whose hidden steps are to be taken out of the net.
#[derive(Default)]
pub(super) struct Dropped {
    pub plans: FixedBitSet,
    pub statements: FixedBitSet,
    /// The plans on a dropped event, which begin as it would have been posted.
    pub beginnings: FixedBitSet,
}

impl<'a> Outline<'a> {
    pub fn new(source: &'a PlanGraph<'a>, relevance: &Relevance, reductions: &Reductions) -> Self {
        let (index, bodies) = (source.wiring.index, Vec::from_iter(source.bodies.ones()));
        let events = AHashMap::with_capacity(bodies.len());
        let mut outline = Self { graph: reduce::PlanGraph::default(), source, bodies, events, statements: Vec::new() };
        let given = source.environment.gifts.iter().map(|&(_, inbox)| inbox);
        for inbox in source.entry_sets.iter().flatten().copied().chain(given) {
            let id = outline.event(Occurrence::Delivered(inbox));
            let event = &mut outline.graph.events[id];
            (event.is_relevant, event.is_from_outside, event.is_idle) = (true, true, false);
        }
        for id in source.bodies.ones() {
            let body = &index.bodies[id];
            let mut waits_or_loops =
                index.sites[body.sites.clone()].iter().any(|site| site.verb == Verb::Wait || !site.verb.has_event());
            let posts = outline.block(&body.steps, relevance, &mut waits_or_loops);
            let (is_start, is_idle) = (body.plan.is_none(), !relevance.bodies[id]);
            outline.graph.plans.push(Plan { posts, is_start, waits_or_loops, is_idle, is_dropped: false });
        }
        reductions.iter().for_each(|reduction| reduction.reduce_plan_graph(&mut outline.graph));
        outline
    }

    pub fn dropped(&self) -> Dropped {
        let index = self.source.wiring.index;
        let [mut plans, mut beginnings] = [(); 2].map(|()| FixedBitSet::with_capacity(index.bodies.len()));
        let mut statements = FixedBitSet::with_capacity(index.sites.len());
        let marked = self.graph.plans.iter().zip(&self.bodies).filter(|(plan, _)| plan.is_dropped);
        plans.extend(marked.map(|(_, &body)| body));
        let handlers = self.graph.events.iter().filter(|event| event.is_dropped).flat_map(|event| &event.handlers);
        beginnings.extend(handlers.filter_map(|&plan| self.bodies.get(plan).copied()));
        let is_dropped = |event: EventId| self.graph.events.get(event).is_some_and(|event| event.is_dropped);
        statements.extend(self.statements.iter().filter(|(_, event)| is_dropped(*event)).map(|(site, _)| *site));
        Dropped { plans, statements, beginnings }
    }

    /// For each event, the agent that gets it or does it, and its name.
    pub fn occurrences(&self) -> Vec<(AgentId, Name)> {
        let inboxes = &self.source.wiring.index.inboxes;
        let mut events = Vec::from_iter(&self.events);
        events.sort_unstable_by_key(|&(_, id)| id);
        let parts = events.into_iter().map(|(&occurrence, _)| match occurrence {
            Occurrence::Delivered(inbox) => (inboxes[inbox].agent, inboxes[inbox].name),
            Occurrence::Untaken(name, agent) => (agent, name),
        });
        parts.collect()
    }

    fn block(&mut self, block: &[Step<SiteId>], relevance: &Relevance, loops: &mut bool) -> Posts {
        let mut step = |step: &Step<SiteId>| {
            *loops |= matches!(step.shape, Shape::Loop(_) | Shape::Forever(_));
            let regions = step.shape.regions().iter().map(|region| self.block(region, relevance, loops));
            match step.shape {
                Shape::Leaf(site) => self.statement(site, relevance),
                Shape::Alt(_) => Posts::OneOf(regions.collect()),
                Shape::Opt(_) => Posts::OneOf(regions.chain([Posts::All(Vec::new())]).collect()),
                _ => Posts::All(regions.collect()),
            }
        };
        match block {
            [only] => step(only),
            _ => Posts::All(block.iter().map(step).collect()),
        }
    }

    fn statement(&mut self, id: SiteId, relevance: &Relevance) -> Posts {
        let (site, ways) = (&self.source.wiring.index.sites[id], self.source.wiring.ways(id));
        if !site.verb.has_event() {
            return Posts::All(Vec::new());
        }
        let mut post = |way: &Way| {
            let untaken = Occurrence::Untaken(site.name, way.to.unwrap_or(site.agent));
            let id = self.event(way.inbox.map_or(untaken, Occurrence::Delivered));
            let event = &mut self.graph.events[id];
            event.is_achieved |= site.verb == Verb::Achieve;
            event.is_relevant |= event.is_achieved || way.label.is_some() || ways.len() > 1;
            event.is_idle &= !relevance.has(way);
            id
        };
        match &ways[..] {
            [only] => {
                let event = post(only);
                self.statements.push((id, event));
                Posts::Event(event)
            }
            _ => Posts::OneOf(ways.iter().map(post).map(Posts::Event).collect()),
        }
    }

    fn event(&mut self, occurrence: Occurrence) -> EventId {
        *self.events.entry(occurrence).or_insert_with(|| {
            let mut event = Event { is_idle: true, ..Event::default() };
            if let Occurrence::Delivered(inbox) = occurrence {
                let inbox = &self.source.wiring.index.inboxes[inbox];
                event.handlers = inbox.plans.iter().filter_map(|plan| self.bodies.binary_search(plan).ok()).collect();
                event.is_relevant = inbox.waits.iter().any(|&wait| self.source.has(wait));
            }
            self.graph.events.push(event);
            self.graph.events.len() - 1
        })
    }
}
