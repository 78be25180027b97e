//! Measures what is left of a plan graph, as the thesis's Table 5.4 does.

use std::collections::BTreeSet;

use ahash::{AHashMap, AHashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::{Node, PlanGraph};

/// The figures of a plan graph, without what is dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Plans and `start` blocks.
    pub plans: usize,
    /// Events, tokens among them.
    pub events: usize,
    /// The plans on a longest chain. Those that can lead to one another count once each.
    pub depth: usize,
    /// The plans that can post more than one event on one way through their body.
    pub forking_plans: usize,
}

/// A node, as a path from a root comes to it. In what is left of the graph plans and events take turns, so a path that
/// has passed a dropped event passes its handler too, and likewise the events of a dropped plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Visit {
    node: Node,
    seeks_plan: bool,
}

type Paths = DiGraphMap<Visit, (), ahash::RandomState>;

impl PlanGraph {
    /// Its figures.
    pub fn size(&self) -> Size {
        let paths = self.paths();
        let staying = |seeks_plan| paths.nodes().filter(move |&it| it.seeks_plan == seeks_plan && self.stays(it));
        // How many events each node stands for where events are sought. Two are as good as more.
        let mut found: AHashMap<Node, usize> = staying(false).map(|visit| (visit.node, 1)).collect();
        let is_passed = |visit: Visit| !visit.seeks_plan && !self.stays(visit);
        let mut passing =
            Paths::from_edges(paths.all_edges().filter(|&(from, to, _)| is_passed(from) && is_passed(to)));
        paths.nodes().filter(|&visit| is_passed(visit)).for_each(|visit| _ = passing.add_node(visit));
        for Visit { node, .. } in kosaraju_scc(&passing).into_iter().flatten() {
            let events = self.most_events(node, &found);
            found.insert(node, events.min(2));
        }
        Size {
            plans: staying(true).count(),
            events: staying(false).count(),
            depth: self.depth(&paths),
            forking_plans: staying(true).filter(|visit| self.most_events(visit.node, &found) > 1).count(),
        }
    }

    /// The plans and events that are left, in order, each with those that it leads to through what is dropped.
    pub(crate) fn left(&self) -> Vec<(Node, BTreeSet<Node>)> {
        let paths = self.paths();
        let links = |from: Visit| {
            let (mut open, mut passed, mut targets) = (vec![from], AHashSet::new(), BTreeSet::new());
            while let Some(visit) = open.pop() {
                for next in paths.neighbors(visit) {
                    if self.stays(next) {
                        targets.insert(next.node);
                    } else if passed.insert(next) {
                        open.push(next);
                    }
                }
            }
            (from.node, targets)
        };
        let mut left = Vec::from_iter(paths.nodes().filter(|&visit| self.stays(visit)).map(links));
        left.sort_unstable_by_key(|(node, _)| *node);
        left
    }

    fn depth(&self, paths: &Paths) -> usize {
        let mut depths = AHashMap::<Visit, usize>::new();
        for visits in kosaraju_scc(paths) {
            let plans = visits.iter().filter(|&&visit| visit.seeks_plan && self.stays(visit)).count();
            let later = visits.iter().flat_map(|&visit| paths.neighbors(visit)).filter_map(|it| depths.get(&it));
            let depth = plans + later.max().unwrap_or(&0);
            depths.extend(visits.into_iter().map(|visit| (visit, depth)));
        }
        depths.into_values().max().unwrap_or(0)
    }

    /// Whether the visit finds what it seeks.
    fn stays(&self, visit: Visit) -> bool {
        match visit.node {
            Node::Plan(plan) => visit.seeks_plan && !self.plans[plan].is_dropped,
            Node::Event(event) => !visit.seeks_plan && !self.events[event].is_dropped,
        }
    }

    fn is_sliced(&self, node: Node) -> bool {
        self.drops_idle_work
            && match node {
                Node::Plan(plan) => self.plans[plan].is_idle,
                Node::Event(event) => self.events[event].is_idle,
            }
    }

    fn paths(&self) -> Paths {
        let starts = (0..self.plans.len()).filter(|&plan| self.plans[plan].is_start);
        let given = (0..self.events.len()).filter(|&event| self.events[event].is_from_outside);
        let starts = starts.map(|plan| Visit { node: Node::Plan(plan), seeks_plan: true });
        let roots = starts.chain(given.map(|event| Visit { node: Node::Event(event), seeks_plan: false }));
        let mut open = Vec::from_iter(roots.filter(|visit| !self.is_sliced(visit.node)));
        let (mut paths, mut seen) = (Paths::default(), AHashSet::from_iter(open.iter().copied()));
        while let Some(visit) = open.pop() {
            paths.add_node(visit);
            let later: Vec<Node> = match visit.node {
                Node::Plan(plan) => self.plans[plan].posts.events().map(Node::Event).collect(),
                Node::Event(event) => self.events[event].handlers.iter().copied().map(Node::Plan).collect(),
            };
            for node in later.into_iter().filter(|&node| !self.is_sliced(node)) {
                let next = Visit { node, seeks_plan: visit.seeks_plan != self.stays(visit) };
                paths.add_edge(visit, next, ());
                open.extend(seen.insert(next).then_some(next));
            }
        }
        paths
    }

    /// The most events that one way on from `node` posts, given those that each later node stands for.
    fn most_events(&self, node: Node, found: &AHashMap<Node, usize>) -> usize {
        let found = |node| found.get(&node).copied().unwrap_or(0);
        match node {
            Node::Plan(plan) => self.plans[plan].posts.weigh(&|event| found(Node::Event(event))).1,
            Node::Event(event) => {
                self.events[event].handlers.iter().map(|&plan| found(Node::Plan(plan))).max().unwrap_or(0)
            }
        }
    }
}
