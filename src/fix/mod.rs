//! Checked fixes: tries the small edits that a designer would make, and keeps those that a new check confirms.
//!
//! An edit is always made to text and read back, so what is checked is what the user would get. Plans from files of
//! other formats are first written out as `.mas`, and their edits are then given in words alone.

mod clues;
mod draft;
mod edits;
mod layout;
mod plans;
mod ranking;
mod script;
mod search;
mod standing;
mod transcript;
mod trial;

use crate::conformance::Settings;
use crate::engine::Supervisor;
use crate::model::Design;
use crate::outcome::{Fix, Outcome, Repair, Verdict};
use crate::source::Sources;
use draft::Desk;
use search::Mended;
use standing::{Target, is_same_check, is_same_fault};
use trial::{State, Trials};

/// How much work a search for fixes may do. A unit is about what one state of a check costs; it is no measure of time, so
/// the fixes are the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget(pub u64);

impl Budget {
    /// What `plancheck check` spends.
    pub const SMALL: Self = Self(300_000);
    /// What `plancheck fix` spends.
    pub const LARGE: Self = Self(30_000_000);
}

/// For one fault.
const MOST_FIXES: usize = 3;

/// A fix that is shown with a fault stays small enough to take in at a glance.
const MOST_EDITS_IN_A_FIX: usize = 4;

/// A fault hides those behind it, so a patch may need many edits before it has uncovered no new one.
const MOST_EDITS_IN_A_PATCH: usize = 32;

/// Whether `budget` allows enough tries on the design that gave `outcomes` for a search to be worth beginning.
pub(crate) fn is_affordable(sources: &Sources, outcomes: &[Outcome], budget: Budget) -> bool {
    trial::is_affordable(draft::editable_bytes(sources), outcomes, budget)
}

/// Gives the faults of `outcomes`, which come from checking `design`, their fixes.
pub(crate) fn suggest(
    sources: &Sources,
    design: &Design,
    settings: &Settings,
    supervisor: &Supervisor,
    outcomes: &mut [Outcome],
    budget: Budget,
) {
    let desk = Desk::new(sources, design);
    let mut trials = Trials::new(&desk, settings, supervisor, outcomes, budget);
    let Some(start) = trials.start() else { return };
    let mut found: Vec<(Fix, Mended)> = Vec::new();
    for target in trials.targets(&start) {
        let mends = |mended: &Mended| mended.costs_nothing() && target.is_gone(&start, &mended.state);
        if !found.iter().any(|(_, mended)| mends(mended)) {
            let new = search::mend(&mut trials, &start, target, MOST_EDITS_IN_A_FIX);
            for (fix, mended) in new.into_iter().map(|mended| (mended.fix(&desk, &start), mended)) {
                if !found.iter().any(|(known, _)| *known == fix) {
                    found.push((fix, mended));
                }
            }
        }
    }
    found.sort_by_key(|(_, mended)| mended.rank());
    // No edit of plans changes the verdict on a system or a process, and no try checks a property of plans.
    let is_open = |outcome: &Outcome| outcome.verdict() != Verdict::Pass || is_property_of_plans(design, outcome);
    if outcomes.iter().any(|outcome| !outcome.kind.is_conformance() && is_open(outcome)) {
        found.iter_mut().for_each(|(fix, _)| fix.mends_all = false);
    }
    for target in trials.targets(&start) {
        let (check, fault) = target.within(&start);
        let faults = outcomes.iter_mut().filter(|it| is_same_check(it, check)).flat_map(|it| &mut it.faults);
        for reported in faults.filter(|it| is_same_fault(check, it, fault)) {
            let fixes = found.iter().filter(|(_, mended)| target.is_gone(&start, &mended.state));
            reported.fixes = fixes.take(MOST_FIXES).map(|(fix, _)| fix.clone()).collect();
        }
    }
}

/// Whether an edit of plans can change this outcome, although it is no protocol's or scenario's.
pub(crate) fn is_property_of_plans(design: &Design, outcome: &Outcome) -> bool {
    let mut own = design.properties.iter().filter(|property| property.name.span == outcome.span);
    own.any(|property| design.references.iter().any(|reference| reference.name.name == property.subject.name))
        || outcome.pursuit.is_some()
}

/// What came of mending one fault after another.
#[derive(Default)]
pub(crate) struct Repaired {
    pub repairs: Vec<Repair>,
    /// The `.mas` files with the repairs made, under their old ids, with their design and its references' checks.
    /// Nothing, if none is made in them.
    pub patched: Option<(Sources, Design, Vec<Outcome>)>,
    pub is_budget_spent: bool,
}

/// Mends as many as it can of the faults of `outcomes`, which come from checking `design`. It tells `keep` how things
/// stand after each repair, as if the budget ended there, and at the end.
pub(crate) fn repair(
    sources: &Sources,
    design: &Design,
    settings: &Settings,
    supervisor: &Supervisor,
    outcomes: &[Outcome],
    budget: Budget,
    keep: impl Fn(Repaired),
) {
    let desk = Desk::new(sources, design);
    let mut trials = Trials::new(&desk, settings, supervisor, outcomes, budget);
    let standing = |trials: &Trials, now: Option<&State>, repairs: &[Repair], is_budget_spent| {
        let patched = now.filter(|_| repairs.iter().any(|repair| repair.is_in_patch)).and_then(|state| {
            Some((state.draft.clone(), desk.read(&state.draft)?, trials.asked(state).cloned().collect()))
        });
        Repaired { repairs: repairs.to_vec(), patched, is_budget_spent }
    };
    let mut repairs = Vec::new();
    let mut now = trials.start();
    // Each round leaves fewer faults than the last, so they end.
    while let Some(state) = &now {
        let (next, by_hand) = next_repair(&mut trials, &desk, state);
        let Some(next) = next else {
            repairs.extend(by_hand.iter().flat_map(|mended| mended.repairs(&desk)));
            break;
        };
        repairs.extend(next.repairs(&desk));
        now = Some(next.state);
        keep(standing(&trials, now.as_ref(), &repairs, true));
    }
    keep(standing(&trials, now.as_ref(), &repairs, trials.is_spent()));
}

/// The best fix that can be made in `.mas` files, and those that were found on the way and cannot.
fn next_repair(trials: &mut Trials, desk: &Desk, state: &State) -> (Option<Mended>, Vec<Mended>) {
    let (mut fallback, mut by_hand): (Option<Mended>, Vec<Mended>) = (None, Vec::new());
    let is_open = |target: &Target, by_hand: &[Mended]| !by_hand.iter().any(|it| target.is_gone(state, &it.state));
    for target in trials.targets(state) {
        if !is_open(&target, &by_hand) {
            continue;
        }
        match search::mend(trials, state, target, MOST_EDITS_IN_A_PATCH).into_iter().next() {
            Some(mended) if !mended.is_in_patch(desk) => by_hand.push(mended),
            Some(mended) if mended.costs_nothing() => return (Some(mended), by_hand),
            mended => fallback = fallback.into_iter().chain(mended).min_by_key(Mended::rank),
        }
    }
    (fallback, by_hand)
}
