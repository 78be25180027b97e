//! Random systems from disk, resumed and among hosts, against the search in memory.

use plancheck::outcome::Outcome;
use plancheck::tasks::Tasks;
use plancheck::verify::{self, Options};
use plancheck::{Job, Settings};

use super::random;
use crate::overnight::{agrees_in_every_way, seeds};

#[test]
fn systems_and_their_properties() {
    let stops = seeds(24).map(|seed| {
        let text = random::design(seed);
        let design = crate::read(&text);
        let (tasks, check) = (Tasks::new(&design, &design.systems[0]).unwrap(), seed as usize % 5);
        let (reduces, blank) = (seed % 3 > 0, blank(&text, check));
        let options =
            Options { fair: seed % 2 == 0, slice: reduces, order: reduces, symmetry: reduces, ..Options::default() };
        let property = check.checked_sub(1).map(|at| &design.properties[at]);
        agrees_in_every_way(seed, &|supervisor| {
            let mut outcome = verify::check(&tasks, property, &design.names, &options, supervisor, blank.clone());
            outcome.stats.elapsed = Default::default();
            Some(format!("{outcome:?}")).filter(|answer| !answer.contains("time limit"))
        })
    });
    assert!(stops.sum::<usize>() > 5);
}

/// An outcome with nothing found yet, which only a job can make.
fn blank(text: &str, check: usize) -> Outcome {
    let mut settings = Settings::default();
    settings.most_states = Some(1);
    let mut outcome = Job::text("design.mas", text).settings(settings).threads(1).run().unwrap().outcomes.remove(check);
    (outcome.faults, outcome.warnings, outcome.witness, outcome.limit, outcome.stats) = Default::default();
    outcome
}
