//! The faults of one check: for each, what went wrong, where, in which run, and why.

use std::collections::BTreeSet;

use unicode_width::UnicodeWidthStr;

use super::page::{Heading, Page};
use super::steps::Steps;
use super::trace;
use crate::outcome::{Cause, CheckKind, Fault, RunStep, Trace};
use crate::source::Label;
use crate::write::phrases::{
    are_of_like_instances, arrow, distinct_causes, expectation, fault_labels, how_often, run_title,
    stop_short_together, what_happens,
};
use crate::write::words::{grouped, printable};

const MOST_FAULTS: usize = 5;
const MOST_CAUSES: usize = 3;

/// One overlong name must not push every step's plan off the screen.
const WIDEST_COLUMN: usize = 70;

/// A simulation has shown its run already, so it asks for the faults without.
pub(super) fn write_all(page: &mut Page, kind: CheckKind, faults: &[Fault], with_runs: bool) {
    write_as(page, kind, faults, with_runs, false);
}

pub(super) fn write_allowed(page: &mut Page, kind: CheckKind, faults: &[Fault]) {
    write_as(page, kind, faults, true, true);
}

fn write_as(page: &mut Page, kind: CheckKind, faults: &[Fault], with_runs: bool, are_allowed: bool) {
    let mut groups: Vec<Vec<&Fault>> = Vec::new();
    let (mut left_out, mut alike) = (0, 0);
    for fault in faults {
        if let Some(group) = groups.iter_mut().find(|group| stop_short_together(group[0], fault)) {
            group.push(fault);
        } else if groups.iter().flatten().any(|shown| are_of_like_instances(shown, fault)) {
            alike += 1;
        } else if groups.len() < MOST_FAULTS {
            groups.push(vec![fault]);
        } else {
            left_out += 1;
        }
    }
    let mut explained = Vec::new();
    for group in &groups {
        let word = format!("{}[{}]", if are_allowed { "warning" } else { "fault" }, group[0].kind.name());
        let heading = if are_allowed { Heading::warning(&word) } else { Heading::fault(&word) };
        let reference = kind.keyword();
        page.gap();
        page.title(heading, &format!("{}{}", what_happens(reference, group), how_often(group)));
        match kind.is_conformance() {
            true => deviation(page, heading, reference, group, with_runs, &mut explained),
            false => flaw(page, heading, group[0], with_runs),
        }
        page.gap();
    }
    if alike > 0 {
        page.line(&format!(
            "  ... and {} more of the same with other instances, which `--format json` lists",
            grouped(alike)
        ));
        page.gap();
    }
    if left_out > 0 {
        page.more(left_out, "fault");
        page.gap();
    }
}

/// A fault of a system, a process or a property. What is stuck follows the run that leads there.
fn flaw(page: &mut Page, heading: Heading, fault: &Fault, with_run: bool) {
    let (labels, is_stuck) = (fault_labels(fault), !fault.stuck.is_empty());
    page.underline(heading, if is_stuck { &[] } else { &labels });
    if with_run && fault.has_run() {
        trace::write(page, Trace::of(fault));
    }
    page.underline(heading, if is_stuck { &labels } else { &[] });
}

/// `group` is one fault of a protocol or a scenario, or several that stop short together.
fn deviation<'a>(
    page: &mut Page,
    heading: Heading,
    reference: &str,
    group: &[&'a Fault],
    with_run: bool,
    explained: &mut Vec<&'a Cause>,
) {
    let fault = group[0];
    let causes = distinct_causes(group);
    let label = causes.iter().find_map(|cause| shared_label(cause, fault)).cloned();
    page.underline(heading, &[label.unwrap_or(Label { span: fault.span, text: String::new() })]);
    if with_run {
        run(page, fault);
    }
    if let Some(expectation) = expectation(reference, group) {
        page.line(&format!("  {expectation}"));
    }
    explain(page, fault, &causes, explained);
}

fn run(page: &mut Page, fault: &Fault) {
    let steps = fault.run.len();
    let title = run_title(Trace::of(fault));
    page.line(&format!("  {title}:{}", if steps == 0 { " no step at all" } else { "" }));
    tokens(page, &fault.run, &Steps::new(steps), fault.found.is_some());
    Steps::new(steps).write_asides(page, &fault.after);
}

pub(super) fn tokens(page: &mut Page, run: &[RunStep], steps: &Steps, mark_last: bool) {
    let cell = |index: usize| printable(&arrow(&run[index].event));
    let column = steps.shown().map(|index| cell(index).width()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let describe = |index| {
        let cell = cell(index);
        let padding = " ".repeat(column.saturating_sub(cell.width()));
        format!("{cell}{padding}  {}", run[index].remark())
    };
    steps.write_with_asides(page, mark_last, describe, |index| &run[index].before);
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
