//! Checks drafts, and keeps the account of the work that this takes.

use std::cell::LazyCell;
use std::sync::Arc;

use dashmap::DashMap;
use rayon::prelude::*;

use super::Budget;
use super::draft::{self, Desk};
use super::edits::Candidate;
use super::standing::{self, Target};
use crate::conformance::{Checker, Settings};
use crate::engine::{Leash, Supervisor};
use crate::model::Design;
use crate::outcome::{Outcome, Severities};
use crate::source::{Edit, Name, Sources};

/// Reading a draft, or lowering it for one check, costs about one unit for so many bytes.
const BYTES_IN_A_UNIT: usize = 16;
/// What a check costs however small it is.
const UNITS_OF_A_CHECK: u64 = 400;
/// A check that meets a limit has built larger nets and larger states than its count of states shows.
const UNITS_OF_A_LIMIT: u64 = 5_000;
/// What a check costs covers explaining so many faults. Each further one goes over the design again.
const FAULTS_OF_A_CHECK: usize = 8;
/// A check of plans with variables is so many times as dear as its states show.
const WEIGHT_OF_VARIABLES: u64 = 4;
/// A budget that allows fewer tries is unlikely to find anything, and would only slow the report.
const FEWEST_TRIES: u64 = 24;
/// The budget does not see the hidden steps before a token, and an edit can make those exponentially many.
const MOST_MARKINGS_OF_A_STEP: usize = 25_000;
/// An edit can make work grow without end, which at a bound of 8 takes minutes to show in a design of ten plans. A pass
/// holds for every bound, so trials take the first of these at which the design as it is can be checked in full.
const BOUNDS: [u32; 3] = [1, 2, 4];

/// A draft, with what its checks found.
#[derive(Clone)]
pub(super) struct State {
    pub draft: Sources,
    pub design: Design,
    /// The outcomes of each reference, in the input's order.
    pub checks: Vec<Vec<Outcome>>,
    tried: Arc<Tried>,
}

/// The outcomes that some edits of one draft have given one reference. Faults that differ only in an instance or a
/// branch ask for the same edits, and the search goes through all of them where conditions keep flows from being covered.
type Tried = DashMap<(Vec<Edit>, usize), Vec<Outcome>, ahash::RandomState>;

pub(super) struct Trials<'a> {
    pub desk: &'a Desk<'a>,
    settings: Settings,
    supervisor: &'a Supervisor,
    /// Every reference, and whether the user asked for its check. A fix must not break the others either.
    references: Vec<(Name, bool)>,
    /// Whether some bound is enough for the design as it is.
    is_bounded: bool,
    left: u64,
}

pub(super) fn is_affordable(bytes: usize, outcomes: &[Outcome], budget: Budget) -> bool {
    let outcomes = Vec::from_iter(outcomes.iter().filter(|outcome| outcome.kind.is_conformance()));
    // A search that was cut short says nothing of what a whole one costs, and the user's time may be up.
    if outcomes.iter().any(|outcome| outcome.limit.is_some()) {
        return false;
    }
    let failing = outcomes.iter().filter(|outcome| !outcome.faults.is_empty());
    let cheapest = failing.map(|outcome| cost(bytes, outcome)).min();
    let all: u64 = outcomes.iter().map(|outcome| cost(bytes, outcome)).sum();
    // All checks are made before the first try, and again to confirm a fix.
    cheapest.is_some_and(|cheapest| FEWEST_TRIES * (reading_cost(bytes) + cheapest) + 2 * all <= budget.0)
}

fn reading_cost(bytes: usize) -> u64 {
    (bytes / BYTES_IN_A_UNIT) as u64
}

fn cost(bytes: usize, outcome: &Outcome) -> u64 {
    let limit = if outcome.limit.is_some() { UNITS_OF_A_LIMIT } else { 0 };
    let readings = 1 + outcome.faults.len().saturating_sub(FAULTS_OF_A_CHECK) as u64;
    UNITS_OF_A_CHECK + readings * reading_cost(bytes) + outcome.stats.states + limit
}

impl<'a> Trials<'a> {
    /// `asked` are the checks whose faults are to be mended. The current pool must serve no other work.
    pub fn new(
        desk: &'a Desk,
        settings: &Settings,
        supervisor: &'a Supervisor,
        asked: &[Outcome],
        budget: Budget,
    ) -> Self {
        Leash::shorten_in_this_pool(MOST_MARKINGS_OF_A_STEP);
        let mut own = Settings::default();
        (own.from, own.loops) = (settings.from.clone(), settings.loops);
        // A check that passes can stop counting, and still reach its verdict within the limit.
        (own.most_states, own.most_states_to_count) = (Some(budget.0 / FEWEST_TRIES * 2), budget.0 / FEWEST_TRIES);
        let references = desk.original.references.iter();
        let references = references.map(|it| (it.name.name, asked.iter().any(|check| check.span == it.name.span)));
        let is_bounded = asked.iter().all(|check| check.limit.is_none() || !check.kind.is_conformance());
        Self { desk, settings: own, supervisor, references: references.collect(), is_bounded, left: budget.0 }
    }

