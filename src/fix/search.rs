//! Looks for the best way to mend one fault.
//!
//! A fault hides what lies behind it, so a right edit can uncover another one. The search then goes on from the edit
//! that got furthest, and a chain of edits counts only if, as a whole, it adds no fault.

use std::cmp::Reverse;

use super::draft::Desk;
use super::edits::{self, Candidate};
use super::standing::{Target, adds_no_fault, good_steps, lost_flows};
use super::trial::{State, Trials, has_variables};
use crate::outcome::{Fix, FixKind, Repair, Verdict};
use crate::source::Edit;

/// The likeliest candidates, which alone are tried for one fault.
const MOST_TRIES: usize = 96;
/// So many are tried side by side. It does not depend on the threads, so neither do the work done and the fixes.
const BATCH: usize = 4;

/// A design after one or more edits.
#[derive(Clone)]
pub(super) struct Mended {
    pub state: State,
    chain: Vec<Candidate>,
    lost_flows: usize,
}

/// The best edit of the design that removes `target` from `start` and adds no fault, and then any edit of a reference.
pub(super) fn mend(trials: &mut Trials, start: &State, target: Target, most_edits: usize) -> Vec<Mended> {
    let mut fixes: Vec<Mended> = Vec::new();
    let mut frontier: Option<(Mended, Target)> = None;
    for _ in 0..most_edits {
        let (from, chain, aim) = match &frontier {
            Some((mended, aim)) => (&mended.state, &mended.chain[..], *aim),
            None => (start, &[][..], target),
        };
        let steps = advances(trials, start, from, chain, aim);
        let is_fix = |it: &&Mended| target.is_gone(start, &it.state) && adds_no_fault(start, &it.state);
        fixes.extend(steps.iter().filter(is_fix).cloned());
        let furthest = steps.into_iter().filter(Mended::costs_nothing).min_by_key(|it| it.distance(start, aim));
        frontier = furthest.and_then(|it| it.next_aim(start, aim).map(|aim| (it, aim)));
        let is_enough = |it: &Mended| it.costs_nothing() && target.has_passed(&it.state);
        if frontier.is_none() || fixes.iter().any(is_enough) {
            break;
        }
    }
    fixes.sort_by_key(Mended::rank);
    fixes.dedup_by_key(|it| it.edits_reference());
    fixes
}

/// What the candidates that get past `aim` make of `from`. It stops at one that leaves nothing to wish for.
fn advances(trials: &mut Trials, start: &State, from: &State, chain: &[Candidate], aim: Target) -> Vec<Mended> {
    let mut advances: Vec<Mended> = Vec::new();
    if trials.is_spent() {
        return advances;
    }
    trials.study(from);
    let mut candidates = edits::candidates(trials.desk, from, aim);
    // An edit of a reference is offered by itself or not at all.
    candidates.retain(|candidate| chain.is_empty() || !candidate.kind.edits_reference());
    let is_ideal = |it: &Mended| it.costs_nothing() && aim.has_passed(&it.state) && it.next_aim(start, aim).is_none();
    for batch in candidates.chunks(BATCH).take(MOST_TRIES / BATCH) {
        if trials.is_spent() || advances.iter().any(is_ideal) {
            break;
        }
        for (candidate, state) in batch.iter().zip(trials.attempt(from, aim, batch)) {
            let chain = || [chain, std::slice::from_ref(candidate)].concat();
            advances.extend(state.map(|state| Mended { lost_flows: lost_flows(start, &state), state, chain: chain() }));
        }
    }
    advances
}

impl Mended {
    /// The less, the better.
    pub fn rank(&self) -> impl Ord + use<> {
        // Conditions rule flows out on purpose, so there a pass is worth more than the hope of covering them all.
        let falls_short = has_variables(&self.state.design) && self.failing_checks() > 0;
        (self.edits_reference(), falls_short, self.lost_flows, self.failing_checks(), self.faults(), self.chain.len())
    }

    /// Whether it gives up nothing that the references ask for or allow.
    pub fn costs_nothing(&self) -> bool {
        !self.edits_reference() && self.lost_flows == 0
    }

    /// Whether all of it is made in the user's own text.
    pub fn is_in_patch(&self, desk: &Desk) -> bool {
        self.chain.iter().flat_map(|it| &it.edits).all(|edit| !desk.is_transcribed(edit.span.file))
    }

    /// As a fix of `start`, which is the first draft.
    pub fn fix(&self, desk: &Desk, start: &State) -> Fix {
        let files = start.draft.ids().filter(|_| self.is_in_patch(desk));
        let edits = files.flat_map(|file| Edit::between(file, start.draft.text(file), self.state.draft.text(file)));
        Fix {
            kind: self.chain[0].kind,
            description: edits::describe(&self.chain),
            span: desk.origin(self.chain[0].span),
            edits: edits.collect(),
            keeps_coverage: self.lost_flows == 0,
            mends_all: self.state.checks.iter().flatten().all(|check| check.verdict() == Verdict::Pass),
        }
    }

    pub fn repairs(&self, desk: &Desk) -> Vec<Repair> {
        let repair = |candidate: &Candidate| Repair {
            kind: candidate.kind,
            description: edits::describe(std::slice::from_ref(candidate)),
            is_in_patch: self.is_in_patch(desk),
            keeps_coverage: self.lost_flows == 0,
        };
        self.chain.iter().map(repair).collect()
    }

    fn edits_reference(&self) -> bool {
        self.chain.iter().map(|candidate| candidate.kind).any(FixKind::edits_reference)
    }

    fn faults(&self) -> usize {
        Target::all(&self.state).count()
    }

    fn failing_checks(&self) -> usize {
        self.state.checks.iter().flatten().filter(|check| !check.faults.is_empty()).count()
    }

    /// The earliest fault that the edits have uncovered or moved, in the reference of `last` if it has one.
    fn next_aim(&self, start: &State, last: Target) -> Option<Target> {
        let unsettled = Target::all(&self.state).filter(|it| !it.is_unmoved(&self.state, start));
        unsettled.min_by_key(|it| (it.reference != last.reference, good_steps(it.within(&self.state).1)))
    }

    /// The less, the further it has come.
    fn distance(&self, start: &State, last: Target) -> impl Ord + use<> {
        let next = self.next_aim(start, last).filter(|it| it.reference == last.reference);
        let good_steps = next.map_or(usize::MAX, |it| good_steps(it.within(&self.state).1));
        (self.failing_checks(), Reverse(good_steps), self.faults())
    }
}
