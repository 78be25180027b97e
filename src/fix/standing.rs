//! Compares what the checks found before an edit and after it.

use std::cell::LazyCell;

use ahash::AHashSet;

use super::trial::State;
use crate::model::{Design, leaves};
use crate::outcome::{CheckKind, Event, Fault, Outcome, Uncovered, Verdict};
use crate::source::Name;

/// One fault of a [`State`].
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub reference: usize,
    binding: usize,
    fault: usize,
}

impl Target {
    pub fn all(state: &State) -> impl Iterator<Item = Self> {
        state.checks.iter().enumerate().flat_map(|(reference, checks)| {
            let faults = move |(binding, check): (usize, &Outcome)| {
                (0..check.faults.len()).map(move |fault| Self { reference, binding, fault })
            };
            checks.iter().enumerate().flat_map(faults)
        })
    }

    pub fn within(self, state: &State) -> (&Outcome, &Fault) {
        let check = &state.checks[self.reference][self.binding];
        (check, &check.faults[self.fault])
    }

    /// What has become of this fault of `own` in `other`.
    fn counterpart<'a>(self, own: &State, other: &'a State) -> Option<&'a Fault> {
        find(&other.checks[self.reference][self.binding], self.within(own).1)
    }

    /// Whether `other` lacks this fault of `own`.
    pub fn is_gone(self, own: &State, other: &State) -> bool {
        self.counterpart(own, other).is_none()
    }

    /// Whether its check has no fault left in `other`.
    pub fn has_passed(self, other: &State) -> bool {
        other.checks[self.reference][self.binding].faults.is_empty()
    }

    /// Whether `other` has this fault of `own`, after as many good steps.
    pub fn is_unmoved(self, own: &State, other: &State) -> bool {
        self.counterpart(own, other).is_some_and(|it| good_steps(it) == good_steps(self.within(own).1))
    }

    /// Whether its reference's checks now get further: the fault is gone or comes later, and so does any new one.
    pub fn is_overcome(self, before: &State, after: &[Outcome], must_pass: bool) -> bool {
        let ((check, target), after) = (self.within(before), &after[self.binding]);
        let is_tolerable = |fault: &Fault| match find(check, fault) {
            Some(old) if !is_same_fault(check, old, target) => good_steps(fault) >= good_steps(old),
            _ => good_steps(fault) > good_steps(target),
        };
        after.faults.iter().all(|fault| !must_pass && is_tolerable(fault))
    }
}

pub(super) fn is_same_check(one: &Outcome, other: &Outcome) -> bool {
    (&one.name, &one.binding) == (&other.name, &other.binding)
}

/// Faults of a check are told apart by their kind and their offending token.
pub(super) fn is_same_fault(check: &Outcome, one: &Fault, other: &Fault) -> bool {
    let is_same_token = |one: &Event, other: &Event| {
        one.name == other.name
            && (check.kind == CheckKind::Scenario || (&one.from, &one.to) == (&other.from, &other.to))
    };
    one.kind == other.kind
        && match [one, other].map(|fault| fault.found.as_ref().or(fault.lacks.as_ref())) {
            [Some(one), Some(other)] => is_same_token(one, other),
            [one, other] => one.is_none() && other.is_none(),
        }
}

fn find<'a>(check: &'a Outcome, fault: &Fault) -> Option<&'a Fault> {
    check.faults.iter().find(|it| is_same_fault(check, it, fault))
}

/// How far its shortest run follows the reference.
pub(super) fn good_steps(fault: &Fault) -> usize {
    fault.run.len() - usize::from(fault.found.is_some())
}

/// Whether every check of a reference was made in full, and those that passed, or had a passing run, still do.
pub(super) fn spoils_nothing(before: &[Outcome], after: &[Outcome]) -> bool {
    let has_passing_run = |check: &Outcome| check.counts.as_ref().is_some_and(|counts| !counts.passing.is_zero());
    let holds = |(before, after): (&Outcome, &Outcome)| match after.verdict() {
        Verdict::Pass => true,
        Verdict::Inconclusive => false,
        Verdict::Error => before.verdict() == Verdict::Error,
        // Without counts, the list of faults may be incomplete.
        Verdict::Fail => {
            before.verdict() == Verdict::Fail
                && after.counts.is_some()
                && has_passing_run(after) >= has_passing_run(before)
        }
    };
    before.len() == after.len() && before.iter().zip(after).all(holds)
}

/// Whether every fault of `after` is one of `before`, and comes no sooner.
pub(super) fn adds_no_fault(before: &State, after: &State) -> bool {
    Target::all(after)
        .all(|it| it.counterpart(after, before).is_some_and(|old| good_steps(old) <= good_steps(it.within(after).1)))
}

/// The flows that `after` leaves uncovered, although `before` covered them or was meant to.
///
/// A failing check has no coverage to compare with. Its design was not meant to cover a flow with a step that no plan
/// has, before or after, and that no fault asks for.
pub(super) fn lost_flows(before: &State, after: &State) -> usize {
    let names = &after.design.names;
    let at_hand = LazyCell::new(|| &names_at_hand(&before.design) | &names_at_hand(&after.design));
    let lost = |(before, after): (&Outcome, &Outcome)| {
        let uncovered = after.coverage.iter().flat_map(|coverage| &coverage.uncovered);
        let is_asked_for = |token: &String| {
            let asks = |fault: &Fault| fault.expected.iter().any(|it| it.name == *token);
            before.faults.iter().any(asks)
        };
        let was_meant = |flow: &&Uncovered| match &before.coverage {
            Some(coverage) => !coverage.uncovered.iter().any(|it| it.tokens == flow.tokens),
            None => {
                let is_at_hand = |token: &&String| names.get(token).is_some_and(|name| at_hand.contains(&name));
                let mut absent = flow.tokens.iter().filter(|token| !is_at_hand(token));
                // Once a fault asks for one step, those behind it are missed as well.
                absent.next().is_none_or(is_asked_for)
            }
        };
        uncovered.filter(was_meant).count()
    };
    before.checks.iter().flatten().zip(after.checks.iter().flatten()).map(lost).sum()
}

/// What some plan or the environment makes occur.
fn names_at_hand(design: &Design) -> AHashSet<Name> {
    let mut names = AHashSet::from_iter(design.goals.iter().map(|goal| goal.name.name));
    for agent in &design.agents {
        names.extend(agent.plans.iter().flat_map(|plan| &plan.realises).map(|goal| goal.name));
        names.extend(agent.beliefs.iter().flat_map(|belief| &belief.posts).map(|event| event.name));
        names.extend(agent.bodies().flat_map(|body| leaves(body)).filter_map(|(statement, _)| statement.made()));
    }
    names.extend(design.outside_events());
    names
}
