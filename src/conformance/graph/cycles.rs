//! The cycles of plans in a plan graph.

use ahash::AHashMap;
use fixedbitset::FixedBitSet;
use petgraph::graphmap::DiGraphMap;

use super::Wiring;
use crate::conformance::index::{BodyId, SiteId};

pub(in crate::conformance) struct Cycles {
    /// For each plan that can lead to itself, a number that it shares with the plans on the way.
    components: AHashMap<BodyId, usize>,
}

impl Cycles {
    pub fn new(wiring: &Wiring, bodies: &FixedBitSet) -> Self {
        // Inboxes are nodes too, after the bodies, so that many senders and many plans do not multiply.
        let inbox_node = |inbox| bodies.len() + inbox;
        let mut graph = DiGraphMap::<usize, (), ahash::RandomState>::default();
        for body in bodies.ones() {
            graph.extend(wiring.outbox(body).map(|inbox| (body, inbox_node(inbox))));
            graph.extend(wiring.index.bodies[body].triggers.iter().map(|&inbox| (inbox_node(inbox), body)));
        }
        let cyclic = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|nodes| nodes.len() > 1);
        let members = cyclic.zip(0..).flat_map(|(nodes, number)| nodes.into_iter().map(move |node| (node, number)));
        Self { components: members.filter(|&(node, _)| node < bodies.len()).collect() }
    }

    pub fn contains(&self, body: BodyId) -> bool {
        self.components.contains_key(&body)
    }

    /// Whether each of the two plans can lead to the other.
    pub fn join(&self, one: BodyId, other: BodyId) -> bool {
        self.components.get(&one).is_some_and(|component| self.components.get(&other) == Some(component))
    }

    /// The plans that are on a cycle, or that a cycle or a loop in `bodies` leads to.
    pub fn downstream(&self, wiring: &Wiring, bodies: &FixedBitSet) -> FixedBitSet {
        let sites = bodies.ones().flat_map(|body| wiring.index.bodies[body].sites.clone());
        let looped =
            sites.filter(|&site| wiring.index.sites[site].in_loop.is_some()).flat_map(|site| wiring.deliveries(site));
        wiring.downstream(wiring.plans_on(looped).chain(self.components.keys().copied()))
    }

    /// The statements along a shortest cycle through a plan that is on one, beginning with the plan's own.
    pub fn through(&self, wiring: &Wiring, plan: BodyId) -> Vec<SiteId> {
        let mut started_by = AHashMap::<BodyId, SiteId>::new();
        let mut queue = std::collections::VecDeque::from([plan]);
        while let Some(body) = queue.pop_front().filter(|_| !started_by.contains_key(&plan)) {
            for site in wiring.index.bodies[body].sites.clone() {
                for next in wiring.plans_on(wiring.deliveries(site)).filter(|&next| self.join(plan, next)) {
                    started_by.entry(next).or_insert_with(|| (queue.push_back(next), site).1);
                }
            }
        }
        let before = |&site: &SiteId| {
            Some(wiring.index.sites[site].body).filter(|&body| body != plan).map(|body| started_by[&body])
        };
        let mut cycle: Vec<SiteId> = std::iter::successors(started_by.get(&plan).copied(), before).collect();
        cycle.reverse();
        cycle
    }
}
