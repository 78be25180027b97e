//! What goes over runs one at a time, against closed forms and against the graph engine.

mod first_fault;
mod hidden_steps;
mod listing;
mod properties;
mod stream;

use std::fs;
use std::path::PathBuf;

use plancheck::outcome::Outcome;
use plancheck::{Job, Settings};

/// It goes round for ever after `Begin`, so its graph has a cycle but it has two runs.
const ONE_WAY_NEVER_ENDS: &str = "
    actor W
    protocol P once { alt { A -> W: Quit } or { A -> W: Begin  loop { A -> W: Tick }  A -> W: Done } }
    agent A { start { alt { act Quit } or { act Begin; forever { act Tick } } } }
";

const ANY_NUMBER_OF_TICKS: &str = "
    actor W
    protocol P once { loop { alt { A -> W: Tick } or { A -> W: Tock } }  A -> W: Done }
    agent A { start { loop { alt { act Tick } or { act Tock } }; act Done } }
";

/// Each `Tick` starts two more, so no bound is enough.
const ENDLESS_GROWTH: &str = "
    actor World
    protocol Flood { loop { Pump -> World: Drop } }
    agent Pump { start { post Tick } plan Twice on Tick { act Drop; opt { post Tick; post Tick } } }
";

fn text(design: impl Into<String>) -> Job {
    Job::text("design.mas", design)
}

fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

fn only_outcome(job: Job) -> Outcome {
    job.run().unwrap().outcomes.remove(0)
}

/// All but what the checks cost, in a form that can be compared.
fn answers(outcomes: impl IntoIterator<Item = Outcome>) -> String {
    let answer = |mut outcome: Outcome| {
        outcome.stats = Default::default();
        format!("{outcome:#?}")
    };
    outcomes.into_iter().map(answer).collect()
}

/// A job for each protocol and scenario in `datasets/` whose runs are few enough to go over in a test.
fn small_dataset_checks() -> Vec<Job> {
    let files = fs::read_dir("datasets").unwrap().map(|entry| entry.unwrap().path());
    let is_design = |file: &PathBuf| file.extension().is_some_and(|it| it == "mas") && !file.ends_with("dog.mas");
    let checks = |file: PathBuf| {
        let job = Job::files([file]);
        let is_small = |it: &Outcome| !["ATS", "Synthetic", "Turnarounds"].contains(&it.name.as_str());
        let outcomes =
            job.run().unwrap().outcomes.into_iter().filter(move |it| it.kind.is_conformance() && is_small(it));
        outcomes.map(move |outcome| job.clone().only(outcome.name))
    };
    files.filter(is_design).flat_map(checks).collect()
}
