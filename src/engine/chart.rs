//! Some states of a space, with the edges among them written out, and divided into components.

use std::sync::Mutex;

use rayon::prelude::*;

use super::components::{Components, FEW_NODES, Graph, Node};
use super::numbered::{Address, Numbered, locate_all};
use super::space::{Space, State, Successors};
use super::team::{claim, member};
use super::{Halt, Supervisor};

/// The nodes that are expanded side by side, before their edges are put in place.
const STRIDE: usize = 1 << 16;
const CHUNK: usize = 128;

/// A space whose edges have marks. A cycle is *accepting* if its edges have all marks between them, and no mover is
/// passed over by all of them.
///
/// An edge is named by its position among those that [`Space::successors`] has given last with this context.
pub trait Marked<const N: usize>: Space<N> {
    /// The words that have a bit for each mark.
    fn mark_words(&self) -> usize;

    /// The marks of an edge.
    fn marks<'c>(&'c self, context: &'c Self::Context, edge: usize) -> &'c [u64];

    /// Adds the movers that could move in the edge's source, and that it does not move, in rising order.
    fn passed_over(&self, context: &Self::Context, edge: usize, movers: &mut Vec<usize>);
}

/// Nothing that it tells depends on the order of its states.
pub struct Chart<'a, S, const N: usize> {
    pub(super) space: &'a S,
    pub(super) supervisor: &'a Supervisor,
    pub(super) nodes: Numbered<N>,
    /// A node's edges are in the order in which the space gives them.
    pub(super) graph: Graph,
    pub(super) components: Components,
    /// For each node, the marks of all its edges. One that has an ending has all.
    marks: Vec<u64>,
    has_ending: Vec<bool>,
}

/// What one thread needs to expand nodes.
pub(super) struct Expander<C, const N: usize> {
    pub context: C,
    pub successors: Successors<N>,
    /// For each edge, its target, if the chart has that.
    pub targets: Vec<Option<Address>>,
}

/// For each state of a chart, the marks that can be reached from it. An ending has all.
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
        let (nodes, words) = (Numbered::of(states), space.mark_words());
        let (mut graph, mut marks, mut has_ending) =
            (Graph { firsts: vec![0], targets: Vec::new() }, Vec::new(), Vec::new());
        let expanders = Expander::for_each_thread();
        let expand = |states: &[State<N>]| {
            supervisor.poll();
            supervisor.progress.add(states.len());
            let mut expander = claim(&expanders[member()]);
            let Expander { context, successors, targets } = expander.get_or_insert_with(|| Expander::new(space));
            let (mut edges, mut ends, mut marks) = (Vec::new(), Vec::new(), vec![0; states.len() * words]);
            for (state, marks) in states.iter().zip(marks.chunks_mut(words)) {
                successors.expand(space, context, std::slice::from_ref(state), 0);
                marks.fill(if successors.endings.is_empty() { 0 } else { u64::MAX });
                (0..successors.edges.len()).for_each(|edge| unite(marks, space.marks(context, edge)));
                edges.extend(successors.edges.iter().map(|edge| edge.to));
                ends.push((edges.len(), !successors.endings.is_empty()));
            }
            locate_all(std::slice::from_ref(&nodes), edges.iter(), targets);
            let (mut inner, mut start) = (Vec::with_capacity(edges.len()), 0);
            for (end, _) in &mut ends {
                inner.extend(targets[start..*end].iter().flatten().map(|to| to.number));
                start = std::mem::replace(end, inner.len());
            }
            (inner, ends, marks)
        };
        for stride in nodes.states().chunks(STRIDE) {
            let chunks: Vec<_> = stride.par_chunks(CHUNK).with_min_len(FEW_NODES / CHUNK).map(expand).collect();
            for (targets, ends, own_marks) in chunks {
                graph.firsts.extend(ends.iter().map(|(end, _)| narrow(graph.targets.len() + end)));
                has_ending.extend(ends.iter().map(|&(_, has_ending)| has_ending));
                graph.targets.extend(targets);
                marks.extend(own_marks);
            }
        }
        let components = graph.components(supervisor);
        Self { space, supervisor, nodes, graph, components, marks, has_ending }
    }

    /// The number of its states.
    pub fn size(&self) -> usize {
        self.graph.len()
    }

    /// Works out what marks each state leads to within the chart.
    pub fn prospects(&self) -> Prospects<'_, S, N> {
        let (words, mut marks) = (self.space.mark_words(), self.marks.clone());
        let mut all = vec![0; words];
        for members in self.components.each() {
            all.fill(0);
            for node in self.with_targets(members) {
                unite(&mut all, &marks[node as usize * words..]);
            }
            members.iter().for_each(|&node| marks[node as usize * words..][..words].copy_from_slice(&all));
        }
        Prospects { chart: self, marks }
    }

    /// Whether some state reaches no ending within the chart.
    pub fn has_traps(&self) -> bool {
        let mut can_end = self.has_ending.clone();
        self.components.each().any(|members| {
            let ends = self.with_targets(members).any(|node| can_end[node as usize]);
            members.iter().for_each(|&node| can_end[node as usize] = ends);
            !ends
        })
    }

    /// These nodes, and those that their edges lead to.
    fn with_targets<'n>(&'n self, nodes: &'n [Node]) -> impl Iterator<Item = Node> {
        nodes.iter().flat_map(|node| self.graph.after(*node).iter().chain([node])).copied()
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

    pub(super) fn expand(&self, node: Node, Expander { context, successors, targets }: &mut Expander<S::Context, N>) {
        successors.expand(self.space, context, &self.nodes.states()[node as usize..=node as usize], 0);
        locate_all(std::slice::from_ref(&self.nodes), successors.edges.iter().map(|edge| &edge.to), targets);
    }
}

impl<C, const N: usize> Expander<C, N> {
    pub fn new(space: &impl Space<N, Context = C>) -> Self {
        Self { context: space.context(), successors: Successors::default(), targets: Vec::new() }
    }

    /// Each is made when its thread first has a job.
    pub fn for_each_thread() -> Vec<Mutex<Option<Self>>> {
        (0..rayon::current_num_threads()).map(|_| Mutex::new(None)).collect()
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

fn unite(marks: &mut [u64], others: &[u64]) {
    marks.iter_mut().zip(others).for_each(|(marks, others)| *marks |= others);
}
