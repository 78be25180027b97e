//! Diagrams of nodes and edges.

use super::Caption;

/// A position in [`Graph::nodes`].
pub type NodeId = usize;

/// Nodes and edges, perhaps in lanes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Graph {
    /// The name of each lane. Either every node has a lane, or none has.
    pub lanes: Vec<String>,
    /// The nodes.
    pub nodes: Vec<Node>,
    /// The edges.
    pub edges: Vec<Edge>,
    /// How to read it, and what it leaves out.
    pub remarks: Vec<String>,
}

/// A node of a [`Graph`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// What sort of thing it is.
    pub shape: Shape,
    /// What it says.
    pub caption: Caption,
    /// A position in [`Graph::lanes`].
    pub lane: Option<usize>,
}

/// The sorts of node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// A plan, or an action of an activity diagram: a box with round corners.
    Action,
    /// An event or a transition that is hidden: a plain box.
    Event,
    /// One that the reference watches: a shaded box.
    Token,
    /// A place, a state or a goal: a circle, stretched to hold its words.
    Round,
    /// Where an activity begins.
    Initial,
    /// Where it is complete.
    Final,
    /// Where one of its threads ends.
    FlowFinal,
    /// One of the edges out is taken.
    Decision,
    /// One of the edges in is enough.
    Merge,
    /// All edges out are taken.
    Fork,
    /// All edges in are awaited. A transition with no name looks the same.
    Join,
}

/// An edge of a [`Graph`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edge {
    /// Where it starts.
    pub from: NodeId,
    /// Where it points.
    pub to: NodeId,
    /// Its label, line by line.
    pub label: Vec<String>,
    /// How it is drawn.
    pub line: Line,
}

/// The sorts of edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Line {
    /// With the flow.
    Solid,
    /// To a plan that waits for an event.
    Dashed,
    /// Against the flow, to the start of a loop.
    Back,
}

impl Shape {
    /// What to call a node that has no room for words.
    pub(crate) fn symbol_name(self) -> Option<&'static str> {
        match self {
            Shape::Action | Shape::Event | Shape::Token | Shape::Round => None,
            Shape::Initial => Some("initial"),
            Shape::Final => Some("final"),
            Shape::FlowFinal => Some("flow final"),
            Shape::Decision => Some("decision"),
            Shape::Merge => Some("merge"),
            Shape::Fork => Some("fork"),
            Shape::Join => Some("join"),
        }
    }
}

impl Graph {
    pub(crate) fn with_legend(legend: &str) -> Self {
        Self { remarks: vec![legend.to_owned()], ..Self::default() }
    }

    pub(crate) fn add(&mut self, shape: Shape, caption: Caption) -> NodeId {
        self.nodes.push(Node { shape, caption, lane: None });
        self.nodes.len() - 1
    }

    pub(crate) fn link(&mut self, from: NodeId, to: NodeId) -> &mut Edge {
        self.edges.push_mut(Edge { from, to, label: Vec::new(), line: Line::Solid })
    }

    /// Gives each node, in order, the lane with this key. Lanes are in the order of their keys.
    pub(crate) fn set_lanes<K: Copy + Ord>(&mut self, keys: &[K], name: impl Fn(K) -> String) {
        let mut lanes = keys.to_vec();
        lanes.sort_unstable();
        lanes.dedup();
        self.nodes.iter_mut().zip(keys).for_each(|(node, key)| node.lane = lanes.binary_search(key).ok());
        self.lanes = lanes.into_iter().map(name).collect();
    }

    /// Keeps these nodes, and the edges between them.
    pub(crate) fn retain(&mut self, is_kept: &[bool]) {
        let mut count = 0;
        let ids = Vec::from_iter(is_kept.iter().map(|&is_kept| (count, count += usize::from(is_kept)).0));
        let mut kept = is_kept.iter();
        self.nodes.retain(|_| kept.next() == Some(&true));
        self.edges.retain(|edge| is_kept[edge.from] && is_kept[edge.to]);
        self.edges.iter_mut().for_each(|edge| (edge.from, edge.to) = (ids[edge.from], ids[edge.to]));
    }

    /// Every node, depth first from the sources, which keeps a chain together.
    pub(crate) fn in_flow_order(&self) -> Vec<NodeId> {
        let mut is_source = vec![true; self.nodes.len()];
        self.edges.iter().for_each(|edge| is_source[edge.to] = false);
        let all = 0..self.nodes.len();
        self.reached_from(all.clone().filter(|&node| is_source[node]).chain(all))
    }

    /// The nodes that `roots` lead to, depth first.
    pub(crate) fn reached_from(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let mut targets = vec![Vec::new(); self.nodes.len()];
        self.edges.iter().rev().for_each(|edge| targets[edge.from].push(edge.to));
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.nodes.len()]);
        for root in roots {
            let mut open = vec![root];
            while let Some(node) = open.pop() {
                if !std::mem::replace(&mut is_seen[node], true) {
                    order.push(node);
                    open.append(&mut targets[node]);
                }
            }
        }
        order
    }
}