    pub fn is_spent(&self) -> bool {
        self.left == 0 || self.supervisor.reason_to_halt().is_some()
    }

    /// The design as it is, unless checking that takes all of the budget.
    pub fn start(&mut self) -> Option<State> {
        let mut start = None;
        for bound in BOUNDS {
            self.settings.bound = Some(bound);
            let mut work = 0;
            start = self.check(self.desk.first_draft.clone(), (&Tried::default(), &[]), 0, &mut work, |_, _| true);
            self.left = self.left.saturating_sub(work);
            if !self.is_bounded || start.as_ref()?.checks.iter().flatten().all(|check| check.limit.is_none()) {
                break;
            }
        }
        start
    }

    /// The faults to mend. Those of small checks come first: they are cheap to try, and point at fewer plans.
    pub fn targets(&self, state: &State) -> Vec<Target> {
        let mut targets = Vec::from_iter(Target::all(state).filter(|target| self.references[target.reference].1));
        targets.sort_by_key(|target| target.within(state).0.stats.states);
        targets
    }

    /// The checks of `state` that the user asked for.
    pub fn asked<'s>(&self, state: &'s State) -> impl Iterator<Item = &'s Outcome> {
        state.checks.iter().zip(&self.references).filter(|(_, (_, is_asked))| *is_asked).flat_map(|(checks, _)| checks)
    }

    /// Pays for going once over the text of `state`.
    pub fn study(&mut self, state: &State) {
        self.left = self.left.saturating_sub(4 * reading_cost(size(&state.draft)));
    }

    /// Tries the candidates side by side. Gives what each makes of `from`, if it gets past `target` and spoils nothing.
    pub fn attempt(&mut self, from: &State, target: Target, candidates: &[Candidate]) -> Vec<Option<State>> {
        let attempt = |candidate: &Candidate| {
            let mut work = 0;
            let is_promising = |reference: usize, after: &[Outcome]| {
                standing::spoils_nothing(&from.checks[reference], after)
                    && (reference != target.reference || target.is_overcome(from, after, candidate.must_pass))
            };
            let state = draft::revised(&from.draft, &candidate.edits)
                .and_then(|draft| {
                    self.check(draft, (&from.tried, &candidate.edits), target.reference, &mut work, is_promising)
                })
                .filter(|state| draft::has_same_comments(&from.draft, &state.draft));
            (state, work)
        };
        let (states, work): (Vec<_>, Vec<u64>) = candidates.par_iter().map(attempt).unzip();
        self.left = self.left.saturating_sub(work.iter().sum());
        states
    }

    /// Checks every reference, beginning with `first`, for as long as the outcomes are promising and the budget lasts.
    /// The `edits` have made the draft. A check that has been `tried` is not made again, but it is paid for.
    fn check(
        &self,
        draft: Sources,
        (tried, edits): (&Tried, &[Edit]),
        first: usize,
        work: &mut u64,
        is_promising: impl Fn(usize, &[Outcome]) -> bool,
    ) -> Option<State> {
        let bytes = size(&draft);
        *work += reading_cost(bytes);
        let design = self.desk.read(&draft)?;
        let weight = if has_variables(&design) { WEIGHT_OF_VARIABLES } else { 1 };
        let mut checks = vec![Vec::new(); self.references.len()];
        {
            let checker = LazyCell::new(|| Checker::new(&design, &self.settings));
            // The triggers that the user named open only the checks that the user asked for.
            let unasked =
                LazyCell::new(|| Checker::new(&design, &Settings { from: Vec::new(), ..self.settings.clone() }));
            for at in (first..checks.len()).chain(0..first) {
                let (name, is_asked) = self.references[at];
                let reference = design.references.iter().find(|it| it.name.name == name)?;
                let key = (edits.to_vec(), at);
                let known = tried.get(&key).map(|outcomes| outcomes.clone());
                checks[at] = known.unwrap_or_else(|| {
                    let checker = if is_asked || self.settings.from.is_empty() { &*checker } else { &*unasked };
                    let mut outcomes = checker.check(reference, self.supervisor);
                    outcomes.iter_mut().for_each(|outcome| Severities::of(&design).apply(outcome));
                    tried.insert(key, outcomes.clone());
                    outcomes
                });
                *work += weight * checks[at].iter().map(|outcome| cost(bytes, outcome)).sum::<u64>();
                // A check that was halted may lack its coverage, even if it passes.
                if *work > self.left || self.is_spent() || !is_promising(at, &checks[at]) {
                    return None;
                }
            }
        }
        Some(State { draft, design, checks, tried: Arc::default() })
    }
}

pub(super) fn has_variables(design: &Design) -> bool {
    design.agents.iter().any(|agent| !agent.variables.is_empty())
}

fn size(draft: &Sources) -> usize {
    draft.ids().map(|file| draft.text(file).len()).sum()
}
