//! One check: its verdict, what that rests on, and then its faults and warnings.

use super::page::{Heading, Page};
use super::{fault, trace};
use crate::outcome::{Outcome, Trace, Verdict};
use crate::write::phrases::{facts, finding, subject};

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
        page.line(&format!("  {}; {}", uncounted.message, uncounted.help.as_deref().unwrap_or_default()));
    }
    fault::write_all(page, outcome.kind, &outcome.faults, true);
    if let Some(run) = &outcome.witness {
        trace::write(page, Trace::witness(run));
        page.gap();
    }
    warnings(page, outcome);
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

/// A warning about the design as a whole comes with every check, and is shown with the first. Of several of one kind,
/// only the first shows its source.
fn warnings(page: &mut Page, outcome: &Outcome) {
    let new: Vec<_> = outcome.warnings.iter().filter(|warning| page.is_new(&warning.diagnostic)).collect();
    let mut previous_kind = None;
    for warning in new.iter().take(MOST_WARNINGS) {
        if previous_kind.replace(warning.kind) == Some(warning.kind) {
            page.briefly(Heading::WARNING, &warning.diagnostic);
        } else {
            page.gap();
            page.attach(Heading::WARNING, &warning.diagnostic);
        }
    }
    page.more(new.len().saturating_sub(MOST_WARNINGS), "warning");
    if !new.is_empty() {
        page.gap();
    }
}
