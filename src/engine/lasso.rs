//! The accepting cycles of a [`Chart`], and short ones to show.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ahash::AHashMap;
use rayon::prelude::*;

use super::chart::Chart;
use super::components::{FEW_NODES, Node};
use super::expander::{Expander, Marked};
use super::space::{Label, Space, State};
use super::team::EachThread;

/// The states of a chart that lie on accepting cycles.
pub struct Accepting<'c, S, const N: usize> {
    chart: &'c Chart<'c, S, N>,
    /// For each component.
    accepts: Vec<AtomicBool>,
}

/// What some edges all lack.
#[derive(Clone, Default, PartialEq)]
struct Lack {
    marks: Vec<u64>,
    /// In rising order.
    movers: Vec<usize>,
}

impl Lack {
    fn read<S: Marked<N>, const N: usize>(&mut self, space: &S, context: &S::Context, edge: usize) -> &Self {
        self.marks.clear();
        self.marks.extend(space.marks(context, edge).iter().map(|marks| !marks));
        self.movers.clear();
        space.passed_over(context, edge, &mut self.movers);
        self
    }

    fn size(&self) -> usize {
        self.movers.len() + self.marks.iter().map(|marks| marks.count_ones() as usize).sum::<usize>()
    }

    fn narrow(&mut self, other: &Self) {
        self.marks.iter_mut().zip(&other.marks).for_each(|(marks, others)| *marks &= others);
        self.movers.retain(|mover| other.movers.binary_search(mover).is_ok());
    }

    fn narrowed(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.narrow(other);
        both
    }
}

impl<S: Marked<N>, const N: usize> Chart<'_, S, N> {
    /// Nothing, if it has no accepting cycle.
    pub fn accepting(&self) -> Option<Accepting<'_, S, N>> {
        let is_candidate = |members: &&[Node]| self.is_on_cycle(members[0]) && self.have_all_marks(members);
        let pieces = Vec::from_iter(self.components.each().filter(is_candidate).flat_map(|it| it.chunks(FEW_NODES)));
        let accepts = Vec::from_iter((0..self.size()).map(|_| AtomicBool::new(false)));
        let (component, expanders) = (|node: Node| self.components.of[node as usize], EachThread::new());
        let lack_of = |piece: &[Node], expander: &mut Expander<S::Context, N>| {
            self.supervisor.poll();
            let accepts = &accepts[component(piece[0]) as usize];
            let (mut common, mut own) = (None::<Lack>, Lack::default());
            for &node in piece.iter().take_while(|_| !accepts.load(Relaxed)) {
                self.expand(node, expander);
                for (edge, _) in self.inner_edges(node, expander) {
                    let own = own.read(self.space, &expander.context, edge);
                    common.get_or_insert_with(|| own.clone()).narrow(own);
                }
                if common.as_ref().is_some_and(|lack| lack.size() == 0) {
                    accepts.store(true, Relaxed);
                }
            }
            Some((component(piece[0]), common?))
        };
        let mut lacks: Vec<_> = pieces
            .par_iter()
            .filter_map(|piece| expanders.with(|| Expander::new(self.space), |it| lack_of(piece, it)))
            .collect();
        lacks.dedup_by(|(one, lack), (other, common)| (one == other).then(|| common.narrow(lack)).is_some());
        lacks
            .iter()
            .filter(|(_, lack)| lack.size() == 0)
            .for_each(|&(it, _)| accepts[it as usize].store(true, Relaxed));
        accepts.iter().any(|it| it.load(Relaxed)).then_some(Accepting { chart: self, accepts })
    }

    /// A shortest way from `state` to one on a cycle, and a shortest cycle through that. There must be one.
    pub fn nearest_cycle(&self, state: &State<N>) -> [Vec<Label>; 2] {
        let (from, expander) = (self.node(state).expect("the chart has it"), &mut Expander::new(self.space));
        let way = self.way(from, false, |node| self.is_on_cycle(node));
        let (mut start, mut labels) = (from, [Vec::new(), Vec::new()]);
        self.go(&mut start, &way, &mut Lack::default(), &mut labels[0], expander);
        self.go(&mut { start }, &self.way_back(start, start), &mut Lack::default(), &mut labels[1], expander);
        labels
    }

    /// The positions and targets of the edges that stay in the component of `node`, which has just been expanded.
    fn inner_edges(&self, node: Node, expander: &Expander<S::Context, N>) -> impl Iterator<Item = (usize, Node)> {
        let edges = expander.targets.iter().enumerate().filter_map(|(edge, to)| Some((edge, to.as_ref()?.number)));
        edges.filter(move |&(_, to)| self.components.are_together(node, to))
    }

    /// The nodes after `from` on a shortest way to the first that `is_goal`, which may be `from` itself.
    fn way(&self, from: Node, stays_inside: bool, mut is_goal: impl FnMut(Node) -> bool) -> Vec<Node> {
        let (mut before, mut queue, mut next) = (AHashMap::from_iter([(from, from)]), vec![from], 0);
        while !is_goal(queue[next]) {
            if next.is_multiple_of(FEW_NODES) {
                self.supervisor.poll();
            }
            let node = queue[next];
            for &to in
                self.graph.after(node).iter().filter(|&&to| !stays_inside || self.components.are_together(from, to))
            {
                before.entry(to).or_insert_with(|| {
                    queue.push(to);
                    node
                });
            }
            next += 1;
        }
        let backwards = std::iter::successors(Some(queue[next]), |node| Some(before[node]));
        Vec::from_iter(backwards.take_while(|&node| node != from)).into_iter().rev().collect()
    }

    /// The same within a component, to `goal`, by at least one edge.
    fn way_back(&self, from: Node, goal: Node) -> Vec<Node> {
        [self.way(from, true, |node| self.graph.after(node).contains(&goal)), vec![goal]].concat()
    }

    /// Follows `way`. Of several edges to a node it takes the first of those that leave least to lack.
    fn go(
        &self,
        at: &mut Node,
        way: &[Node],
        lack: &mut Lack,
        labels: &mut Vec<Label>,
        expander: &mut Expander<S::Context, N>,
    ) {
        for &next in way {
            self.expand(std::mem::replace(at, next), expander);
            let edges =
                (0..expander.targets.len()).filter(|&it| expander.targets[it].is_some_and(|to| to.number == next));
            let after = |edge| (edge, lack.narrowed(Lack::default().read(self.space, &expander.context, edge)));
            let (edge, rest) = edges.map(after).min_by_key(|(_, rest)| rest.size()).expect("the way is one of edges");
            labels.push(expander.successors.edges[edge].label);
            *lack = rest;
        }
    }
}

