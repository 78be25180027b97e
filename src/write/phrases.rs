//! What checks, faults and steps are called, in every report that has prose.

use super::words::{agreeing, amount, counted, kind_name, list, quoted_list};
use crate::model::ReferenceKind;
use crate::outcome::{Counts, Event, Fault, FaultKind, Outcome, RunStep, Verdict};

pub(super) fn subject(kind: ReferenceKind, name: &str, binding: &[(String, String)]) -> String {
    let reference = format!("{} `{name}`", kind_name(kind));
    if binding.is_empty() {
        return reference;
    }
    let players = binding.iter().map(|(role, agent)| format!("`{agent}` as `{role}`"));
    format!("{reference} with {}", list(players, "and"))
}

pub(super) fn finding(outcome: &Outcome) -> String {
    if let Some(error) = outcome.errors.first() {
        return format!("not checked, because {}", error.message);
    }
    match &outcome.counts {
        Some(counts) => tally(counts),
        None if outcome.verdict() == Verdict::Pass => "every run conforms".to_owned(),
        None if outcome.limit.is_none() => "some runs fail, perhaps in more ways than these".to_owned(),
        None if outcome.faults.is_empty() => "a limit cut the search short before any fault".to_owned(),
        None => "some runs fail; the search was cut short, so there may be more faults".to_owned(),
    }
}

fn tally(counts: &Counts) -> String {
    let (passing, failing) = (&counts.passing, &counts.failing());
    let conform = agreeing(passing, "conforms", "conform");
    if failing.is_zero() {
        return format!("{} {conform}, none fails", counted(passing, "run"));
    }
    let others = if passing.is_zero() { "none conforms".to_owned() } else { format!("{} {conform}", amount(passing)) };
    format!("{} {}{}, {others}", counted(failing, "run"), agreeing(failing, "fails", "fail"), breakdown(counts))
}

/// The failing runs by kind, if they are of several.
fn breakdown(counts: &Counts) -> String {
    let kinds = FaultKind::ALL.into_iter().zip(&counts.by_kind).filter(|(_, count)| !count.is_zero());
    let kinds: Vec<_> =
        kinds.map(|(kind, count)| format!("{} {}", amount(count), kind.name().replace('_', " "))).collect();
    if kinds.len() > 1 { format!(" ({})", kinds.join(", ")) } else { String::new() }
}

/// `group` is one fault, or several that stop short after the same run.
pub(super) fn what_happens(reference: &str, group: &[&Fault]) -> String {
    let fault = group[0];
    let found = fault.found.as_ref().map_or("", |found| &found.name);
    match fault.kind {
        FaultKind::TooShort => {
            let lacking = quoted_list(group.iter().filter_map(|fault| Some(&fault.lacks.as_ref()?.name)), "or");
            let verb = if fault.run.is_empty() { "stops at once" } else { "stops" };
            if lacking.is_empty() {
                format!("the design {verb}, and the {reference} is not complete")
            } else {
                format!("the design {verb}, and no {lacking} comes")
            }
        }
        FaultKind::TooLong => format!("`{found}` comes after the {reference} is complete"),
        FaultKind::Missing if is_ignored_percept(fault) => format!("the percept `{found}` is ignored"),
        FaultKind::Missing => format!("`{found}` comes in place of a step that never does"),
        FaultKind::WrongOrder => format!("`{found}` comes out of turn"),
        FaultKind::NeverEnds => "the design can only go round for ever".to_owned(),
    }
}

/// What the reference allows where the run goes wrong, unless that says nothing new.
pub(super) fn expectation(reference: &str, group: &[&Fault]) -> Option<String> {
    let fault = group[0];
    let expected =
        list(group.iter().flat_map(|fault| &fault.expected).map(|event| format!("`{}`", arrow(event))), "or");
    match (&fault.found, expected.is_empty()) {
        (Some(_), true) => Some(format!("expected instead: the end of the {reference}")),
        (Some(_), false) if fault.kind == FaultKind::TooLong => {
            Some(format!("expected instead: the end of the {reference}, or {expected}"))
        }
        (Some(_), false) if is_ignored_percept(fault) => None,
        (Some(_), false) => Some(format!("expected instead: {expected}")),
        (None, false) => Some(format!("expected next: {expected}")),
        (None, true) => None,
    }
}

/// The only offending token that the reference allows is a percept that no agent takes.
fn is_ignored_percept(fault: &Fault) -> bool {
    fault.found.as_ref().is_some_and(|found| fault.expected.iter().any(|expected| arrow(expected) == arrow(found)))
        && fault.run.last().is_some_and(|step| step.plan.is_none())
}

/// A token as a protocol writes it.
pub(super) fn arrow(event: &Event) -> String {
    let name = &event.name;
    match (&event.from, &event.to) {
        (Some(from), Some(to)) => format!("{from} -> {to}: {name}"),
        (Some(from), None) => format!("{from}: {name}"),
        (None, Some(to)) => format!("-> {to}: {name}"),
        (None, None) => name.clone(),
    }
}

pub(super) fn maker(step: &RunStep) -> String {
    match step.plan.as_deref() {
        None => "from outside".to_owned(),
        Some("start") => "at the start".to_owned(),
        Some(plan) => format!("by plan {plan}"),
    }
}
