//! The strongly connected components of a graph in memory.
//!
//! The nodes that no cycle leads to are trimmed off, on all threads. Tarjan's search, with a stack of its own, divides
//! the rest.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::Supervisor;

/// Numbers never decide an order.
pub(super) type Node = u32;

/// Fewer nodes than this are not worth sharing out.
pub(super) const FEW_NODES: usize = 1024;
const NONE: u32 = u32::MAX;

/// Four bytes for each node, and four for each edge.
pub(super) struct Graph {
    /// Where each node's edges begin, and then where the last node's end.
    pub firsts: Vec<u32>,
    pub targets: Vec<Node>,
}

pub(super) struct Components {
    /// Each node's component, which is called after one of its nodes.
    pub of: Vec<Node>,
    /// The nodes of a component lie together, after all that they lead to.
    pub order: Vec<Node>,
}

impl Graph {
    pub fn len(&self) -> usize {
        self.firsts.len() - 1
    }

    pub fn after(&self, node: Node) -> &[Node] {
        &self.targets[self.firsts[node as usize] as usize..self.firsts[node as usize + 1] as usize]
    }

    pub fn components(&self, supervisor: &Supervisor) -> Components {
        let trimmed = self.trim(supervisor);
        let mut components = Components { of: vec![NONE; self.len()], order: Vec::with_capacity(self.len()) };
        trimmed.iter().for_each(|&node| components.of[node as usize] = node);
        self.divide(&mut components, supervisor);
        components.order.extend(trimmed.iter().rev());
        components
    }

    /// The nodes that no cycle leads to, each before all that it leads to.
    fn trim(&self, supervisor: &Supervisor) -> Vec<Node> {
        let ways_in = Vec::from_iter((0..self.len()).map(|_| AtomicU32::new(0)));
        self.targets.par_iter().with_min_len(FEW_NODES).for_each(|&to| _ = ways_in[to as usize].fetch_add(1, Relaxed));
        let mut trimmed = Vec::from_iter((0..self.len() as Node).filter(|&it| ways_in[it as usize].load(Relaxed) == 0));
        let freed_by = |&node: &Node| {
            self.after(node).iter().copied().filter(|&to| ways_in[to as usize].fetch_sub(1, Relaxed) == 1)
        };
        let mut done = 0;
        while let Some(&next) = trimmed.get(done) {
            if trimmed.len() - done < FEW_NODES {
                trimmed.extend(freed_by(&next));
                done += 1;
            } else {
                supervisor.poll();
                let freed: Vec<Node> = trimmed[done..].par_iter().flat_map_iter(freed_by).collect();
                done = trimmed.len();
                trimmed.extend(freed);
            }
        }
        trimmed
    }

    /// Gives a component to each node that has none.
    fn divide(&self, Components { of, order }: &mut Components, supervisor: &Supervisor) {
        // For a node that is open, the lowest position among the open ones that it is known to reach.
        let (mut low, mut open) = (vec![NONE; self.len()], Vec::new());
        // Each node with its own position, and that of its next edge.
        let mut path: Vec<(Node, u32, u32)> = Vec::new();
        let mut steps = 0usize;
        for root in 0..self.len() as Node {
            let mut entered = (of[root as usize] == NONE).then_some(root);
            loop {
                if let Some(node) = entered.take() {
                    low[node as usize] = open.len() as u32;
                    path.push((node, open.len() as u32, self.firsts[node as usize]));
                    open.push(node);
                    steps += 1;
                    if steps.is_multiple_of(FEW_NODES) {
                        supervisor.poll();
                    }
                }
                let Some(&mut (node, position, ref mut edge)) = path.last_mut() else { break };
                if *edge < self.firsts[node as usize + 1] {
                    let to = self.targets[*edge as usize] as usize;
                    if low[to] == NONE && of[to] == NONE {
                        // The edge is taken again on the way back.
                        entered = Some(to as Node);
                    } else {
                        low[node as usize] = low[node as usize].min(low[to]);
                        *edge += 1;
                    }
                    continue;
                }
                path.pop();
                if low[node as usize] == position {
                    for member in open.drain(position as usize..) {
                        (of[member as usize], low[member as usize]) = (node, NONE);
                        order.push(member);
                    }
                }
            }
        }
    }
}

impl Components {
    /// The nodes of each, those that lead to no other first.
    pub fn each(&self) -> impl Iterator<Item = &[Node]> {
        self.order.chunk_by(|&one, &other| self.are_together(one, other))
    }

    pub fn are_together(&self, one: Node, other: Node) -> bool {
        self.of[one as usize] == self.of[other as usize]
    }
}
