//! What checks, faults and steps are called, in every report that has prose.

use super::instances;
use super::words::{agreeing, amount, counted, grouped, list, number_of, quoted_list};
use crate::model::purpose::Relation;
use crate::outcome::{
    Cause, CheckKind, Counts, Coverage, CoverageUnit, Event, Fault, FaultKind, Outcome, Overall, Premises, RunStep,
    StepKind, Stuck, Trace, Verdict,
};
use crate::source::{Diagnostic, Label, without_numbers};

pub(super) fn subject(kind: CheckKind, name: &str, binding: &[(String, String)]) -> String {
    let reference = format!("{} `{name}`", kind.keyword());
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
    let regraded = regraded(outcome.allowed.len(), outcome.denied.len());
    Vec::from_iter([found(outcome)].into_iter().chain(regraded)).join("; ")
}

pub(super) const WHOLE_DESIGN: &str = "the design as a whole";

/// How the design stands as a whole.
pub(super) fn overall_finding(overall: &Overall) -> String {
    let warnings = (!overall.warnings.is_empty()).then(|| number_of(overall.warnings.len(), "warning"));
    Vec::from_iter(regraded(0, overall.denied.len()).chain(warnings)).join("; ")
}

fn regraded(allowed: usize, denied: usize) -> impl Iterator<Item = String> {
    let both = [(allowed, "fault", "allowed"), (denied, "warning", "denied")].into_iter().filter(|it| it.0 > 0);
    both.map(|(count, noun, done)| format!("{} {done}", number_of(count, noun)))
}

/// An allowed fault, in the form of a warning.
pub(super) fn allowance(kind: CheckKind, fault: &Fault) -> Diagnostic {
    let message = format!("allowed: {}{}", what_happens(kind.keyword(), &[fault]), how_often(&[fault]));
    Diagnostic::new(message).at(fault.span, "")
}

/// The message and its help, in one line.
pub(super) fn advice(diagnostic: &Diagnostic) -> String {
    diagnostic.message.clone() + &diagnostic.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default()
}

/// What the search found, whether or not it is allowed.
fn found(outcome: &Outcome) -> String {
    let is_faultless = outcome.faults.is_empty() && outcome.allowed.is_empty();
    match &outcome.counts {
        Some(counts) => tally(counts),
        None if outcome.limit.is_some() && is_faultless => "a limit cut the search short before any fault".to_owned(),
        None if outcome.kind.is_relational() => instances::standing(outcome),
        None if !outcome.kind.is_conformance() => standing(outcome),
        None if is_faultless => "every run conforms".to_owned(),
        None if outcome.verdict() == Verdict::Pass => "some runs fail".to_owned(),
        None if outcome.limit.is_none() => "some runs fail, perhaps in more ways than these".to_owned(),
        None => "some runs fail; the search was cut short, so there may be more faults".to_owned(),
    }
}

