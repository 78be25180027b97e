//! Which plans can affect a token. The others are not lowered, unless they are spared.

use ahash::AHashSet;
use fixedbitset::FixedBitSet;

use crate::conformance::graph::{PlanGraph, Way};
use crate::conformance::index::{BodyId, InboxId, SiteId, Verb};
use crate::model::{Block, Shape};

pub(super) struct Relevance {
    pub bodies: FixedBitSet,
    /// The inboxes at which a delivery can start such a plan, or serve one of its waits.
    pub inboxes: AHashSet<InboxId>,
    /// Those among them that keep a delivery for a wait.
    pub mailboxes: AHashSet<InboxId>,
    /// The bodies that are lowered with every statement. It has no length where idle work is sliced.
    pub spared: FixedBitSet,
}

impl Relevance {
    /// A body counts if it makes a token, delivers to one that counts, takes what one waits for, or can hold one up.
    pub fn new(graph: &PlanGraph) -> Self {
        let (wiring, index) = (&graph.wiring, graph.wiring.index);
        let can_stall = can_stall(graph);
        let mut relevance = Self {
            bodies: FixedBitSet::with_capacity(index.bodies.len()),
            inboxes: AHashSet::new(),
            mailboxes: AHashSet::new(),
            spared: FixedBitSet::new(),
        };
        let body_of = |site: SiteId| index.sites[site].body;
        let mut open: Vec<BodyId> = graph.sites().filter(|&site| wiring.makes_token(site)).map(body_of).collect();
        while let Some(body) = open.pop() {
            if !graph.bodies[body] || relevance.bodies.put(body) {
                continue;
            }
            let mut inboxes = index.bodies[body].triggers.clone();
            for site in &index.sites[index.bodies[body].sites.clone()] {
                let Some(inbox) = index.inbox(site.agent, site.name) else { continue };
                if site.verb == Verb::Achieve {
                    open.extend(wiring.plans_on([inbox]).filter(|&plan| can_stall[plan]));
                } else if site.verb == Verb::Wait && relevance.mailboxes.insert(inbox) {
                    open.extend(index.inboxes[inbox].waits.iter().copied().map(body_of));
                    inboxes.push(inbox);
                }
            }
            let new = inboxes.into_iter().filter(|&inbox| relevance.inboxes.insert(inbox));
            open.extend(new.flat_map(|inbox| wiring.deliverers(inbox)).map(body_of));
        }
        relevance
    }

    /// With all the work of `spared` besides.
    pub fn sparing(mut self, graph: &PlanGraph, spared: FixedBitSet) -> Self {
        let index = graph.wiring.index;
        let sites = spared.ones().flat_map(|body| &index.sites[index.bodies[body].sites.clone()]);
        let waits = sites.filter(|site| site.verb == Verb::Wait);
        self.mailboxes.extend(waits.filter_map(|site| index.inbox(site.agent, site.name)));
        self.bodies.union_with(&spared);
        Self { spared, ..self }
    }

    /// Whether this way of a statement can affect a token.
    pub fn has(&self, way: &Way) -> bool {
        way.label.is_some() || way.inbox.is_some_and(|inbox| self.inboxes.contains(&inbox))
    }
}

/// The bodies that may never end: by a `wait` that can block, a `forever`, a recursion with no way out, or by achieving such a body.
fn can_stall(graph: &PlanGraph) -> FixedBitSet {
    let (wiring, index) = (&graph.wiring, graph.wiring.index);
    let achievers = |body: BodyId| {
        let deliverers = index.bodies[body].triggers.iter().flat_map(|&inbox| wiring.deliverers(inbox));
        deliverers
            .filter(|&site| index.sites[site].verb == Verb::Achieve && graph.has(site))
            .map(|site| index.sites[site].body)
    };
    // A recursion is a cycle, so plans off the cycles are taken to end; if one does not, that shows below.
    let mut ends = graph.bodies.clone();
    let mut open: Vec<BodyId> = graph.bodies.ones().filter(|&body| graph.cycles.contains(body)).collect();
    open.iter().for_each(|&body| ends.remove(body));
    while let Some(body) = open.pop() {
        let returns = |site: SiteId| {
            let mut plans = wiring.plans_on(wiring.deliveries(site)).peekable();
            index.sites[site].verb != Verb::Achieve || plans.peek().is_none() || plans.any(|plan| ends[plan])
        };
        if !ends[body] && can_end(&index.bodies[body].steps, &returns) {
            ends.insert(body);
            open.extend(achievers(body));
        }
    }
    let stalls_itself = |&body: &BodyId| {
        !ends[body]
            || can_block(&index.bodies[body].steps, &|site| {
                index.sites[site].verb == Verb::Wait && !graph.is_served_elsewhere(site)
            })
    };
    let mut stalls = FixedBitSet::with_capacity(index.bodies.len());
    open.extend(graph.bodies.ones().filter(stalls_itself));
    while let Some(body) = open.pop() {
        if !stalls.put(body) {
            open.extend(achievers(body));
        }
    }
    stalls
}

fn can_end(block: &Block<SiteId>, returns: &impl Fn(SiteId) -> bool) -> bool {
    block.iter().all(|step| match &step.shape {
        Shape::Leaf(site) => returns(*site),
        Shape::Opt(_) => true,
        Shape::Alt(regions) => regions.iter().any(|region| can_end(region, returns)),
        shape => shape.regions().iter().all(|region| can_end(region, returns)),
    })
}

fn can_block(block: &Block<SiteId>, is_wait: &impl Fn(SiteId) -> bool) -> bool {
    block.iter().any(|step| match &step.shape {
        Shape::Leaf(site) => is_wait(*site),
        Shape::Forever(_) => true,
        shape => shape.regions().iter().any(|region| can_block(region, is_wait)),
    })
}
