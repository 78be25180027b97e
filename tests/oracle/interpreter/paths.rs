//! What can be reached by following statements and triggers, as written: no wait blocks the way.

use std::collections::BTreeSet;

use super::graph::reach;
use super::program::{Address, Effect, Node, NodeId, Program};
use super::term::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Trigger(Address),
    Node(NodeId),
}

pub type Places = BTreeSet<Place>;

impl Program {
    /// A trigger leads to the statements of its plans, a block to those inside it, and a statement to what it
    /// delivers. Nothing leads to the statement after it.
    pub fn leads_to(&self, place: Place) -> Vec<Place> {
        let nodes: Vec<&NodeId> = match place {
            Place::Trigger(trigger) => self.plans_on(trigger).iter().flat_map(|plan| &plan.body).collect(),
            Place::Node(node) => match &self.nodes[node] {
                Node::Do { .. } | Node::Wait(_) => return self.deliveries(&[place]).map(Place::Trigger).collect(),
                Node::Par(regions) => regions.iter().flatten().collect(),
                Node::Choice(branches) => branches.iter().flat_map(|branch| &branch.body).collect(),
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
            Some(Node::Wait(address)) => Some(*address),
            _ => None,
        };
        places.iter().filter_map(awaited).collect()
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

    fn node_at(&self, place: Place) -> Option<&Node> {
        match place {
            Place::Node(node) => Some(&self.nodes[node]),
            Place::Trigger(_) => None,
        }
    }
}
