//! Where each reduction applies and where it must not, and the figures that `stats` gives for it.
//!
//! That no reduction changes an answer is for `tests/oracle` to show.

mod figures;
mod forks;
mod rules;
mod search;
mod slice;

use plancheck::conformance::DEFAULT_MOST_STATES;
use plancheck::outcome::Figures;
use plancheck::{Job, Settings};

/// The design that has these members in the agent `X`, and these steps in its protocol.
fn design(protocol: &str, members: &str) -> String {
    format!("actor World  protocol P {{ {protocol} }}  agent X {{ {members} }}")
}

fn job(design: &str, reduce: &str) -> Job {
    let mut settings = Settings::default();
    settings.reduce = reduce.parse().unwrap();
    Job::text("design.mas", design).settings(settings)
}

fn rows(job: &Job) -> Vec<Figures> {
    let mut report = job.stats(DEFAULT_MOST_STATES).unwrap();
    assert!(!report.has_errors(), "{}", report.diagnostics());
    report.checks.remove(0).rows
}

/// The figures with all of `reduce`.
fn reduced(design: &str, reduce: &str) -> Figures {
    rows(&job(design, reduce)).pop().unwrap()
}

/// Plans, events, depth and forking plans.
fn plan_graph(figures: &Figures) -> [usize; 4] {
    [figures.plans, figures.events, figures.depth, figures.forking_plans]
}

fn executions(figures: &Figures) -> String {
    figures.executions.as_ref().map_or_else(|why| why.message.clone(), ToString::to_string)
}