impl<S: Marked<N>, const N: usize> Accepting<'_, S, N> {
    /// Whether `state` is one of them.
    pub fn has(&self, state: &State<N>) -> bool {
        self.chart
            .node(state)
            .is_some_and(|it| self.accepts[self.chart.components.of[it as usize] as usize].load(Relaxed))
    }

    /// An accepting cycle through one of them. It goes to the nearest edge that it still needs, and so on, and back.
    pub fn cycle(&self, state: &State<N>) -> Vec<Label> {
        let (chart, space) = (self.chart, self.chart.space);
        let (start, expander) = (chart.node(state).expect("the chart has it"), &mut Expander::new(space));
        // It lacks all marks, and can be unfair only to the movers that an edge from its start passes over.
        let mut lack = Lack { marks: vec![0; space.mark_words()], movers: Vec::new() };
        chart.expand(start, expander);
        for (edge, _) in chart.inner_edges(start, expander) {
            lack.marks.iter_mut().zip(space.marks(&expander.context, edge)).for_each(|(lack, marks)| *lack |= !marks);
            space.passed_over(&expander.context, edge, &mut lack.movers);
        }
        lack.movers.sort_unstable();
        lack.movers.dedup();

        let (mut at, mut labels, mut own) = (start, Vec::new(), Lack::default());
        while lack.size() > 0 {
            let mut useful = None;
            let mut way = chart.way(at, true, |node| {
                chart.expand(node, expander);
                let mut left = |edge| lack.narrowed(own.read(space, &expander.context, edge)).size();
                let edges = chart.inner_edges(node, expander).map(|(edge, to)| (left(edge), to));
                useful = edges.filter(|&(left, _)| left < lack.size()).min_by_key(|&(left, to)| (left, to != start));
                useful.is_some()
            });
            way.extend(useful.map(|(_, to)| to));
            chart.go(&mut at, &way, &mut lack, &mut labels, expander);
        }
        if at != start || labels.is_empty() {
            chart.go(&mut { at }, &chart.way_back(at, start), &mut lack, &mut labels, expander);
        }
        labels
    }
}

/// The states that the edges with these labels can lead to from the initial one, in order.
pub fn states_after<S: Space<N>, const N: usize>(space: &S, labels: &[Label]) -> Vec<State<N>> {
    let Expander { mut context, mut successors, .. } = Expander::new(space);
    labels.iter().fold(vec![space.initial()], |states, &label| {
        successors.expand(space, &mut context, &states, 0);
        let mut next = Vec::from_iter(successors.edges.iter().filter(|it| it.label == label).map(|it| it.to));
        next.sort_unstable();
        next.dedup();
        next
    })
}
