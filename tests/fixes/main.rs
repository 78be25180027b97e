//! Checked fixes, and the layout that `fmt` gives.

mod edits;
mod layout;
mod limits;
mod share;
mod slips;
mod tidy;

use plancheck::outcome::Fix;
use plancheck::{Budget, Job, Report};

fn with_fixes(job: &Job) -> Report {
    let mut report = job.run().unwrap();
    job.suggest_fixes(&mut report, Budget::SMALL);
    report
}

fn checked(design: &str) -> Report {
    with_fixes(&Job::text("design.mas", design))
}

/// The best fix of each fault that has one.
fn best_fixes(report: &Report) -> impl Iterator<Item = &Fix> {
    report.outcomes.iter().flat_map(|outcome| &outcome.faults).filter_map(|fault| fault.fixes.first())
}

fn applied(report: &Report, fix: &Fix) -> String {
    report.sources.edited(&fix.edits).into_values().next().unwrap()
}

/// The design after the first fix on offer, which must make it pass.
#[track_caller]
fn mended(design: &str) -> (Fix, String) {
    let report = checked(design);
    let fix = best_fixes(&report).next().unwrap_or_else(|| panic!("no fix in:\n{}", report.text()));
    let text = applied(&report, fix);
    assert!(fix.mends_all, "{}", report.text());
    assert_eq!(Job::text("design.mas", &text).run().unwrap().verdict(), plancheck::Verdict::Pass, "{text}");
    (fix.clone(), text)
}
