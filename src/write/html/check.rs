//! One check: its verdict, what that rests on, and its faults or its coverage.

use ahash::AHashMap;
use maud::{Markup, html};

use super::fault::{Mistake, headline};
use super::figure::figure;
use super::instances::faults_and_instances;
use super::prose::{badge, briefly, diagnostic, sentence, warnings};
use super::trace::Traces;
use crate::outcome::{Coverage, FaultKind, Outcome};
use crate::picture::{Backdrop, Diagram, Stage};
use crate::source::Sources;
use crate::write::phrases::{allowance, coverage_unit, facts, finding, stop_short_together, subject};
use crate::write::words::grouped;

/// Each has three pictures. Later ones, whose runs are longer, get a line each.
const MOST_DRAWN: usize = 20;
const MOST_UNFOLDED: usize = 2;
const MOST_UNCOVERED: usize = 20;

pub(super) fn check(
    sources: &Sources,
    number: usize,
    outcome: &Outcome,
    stage: Option<&Stage>,
    is_unfolded: bool,
) -> Markup {
    let (at, subject) = (sources.locate(outcome.span), subject(outcome.kind, &outcome.name, &outcome.binding));
    let shortfall = if outcome.kind.is_conformance() { "Not counted" } else { "Not searched in full" };
    let allowed = Vec::from_iter(outcome.allowed.iter().map(|fault| allowance(outcome.kind, fault)));
    html! {
        details.check open[is_unfolded] {
            summary { h2 { (badge(outcome.verdict())) " " (sentence(&subject)) } }
            // A browser unfolds what holds the target of a link.
            div id={ "check-" (number) } {
                @if outcome.errors.is_empty() {
                    p {
                        (sentence(&[vec![finding(outcome)], facts(outcome)].concat().join("; ")))
                        " " span.aside { (at.file) ":" (at.line) }
                    }
                }
                @for error in &outcome.errors { (diagnostic(sources, "Error", error)) }
                @if let Some(limit) = &outcome.limit { (diagnostic(sources, "Limit", limit)) }
                @if let Some(reason) = &outcome.uncounted { (diagnostic(sources, shortfall, reason)) }
                @if !outcome.assumptions.is_empty() { h3 { "Assumptions" } (briefly(sources, &outcome.assumptions)) }
                @if let Some(Stage::Subject(portrait)) = stage {
                    @let it = Traces { sources, check: number, outcome, portrait };
                    (listed(outcome.faults.len(), &|at, is_unfolded| it.fault(at, is_unfolded), &|at| it.headline(at)))
                    (it.overview())
                }
                @if let Some(Stage::Plans(backdrop)) = stage {
                    (faults(sources, number, outcome, backdrop))
                    @if let Some(it) = &outcome.coverage { (coverage(outcome, it, backdrop)) }
                }
                @if outcome.kind.is_relational() { (faults_and_instances(sources, outcome)) }
                (warnings(sources, &outcome.denied, &allowed, &outcome.warnings))
                p.up { a href="#summary" { "Back to the summary" } }
            }
        }
    }
}

fn faults(sources: &Sources, check: usize, outcome: &Outcome, backdrop: &Backdrop) -> Markup {
    let mistakes = mistakes(sources, check, outcome);
    listed(mistakes.len(), &|at, is_unfolded| mistakes[at].in_full(backdrop, is_unfolded), &|at| {
        headline(&mistakes[at])
    })
}

/// So many faults: the first ones in full, folded or not, and the others by their headlines.
fn listed(count: usize, in_full: &dyn Fn(usize, bool) -> Markup, headline: &dyn Fn(usize) -> Markup) -> Markup {
    html! {
        @for rank in 0..count.min(MOST_DRAWN) { "\n" (in_full(rank, rank < MOST_UNFOLDED)) }
        @if count > MOST_DRAWN {
            h3 { "Further faults" }
            p.aside { (sentence("`plancheck draw --view sequence --fault N` draws the run of any of them.")) }
            ul { @for rank in MOST_DRAWN..count { li { (headline(rank)) } } }
        }
    }
}

/// Faults that stop short after the same run are one thing to mend.
fn mistakes<'a>(sources: &'a Sources, check: usize, outcome: &'a Outcome) -> Vec<Mistake<'a>> {
    let (mut mistakes, mut short) = (Vec::<Mistake>::new(), AHashMap::<_, Vec<usize>>::new());
    for (position, fault) in outcome.faults.iter().enumerate() {
        let alike = short.entry((fault.run.len(), fault.run.last().map(|step| step.event.span))).or_default();
        if let Some(&known) = alike.iter().find(|&&known| stop_short_together(mistakes[known].faults[0], fault)) {
            mistakes[known].faults.push(fault);
            continue;
        }
        alike.extend((fault.kind == FaultKind::TooShort).then_some(mistakes.len()));
        mistakes.push(Mistake { sources, check, reference: outcome.kind.keyword(), position, faults: vec![fault] });
    }
    mistakes
}

fn coverage(outcome: &Outcome, coverage: &Coverage, backdrop: &Backdrop) -> Markup {
    let mut sequence = backdrop.reference.clone();
    sequence.show(coverage);
    let more = coverage.uncovered.len().saturating_sub(MOST_UNCOVERED);
    let unit = coverage_unit(coverage);
    html! {
        div {
            (figure(&format!("Coverage of the {}", outcome.kind.keyword()), "coverage", &Diagram::Sequence(sequence)))
            @if !coverage.uncovered.is_empty() {
                details {
                    summary { "The steps of each " (unit) " that no run takes" }
                    ul {
                        @for it in coverage.uncovered.iter().take(MOST_UNCOVERED) {
                            li { @if it.tokens.is_empty() { "a region with no step" } @else { (it.tokens.join(", ")) } }
                        }
                        @if more > 0 { li { (grouped(more)) " more" } }
                    }
                }
            }
        }
    }
}
