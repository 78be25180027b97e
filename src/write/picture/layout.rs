//! Where the nodes and edges of a graph go. `graphlay` decides; this gives it the sizes and the options.

use graphlay::{Edge, Effort, GraphBuilder, GroupId, GroupLanes, LayoutOptions, NodeId, PortSides, Size};

use super::lettering::Lettering;
use super::squeeze::{Placed, Spot};
use crate::picture::{Graph, Line, Shape};

/// With more edges, the search for few crossings is cut short. In full it took 4 s for 500 edges.
const MOST_EDGES_FOR_CARE: usize = 80;

/// A node with more edges is a hub. To nudge their ends apart at its corners takes time cubic in their number.
const MOST_EDGES_OF_NO_HUB: i32 = 12;

/// Past so many nodes, bends and pieces of edges, a linear method places them, with longer edges than the best one.
const MOST_PLACED_WITH_CARE: usize = 1500;

/// The pairs of edges beside one row that may be compared, where a large graph has a hub.
const MOST_PAIRS_BESIDE_HUBS: u64 = 2500;

/// `nodes` and `labels` have the words of each node and edge.
pub(super) fn layout(graph: &Graph, nodes: &[Lettering], labels: &[Lettering]) -> Placed {
    let mut degrees = vec![(0, 0); graph.nodes.len()];
    for edge in &graph.edges {
        degrees[edge.to].0 += 1;
        degrees[edge.from].1 += 1;
    }
    let mut input = GraphBuilder::new();
    let in_lane = |node: usize, it| graphlay::Node { group: graph.nodes[node].lane.map(|it| GroupId(it as u32)), ..it };
    for (id, node) in graph.nodes.iter().enumerate() {
        input.add_node(in_lane(id, sized(node.shape, &nodes[id], i32::max(degrees[id].0, degrees[id].1))));
    }
    let ranks = ranks(graph, &degrees);
    let mut routes = Vec::new();
    for (edge, words) in graph.edges.iter().zip(labels) {
        // A label is a node half way along its edge. Nothing else keeps it off other labels, and on its own line.
        let label = (words.height > 0).then(|| input.add_node(in_lane(edge.from, boxed(words.width, words.height))));
        let stops =
            Vec::from_iter([Some(NodeId(edge.from as u32)), label, Some(NodeId(edge.to as u32))].into_iter().flatten());
        let legs = stops.windows(2).map(|leg| {
            let closes_loop = edge.from == edge.to && label == Some(leg[0]);
            let reverse_for_ranking = ranks[edge.to] < ranks[edge.from] || closes_loop;
            input.add_edge(Edge { reverse_for_ranking, thickness: 1.0, ..Edge::new(leg[0], leg[1]) })
        });
        routes.push((label, Vec::from_iter(legs)));
    }
    // A node with no edge would be put below all lanes, so it gets one that is not drawn.
    for alone in (0..graph.nodes.len()).filter(|&node| degrees[node] == (0, 0) && graph.nodes[node].lane.is_some()) {
        let anchor = input.add_node(in_lane(alone, boxed(1, 1)));
        input.connect(NodeId(alone as u32), anchor);
    }
    let layout =
        graphlay::layout(&input.build(), &options(graph, &degrees)).expect("sizes are positive, and edges have ends");

    let point = |it: &graphlay::Point| (it.x.round() as i32, (it.y - layout.bounds.min.y).round() as i32);
    let spot = |it: &graphlay::Placement| {
        let (x, y) = point(&it.center);
        Spot { x, y, width: it.size.width as i32, height: it.size.height as i32 }
    };
    let line =
        |legs: &[graphlay::EdgeId]| legs.iter().flat_map(|leg| &layout.edges[leg.index()].points).map(point).collect();
    let lanes = layout.lanes.iter().filter_map(|lane| Some((lane.group?.0 as usize, point(&lane.rect.max).0)));
    Placed {
        width: 0,
        height: layout.bounds.height().ceil() as i32,
        nodes: layout.nodes[..graph.nodes.len()].iter().map(spot).collect(),
        labels: routes.iter().map(|(label, _)| label.map(|it| spot(&layout.nodes[it.index()]))).collect(),
        lines: routes.iter().map(|(_, legs)| line(legs)).collect(),
        // The layout makes no lane if there is only one.
        lanes: match graph.nodes.first().and_then(|node| node.lane) {
            Some(only) if layout.lanes.is_empty() => vec![(only, 0)],
            _ => lanes.collect(),
        },
    }
}

