//! From the terms of an activity to its nodes and edges. A flow is wired backwards, from the node that follows it.

use ahash::AHashMap;

use super::MOST_NODES;
use super::terms::{Piece, PieceId, Region, Terms};
use crate::picture::{Caption, Graph, Line, NodeId, Shape};

const LEGEND: &str = "Diamond: decision or merge. Bar: fork or join.";

pub(super) fn graph(terms: &Terms, flow: &[PieceId], actions: &[Caption], shrunk: bool) -> Option<Graph> {
    let mut graph = Graph::with_legend(LEGEND);
    let [initial, end] = [Shape::Initial, Shape::Final].map(|shape| graph.add(shape, Caption::default()));
    let mut wirer = Wirer { terms, actions, shrunk, graph, end, regions: AHashMap::new() };
    let first = wirer.flow(flow, end)?;
    let mut graph = wirer.graph;
    graph.link(initial, first);
    // A `stop` leaves steps that nothing reaches, and merges that only one edge does.
    keep_reached(&mut graph, initial);
    bypass_idle_merges(&mut graph);
    keep_reached(&mut graph, initial);
    Some(graph)
}

struct Wirer<'a> {
    terms: &'a Terms,
    actions: &'a [Caption],
    shrunk: bool,
    graph: Graph,
    end: NodeId,
    /// The first node of each region that is drawn, by its flow and the merge that it leads to.
    regions: AHashMap<(&'a [PieceId], NodeId), NodeId>,
}

/// Each method gives the first node of what it wires, or nothing if the graph has grown too large.
impl<'a> Wirer<'a> {
    fn flow(&mut self, flow: &'a [PieceId], next: NodeId) -> Option<NodeId> {
        flow.iter().rev().try_fold(next, |next, &piece| self.piece(piece, next))
    }

    fn piece(&mut self, piece: PieceId, next: NodeId) -> Option<NodeId> {
        if self.graph.nodes.len() > MOST_NODES {
            return None;
        }
        match self.terms.get(piece) {
            Piece::Stop => Some(self.end),
            Piece::Action(label) => {
                let action = self.graph.add(Shape::Action, self.actions[*label as usize].clone());
                self.graph.link(action, next);
                Some(action)
            }
            Piece::Alt(regions) => {
                let merge = self.before(Shape::Merge, next);
                self.decision(regions, merge)
            }
            Piece::Par(flows) => {
                // A join would not wait for a thread that has no edge to it.
                let join = match self.terms.always_stops(&[piece]) {
                    true => self.symbol(Shape::FlowFinal),
                    false => self.before(Shape::Join, next),
                };
                let fork = self.symbol(Shape::Fork);
                for flow in flows {
                    let first = self.flow(flow, join)?;
                    self.graph.link(fork, first);
                }
                Some(fork)
            }
            Piece::Loop(body) => {
                let decision = self.symbol(Shape::Decision);
                let first = self.flow(body, decision)?;
                let merge = self.before(Shape::Merge, first);
                self.graph.link(decision, next).label.push("[done]".to_owned());
                let back = self.graph.link(decision, merge);
                (back.label, back.line) = (vec!["[again]".to_owned()], Line::Back);
                Some(merge)
            }
        }
    }

    fn decision(&mut self, regions: &'a [Region], merge: NodeId) -> Option<NodeId> {
        let decision = self.symbol(Shape::Decision);
        for region in regions {
            let first = if self.shrunk { self.shared(&region.flow, merge)? } else { self.flow(&region.flow, merge)? };
            self.graph.link(decision, first).label = region.ways.iter().map(|way| format!("[{way}]")).collect();
        }
        Some(decision)
    }

    /// Rule 4. A choice that ends a region has the same merge as the choice around it, so a region that both have
    /// leads to the same node, and is drawn once.
    fn shared(&mut self, flow: &'a [PieceId], merge: NodeId) -> Option<NodeId> {
        let Some((&last, earlier)) = flow.split_last() else { return Some(merge) };
        if let Some(&entry) = self.regions.get(&(flow, merge)) {
            return Some(entry);
        }
        let last = match self.terms.get(last) {
            Piece::Alt(regions) => self.decision(regions, merge)?,
            _ => self.piece(last, merge)?,
        };
        let first = self.flow(earlier, last)?;
        // In UML, an action with two edges in waits for both.
        let entry = self.before(Shape::Merge, first);
        self.regions.insert((flow, merge), entry);
        Some(entry)
    }

    fn symbol(&mut self, shape: Shape) -> NodeId {
        self.graph.add(shape, Caption::default())
    }

    fn before(&mut self, shape: Shape, next: NodeId) -> NodeId {
        let node = self.symbol(shape);
        self.graph.link(node, next);
        node
    }
}

fn keep_reached(graph: &mut Graph, initial: NodeId) {
    let mut is_reached = vec![false; graph.nodes.len()];
    graph.reached_from([initial]).into_iter().for_each(|node| is_reached[node] = true);
    graph.retain(&is_reached);
}

fn bypass_idle_merges(graph: &mut Graph) {
    let (mut inputs, mut next) = (vec![0; graph.nodes.len()], vec![0; graph.nodes.len()]);
    for edge in &graph.edges {
        inputs[edge.to] += 1;
        next[edge.from] = edge.to;
    }
    for edge in &mut graph.edges {
        while graph.nodes[edge.to].shape == Shape::Merge && inputs[edge.to] == 1 {
            edge.to = next[edge.to];
        }
    }
}