/// How a system, a process or a property stands, once it has a verdict.
fn standing(outcome: &Outcome) -> String {
    let count = outcome.faults.len() + outcome.allowed.len();
    let faults = number_of(count, "fault");
    let subject = outcome.premises.as_ref().map_or("", |premises| &premises.subject);
    match (outcome.kind, count == 0) {
        (_, holds) if let Some(pursuit) = &outcome.pursuit => {
            let is_negated = pursuit.relation.is_negated == holds;
            format!("it is {} in `{subject}`", Relation { is_negated, ..pursuit.relation })
        }
        (CheckKind::Property, true) => format!("it holds for `{subject}`"),
        (CheckKind::Property, false) => format!("it does not hold for `{subject}`"),
        (_, true) => "no run has a fault".to_owned(),
        _ if outcome.limit.is_some() => format!("{faults}; the search was cut short, so there may be more"),
        _ if outcome.uncounted.is_some() => format!("{faults}, and perhaps more"),
        _ => faults,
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
    let kinds: Vec<_> = kinds.map(|(kind, count)| format!("{} {}", amount(count), kind.words())).collect();
    if kinds.len() > 1 { format!(" ({})", kinds.join(", ")) } else { String::new() }
}

/// `group` is one fault, or several that stop short after the same run.
pub(super) fn what_happens(reference: &str, group: &[&Fault]) -> String {
    let fault = group[0];
    let found = fault.found.as_ref().map_or("", |found| &found.name);
    match fault.kind {
        FaultKind::TooShort => {
            let mut seen = ahash::AHashSet::new();
            let names = group.iter().filter_map(|fault| Some(&fault.lacks.as_ref()?.name));
            let lacking = quoted_list(names.filter(|&name| seen.insert(name)), "or");
            let verb = if fault.run.is_empty() { "stops at once" } else { "stops" };
            if lacking.is_empty() {
                format!("the design {verb}, and the {reference} is not complete")
            } else {
                format!("the design {verb}, and no {lacking} comes")
            }
        }
        FaultKind::TooLong => format!("`{found}` comes after the {reference} is complete"),
        FaultKind::Missing if fault.is_ignored_percept() => format!("the percept `{found}` is ignored"),
        FaultKind::Missing => format!("`{found}` comes in place of a step that never does"),
        FaultKind::WrongOrder => format!("`{found}` comes out of turn"),
        FaultKind::NeverEnds if fault.message.is_none() => "the design can only go round for ever".to_owned(),
        kind => fault.message.clone().unwrap_or_else(|| kind.words().to_owned()),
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
        (Some(_), false) if fault.is_ignored_percept() => None,
        (Some(_), false) => Some(format!("expected instead: {expected}")),
        (None, false) => Some(format!("expected next: {expected}")),
        (None, true) => None,
    }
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

/// A step with those who take part in it.
pub(super) fn step_in_words(step: &RunStep) -> String {
    if step.kind == StepKind::Token { arrow(&step.event) } else { step.to_string() }
}

pub(super) fn run_title(trace: Trace) -> &'static str {
    match trace.fault {
        None => "a run that shows it",
        Some(_) if !trace.cycle.is_empty() => "endless run",
        Some(fault) if fault.shortest => "shortest run",
        Some(_) => "run (perhaps not the shortest)",
    }
}

pub(super) fn capitalised(phrase: &str) -> String {
    let mut characters = phrase.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Where the fault of a system or a process shows: the places of what is stuck, or else its own. Instances that are
/// stuck alike share a label.
pub(super) fn fault_labels(fault: &Fault) -> Vec<Label> {
    let mut groups = std::collections::BTreeMap::<_, (usize, Vec<&str>)>::new();
    for (rank, Stuck { task, state, blocked, span }) in fault.stuck.iter().enumerate() {
        groups.entry((*span, state, blocked)).or_insert((rank, Vec::new())).1.push(task);
    }
    groups.values_mut().for_each(|(_, tasks)| tasks.dedup());
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, (rank, _))| *rank);
    let labels = Vec::from_iter(groups.into_iter().map(|((span, state, blocked), (_, tasks))| {
        let who = format!("{} in `{state}`", quoted_list(tasks, "and"));
        let text = match fault.kind {
            FaultKind::Unreceived => format!("unread by {who}: {blocked}"),
            _ if blocked.is_empty() => format!("stuck: {who}"),
            _ => format!("stuck: {who}, waiting for: {blocked}"),
        };
        Label { span, text }
    }));
    if labels.is_empty() { vec![Label { span: fault.span, text: String::new() }] } else { labels }
}

/// A run that stops where several tokens could come is a fault for each of them, but one thing to mend.
pub(super) fn stop_short_together(one: &Fault, other: &Fault) -> bool {
    one.kind == FaultKind::TooShort && other.kind == FaultKind::TooShort && one.run == other.run
}

