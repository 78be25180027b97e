//! What can be reached by following statements and triggers, as written: no wait blocks the way.

use std::collections::BTreeSet;

use super::graph::reach;
use super::program::{Address, Effect, Node, NodeId, Program, truths};
use super::scope::Slot;
use super::term::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Trigger(Address),
    Node(NodeId),
}

pub type Places = BTreeSet<Place>;

impl Program<'_> {
    /// A trigger leads to the statements of its plans, a block to those inside it, and a statement to what it
    /// delivers. Nothing leads to the statement after it.
    pub fn leads_to(&self, place: Place) -> Vec<Place> {
        let nodes: Vec<&NodeId> = match place {
            Place::Trigger(trigger) => self.plans_on(trigger).iter().flat_map(|plan| &plan.body).collect(),
            Place::Node(node) => match &self.nodes[node] {
                Node::Par(branches) | Node::Choice(branches) => branches.iter().flat_map(|it| &it.body).collect(),
                _ => return self.deliveries(&[place]).map(Place::Trigger).collect(),
            },
        };
        nodes.into_iter().map(|&node| Place::Node(node)).collect()
    }

    pub fn reach(&self, from: impl IntoIterator<Item = Place>) -> Places {
        reach(from, |place| self.leads_to(place))
    }

    /// What can be reached without going through `barrier`.
    pub fn reach_avoiding(&self, from: Place, barrier: Place) -> Places {
        reach([from], |place| if place == barrier { Vec::new() } else { self.leads_to(place) })
    }

    /// The statements of the plans on a trigger, at any depth.
    pub fn statements_on(&self, trigger: Address) -> Places {
        let inside = |place| self.leads_to(place).into_iter().filter(|it| matches!(it, Place::Node(_)));
        reach([Place::Trigger(trigger)], inside)
    }

    pub fn start_blocks(&self) -> impl Iterator<Item = Place> {
        self.starts.iter().flatten().map(|&node| Place::Node(node))
    }

    pub fn all_statements(&self) -> Places {
        (0..self.nodes.len()).map(Place::Node).collect()
    }

    pub fn triggers(&self) -> impl Iterator<Item = Address> {
        self.handlers.keys().copied()
    }

    /// The tokens that the statements among `places` can make.
    pub fn tokens<'a>(&self, places: impl IntoIterator<Item = &'a Place>) -> BTreeSet<Token> {
        places.into_iter().flat_map(|&place| self.effects(place)).filter_map(|effect| effect.token).collect()
    }

    /// What the statements among `places` can deliver.
    pub fn deliveries<'a>(&self, places: impl IntoIterator<Item = &'a Place>) -> impl Iterator<Item = Address> {
        places.into_iter().flat_map(|&place| self.effects(place)).filter_map(|effect| effect.delivery)
    }

    /// What the statements among `places` wait for.
    pub fn waits(&self, places: &Places) -> BTreeSet<Address> {
        let awaited = |&place| match self.node_at(place) {
            Some(Node::Wait { takes, .. }) => &takes[..],
            _ => &[],
        };
        places.iter().flat_map(awaited).copied().collect()
    }

    /// The variables that the statements among `places` read, or the contexts of the plans on its triggers.
    pub fn variables_read(&self, places: &Places) -> BTreeSet<Slot> {
        let read = |place: &Place| match *place {
            Place::Node(node) => self.reads.get(&node).cloned().unwrap_or_default(),
            Place::Trigger(it) => self.plans_on(it).iter().flat_map(|plan| plan.context_reads.clone()).collect(),
        };
        places.iter().flat_map(read).collect()
    }

    pub fn writes(&self, place: Place) -> Option<Slot> {
        if let Some(Node::Set(slot, _)) = self.node_at(place) { Some(*slot) } else { None }
    }

    /// The event that a statement achieves.
    pub fn achieves(&self, place: Place) -> Option<Address> {
        if let Some(Node::Do { effects, awaits: true, .. }) = self.node_at(place) { effects[0].delivery } else { None }
    }

    /// Whether a `fail` or a context stands in the body, or in what it achieves at any depth.
    pub fn may_meet_failure(&self, body: &[NodeId]) -> bool {
        let awaited = reach(body.iter().copied().map(Place::Node), |place| match self.node_at(place) {
            Some(Node::Do { awaits: false, .. }) => Vec::new(),
            _ => self.leads_to(place),
        });
        awaited.into_iter().any(|place| match place {
            Place::Node(node) => matches!(self.nodes[node], Node::Fail),
            Place::Trigger(it) => self.plans_on(it).iter().any(|plan| plan.context.is_some()),
        })
    }

    /// Whether it is a `fail`, has a condition that the first values rule out, or has a plan that only a failure starts.
    pub fn stops_at_first(&self, place: Place) -> bool {
        let is_false = |truths: Vec<Option<bool>>| truths.iter().all(|&it| it == Some(false));
        let is_ruled_out = |condition| is_false(truths(condition, &self.first_store));
        match place {
            Place::Trigger(it) => self.plans_on(it).iter().any(|plan| plan.on_failure || is_ruled_out(&plan.context)),
            Place::Node(it) => match &self.nodes[it] {
                Node::Until(condition) => is_false(condition(&self.first_store)),
                Node::Choice(branches) => branches.iter().any(|it| is_ruled_out(&it.condition)),
                node => matches!(node, Node::Fail),
            },
        }
    }

    /// Whether the statement makes a token, or delivers to one of `waits`.
    pub fn matters(&self, place: Place, waits: &BTreeSet<Address>) -> bool {
        self.effects(place).iter().any(|it| it.token.is_some() || it.delivery.is_some_and(|to| waits.contains(&to)))
    }

    fn effects(&self, place: Place) -> &[Effect] {
        match self.node_at(place) {
            Some(Node::Do { effects, .. }) => effects,
            _ => &[],
        }
    }

    fn node_at(&self, place: Place) -> Option<&Node<'_>> {
        match place {
            Place::Node(node) => Some(&self.nodes[node]),
            Place::Trigger(_) => None,
        }
    }
}
