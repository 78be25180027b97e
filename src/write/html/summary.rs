//! The top of the page: every check in a line.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::prose::{badge, briefly, sentence, warnings};
use crate::outcome::{Outcome, Overall};
use crate::source::{Diagnostic, Sources};
use crate::write::phrases::{WHOLE_DESIGN, capitalised, coverage, finding, subject};
use crate::write::words::{grouped, list, number_of};

/// A longer list of passing checks is folded, so that it does not push the faults out of sight.
const MOST_PASSES_UNFOLDED: usize = 12;

/// `checks` have their numbers, and those with one verdict stand together.
pub(super) fn summary(
    sources: &Sources,
    checks: &[(usize, &Outcome)],
    overall: &Overall,
    notes: &[Diagnostic],
) -> Markup {
    let files = BTreeSet::from_iter(checks.iter().map(|(_, outcome)| outcome.span.file));
    let files = list(files.into_iter().map(|file| sources.path(file).to_owned()), "and");
    let passes = checks.iter().filter(|(_, outcome)| outcome.verdict() == crate::outcome::Verdict::Pass).count();
    let folded = if passes > MOST_PASSES_UNFOLDED && passes < checks.len() { passes } else { 0 };
    let (shown, folded) = checks.split_at(checks.len() - folded);
    html! {
        header #summary {
            h1 { (number_of(checks.len(), "check")) " of " (files) }
            p {
                @for same in checks.chunk_by(|one, next| one.1.verdict() == next.1.verdict()) {
                    (grouped(same.len())) " " (badge(same[0].1.verdict())) "\u{2003}"
                }
            }
            (table(shown))
            @if !folded.is_empty() {
                details { summary { "The " (grouped(passes)) " checks that pass" } (table(folded)) }
            }
            @if !overall.is_empty() {
                h2 { @if !overall.denied.is_empty() { (badge(overall.verdict())) " " } (capitalised(WHOLE_DESIGN)) }
                (warnings(sources, &overall.denied, &[], &overall.warnings))
            }
            @if !notes.is_empty() {
                details {
                    summary { (number_of(notes.len(), "note")) " on reading the files" }
                    (briefly(sources, notes))
                }
            }
        }
    }
}

fn table(checks: &[(usize, &Outcome)]) -> Markup {
    html! {
        table {
            thead { tr { @for title in ["Verdict", "Check", "Result", "Remarks"] { th scope="col" { (title) } } } }
            tbody {
                @for &(number, outcome) in checks {
                    @let subject = subject(outcome.kind, &outcome.name, &outcome.binding);
                    tr {
                        td { (badge(outcome.verdict())) }
                        td { a href={ "#check-" (number) } { (sentence(&subject)) } }
                        td { (sentence(&finding(outcome))) }
                        td { (remarks(outcome)) }
                    }
                    "\n"
                }
            }
        }
    }
}

fn remarks(outcome: &Outcome) -> String {
    let lists = [
        // The result of any other check has said it.
        (if outcome.kind.is_conformance() { outcome.faults.len() } else { 0 }, "fault"),
        (outcome.assumptions.len(), "assumption"),
        (outcome.warnings.len() + outcome.allowed.len(), "warning"),
    ];
    let counts = lists.into_iter().filter(|it| it.0 > 0).map(|(count, noun)| number_of(count, noun));
    Vec::from_iter(outcome.coverage.iter().map(coverage).chain(counts)).join("; ")
}
