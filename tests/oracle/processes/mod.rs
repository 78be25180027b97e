//! Little-JIL processes: a slow, plain interpreter of them, and the product's agreement with it.

mod agreement;
mod answers;
mod body;
mod constructs;
mod errors;
mod instance;
mod random;
mod script;
mod sizes;

use plancheck::outcome::{Outcome, RunStep};
use plancheck::{Job, Settings};

/// The outcomes of all checks of a design, on one thread.
fn outcomes(text: &str, change: impl FnOnce(&mut Settings)) -> Vec<Outcome> {
    let mut settings = Settings::default();
    change(&mut settings);
    let report = Job::text("design.mas", text).settings(settings).threads(1).run();
    report.unwrap_or_else(|bad| panic!("cannot read:\n{text}\n{:?}", bad.errors)).outcomes
}

/// Each move of a run, with its further events and its changes.
fn labels(run: &[RunStep]) -> Vec<String> {
    let label = |step: &RunStep| {
        let events = step.entered.iter().map(|it| format!("; {} {}", it.value, it.name));
        let changes = step.changes.iter().map(|it| format!("; {it}"));
        step.to_string() + &String::from_iter(events.chain(changes))
    };
    run.iter().map(label).collect()
}
