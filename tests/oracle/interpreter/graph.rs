//! Breadth-first searches, and the counting of paths.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::outcome::Count;

use super::NoAnswer;

/// Everything that can be reached from `starts` in zero or more steps.
pub fn reach<T: Ord + Copy, I: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> I,
) -> BTreeSet<T> {
    let mut seen = BTreeSet::new();
    let mut open: Vec<T> = starts.into_iter().collect();
    while let Some(it) = open.pop() {
        if seen.insert(it) {
            open.extend(next(it));
        }
    }
    seen
}

/// A deterministic automaton, so that its paths and its sequences of labels are one to one.
/// States are numbered breadth first, from 0.
pub struct Automaton<S, L> {
    pub states: Vec<S>,
    pub next: Vec<BTreeMap<L, usize>>,
    /// The length of a shortest path to each state.
    pub depth: Vec<usize>,
}

impl<S: Ord + Clone, L: Ord + Copy> Automaton<S, L> {
    /// It is for `successors` to give up if the states have no end.
    pub fn explore(
        start: S,

        mut successors: impl FnMut(&S) -> Result<BTreeMap<L, S>, NoAnswer>,
    ) -> Result<Self, NoAnswer> {
        let mut numbers = BTreeMap::from([(start.clone(), 0)]);
        let mut it = Self { states: vec![start], next: Vec::new(), depth: vec![0] };
        while it.next.len() < it.states.len() {
            let from = it.next.len();
            let mut edges = BTreeMap::new();
            for (label, state) in successors(&it.states[from])? {
                let number = *numbers.entry(state).or_insert_with_key(|state| {
                    it.states.push(state.clone());
                    it.depth.push(it.depth[from] + 1);
                    it.states.len() - 1
                });
                edges.insert(label, number);
            }
            it.next.push(edges);
        }
        Ok(it)
    }

    /// The state that `labels` lead to from the start.
    pub fn after(&self, labels: &[L]) -> Option<usize> {
        labels.iter().try_fold(0, |state, label| self.next[state].get(label).copied())
    }

    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.next.iter().enumerate().flat_map(|(from, edges)| edges.values().map(move |&to| (from, to)))
    }

    /// The states from which one of `goals` can be reached.
    pub fn leading_to(&self, goals: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let before = self.predecessors();
        reach(goals, |state| before[state].clone())
    }

    /// The number of paths from the start to each state.
    pub fn paths(&self) -> Vec<Count> {
        let before = self.predecessors();
        let mut uncounted: Vec<usize> = before.iter().map(Vec::len).collect();
        // A state on or behind a cycle never has all its predecessors counted, so it stays infinite.
        let mut paths = vec![Count::Infinite; self.states.len()];
        let mut ready = if before[0].is_empty() { vec![0] } else { vec![] };
        while let Some(state) = ready.pop() {
            paths[state] = if state == 0 { 1.into() } else { before[state].iter().map(|&from| &paths[from]).sum() };
            for &to in self.next[state].values() {
                uncounted[to] -= 1;
                if uncounted[to] == 0 {
                    ready.push(to);
                }
            }
        }
        paths
    }

    fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut before = vec![Vec::new(); self.states.len()];
        for (from, to) in self.edges() {
            before[to].push(from);
        }
        before
    }
}

/// Every way to pick one item from each list.
pub fn product<T: Clone>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.into_iter().fold(vec![Vec::new()], |picks, list| {
        picks.iter().flat_map(|pick| list.iter().map(|item| [pick, std::slice::from_ref(item)].concat())).collect()
    })
}
