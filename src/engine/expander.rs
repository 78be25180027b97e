//! Expands states of a space with marks again, and finds their targets in tables.

use super::numbered::{Address, Numbered, locate_all};
use super::space::{Space, State, Successors};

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

    /// A guess at how far `state` is from one that has all marks. It changes only the cost.
    fn remoteness(&self, _context: &mut Self::Context, _state: &State<N>) -> usize {
        0
    }
}

pub(super) struct Expander<C, const N: usize> {
    pub context: C,
    /// Those of the last state.
    pub successors: Successors<N>,
    /// For each edge, its target, if the tables have that.
    pub targets: Vec<Option<Address>>,
    /// For each state, the marks of all its edges. One that has an ending, or an edge out of the tables, has all.
    pub marks: Vec<u64>,
    /// Where each state's edges begin, and then where the last one's end.
    firsts: Vec<usize>,
    unlocated: Vec<State<N>>,
}

impl<C, const N: usize> Expander<C, N> {
    pub fn new(space: &impl Space<N, Context = C>) -> Self {
        let (successors, targets, marks, firsts, unlocated) = Default::default();
        Self { context: space.context(), successors, targets, marks, firsts, unlocated }
    }

    /// The more states it gets at once, the less it waits for memory.
    pub fn expand(&mut self, space: &impl Marked<N, Context = C>, tables: &[Numbered<N>], states: &[State<N>]) {
        let (Self { context, successors, targets, marks, firsts, unlocated }, words) = (self, space.mark_words());
        unlocated.clear();
        marks.clear();
        marks.resize(states.len() * words, 0);
        firsts.clear();
        firsts.push(0);
        for (state, marks) in states.iter().zip(marks.chunks_mut(words)) {
            successors.expand(space, context, std::slice::from_ref(state), 0);
            marks.fill(if successors.endings.is_empty() { 0 } else { u64::MAX });
            (0..successors.edges.len()).for_each(|edge| unite(marks, space.marks(context, edge)));
            unlocated.extend(successors.edges.iter().map(|edge| edge.to));
            firsts.push(unlocated.len());
        }
        locate_all(tables, unlocated, targets);
        let leaving =
            marks.chunks_mut(words).zip(firsts.windows(2)).filter(|(_, it)| targets[it[0]..it[1]].contains(&None));
        leaving.for_each(|(marks, _)| marks.fill(u64::MAX));
    }

    /// The targets of the state at this position that the tables have.
    pub fn targets_of(&self, at: usize) -> impl Iterator<Item = Address> {
        self.targets[self.firsts[at]..self.firsts[at + 1]].iter().flatten().copied()
    }
}

pub(super) fn unite(marks: &mut [u64], others: &[u64]) {
    marks.iter_mut().zip(others).for_each(|(marks, others)| *marks |= others);
}
