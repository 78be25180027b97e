//! The whole search: every state, and the number of runs of each class.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use num_bigint::BigUint;

use super::cycles::{self, Census, InDegree};
use super::endable::{SWEEP_BYTES, all_can_end};
use super::layered::Paths;
use super::numbered::Numbered;
use super::rounds::{Pass, Rounds, Traps};
use super::space::{Class, Label, Space};
use super::trail::first_shortest_runs;
use super::trapped::Trapped;
use super::weights::Admit;
use super::{Count, Listing, Phase, Supervisor};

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
    /// The states from which no run ends, if there are any such.
    trapped: Option<Trapped<N>>,
    /// What the checkpoints call it.
    name: Option<String>,
}

/// Where a search stands after a round. It is the same on every host, and after a checkpoint.
#[derive(Clone, Copy)]
pub struct Milestone<'a> {
    /// The states expanded so far.
    pub states: u64,
    /// Those of the next layer.
    pub next: u64,
    /// The classes that the round met.
    pub classes: &'a [Class],
    name: Option<&'a str>,
}

impl Milestone<'_> {
    /// As [`Survey::shortest_runs`], for classes that have been met so far. `space` is a twin of the one in the search.
    pub fn shortest_runs<S: Space<N>, const N: usize>(
        &self,
        space: &S,
        classes: &[Class],
        supervisor: &Supervisor,
    ) -> BTreeMap<Class, Vec<Label>> {
        first_shortest_runs(space, Some(classes), None, supervisor, (self.name, &format!("early trail {classes:?}")))
    }
}

/// Searches `space` on the threads of the current rayon pool.
pub fn survey<S: Space<N>, const N: usize>(space: &S, supervisor: &Supervisor) -> Survey<N> {
    survey_until(space, supervisor, |_| false)
}

/// As [`survey`], but it stops after any round of which `is_enough` says so.
pub fn survey_until<S: Space<N>, const N: usize>(
    space: &S,
    supervisor: &Supervisor,
    mut is_enough: impl FnMut(Milestone) -> bool,
) -> Survey<N> {
    let admit = if space.is_layered() { Admit::Always } else { Admit::FirstAndWeighAll };
    let pass = Pass::new(supervisor, admit, Phase::Searching);
    let mut rounds = Rounds::new(space, pass, Numbered::new(admit), &InDegree, 1);
    let mut reached = search(space, &mut rounds, &mut is_enough);
    let (name, peers) = (rounds.name().map(str::to_owned), rounds.peers());
    if space.is_layered() || reached.finish != Finish::Complete {
        rounds.finish();
        return Survey { reached, trapped: None, name };
    }
    let sweep = |rounds: &mut Rounds<S, Numbered<N>, N>| {
        let tables = rounds.tables_with_room_for(reached.states * SWEEP_BYTES).filter(|_| space.may_go_round());
        tables.is_some_and(|tables| all_can_end(space, tables, supervisor))
    };
    let has_no_traps = rounds.agree(|rounds| rounds.pause(sweep))[0];
    let ledger = rounds.into_ledger(&InDegree);
    let census =
        Census { space, supervisor, name: name.as_deref(), peers, ledger, states: reached.states, has_no_traps };
    let trapped = cycles::count(&census, &mut reached);
    Survey { reached, trapped, name }
}

impl<const N: usize> Survey<N> {
    /// For each of `classes` that was met, the first of its shortest runs in the order of labels.
    pub fn shortest_runs<S: Space<N>>(
        &self,
        space: &S,
        classes: &[Class],
        supervisor: &Supervisor,
    ) -> BTreeMap<Class, Vec<Label>> {
        self.with_traps(|traps| {
            if traps.is_some_and(|is_trapped| is_trapped(&space.initial())) {
                return classes.iter().map(|&class| (class, Vec::new())).collect();
            }
            first_shortest_runs(
                space,
                Some(classes),
                traps,
                supervisor,
                (self.name.as_deref(), &format!("trail {classes:?}")),
            )
        })
    }

    /// The graph with its edges. After a search that was not complete, it has as many states as that expanded.
    pub fn list<S: Space<N>>(&self, space: &S, supervisor: &Supervisor) -> Listing {
        supervisor.budget.insist_on(Listing::bytes::<N>(self.reached.states, self.reached.edges));
        self.with_traps(|traps| Listing::new(space, traps, self.reached.states, supervisor))
    }

    fn with_traps<T>(&self, pass: impl FnOnce(Traps<N>) -> T) -> T {
        match &self.trapped {
            None => pass(None),
            Some(trapped) => pass(Some(&|state| trapped.states.contains(state))),
        }
    }
}

/// Runs the rounds to their end. Each class gets the sum of its endings' weights.
fn search<S: Space<N>, const N: usize>(
    space: &S,
    rounds: &mut Rounds<S, Numbered<N>, N>,
    is_enough: &mut dyn FnMut(Milestone) -> bool,
) -> Reached {
    let mut sums = BTreeMap::<Class, BigUint>::new();
    let (mut reached, mut depth) = (Reached::nothing(0), 0);
    while reached.finish == Finish::Complete && rounds.front().states > 0 {
        let paths = Paths::after(rounds.front(), space.labels());
        let Some(round) = rounds.advance(if space.is_layered() { &paths } else { &InDegree }) else {
            reached.finish = Finish::Spent;
            break;
        };
        reached.states += round.states;
        reached.edges += round.edges;
        let classes = Vec::from_iter(round.endings.iter().map(|&(class, _)| class));
        for (class, runs) in round.endings.into_iter().map(|(class, weight)| (class, Paths::number(&weight))) {
            if space.is_layered() && space.tells_lengths(class) {
                *reached.lengths.entry(class).or_default().entry(depth).or_default() += &runs;
            }
            *sums.entry(class).or_default() += runs;
        }
        let (states, next, classes) = (reached.states, rounds.front().states, &classes[..]);
        if classes.iter().any(|&class| space.stops_at(class))
            || rounds.pause(|rounds| is_enough(Milestone { states, next, classes, name: rounds.name() }))
        {
            reached.finish = Finish::Stopped;
        }
        depth += 1;
    }
    let runs = sums.into_iter().map(|(class, sum)| (class, Count::Finite(sum))).collect();
    Reached { labels: rounds.labels(), runs, ..reached }
}
