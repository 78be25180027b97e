//! A monitor as a plain graph, for whoever looks for its symmetries.

use super::graph::{IDLE, Kind, Monitor};
use super::step::Position;
use crate::engine::Label;

/// One node: a number for its kind, its label, and the nodes that it leads to, each with a number for how.
pub type Vertex = (u32, Option<Label>, Vec<(u32, u32)>);

impl Monitor {
    /// Its nodes, in the order of the numbers that positions hold. A renumbering that keeps all this keeps its moves.
    pub(crate) fn vertices(&self) -> impl Iterator<Item = Vertex> {
        let all = |how: u32, nodes: &[u32]| Vec::from_iter(nodes.iter().map(|&node| (how, node)));
        (0..).zip(&self.nodes).map(move |(id, node)| {
            let (kind, label, mut edges) = match node.kind {
                Kind::Token { label, next, .. } => (0, Some(label), all(0, &[next])),
                Kind::Choice(ref nexts) => (1, None, all(0, nexts)),
                Kind::Fork { join } => (2, None, all(0, &[join])),
                Kind::Join { ref regions, next } => (3, None, [all(0, &[next]), all(1, regions)].concat()),
                Kind::End { join, .. } => (4, None, all(0, join.as_slice())),
                Kind::Stop { then } => (5, None, all(0, &[then])),
                Kind::Boundary { next } => (6, None, all(0, &[next])),
            };
            edges.push((2, node.end));
            (kind * 4 + u32::from(id == self.entry) * 2 + u32::from(id == IDLE), label, edges)
        })
    }

    /// The position whose threads rest at the images of the nodes of `position`.
    pub(crate) fn renumbered(&self, position: &Position, image: impl Fn(u32) -> u32) -> Position {
        let mut renumbered = Position::from_elem(IDLE, position.len());
        for node in position.iter().filter(|&&node| node != IDLE).map(|&node| image(node)) {
            renumbered[self.node(node).thread] = node;
        }
        renumbered
    }
}
