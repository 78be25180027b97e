//! The whole search: every state, and the number of runs of each class.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use num_bigint::BigUint;

use super::cycles::{count_acyclic, find_trapped};
use super::layer::Layer;
use super::layered::Paths;
use super::numbered::Numbered;
use super::rounds::{Rounds, Traps};
use super::space::{Class, Label, Space, State, TRAPPED};
use super::stored::{InDegree, Revisit, Stored};
use super::trail::first_shortest_runs;
use super::weights::Weigh;
use super::{Count, Listing, Progress};

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    /// Every state was expanded.
    Complete,
    /// It met a class that [`Space::stops_at`], or its caller had enough.
    Stopped,
    /// [`Space::is_spent`] turned true.
    Spent,
}

/// What a search found. None of it depends on the number of threads.
#[derive(Clone, Debug)]
pub struct Reached {
    /// Why the search ended.
    pub finish: Finish,
    /// The states expanded.
    pub states: u64,
    /// Their edges.
    pub edges: u64,
    /// The labels of those edges, and after a search that was spent perhaps more.
    pub labels: FixedBitSet,
    /// The number of runs of each class that was met. The numbers mean nothing unless the search is complete.
    pub runs: BTreeMap<Class, Count>,
    /// Whether a complete search found a cycle.
    pub has_cycle: bool,
    /// For the classes of which a layered space [`Space::tells_lengths`], the runs by the depth of their last state.
    pub lengths: BTreeMap<Class, BTreeMap<usize, BigUint>>,
}

impl Reached {
    /// What a search of no state finds, in a space with so many labels.
    pub fn nothing(labels: usize) -> Self {
        let (labels, runs, lengths) = (FixedBitSet::with_capacity(labels), BTreeMap::new(), BTreeMap::new());
        Self { finish: Finish::Complete, states: 0, edges: 0, labels, runs, has_cycle: false, lengths }
    }
}

/// A finished search, which can still be asked for runs.
pub struct Survey<const N: usize> {
    /// What it found.
    pub reached: Reached,
    /// The stored states and those among them from which no run ends, if there are any such.
    trapped: Option<(Stored<N>, FixedBitSet)>,
}

/// Searches `space` on the threads of the current rayon pool.
pub fn survey<S: Space<N>, const N: usize>(space: &S, progress: &Progress) -> Survey<N> {
    survey_until(space, progress, |_, _, _| false)
}

/// As [`survey`], but it stops after any round of which `is_enough` says so. That is told the number of states
/// expanded so far, the classes that the round met, and whether it was the last.
pub fn survey_until<S: Space<N>, const N: usize>(
    space: &S,
    progress: &Progress,
    mut is_enough: impl FnMut(u64, &[Class], bool) -> bool,
) -> Survey<N> {
    let mut rounds = Rounds::new(space, Numbered::default, &InDegree, 1, progress);
    if space.is_layered() {
        let reached = search(space, &mut rounds, &mut is_enough, |layer| Paths::after(layer, space.labels()));
        return Survey { reached, trapped: None };
    }
    let mut reached = search(space, &mut rounds, &mut is_enough, |_| InDegree);
    if reached.finish != Finish::Complete {
        return Survey { reached, trapped: None };
    }
    let stored = Stored::new(rounds.into_shards());
    let trapped = count_stored(&Revisit::new(space, &stored, progress), &mut reached);
    Survey { reached, trapped: trapped.map(|trapped| (stored, trapped)) }
}

impl<const N: usize> Survey<N> {
    /// For each of `classes` that was met, the first of its shortest runs in the order of labels.
    pub fn shortest_runs<S: Space<N>>(
        &self,
        space: &S,
        classes: &[Class],
        progress: &Progress,
    ) -> BTreeMap<Class, Vec<Label>> {
        self.with_traps(|traps| {
            if traps.is_some_and(|is_trapped| is_trapped(&space.initial())) {
                return classes.iter().map(|&class| (class, Vec::new())).collect();
            }
            first_shortest_runs(space, classes, traps, progress)
        })
    }

    /// The graph with its edges. After a search that was not complete, it has as many states as that expanded.
    pub fn list<S: Space<N>>(&self, space: &S, progress: &Progress) -> Listing {
        self.with_traps(|traps| Listing::new(space, traps, self.reached.states, progress))
    }

    fn with_traps<T>(&self, pass: impl FnOnce(Traps<N>) -> T) -> T {
        match &self.trapped {
            None => pass(None),
            Some((stored, trapped)) => pass(Some(&|state| trapped[stored.number(state)])),
        }
    }
}

/// Runs the rounds to their end. Each class gets the sum of its endings' weights.
fn search<S: Space<N>, W: Weigh, const N: usize>(
    space: &S,
    rounds: &mut Rounds<S, Numbered<N>, N>,
    is_enough: &mut dyn FnMut(u64, &[Class], bool) -> bool,
    weigh: impl Fn(&Layer<N>) -> W,
) -> Reached {
    let mut sums = BTreeMap::<Class, BigUint>::new();
    let (mut reached, mut depth) = (Reached::nothing(0), 0);
    while reached.finish == Finish::Complete && !rounds.layer.states.is_empty() {
        let Some(round) = rounds.advance(&weigh(&rounds.layer)) else {
            reached.finish = Finish::Spent;
            break;
        };
        reached.states += round.states as u64;
        reached.edges += round.edges as u64;
        let classes = Vec::from_iter(round.endings.iter().map(|&(class, _)| class));
        for (class, runs) in round.endings.into_iter().map(|(class, weight)| (class, Paths::number(&weight))) {
            if space.is_layered() && space.tells_lengths(class) {
                *reached.lengths.entry(class).or_default().entry(depth).or_default() += &runs;
            }
            *sums.entry(class).or_default() += runs;
        }
        let is_over = rounds.layer.states.is_empty();
        if classes.iter().any(|&class| space.stops_at(class)) || is_enough(reached.states, &classes, is_over) {
            reached.finish = Finish::Stopped;
        }
        depth += 1;
    }
    let runs = sums.into_iter().map(|(class, sum)| (class, Count::Finite(sum))).collect();
    Reached { labels: rounds.labels(), runs, ..reached }
}

/// Replaces each class's number of endings by its number of runs. Returns the trapped states, if there are any.
fn count_stored<S: Space<N>, const N: usize>(graph: &Revisit<S, N>, reached: &mut Reached) -> Option<FixedBitSet> {
    let mut acyclic = count_acyclic(graph, None);
    reached.has_cycle = acyclic.states < reached.states;
    let trapped = reached.has_cycle.then(|| find_trapped(graph)).filter(|trapped| !trapped.is_clear());
    if let Some(trapped) = &trapped {
        let is_trapped = |state: &State<N>| trapped[graph.stored.number(state)];
        if is_trapped(&graph.space.initial()) {
            reached.runs.insert(TRAPPED, Count::from(1));
            return Some(trapped.clone());
        }
        let ways_in = graph.each(&Vec::from_iter(trapped.zeroes()), |_, successors, ways_in| {
            ways_in.extend(successors.edges.iter().filter(|edge| is_trapped(&edge.to)).map(drop));
        });
        reached.runs.insert(TRAPPED, Count::from(ways_in.len() as u64));
        acyclic = count_acyclic(graph, Some(&is_trapped));
    }
    for (class, count) in &mut reached.runs {
        *count = match acyclic.endings.remove(class) {
            Some((runs, endings)) if Count::from(endings) == *count => Count::Finite(runs),
            _ => Count::Infinite,
        };
    }
    trapped
}