/// An order in which only the edges that close a cycle point back. A wait has no say in it, so that a plan which asks
/// and then waits stands above the plans that answer.
fn ranks(graph: &Graph, degrees: &[(i32, i32)]) -> Vec<usize> {
    let mut links = petgraph::graph::DiGraph::<(), ()>::new();
    let nodes = Vec::from_iter(graph.nodes.iter().map(|_| links.add_node(())));
    let is_waited_for = |edge: &crate::picture::Edge| edge.line == Line::Dashed && degrees[edge.from].0 > 0;
    for edge in graph.edges.iter().filter(|edge| !is_waited_for(edge)) {
        links.add_edge(nodes[edge.from], nodes[edge.to], ());
    }
    let (mut ranks, mut next) = (vec![0; nodes.len()], nodes.len());
    let sources = nodes.iter().filter(|node| degrees[node.index()].0 == 0);
    let mut search = petgraph::visit::DfsPostOrder::empty(&links);
    for &root in sources.chain(&nodes) {
        search.move_to(root);
        while let Some(node) = search.next(&links) {
            (ranks[node.index()], next) = (next, next - 1);
        }
    }
    ranks
}

fn sized(shape: Shape, words: &Lettering, degree: i32) -> graphlay::Node {
    let round = |size| graphlay::Node {
        shape: graphlay::Shape::Ellipse,
        port_sides: Some(PortSides::Any),
        ..boxed(size, size)
    };
    let (width, height) = (words.width + 18, words.height + 12);
    match shape {
        Shape::Round if words.height == 0 => round(22),
        Shape::Round if width <= height + 8 => round(width.max(height)),
        Shape::Round => boxed(width + 10, height),
        Shape::Action | Shape::Event | Shape::Token => boxed(width.max(12 * degree), height),
        Shape::Initial | Shape::Final | Shape::FlowFinal => round(20),
        Shape::Decision | Shape::Merge => round(28),
        Shape::Fork | Shape::Join => boxed(20 + 20 * degree, 6),
    }
}

fn boxed(width: i32, height: i32) -> graphlay::Node {
    let size = Size::new(width.max(1).into(), height.into());
    graphlay::Node { size, port_sides: Some(PortSides::FacingOnly), ..graphlay::Node::default() }
}

fn options(graph: &Graph, degrees: &[(i32, i32)]) -> LayoutOptions {
    let mut options = LayoutOptions::process_map();
    let is_large = graph.edges.len() > MOST_EDGES_FOR_CARE;
    let has_hub = degrees.iter().any(|(into, out)| into + out > MOST_EDGES_OF_NO_HUB);
    options.effort = if is_large { Effort::Fast } else { Effort::Balanced };
    let tuning = &mut options.tuning;
    if is_large {
        tuning.coords.simplex_max_nodes = MOST_PLACED_WITH_CARE;
    }
    if has_hub {
        tuning.routing.port_relax_rounds = 0;
    }
    // No care makes such a part tidy, and each of these passes can take seconds on it.
    if is_large && has_hub {
        (tuning.coords.simplex_max_nodes, tuning.coords.branch_rounds) = (0, 0);
        (tuning.order.kick_rounds, tuning.order.balance_rounds, tuning.order.chain_lane_rounds) = (0, 0, 0);
        tuning.order.sifting_max_work = MOST_PAIRS_BESIDE_HUBS;
    }
    options.order.group_lanes = GroupLanes::Strict;
    let spacing = &mut options.spacing;
    (spacing.layer_gap, spacing.node_gap, spacing.dummy_gap, spacing.isolated_gap) = (22.0, 20.0, 14.0, 20.0);
    (spacing.port_gap, spacing.port_stroke_clear, spacing.stub, spacing.isolated_max_columns) = (12.0, 8.0, 10.0, 5);
    options
}
