//! A space written out as an explicit graph, for work that goes over each edge many times.

use std::hash::Hash;
use std::ops::Range;

use indexmap::IndexSet;

use super::Supervisor;
use super::rounds::Traps;
use super::space::{Class, Label, NO_LABEL, Space, State, Successors, TRAPPED};

/// A state of a listing, or a leaf that stands for an ending. Numbers never decide an order.
pub(super) type Node = u32;

/// Where every run starts.
pub(super) const ROOT: Node = 0;

/// The position in [`Listing::endings`] of the empty list.
const NO_ENDING: u32 = 0;

/// States and edges together. Positions have 32 bits, and the rest of those are for endings and the gaps of a walk's table.
const MOST_LISTED: u64 = 1 << 31;

const STATES_BETWEEN_POLLS: u64 = 256;

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub label: Label,
    pub to: Node,
}

/// A graph in which each run is a path from the root to a node that has an ending.
///
/// An ending after one more label is a step to a leaf, and so is an edge to a trapped state. The graph therefore has a
/// cycle only if there are infinitely many runs.
pub struct Listing {
    /// Where each node's steps begin, and then where the last node's end.
    firsts: Vec<u32>,
    /// Each node's are in the order of their labels.
    pub(super) steps: Vec<Step>,
    /// For each node, a position in `endings`.
    pub(super) ending_of: Vec<u32>,
    /// The distinct lists of classes in which runs end.
    pub(super) endings: Vec<Vec<Class>>,
}

/// What a node stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin<const N: usize> {
    State(State<N>),
    Leaf(Class),
}

impl Listing {
    /// Lists breadth first. The states beyond the first `most_states` get no steps and no ending.
    pub(super) fn new<S: Space<N>, const N: usize>(
        space: &S,
        traps: Traps<N>,
        most_states: u64,
        supervisor: &Supervisor,
    ) -> Self {
        let (mut context, mut successors) = (space.context(), Successors::default());
        let (mut nodes, mut endings) = (IndexSet::default(), IndexSet::default());
        let (mut firsts, mut steps, mut ending_of) = (vec![0], Vec::new(), Vec::new());
        let initial = space.initial();
        let is_trapped = traps.is_some_and(|is_trapped| is_trapped(&initial));
        assert_eq!(number(&mut nodes, if is_trapped { Origin::Leaf(TRAPPED) } else { Origin::State(initial) }), ROOT);
        assert_eq!(number(&mut endings, Vec::new()), NO_ENDING);

        let (mut expanded, mut targets) = (0, Vec::new());
        while let Some(&origin) = nodes.get_index(ending_of.len()) {
            let mut classes = Vec::new();
            match origin {
                Origin::Leaf(class) => classes.push(class),
                Origin::State(_) if expanded == most_states => {}
                Origin::State(state) => {
                    successors.expand(space, &mut context, &[state], 0);
                    if let Some(is_trapped) = traps {
                        successors.end_at_traps(is_trapped);
                    }
                    targets.extend(successors.edges.iter().map(|edge| (edge.label, Origin::State(edge.to))));
                    for ending in &successors.endings {
                        match ending.label {
                            NO_LABEL => classes.push(ending.class()),
                            label => targets.push((label, Origin::Leaf(ending.class()))),
                        }
                    }
                    expanded += 1;
                    supervisor.progress.add(1);
                    if expanded % STATES_BETWEEN_POLLS == 0 {
                        supervisor.poll();
                    }
                }
            }
            targets.sort_by_key(|&(label, _)| label);
            steps.extend(targets.drain(..).map(|(label, target)| Step { label, to: number(&mut nodes, target) }));
            firsts.push(narrow(steps.len()));
            ending_of.push(if classes.is_empty() { NO_ENDING } else { number(&mut endings, classes) });
        }
        Self { firsts, steps, ending_of, endings: endings.into_iter().collect() }
    }

    /// About the most memory that making and walking one of so many states and edges takes.
    pub(super) fn bytes<const N: usize>(states: u64, edges: u64) -> u64 {
        if states + edges > MOST_LISTED { u64::MAX } else { states * (32 * N as u64 + 48) + edges * 36 }
    }

    pub(super) fn nodes(&self) -> Range<Node> {
        0..self.ending_of.len() as Node
    }

    /// The positions in `steps` of those that leave `node`.
    pub(super) fn span(&self, node: Node) -> Range<u32> {
        self.firsts[node as usize]..self.firsts[node as usize + 1]
    }

    pub(super) fn steps_from(&self, node: Node) -> &[Step] {
        let Range { start, end } = self.span(node);
        &self.steps[start as usize..end as usize]
    }
}

/// Numbers things in the order in which they are first seen.
fn number<T: Eq + Hash>(seen: &mut IndexSet<T, ahash::RandomState>, thing: T) -> u32 {
    narrow(seen.insert_full(thing).0)
}

pub(super) fn narrow(position: usize) -> u32 {
    u32::try_from(position).expect("a listing holds fewer than 2^32 steps")
}
