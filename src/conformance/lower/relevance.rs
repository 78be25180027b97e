//! Which plans can affect a token. The others are not lowered, unless they are spared.

use ahash::AHashSet;
use fixedbitset::FixedBitSet;

use super::Watched;
use crate::conformance::graph::{PlanGraph, Way};
use crate::conformance::index::{BodyId, FormulaId, InboxId, SiteId, Verb};
use crate::model::{Block, Shape};

pub(super) struct Relevance {
    pub bodies: FixedBitSet,
    /// The inboxes at which a delivery can start such a plan, or serve one of its waits.
    pub inboxes: AHashSet<InboxId>,
    /// Those among them that keep a delivery for a wait.
    pub mailboxes: AHashSet<InboxId>,
    /// The `set`s whose values can affect a token, or can leave their types.
    pub sets: AHashSet<SiteId>,
    /// The bodies that are lowered with every statement. It has no length where idle work is sliced.
    pub spared: FixedBitSet,
    pub watched: Watched,
}

impl Relevance {
    pub fn new(graph: &PlanGraph) -> Self {
        Self::watching(graph, Watched::default())
    }

    /// A body counts if it makes a token, can make a `range` fault, or is watched. It also does if, for one that counts, it
    /// delivers to it, takes what it waits for, sets what it reads, can hold it up, or can fail so that it runs or fails.
    pub fn watching(graph: &PlanGraph, watched: Watched) -> Self {
        let (wiring, index) = (&graph.wiring, graph.wiring.index);
        let can_stall = can_stall(graph);
        let (inboxes, mailboxes, sets, spared) = Default::default();
        let mut relevance =
            Self { bodies: FixedBitSet::with_capacity(index.bodies.len()), inboxes, mailboxes, sets, spared, watched };
        let body_of = |site: SiteId| index.sites[site].body;
        let may_misstep = |formula: Option<FormulaId>| formula.is_some_and(|formula| index.may_misstep(formula));
        let shows = |&site: &SiteId| {
            relevance.watched.sites[site] || wiring.makes_token(site) || may_misstep(index.sites[site].verb.formula())
        };
        let doubtful = graph.bodies.ones().filter(|&body| may_misstep(index.bodies[body].context));
        let mut open: Vec<BodyId> = graph.sites().filter(shows).map(body_of).chain(doubtful).collect();
        open.extend(relevance.watched.bodies(graph));
        let mut variables = AHashSet::new();
        while let Some(body) = open.pop() {
            if !graph.bodies[body] || relevance.bodies.put(body) {
                continue;
            }
            let (mut inboxes, mut formulas) = (index.bodies[body].triggers.clone(), Vec::new());
            for site in index.bodies[body].sites.clone() {
                let verb = index.sites[site].verb;
                if let Some(inbox) = index.achieved(site) {
                    open.extend(wiring.plans_on([inbox]).filter(|&plan| can_stall[plan]));
                    inboxes.extend(index.inboxes[inbox].can_fail.then_some(inbox));
                } else if verb == Verb::Wait {
                    for inbox in index.awaited(site).filter(|&inbox| relevance.mailboxes.insert(inbox)) {
                        open.extend(index.inboxes[inbox].waits.iter().copied().map(body_of));
                        inboxes.push(inbox);
                    }
                } else if !matches!(verb, Verb::Set(..)) || shows(&site) && relevance.sets.insert(site) {
                    formulas.extend(verb.formula());
                }
            }
            for inbox in inboxes.into_iter().filter(|&inbox| relevance.inboxes.insert(inbox)) {
                open.extend(graph.deliverers(inbox).map(body_of));
                open.extend(wiring.plans_on([inbox]).filter(|&plan| index.bodies[plan].can_fail));
                formulas.extend(wiring.plans_on([inbox]).filter_map(|plan| index.bodies[plan].context));
            }
            while let Some(formula) = formulas.pop() {
                let read = index.reads(formula).into_iter().filter(|&variable| variables.insert(variable));
                for &set in read.flat_map(|variable| index.writers(variable)).filter(|&&set| graph.has(set)) {
                    open.push(body_of(set));
                    formulas.extend(index.sites[set].verb.formula().filter(|_| relevance.sets.insert(set)));
                }
            }
        }
        relevance
    }

    /// With all the work of `spared` besides.
    pub fn sparing(mut self, graph: &PlanGraph, spared: FixedBitSet) -> Self {
        let index = graph.wiring.index;
        let sites = spared.ones().flat_map(|body| index.bodies[body].sites.clone());
        let waits = sites.filter(|&site| index.sites[site].verb == Verb::Wait);
        self.mailboxes.extend(waits.flat_map(|wait| index.awaited(wait)));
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
        let deliverers = index.bodies[body].triggers.iter().flat_map(|&inbox| graph.deliverers(inbox));
        deliverers.filter(|&site| index.sites[site].verb == Verb::Achieve).map(|site| index.sites[site].body)
    };
    // A recursion is a cycle, so plans off the cycles are taken to end; if one does not, that shows below.
    let mut ends = graph.bodies.clone();
    let mut open: Vec<BodyId> = graph.bodies.ones().filter(|&body| graph.cycles.contains(body)).collect();
    open.iter().for_each(|&body| ends.remove(body));
    while let Some(body) = open.pop() {
        let returns = |site: SiteId| {
            let mut plans = wiring.plans_on(wiring.deliveries(site)).peekable();
            let is_free = |plan: BodyId| index.bodies[plan].context.is_none() && !index.bodies[plan].handles_failure;
            index.sites[site].verb != Verb::Achieve
                || plans.peek().is_none()
                || plans.any(|plan| ends[plan] && is_free(plan))
        };
        if !ends[body] && can_end(&index.bodies[body].steps, &returns) {
            ends.insert(body);
            open.extend(achievers(body));
        }
    }
    let stalls_itself = |&body: &BodyId| {
        !ends[body]
            || can_block(&index.bodies[body].steps, &|site| match index.sites[site].verb {
                Verb::Wait => !graph.is_served_elsewhere(site),
                verb => matches!(verb, Verb::Until(_)),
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
