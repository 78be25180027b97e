//! The report as JUnit XML: a suite for each file that declares checks, and a case for each check.

use std::collections::BTreeMap;
use std::time::Duration;

use maud::{Markup, html};

use super::phrases::{WHOLE_DESIGN, finding, overall_finding, subject};
use super::text::{Text, check_text, overall_text};
use super::words::{printable, verdict_name};
use super::xml::{document, line};
use crate::outcome::{Outcome, Overall, Verdict};
use crate::source::{Sources, Span};

struct Case {
    name: String,
    span: Span,
    elapsed: Duration,
    verdict: Verdict,
    finding: String,
    details: Text,
}

/// The outcomes of work that took `elapsed`, as one XML document that ends in a line break.
pub fn junit(sources: &Sources, outcomes: &[Outcome], elapsed: Duration) -> String {
    whole_junit(sources, outcomes, &Overall::default(), elapsed)
}

/// The design as a whole is a case too, if anything is found of it.
pub(crate) fn whole_junit(sources: &Sources, outcomes: &[Outcome], overall: &Overall, elapsed: Duration) -> String {
    let of_check = |outcome: &Outcome| Case {
        name: subject(outcome.kind, &outcome.name, &outcome.binding),
        span: outcome.span,
        elapsed: outcome.stats.elapsed,
        verdict: outcome.verdict(),
        finding: finding(outcome),
        details: check_text(sources, outcome),
    };
    let first = overall.denied.iter().chain(&overall.warnings).find_map(|warning| warning.diagnostic.span());
    let whole = first.map(|span| Case {
        name: WHOLE_DESIGN.to_owned(),
        span,
        elapsed: Duration::ZERO,
        verdict: overall.verdict(),
        finding: overall_finding(overall),
        details: overall_text(sources, overall),
    });
    let cases = Vec::from_iter(outcomes.iter().map(of_check).chain(whole));
    let mut suites = BTreeMap::<_, Vec<_>>::new();
    cases.iter().for_each(|case| suites.entry(case.span.file).or_default().push(case));
    let [tests, failures, errors] = tally(&Vec::from_iter(&cases));
    document(html! {
        testsuites name="plancheck" tests=(tests) failures=(failures) errors=(errors) time=(seconds(elapsed)) {
            @for (&file, cases) in &suites { (line(1)) (suite(sources, sources.path(file), cases)) }
            (line(0))
        }
    })
}

fn suite(sources: &Sources, path: &str, cases: &[&Case]) -> Markup {
    let ([tests, failures, errors], time) = (tally(cases), seconds(cases.iter().map(|case| case.elapsed).sum()));
    html! {
        testsuite name=(printable(path)) tests=(tests) failures=(failures) errors=(errors) time=(time) {
            @for case in cases { (line(2)) (test_case(sources, case)) }
            (line(1))
        }
    }
}

fn test_case(sources: &Sources, case: &Case) -> Markup {
    let at = sources.locate(case.span);
    let (file, details) = (printable(at.file), case.details.to_string());
    let (kind, message, details) = (verdict_name(case.verdict), printable(&case.finding), details.trim_end());
    html! {
        testcase name=(printable(&case.name)) classname=(file) file=(file) line=(at.line) time=(seconds(case.elapsed)) {
            (line(3))
            @match Standing::of(case.verdict) {
                Standing::Passed => system-out { (details) },
                Standing::Failure => failure type=(kind) message=(message) { (details) },
                Standing::Error => error type=(kind) message=(message) { (details) },
            }
            (line(2))
        }
    }
}

/// The numbers of tests, of failures and of errors.
fn tally(cases: &[&Case]) -> [usize; 3] {
    let count = |standing| cases.iter().filter(|case| Standing::of(case.verdict) == standing).count();
    [cases.len(), count(Standing::Failure), count(Standing::Error)]
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Passed,
    Failure,
    Error,
}

impl Standing {
    /// An inconclusive check is not `skipped`, because CI services show a run with skipped tests as green.
    fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Passed,
            Verdict::Fail => Self::Failure,
            Verdict::Inconclusive | Verdict::Error => Self::Error,
        }
    }
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