/// Whether two faults differ in nothing but the instances in their offending token, and so are one thing to mend.
pub(super) fn are_of_like_instances(one: &Fault, other: &Fault) -> bool {
    let token = |fault: &Fault| fault.found.as_ref().or(fault.lacks.as_ref()).map(arrow);
    (one.kind, one.span) == (other.kind, other.span)
        && token(one).zip(token(other)).is_some_and(|(a, b)| a != b && without_numbers(&a) == without_numbers(&b))
}

/// Faults that share their shortest run may differ in their other runs, and then only the largest count is certain.
pub(super) fn how_often(group: &[&Fault]) -> String {
    let Some(most) = group.iter().filter_map(|fault| fault.count.as_ref()).max() else { return String::new() };
    let all_agree = group.iter().all(|fault| fault.count.as_ref() == Some(most));
    format!(" ({}{})", if all_agree { "" } else { "at least " }, counted(most, "run"))
}

pub(super) fn distinct_causes<'a>(group: &[&'a Fault]) -> Vec<&'a Cause> {
    let mut causes: Vec<&Cause> = Vec::new();
    for cause in group.iter().flat_map(|fault| &fault.causes) {
        let gist = |it: &Cause| (it.kind, it.diagnostic.span(), without_numbers(&it.diagnostic.message));
        if !causes.iter().any(|known| {
            *known == cause || known.diagnostic.message != cause.diagnostic.message && gist(known) == gist(cause)
        }) {
            causes.push(cause);
        }
    }
    causes
}

/// What a verdict rests on, besides its assumptions.
pub(super) fn facts(outcome: &Outcome) -> Vec<String> {
    let opens = (!outcome.entries.is_empty()).then(|| format!("opens at {}", quoted_list(&outcome.entries, "and")));
    let repeated = outcome.repeated.then(|| "held again and again".to_owned());
    if let Some(premises) = outcome.premises.as_ref().filter(|_| !outcome.kind.is_conformance()) {
        let fairness = premises.fair.map(|fair| if fair { "weak fairness" } else { "no fairness" }.to_owned());
        let states = counted(&outcome.stats.states.into(), "state");
        let simulated = outcome.pursuit.iter().flat_map(|it| {
            [counted(&it.agent_steps.into(), "agent step"), format!("depth {}", it.depth), format!("seed {}", it.seed)]
        });
        return values(premises)
            .chain(fairness)
            .chain(opens)
            .chain(repeated)
            .chain([states])
            .chain(simulated)
            .collect();
    }
    let covers = outcome.coverage.as_ref().map(coverage);
    let scope = outcome.analysis.as_ref().map(instances::scope);
    outcome.premises.iter().flat_map(values).chain([scope, covers, opens, repeated].into_iter().flatten()).collect()
}

/// The constants and the buffer.
fn values(premises: &Premises) -> impl Iterator<Item = String> {
    let constants = list(premises.constants.iter().map(ToString::to_string), "and");
    Some(constants).filter(|it| !it.is_empty()).into_iter().chain(premises.buffer.map(|size| format!("buffer {size}")))
}

/// The constants and the buffer that a picture is drawn for, if there are any.
pub(crate) fn premises_sentence(premises: &Premises) -> Option<String> {
    let values = Vec::from_iter(values(premises));
    (!values.is_empty()).then(|| format!("With {}.", values.join("; ")))
}

pub(super) fn coverage_unit(coverage: &Coverage) -> &'static str {
    match coverage.unit {
        CoverageUnit::Flows => "flow",
        CoverageUnit::Regions => "region",
    }
}

pub(super) fn coverage(coverage: &Coverage) -> String {
    let covered = coverage.total - coverage.uncovered.len();
    let unit = coverage_unit(coverage);
    let total = number_of(coverage.total, unit);
    match (covered == coverage.total, covered) {
        (true, 1) => format!("covers its only {unit}"),
        (true, _) => format!("covers all {total}"),
        (false, _) => format!("covers {} of {total} ({}%)", grouped(covered), covered * 100 / coverage.total),
    }
}
