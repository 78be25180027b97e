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
    let members = members(graph, owner);
    let mut homes = vec![0; graph.nodes.len()];
    members.iter().enumerate().for_each(|(part, (nodes, _))| nodes.iter().for_each(|&node| homes[node] = part));

    let mut copies = BTreeMap::<NodeId, BTreeSet<usize>>::new();
    for (part, (_, edges)) in members.iter().enumerate() {
        for end in edges.iter().flat_map(|edge| [edge.from, edge.to]).filter(|&end| homes[end] != part) {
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
    members.into_iter().enumerate().map(part).collect()
}

/// The nodes and the edges of each part. The edges of a node that owns too many for one part fill further ones.
fn members(graph: &Graph, owner: impl Fn(&Edge) -> NodeId) -> Vec<(Vec<NodeId>, Vec<&Edge>)> {
    let mut owned = vec![Vec::new(); graph.nodes.len()];
    graph.edges.iter().enumerate().for_each(|(at, edge)| owned[owner(edge)].push(at));
    let (mut members, mut room) = (Vec::<(Vec<NodeId>, Vec<usize>)>::new(), 0);
    for node in graph.in_flow_order() {
        let (first, further) = owned[node].split_at(owned[node].len().min(MOST_WEIGHT - 1));
        if 1 + first.len() > room {
            members.push(Default::default());
            room = MOST_WEIGHT;
        }
        room -= 1 + first.len();
        let (nodes, edges) = members.last_mut().expect("the first node opens a part");
        nodes.push(node);
        edges.extend(first);
        members.extend(further.chunks(MOST_WEIGHT).map(|edges| (Vec::new(), edges.to_vec())));
    }
    let in_order = |mut edges: Vec<usize>| {
        edges.sort_unstable();
        edges.into_iter().map(|at| &graph.edges[at]).collect()
    };
    members.into_iter().map(|(nodes, edges)| (nodes, in_order(edges))).collect()
}

fn listed(parts: &BTreeSet<usize>) -> String {
    let numbers = Vec::from_iter(parts.iter().take(MOST_LISTED).map(|part| (part + 1).to_string()));
    numbers.join(", ") + if parts.len() > MOST_LISTED { ", ..." } else { "" }
}
