//! The runs of one check, counted as distinct sequences of tokens.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::outcome::{Count, Counts, FaultKind};

use super::graph::{Automaton, reach};
use super::term::{Language, Token};

/// A kind of fault and its offending token; for `too_short`, a missing token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub kind: FaultKind,
    pub token: Option<Token>,
}

/// The runs that have one fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    pub count: Count,
    /// The length of the shortest, up to its deviation.
    pub shortest: usize,
}

/// What a sequence amounts to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Unfinished,
    Passing,
    TooShort {
        lacks: Vec<Token>,
    },
    /// Only with `--no-prune` is such a sequence continued, or ever complete.
    Deviated {
        fault: Fault,
        complete: bool,
    },
}

const NEVER_ENDS: Fault = Fault { kind: FaultKind::NeverEnds, token: None };

pub struct Runs {
    automaton: Automaton<Standing, Token>,
    /// The states that have a passing or failing continuation.
    can_end: BTreeSet<usize>,
    /// The number of sequences that lead to each state.
    paths: Vec<Count>,
    /// The states after which a `range` fault can come.
    stopped: BTreeSet<usize>,
}

impl Runs {
    pub fn new(automaton: Automaton<Standing, Token>, stopped: BTreeSet<usize>) -> Self {
        let ends = (0..automaton.states.len()).filter(|&state| automaton.states[state] != Standing::Unfinished);
        Self { can_end: automaton.leading_to(ends), paths: automaton.paths(), automaton, stopped }
    }

    /// The fewest tokens before a `range` fault. If there is one, the other figures mean nothing.
    pub fn shortest_range_fault(&self) -> Option<usize> {
        self.stopped.iter().map(|&state| self.automaton.depth[state]).min()
    }

    pub fn can_have_range_fault_after(&self, run: &[Token]) -> bool {
        self.automaton.after(run).is_some_and(|state| self.stopped.contains(&state))
    }

    pub fn counts(&self) -> Counts {
        let faults = self.faults();
        let of_kind = |kind| match kind {
            // A run that lacks several tokens has several faults, but is one run.
            FaultKind::TooShort => self.count(|it| matches!(it, Standing::TooShort { .. })),
            _ => faults.iter().filter(|(fault, _)| fault.kind == kind).map(|(_, tally)| &tally.count).sum(),
        };
        Counts { passing: self.count(|it| *it == Standing::Passing), by_kind: FaultKind::ALL.map(of_kind) }
    }

    pub fn faults(&self) -> BTreeMap<Fault, Tally> {
        let mut faults = BTreeMap::<Fault, Tally>::new();
        let mut add = |fault, count: &Count, length: usize| {
            let tally = faults.entry(fault).or_insert(Tally { count: Count::default(), shortest: length });
            *tally = Tally { count: [&tally.count, count].into_iter().sum(), shortest: tally.shortest.min(length) };
        };
        for fault in self.faults_on(None, 0) {
            add(fault, &1.into(), 0);
        }
        for (from, to) in self.automaton.edges() {
            for fault in self.faults_on(Some(from), to) {
                add(fault, &self.paths[from], self.automaton.depth[from] + 1);
            }
        }
        for (&fault, tally) in &mut faults {
            let continued = self.count(|it| *it == Standing::Deviated { fault, complete: true });
            if !continued.is_zero() {
                tally.count = continued;
            }
        }
        faults
    }

    /// The faults of one sequence. There are none if the design cannot give it.
    pub fn faults_of(&self, run: &[Token]) -> Vec<Fault> {
        let before = run.split_last().and_then(|(_, before)| self.automaton.after(before));
        self.automaton.after(run).map_or_else(Vec::new, |state| self.faults_on(before, state))
    }

    /// Whether both have the same sequences, each with the same standing.
    pub fn are_the_same_as(&self, other: &Runs) -> bool {
        let (mine, theirs) = (&self.automaton, &other.automaton);
        let pairs = reach([(0, 0)], |(a, b)| mine.next[a].values().copied().zip(theirs.next[b].values().copied()));
        pairs
            .into_iter()
            .all(|(a, b)| mine.states[a] == theirs.states[b] && mine.next[a].keys().eq(theirs.next[b].keys()))
    }

    /// Whether some passing run is in `language`. With `earlier`, any number of its sequences may come first.
    pub fn some_passing_run_is_in(&self, language: &Language, earlier: Option<&Language>) -> bool {
        let together = |language: &Language, starts: Vec<usize>| {
            let pairs = reach(starts.into_iter().map(|state| (state, Language::START)), |(state, other)| {
                let both = |(token, &to): (&Token, &usize)| Some((to, *language.next(other).get(token)?));
                self.automaton.next[state].iter().filter_map(both).collect::<Vec<_>>()
            });
            pairs.into_iter().filter(|&(_, other)| language.accepts(other)).map(|(state, _)| state).collect::<Vec<_>>()
        };
        let mut starts = vec![0];
        starts.extend(earlier.into_iter().flat_map(|earlier| together(earlier, vec![0])));
        together(language, starts).into_iter().any(|state| self.automaton.states[state] == Standing::Passing)
    }

    /// The faults of a sequence whose last step is this one. The empty sequence comes from no state.
    fn faults_on(&self, from: Option<usize>, to: usize) -> Vec<Fault> {
        let too_short = |token| Fault { kind: FaultKind::TooShort, token };
        let had_deviated = from.is_some_and(|from| matches!(self.automaton.states[from], Standing::Deviated { .. }));
        let prefixes_can_end = from.is_none_or(|from| self.can_end.contains(&from));
        match &self.automaton.states[to] {
            Standing::TooShort { lacks } if lacks.is_empty() => vec![too_short(None)],
            Standing::TooShort { lacks } => lacks.iter().map(|&token| too_short(Some(token))).collect(),
            Standing::Deviated { fault, .. } if !had_deviated => vec![*fault],
            Standing::Unfinished if prefixes_can_end && !self.can_end.contains(&to) => vec![NEVER_ENDS],
            _ => Vec::new(),
        }
    }

    fn count(&self, wanted: impl Fn(&Standing) -> bool) -> Count {
        self.automaton.states.iter().zip(&self.paths).filter(|(it, _)| wanted(it)).map(|(_, paths)| paths).sum()
    }
}
