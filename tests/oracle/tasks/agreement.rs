//! The product and the interpreter agree on random systems, whatever the reductions and the threads.
//!
//! `TASK_SEEDS=5000` tries the first so many, and `TASK_SEEDS=500..501` a range of them.

use plancheck::Settings;

use super::answers::Searched;
use super::compare::Expected;
use super::random;
use crate::plain::trial::{Features, Trial, agree};

const USUAL_SEEDS: u64 = 200;

/// The interpreter is slow, so larger systems are passed over.
const MOST_STATES: usize = 1500;

#[test]
fn on_random_systems() {
    let kinds = ["deadlock", "unreceived", "livelock", "assertion", "range", "no fault", "a run of 8 steps"];
    let bites = ["slice saves", "order saves", "symmetry saves", "fairness matters"];
    agree("TASK_SEEDS", USUAL_SEEDS, random::design, compare, &[&kinds[..], &bites].concat());
}

pub fn compare(text: &str) -> Features {
    let input = plancheck::read::text("design.mas", text).map_err(|bad| format!("it cannot be read\n{bad:?}"))?;
    let Some(searched) = Searched::new(&input, MOST_STATES) else { return Ok(vec!["too large".to_owned()]) };
    let (expected, states) = (Expected::new(&searched), searched.graph.nodes.len());
    let trial = Trial {
        text,
        design: &input.design,
        settings: Settings::default(),
        states: (states > 0).then_some(states as u64),
        judge: &|(property, is_fair)| searched.judge(&searched.graph, &property.claim, is_fair),
        compare_subject: &|outcome| searched.compare_system(outcome, &expected),
        compare_property: &|outcome, asked, judgement| searched.compare_property(outcome, asked, judgement),
    };
    Ok([trial.run()?, features(&expected, states)].concat())
}

fn features(Expected { faults, .. }: &Expected, states: usize) -> Vec<String> {
    let others = [
        ("no fault", faults.is_empty()),
        ("a fault within 2 steps", faults.values().any(|&steps| steps <= 2)),
        ("a run of 8 steps", faults.values().any(|&steps| steps >= 8)),
        ("20 states", states >= 20),
        ("200 states", states >= 200),
    ];
    let others = others.into_iter().filter(|it| it.1).map(|it| it.0);
    faults.keys().map(|entry| entry.0.name()).chain(others).map(str::to_owned).collect()
}
