//! One check: its verdict, what that rests on, and then its faults and warnings.

use super::page::{Heading, Page};
use super::{fault, instances, trace};
use crate::outcome::{Outcome, Overall, Trace, Verdict, Warning};
use crate::write::phrases::{WHOLE_DESIGN, advice, facts, finding, overall_finding, subject};

const MOST_ASSUMPTIONS: usize = 5;
const MOST_WARNINGS: usize = 5;

pub(super) fn write(page: &mut Page, outcome: &Outcome) {
    let verdict = outcome.verdict();
    if verdict != Verdict::Pass {
        page.gap();
    }
    page.title(
        Heading::verdict(verdict),
        &format!("{}: {}", subject(outcome.kind, &outcome.name, &outcome.binding), finding(outcome)),
    );
    if verdict == Verdict::Error {
        return page.gap();
    }
    grounds(page, outcome);
    if let Some(limit) = &outcome.limit {
        page.diagnostic(Heading::LIMIT, limit);
    }
    if let Some(uncounted) = &outcome.uncounted {
        page.line(&format!("  {}", advice(uncounted)));
    }
    fault::write_all(page, outcome.kind, &outcome.faults, true);
    denied(page, &outcome.denied);
    fault::write_allowed(page, outcome.kind, &outcome.allowed);
    if let Some(witness) = Trace::witness(outcome) {
        trace::write(page, witness);
        page.gap();
    }
    instances::write(page, outcome);
    warnings(page, &outcome.warnings, false);
}

pub(super) fn write_overall(page: &mut Page, overall: &Overall) {
    if overall.is_empty() {
        return;
    }
    page.gap();
    let heading = if overall.denied.is_empty() { Heading::NOTE } else { Heading::verdict(Verdict::Fail) };
    page.title(heading, &format!("{WHOLE_DESIGN}: {}", overall_finding(overall)));
    denied(page, &overall.denied);
    overall.warnings.chunk_by(|one, next| one.kind == next.kind).for_each(|alike| warnings(page, alike, true));
}

fn denied(page: &mut Page, denied: &[Warning]) {
    for warning in denied.iter().take(MOST_WARNINGS) {
        page.diagnostic(Heading::fault(&format!("fault[{}]", warning.kind.name())), &warning.diagnostic);
    }
    page.more(denied.len().saturating_sub(MOST_WARNINGS), "fault");
}

fn grounds(page: &mut Page, outcome: &Outcome) {
    let facts = facts(outcome);
    if !facts.is_empty() {
        page.line(&format!("  {}", facts.join("; ")));
    }
    for assumption in outcome.assumptions.iter().take(MOST_ASSUMPTIONS) {
        page.line(&format!("  assumes: {}", assumption.message));
    }
    page.more(outcome.assumptions.len().saturating_sub(MOST_ASSUMPTIONS), "assumption");
}

/// A warning that several checks give is shown with the first. Of several of one kind,
/// only the first shows its source.
fn warnings(page: &mut Page, warnings: &[Warning], names_kinds: bool) {
    let new: Vec<_> = warnings.iter().filter(|warning| page.is_new(&warning.diagnostic)).collect();
    let mut previous_kind = None;
    for warning in new.iter().take(MOST_WARNINGS) {
        let word = if names_kinds { format!("warning[{}]", warning.kind.name()) } else { "warning".to_owned() };
        if previous_kind.replace(warning.kind) == Some(warning.kind) {
            page.briefly(Heading::warning(&word), &warning.diagnostic);
        } else {
            page.gap();
            page.attach(Heading::warning(&word), &warning.diagnostic);
        }
    }
    page.more(new.len().saturating_sub(MOST_WARNINGS), "warning");
    if !new.is_empty() {
        page.gap();
    }
}
