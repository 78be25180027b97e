//! Cuts a large graph into parts, as a large circuit is drawn on several sheets.
//!
//! A good layout costs far more than twice as much for twice the nodes, and no one can follow an edge across thousands
//! of them. Parts of a bounded size keep the cost linear. An edge between two parts is drawn in one of them, to a copy
//! of its other end.

use std::collections::{BTreeMap, BTreeSet};

use crate::picture::{Caption, Edge, Graph, NodeId, Shape};

/// Nodes and edges in one part.
const MOST_WEIGHT: usize = 400;

/// The parts that a note lists.
const MOST_LISTED: usize = 3;

pub(super) fn parts(graph: &Graph) -> Vec<Graph> {
    if graph.nodes.len() + graph.edges.len() <= MOST_WEIGHT {
        return vec![graph.clone()];
    }
    let mut degrees = vec![0; graph.nodes.len()];
    graph.edges.iter().flat_map(|edge| [edge.from, edge.to]).for_each(|node| degrees[node] += 1);
    // The busier end is the one that is copied, so that a hub does not draw all its neighbours into one part.
    let owner = |edge: &Edge| if degrees[edge.from] < degrees[edge.to] { edge.from } else { edge.to };
    let members = members(graph, graph.edges.iter().map(owner));
    let mut homes = vec![0; graph.nodes.len()];
    members.iter().enumerate().for_each(|(part, nodes)| nodes.iter().for_each(|&node| homes[node] = part));

    let mut edges = vec![Vec::new(); members.len()];
    let mut copies = BTreeMap::<NodeId, BTreeSet<usize>>::new();
    for edge in &graph.edges {
        let part = homes[owner(edge)];
        edges[part].push(edge);
        for end in [edge.from, edge.to].into_iter().filter(|&end| homes[end] != part) {
            copies.entry(end).or_default().insert(part);
        }
    }
    let marks = BTreeMap::from_iter(copies.keys().copied().zip(1..));
    let part = |(part, (nodes, edges)): (usize, (Vec<NodeId>, Vec<&Edge>))| {
        let (mut sheet, mut ids) = (Graph::default(), BTreeMap::new());
        let mut lanes = Vec::new();
        for id in nodes.into_iter().chain(edges.iter().flat_map(|edge| [edge.from, edge.to])) {
            ids.entry(id).or_insert_with(|| {
                let node = &graph.nodes[id];
                lanes.extend(node.lane);
                let (mut shape, mut caption) = (node.shape, node.caption.clone());
                if let Some(mark) = marks.get(&id) {
                    if let Some(name) = shape.symbol_name() {
                        (shape, caption) = (Shape::Round, Caption::new(name));
                    }
                    let others = if homes[id] == part { &copies[&id] } else { &BTreeSet::from([homes[id]]) };
                    caption.mark(caption.tone, &format!("#{mark}, also in part {}", listed(others)));
                }
                sheet.add(shape, caption)
            });
        }
        sheet.set_lanes(&lanes, |lane| graph.lanes[lane].clone());
        sheet.edges.extend(edges.into_iter().map(|it| Edge { from: ids[&it.from], to: ids[&it.to], ..it.clone() }));
        sheet
    };
    members.into_iter().zip(edges).enumerate().map(part).collect()
}

/// The nodes of each part.
fn members(graph: &Graph, owners: impl Iterator<Item = NodeId>) -> Vec<Vec<NodeId>> {
    let mut weights = vec![1; graph.nodes.len()];
    owners.for_each(|node| weights[node] += 1);
    let (mut members, mut room) = (Vec::<Vec<NodeId>>::new(), 0);
    for node in graph.in_flow_order() {
        if weights[node] > room {
            members.push(Vec::new());
            room = MOST_WEIGHT;
        }
        room = room.saturating_sub(weights[node]);
        members.last_mut().expect("the first node opens a part").push(node);
    }
    members
}

fn listed(parts: &BTreeSet<usize>) -> String {
    let numbers = Vec::from_iter(parts.iter().take(MOST_LISTED).map(|part| (part + 1).to_string()));
    numbers.join(", ") + if parts.len() > MOST_LISTED { ", ..." } else { "" }
}
