//! Tells of faults as a search meets them, and keeps some for the case that a limit ends the check.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use super::{Aim, Ending, Judge, Search, Wish, Witness};
use crate::conformance::explain;
use crate::engine::{Class, Halt, Label, Milestone, NoticeKind, Supervisor};
use crate::outcome::Fault;

/// A smaller search ends so soon that nothing need be said or kept before.
pub(super) const FEW_STATES: u64 = 1000;
/// With no time limit, the runs of the first faults are traced once that costs this part of the search so far.
const SHARE_OF_TRACING: u64 = 16;
const STATES_BEFORE_TRACING: u64 = 100_000;

/// Watches all searches of one check.
pub(in crate::conformance) struct Lookout<'a> {
    name: &'a str,
    most_states: Option<u64>,
    seen: Mutex<Seen>,
}

/// What a check has to show if it is halted.
#[derive(Default)]
pub(in crate::conformance) struct Seen {
    /// They have been replayed.
    pub faults: Vec<Fault>,
    /// The first of those that were met, in a few words.
    pub first: Option<String>,
    /// Those of the largest search.
    pub states: u64,
    announced: BTreeSet<String>,
}

/// Watches one search.
#[derive(Default)]
pub(super) struct Watch {
    faults: BTreeSet<Class>,
    untold: Vec<Class>,
    /// The size of the search at its first fault.
    first_at: Option<u64>,
    has_traced: bool,
}

impl<'a> Lookout<'a> {
    /// `name` is the check's.
    pub fn new(name: &'a str, most_states: Option<u64>) -> Self {
        Self { name, most_states, seen: Mutex::default() }
    }

    pub fn into_seen(self) -> Seen {
        self.seen.into_inner().expect("nothing halts with it")
    }

    /// Keeps these faults in place of earlier ones, as far as they can be replayed.
    pub fn keep(&self, judge: Judge, runs: &BTreeMap<Ending, Witness>) {
        if let Some(faults) = explain::faults(judge, runs, None, false).ok().filter(|faults| !faults.is_empty()) {
            self.seen().faults = faults;
        }
    }

    /// Tells of each of these faults, unless it has before.
    pub fn announce(&self, judge: Judge, classes: impl Iterator<Item = Class>, supervisor: &Supervisor) {
        let mut seen = self.seen();
        for fault in classes.filter_map(|class| explain::in_brief(judge.machine.lowered.graph, Ending::of(class))) {
            if seen.announced.insert(fault.clone()) {
                supervisor.progress.announce(NoticeKind::Fault, format!("`{}` has a fault: {fault}", self.name));
                seen.first.get_or_insert(fault);
            }
        }
    }

    fn seen(&self) -> std::sync::MutexGuard<'_, Seen> {
        self.seen.lock().expect("nothing halts with it")
    }
}

impl Watch {
    /// Follows a round after which the search goes on, if it has more states. `found` gives the runs of faults that
    /// were found beside it, and `trace` those of classes that it has met.
    pub fn follow(
        &mut self,
        (search, judge): (Search, Judge),
        milestone: Milestone,
        found: impl FnOnce() -> BTreeMap<Ending, Witness>,
        trace: impl FnOnce(&[Class]) -> BTreeMap<Class, Vec<Label>>,
    ) {
        let Some(lookout) = search.lookout else { return };
        let Milestone { states, next, classes, .. } = milestone;
        let limit = lookout.most_states.filter(|&most| states + next > most && next > 0);
        let shows_faults = judge.aim == Aim::Faults && matches!(search.wish, Wish::AllFaults | Wish::FirstFault);
        for &class in classes.iter().filter(|&&class| shows_faults && Ending::of(class).fault().is_some()) {
            self.first_at.get_or_insert(states);
            self.untold.extend(self.faults.insert(class).then_some(class));
        }
        if states < FEW_STATES && limit.is_none() {
            return;
        }
        lookout.seen().states = states;
        lookout.announce(judge, self.untold.drain(..), search.supervisor);
        let is_worth_tracing = |first_at: u64| {
            search.supervisor.may_run_out_of_time() || states >= STATES_BEFORE_TRACING.max(SHARE_OF_TRACING * first_at)
        };
        if self.first_at.is_some_and(|first_at| limit.is_some() || !self.has_traced && is_worth_tracing(first_at)) {
            self.has_traced = true;
            let runs = trace(&Vec::from_iter(self.faults.iter().copied())).into_iter();
            lookout.keep(
                judge,
                &runs.map(|(it, labels)| (Ending::of(it), Witness { labels, is_shortest: false })).collect(),
            );
        } else if shows_faults && lookout.seen().first.is_none() {
            let runs = found();
            lookout.announce(judge, runs.keys().map(|ending| ending.class()), search.supervisor);
            lookout.keep(judge, &runs);
        }
        if let Some(limit) = limit {
            Halt::States(limit).raise();
        }
    }
}
