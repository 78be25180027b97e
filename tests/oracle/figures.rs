//! The figures of `stats` fit the outcomes of random designs.

use plancheck::conformance::{Checker, Loops, Settings};
use plancheck::engine::Supervisor;
use plancheck::outcome::Count;

use crate::designs::random;

const SEEDS: u64 = 150;
const MOST_STATES: u64 = 500;

#[test]
fn every_run_has_an_execution_in_every_row() {
    let (mut compared, mut with_more) = (0, 0);
    for seed in 0..SEEDS {
        let (text, from) = random::design(seed);
        let (design, supervisor) = (crate::read(&text), Supervisor::default());
        let mut settings = Settings::default();
        (settings.from, settings.loops) = (from, if seed % 2 == 0 { Loops::Exact } else { Loops::Once });
        let checker = Checker::new(&design, &settings);
        let measured = checker.measure(&design.references[0], MOST_STATES, &supervisor);
        // A design that grows would take long to check, and has no figure to compare.
        if measured.iter().flat_map(|check| &check.rows).any(|row| row.search.is_err()) {
            continue;
        }
        for (check, outcome) in measured.iter().zip(checker.check(&design.references[0], &supervisor)) {
            let Some(counts) = outcome.counts else { continue };
            let runs: Count = [&counts.passing, &counts.failing()].into_iter().sum();
            for executions in check.rows.iter().filter_map(|row| row.executions.as_ref().ok()) {
                assert!(*executions >= runs, "seed {seed} has {runs} runs, but {executions} executions:\n{text}");
                (compared, with_more) = (compared + 1, with_more + usize::from(*executions > runs));
            }
        }
    }
    assert!(compared > 400 && with_more > 50, "{compared} rows were compared, {with_more} with more executions");
}
