//! The faults of one check: for each, what went wrong, where, in which run, and why.

use std::collections::BTreeSet;

use unicode_width::UnicodeWidthStr;

use super::page::{Heading, Page};
use super::steps::Steps;
use crate::outcome::{Cause, Event, Fault, FaultKind, Outcome, RunStep};
use crate::source::Label;
use crate::write::words::{counted, kind_name, list, printable, quoted_list};

const MOST_FAULTS: usize = 5;
const MOST_CAUSES: usize = 3;

/// One overlong name must not push every step's plan off the screen.
const WIDEST_COLUMN: usize = 70;

pub(super) fn write_all(page: &mut Page, outcome: &Outcome) {
    let mut groups: Vec<Vec<&Fault>> = Vec::new();
    let mut left_out = 0;
    for fault in &outcome.faults {
        if let Some(group) = groups.iter_mut().find(|group| stop_short_together(group[0], fault)) {
            group.push(fault);
        } else if groups.len() < MOST_FAULTS {
            groups.push(vec![fault]);
        } else {
            left_out += 1;
        }
    }
    let mut explained = Vec::new();
    for group in &groups {
        write(page, kind_name(outcome.kind), group, &mut explained);
    }
    if left_out > 0 {
        page.more(left_out, "fault");
        page.gap();
    }
}

/// A run that stops where several tokens could come is a fault for each of them, but one thing to mend.
fn stop_short_together(one: &Fault, other: &Fault) -> bool {
    one.kind == FaultKind::TooShort && other.kind == FaultKind::TooShort && one.run == other.run
}

/// `group` is one fault, or several that stop short together.
fn write<'a>(page: &mut Page, reference: &str, group: &[&'a Fault], explained: &mut Vec<&'a Cause>) {
    let fault = group[0];
    let causes = distinct_causes(group);
    let word = format!("fault[{}]", fault.kind.name());
    let heading = Heading::fault(&word);
    page.gap();
    page.title(heading, &format!("{}{}", what_happens(reference, group), how_often(group)));
    let label = causes.iter().find_map(|cause| shared_label(cause, fault)).cloned();
    page.underline(heading, &[label.unwrap_or(Label { span: fault.span, text: String::new() })]);
    run(page, fault);
    expectation(page, reference, group);
    explain(page, fault, &causes, explained);
    page.gap();
}

fn expectation(page: &mut Page, reference: &str, group: &[&Fault]) {
    let fault = group[0];
    let expected =
        list(group.iter().flat_map(|fault| &fault.expected).map(|event| format!("`{}`", arrow(event))), "or");
    match (&fault.found, expected.is_empty()) {
        (Some(_), true) => page.line(&format!("  expected instead: the end of the {reference}")),
        (Some(_), false) if fault.kind == FaultKind::TooLong => {
            page.line(&format!("  expected instead: the end of the {reference}, or {expected}"));
        }
        (Some(_), false) if is_ignored_percept(fault) => {}
        (Some(_), false) => page.line(&format!("  expected instead: {expected}")),
        (None, false) => page.line(&format!("  expected next: {expected}")),
        (None, true) => {}
    }
}

/// The only offending token that the reference allows is a percept that no agent takes.
fn is_ignored_percept(fault: &Fault) -> bool {
    fault.found.as_ref().is_some_and(|found| fault.expected.iter().any(|expected| arrow(expected) == arrow(found)))
        && fault.run.last().is_some_and(|step| step.plan.is_none())
}

fn what_happens(reference: &str, group: &[&Fault]) -> String {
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

/// Faults that share their shortest run may differ in their other runs, and then only the largest count is certain.
fn how_often(group: &[&Fault]) -> String {
    let Some(most) = group.iter().filter_map(|fault| fault.count.as_ref()).max() else { return String::new() };
    let all_agree = group.iter().all(|fault| fault.count.as_ref() == Some(most));
    format!(" ({}{})", if all_agree { "" } else { "at least " }, counted(most, "run"))
}

fn run(page: &mut Page, fault: &Fault) {
    let steps = fault.run.len();
    let title = if fault.shortest { "shortest run" } else { "run (perhaps not the shortest)" };
    page.line(&format!("  {title}:{}", if steps == 0 { " no step at all" } else { "" }));
    let steps = Steps::new(steps);
    let cell = |index: usize| printable(&arrow(&fault.run[index].event));
    let column = steps.shown().map(|index| cell(index).width()).max().unwrap_or(0).min(WIDEST_COLUMN);
    steps.write(page, fault.found.is_some(), |index| {
        let cell = cell(index);
        let padding = " ".repeat(column.saturating_sub(cell.width()));
        format!("{cell}{padding}  {}", maker(&fault.run[index]))
    });
}

/// A token as a protocol writes it.
fn arrow(event: &Event) -> String {
    let name = &event.name;
    match (&event.from, &event.to) {
        (Some(from), Some(to)) => format!("{from} -> {to}: {name}"),
        (Some(from), None) => format!("{from}: {name}"),
        (None, Some(to)) => format!("-> {to}: {name}"),
        (None, None) => name.clone(),
    }
}

fn maker(step: &RunStep) -> String {
    match step.plan.as_deref() {
        None => "from outside".to_owned(),
        Some("start") => "at the start".to_owned(),
        Some(plan) => format!("by plan {plan}"),
    }
}

fn distinct_causes<'a>(group: &[&'a Fault]) -> Vec<&'a Cause> {
    let mut causes: Vec<&Cause> = Vec::new();
    for cause in group.iter().flat_map(|fault| &fault.causes) {
        if !causes.contains(&cause) {
            causes.push(cause);
        }
    }
    causes
}

/// A cause's label, if it points nowhere but at the fault's own line. That line is then shown once, for both.
fn shared_label<'a>(cause: &'a Cause, fault: &Fault) -> Option<&'a Label> {
    match &cause.diagnostic.labels[..] {
        [label] if label.span == fault.span => Some(label),
        _ => None,
    }
}

/// One mistake often shows as several faults, whose causes then point at the same places.
fn is_same_mistake(one: &Cause, other: &Cause) -> bool {
    let places = |cause: &Cause| cause.diagnostic.labels.iter().map(|label| label.span).collect::<BTreeSet<_>>();
    one.kind == other.kind && places(one) == places(other) && one.diagnostic.help == other.diagnostic.help
}

fn explain<'a>(page: &mut Page, fault: &Fault, causes: &[&'a Cause], explained: &mut Vec<&'a Cause>) {
    for &cause in causes.iter().take(MOST_CAUSES) {
        let diagnostic = &cause.diagnostic;
        if explained.iter().any(|earlier| is_same_mistake(earlier, cause)) {
            page.title(Heading::CAUSE, &format!("{} (see above)", diagnostic.message));
            continue;
        }
        explained.push(cause);
        if shared_label(cause, fault).is_some() {
            page.title(Heading::CAUSE, &diagnostic.message);
            page.help(diagnostic);
        } else {
            page.attach(Heading::CAUSE, diagnostic);
        }
    }
    page.more(causes.len().saturating_sub(MOST_CAUSES), "cause");
}
