//! Every state of a system or a process, with its steps.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::Hash;

use petgraph::algo::is_cyclic_directed;
use petgraph::graph::DiGraph;

/// A step whose events are of type `E`, and which leads to a `T`.
#[derive(Clone, Debug)]
pub struct Edge<E, T = usize> {
    /// Its string in a run. An opening that a run does not show has an empty one.
    pub label: String,
    pub events: Vec<E>,
    /// The tasks or instances that move, for weak fairness.
    pub movers: Vec<usize>,
    /// There is none if a fault stops the run.
    pub target: Option<T>,
}

#[derive(Clone)]
pub struct Node<S, E> {
    pub state: S,
    pub edges: Vec<Edge<E>>,
    /// Whether no step is possible. In a graph [along a run](Graph::along), that is more than having no edge.
    pub is_finished: bool,
    /// The movers of all possible steps.
    pub enabled: BTreeSet<usize>,
    /// The fewest steps that lead to it, not counting the opening.
    pub depth: usize,
}

/// The states of type `S` that can be reached, the nearest first.
#[derive(Clone)]
pub struct Graph<S, E> {
    pub openings: Vec<Edge<E>>,
    pub nodes: Vec<Node<S, E>>,
}

/// A state in which a run becomes a livelock.
pub struct Livelock {
    pub node: usize,
    /// The duties that are never met again.
    pub starved: Vec<usize>,
    /// The fewest steps that lead to it with no livelock on the way.
    pub depth: usize,
}

impl<S: Clone + Eq + Hash, E: Clone> Graph<S, E> {
    /// Nothing, if there are more than `most` states.
    pub fn explore(
        openings: Vec<Edge<E, S>>,
        mut steps: impl FnMut(&S) -> Vec<Edge<E, S>>,
        most: usize,
    ) -> Option<Self> {
        let (mut numbers, mut waiting) = (HashMap::new(), VecDeque::new());
        let mut numbered = |edges: Vec<Edge<E, S>>, depth: usize, waiting: &mut VecDeque<(S, usize)>| {
            Vec::from_iter(edges.into_iter().map(|Edge { label, events, movers, target }| {
                let next = numbers.len();
                let add = |state: &S| (waiting.push_back((state.clone(), depth)), next).1;
                Edge { label, events, movers, target: target.map(|it| *numbers.entry(it).or_insert_with_key(add)) }
            }))
        };
        let mut graph = Self { openings: numbered(openings, 0, &mut waiting), nodes: Vec::new() };
        while let Some((state, depth)) = waiting.pop_front() {
            let edges = numbered(steps(&state), depth + 1, &mut waiting);
            let enabled = edges.iter().flat_map(|edge| edge.movers.clone()).collect();
            graph.nodes.push(Node { state, is_finished: edges.is_empty(), edges, enabled, depth });
            if graph.nodes.len() + waiting.len() > most {
                return None;
            }
        }
        Some(graph)
    }

    /// The runs whose labels are `run` and then `cycle` for ever, or a beginning of that.
    /// An opening with an empty label uses none up.
    pub fn along(&self, run: &[String], cycle: &[String]) -> Graph<S, E> {
        let labels = [run, cycle].concat();
        self.confined(&|at, label| match (labels.get(at)? == label, at + 1) {
            (true, next) if next == labels.len() && !cycle.is_empty() => Some(run.len()),
            (fits, next) => fits.then_some(next),
        })
    }

    /// The runs whose first labels are `run`.
    pub fn beginning_with(&self, run: &[String]) -> Graph<S, E> {
        self.confined(&|at, label| run.get(at).map_or(Some(at), |wanted| (wanted == label).then_some(at + 1)))
    }

    /// The runs whose labels an automaton can read. It starts in state 0, and `after` gives its next state.
    fn confined(&self, after: &dyn Fn(usize, &str) -> Option<usize>) -> Graph<S, E> {
        let follow = |edges: &[Edge<E>], at: usize| {
            Vec::from_iter(edges.iter().filter_map(|edge| {
                let next = if edge.label.is_empty() { at } else { after(at, &edge.label)? };
                let Edge { label, events, movers, target } = edge.clone();
                Some(Edge { label, events, movers, target: target.map(|node| (node, next)) })
            }))
        };
        let steps = |&(node, at): &(usize, usize)| follow(&self.nodes[node].edges, at);
        let Graph { openings, nodes } = Graph::explore(follow(&self.openings, 0), steps, usize::MAX).unwrap();
        let nodes = nodes.into_iter().map(|Node { state: (node, _), edges, depth, .. }| {
            let Node { state, is_finished, enabled, .. } = &self.nodes[node];
            Node { state: state.clone(), edges, is_finished: *is_finished, enabled: enabled.clone(), depth }
        });
        Graph { openings, nodes: nodes.collect() }
    }

    /// The states in which a run first comes to where it cannot end, and one of the `duties` is never met again.
    pub fn livelocks(&self, duties: usize, meets: impl Fn(&S, usize) -> bool) -> Vec<Livelock> {
        let can_end = self.leading_to(|node| node.is_finished || node.edges.iter().any(|edge| edge.target.is_none()));
        let can_meet = Vec::from_iter((0..duties).map(|duty| self.leading_to(|node| meets(&node.state, duty))));
        let mut waiting = VecDeque::from_iter(self.openings.iter().filter_map(|edge| Some((edge.target?, 0))));
        let (mut seen, mut found) = (BTreeSet::new(), Vec::new());
        while let Some((node, depth)) = waiting.pop_front() {
            let starved = Vec::from_iter((0..duties).filter(|&duty| !can_end[node] && !can_meet[duty][node]));
            match seen.insert(node) {
                false => {}
                true if !starved.is_empty() => found.push(Livelock { node, starved, depth }),
                true => waiting.extend(self.nodes[node].edges.iter().filter_map(|it| Some((it.target?, depth + 1)))),
            }
        }
        found
    }

    pub fn has_cycle(&self) -> bool {
        let targets = |(at, node): (usize, &Node<S, E>)| {
            Vec::from_iter(node.edges.iter().filter_map(|it| Some((at, it.target?))))
        };
        is_cyclic_directed(&DiGraph::<(), (), usize>::from_edges(self.nodes.iter().enumerate().flat_map(targets)))
    }

    /// For each node, whether it is a goal or leads to one.
    fn leading_to(&self, is_goal: impl Fn(&Node<S, E>) -> bool) -> Vec<bool> {
        let mut leads = Vec::from_iter(self.nodes.iter().map(is_goal));
        loop {
            let before = leads.clone();
            for (at, node) in self.nodes.iter().enumerate().rev() {
                leads[at] |= node.edges.iter().any(|edge| edge.target.is_some_and(|target| leads[target]));
            }
            if leads == before {
                return leads;
            }
        }
    }
}
