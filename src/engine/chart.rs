//! Some states of a space, with the edges among them written out, and divided into components.

use rayon::prelude::*;

use super::components::{Components, FEW_NODES, Graph, Node};
use super::expander::{Expander, Marked, unite};
use super::numbered::Numbered;
use super::space::State;
use super::team::EachThread;
use super::{Halt, Supervisor};

/// The nodes that are expanded side by side, before their edges are put in place.
const STRIDE: usize = 1 << 16;
const CHUNK: usize = 128;

/// Nothing that it tells depends on the order of its states.
pub struct Chart<'a, S, const N: usize> {
    pub(super) space: &'a S,
    pub(super) supervisor: &'a Supervisor,
    pub(super) nodes: Numbered<N>,
    /// A node's edges are in the order in which the space gives them.
    pub(super) graph: Graph,
    pub(super) components: Components,
    /// For each node, the marks of all its edges. One that has an ending, or an edge out of the chart, has all.
    marks: Vec<u64>,
}

/// For each state of a chart, the marks that can be reached from it. An ending has all, and so does a state outside.
pub struct Prospects<'c, S, const N: usize> {
    chart: &'c Chart<'c, S, N>,
    marks: Vec<u64>,
}

impl<'a, S: Marked<N>, const N: usize> Chart<'a, S, N> {
    /// About the most memory that one takes, of so many states with so many edges each.
    pub(super) fn bytes(space: &S, states: u64, degree: u64) -> u64 {
        states * (16 * (N + space.mark_words()) as u64 + 4 * degree + 40)
    }

    /// `states` are distinct, and have about `degree` edges each.
    pub(super) fn new(space: &'a S, states: Vec<State<N>>, degree: u64, supervisor: &'a Supervisor) -> Self {
        supervisor.budget.insist_on(Self::bytes(space, states.len() as u64, degree));
        let narrow = |count: usize| {
            u32::try_from(count + 3).map_or_else(|_| Halt::Memory(supervisor.budget.bytes()).raise(), |it| it - 3)
        };
        narrow(states.len());
        let (nodes, expanders) = (Numbered::of(states), EachThread::new());
        let expand = |states: &[State<N>], expander: &mut Expander<S::Context, N>| {
            supervisor.poll();
            supervisor.progress.add(states.len());
            expander.expand(space, std::slice::from_ref(&nodes), states);
            let mut targets = Vec::with_capacity(expander.targets.len());
            let ends = Vec::from_iter((0..states.len()).map(|at| {
                targets.extend(expander.targets_of(at).map(|to| to.number));
                targets.len()
            }));
            (targets, ends, expander.marks.clone())
        };
        let (mut graph, mut marks) = (Graph { firsts: vec![0], targets: Vec::new() }, Vec::new());
        for stride in nodes.states().chunks(STRIDE) {
            let chunks = stride.par_chunks(CHUNK).with_min_len(FEW_NODES / CHUNK);
            let chunks = chunks.map(|states| expanders.with(|| Expander::new(space), |it| expand(states, it)));
            for (targets, ends, own_marks) in chunks.collect::<Vec<_>>() {
                graph.firsts.extend(ends.iter().map(|end| narrow(graph.targets.len() + end)));
                graph.targets.extend(targets);
                marks.extend(own_marks);
            }
        }
        let components = graph.components(supervisor);
        Self { space, supervisor, nodes, graph, components, marks }
    }

    /// The number of its states.
    pub fn size(&self) -> usize {
        self.graph.len()
    }

    /// Works out what marks each state leads to.
    pub fn prospects(&self) -> Prospects<'_, S, N> {
        let (words, mut marks) = (self.space.mark_words(), self.marks.clone());
        let mut all = vec![0; words];
        for members in self.components.each() {
            all.fill(0);
            for &node in members.iter().flat_map(|node| self.graph.after(*node).iter().chain([node])) {
                unite(&mut all, &marks[node as usize * words..]);
            }
            members.iter().for_each(|&node| marks[node as usize * words..][..words].copy_from_slice(&all));
        }
        Prospects { chart: self, marks }
    }

    /// Whether the edges of these nodes have all marks between them, wherever they lead.
    pub(super) fn have_all_marks(&self, nodes: &[Node]) -> bool {
        let words = self.space.mark_words();
        (0..words).all(|word| nodes.iter().fold(0, |all, &it| all | self.marks[it as usize * words + word]) == u64::MAX)
    }

    pub(super) fn is_on_cycle(&self, node: Node) -> bool {
        self.graph.after(node).iter().any(|&to| self.components.are_together(node, to))
    }

    pub(super) fn node(&self, state: &State<N>) -> Option<Node> {
        self.nodes.number(state).map(|number| number as Node)
    }

    pub(super) fn expand(&self, node: Node, expander: &mut Expander<S::Context, N>) {
        expander.expand(self.space, std::slice::from_ref(&self.nodes), &self.nodes.states()[node as usize..][..1]);
    }
}

impl<S: Marked<N>, const N: usize> Prospects<'_, S, N> {
    /// Those of one state, if the chart has it.
    pub fn of(&self, state: &State<N>) -> Option<&[u64]> {
        self.all().nth(self.chart.node(state)? as usize)
    }

    /// Those of each state, in no particular order.
    pub fn all(&self) -> std::slice::Chunks<'_, u64> {
        self.marks.chunks(self.chart.space.mark_words())
    }
}
