//! The plans of one check and the events between them, as plain data.

use petgraph::graph::{DiGraph, NodeIndex};

/// A position in [`PlanGraph::plans`].
pub type PlanId = usize;

/// A position in [`PlanGraph::events`].
pub type EventId = usize;

/// Which plans post which events, and which plans handle them.
///
/// A reduction marks what it drops and leaves the links as they are, so a long chain is never copied. The graph is
/// read through what is dropped. A check heeds the marks alone: it takes the hidden steps of dropped plans and events
/// out of its net wherever they are certain to happen, so that no mark can change an answer.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlanGraph {
    /// The plans and `start` blocks that can be reached.
    pub plans: Vec<Plan>,
    /// What they post, send, do or realise, and what comes from outside. An event is one for each agent that gets it.
    pub events: Vec<Event>,
    /// Whether all that can affect no token is left out.
    pub drops_idle_work: bool,
}

/// A plan or a `start` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// What it makes occur.
    pub posts: Posts,
    /// Whether it is a `start` block, which runs with no trigger.
    pub is_start: bool,
    /// Whether it has a `wait`, a `loop` or a `forever`.
    pub waits_or_loops: bool,
    /// Whether it can affect no token.
    pub is_idle: bool,
    /// Whether its triggers are linked past it, to the plans that handle what it posts.
    pub is_dropped: bool,
}

/// Something that occurs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Event {
    /// The plans of which it starts one.
    pub handlers: Vec<PlanId>,
    /// Whether it does more than start a plan: it is a token, an entry or an outside token, a `wait` or an `achieve`
    /// needs it, or its statement chooses between it and other events.
    pub is_relevant: bool,
    /// Whether it is an entry or an outside token.
    pub is_from_outside: bool,
    /// Whether some plan waits for the end of its handler.
    pub is_achieved: bool,
    /// Whether it can affect no token.
    pub is_idle: bool,
    /// Whether what its handler posts is given to the plans that post it.
    pub is_dropped: bool,
}

/// The events of a plan's body. A loop stands for one round.
#[derive(Clone, Debug)]
pub enum Posts {
    /// This event.
    Event(EventId),
    /// All of these, in order or side by side.
    All(Vec<Posts>),
    /// Exactly one of these.
    OneOf(Vec<Posts>),
}

/// A plan or an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    /// This plan.
    Plan(PlanId),
    /// This event.
    Event(EventId),
}

impl Posts {
    /// Each mention of an event.
    pub fn events(&self) -> impl Iterator<Item = EventId> {
        let mut open = smallvec::SmallVec::<[_; 8]>::from_iter([self]);
        std::iter::from_fn(move || {
            loop {
                match open.pop()? {
                    Posts::Event(event) => return Some(*event),
                    Posts::All(parts) | Posts::OneOf(parts) => open.extend(parts.iter().rev()),
                }
            }
        })
    }

    /// The least and the most that the events of one way through the body weigh together.
    pub fn weigh(&self, weight: &impl Fn(EventId) -> usize) -> (usize, usize) {
        let weigh = |part: &Posts| part.weigh(weight);
        match self {
            Posts::Event(event) => (weight(*event), weight(*event)),
            Posts::All(parts) => parts.iter().map(weigh).fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1)),
            Posts::OneOf(ways) => ways.iter().map(weigh).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0, 0)),
        }
    }
}

impl PlanGraph {
    /// The plans and the irrelevant events, each after all that it leads to through irrelevant events. Those on a
    /// cycle of irrelevant events are left out: dropping them one by one would leave nothing to go round.
    pub fn later_first(&self) -> Vec<Node> {
        let plans = self.plans.len();
        let mut links = DiGraph::<Node, ()>::with_capacity(plans, 0);
        (0..plans).for_each(|plan| _ = links.add_node(Node::Plan(plan)));
        let mut nodes = vec![None; self.events.len()];
        for (id, event) in self.events.iter().enumerate().filter(|(_, event)| !event.is_relevant) {
            let node = *nodes[id].insert(links.add_node(Node::Event(id)));
            event.handlers.iter().for_each(|&plan| _ = links.add_edge(node, NodeIndex::new(plan), ()));
        }
        for (plan, node) in self.plans.iter().zip(links.node_indices()) {
            plan.posts.events().filter_map(|event| nodes[event]).for_each(|event| _ = links.add_edge(node, event, ()));
        }
        let components = petgraph::algo::kosaraju_scc(&links).into_iter();
        components.filter(|nodes| nodes.len() == 1).map(|nodes| links[nodes[0]]).collect()
    }
}
