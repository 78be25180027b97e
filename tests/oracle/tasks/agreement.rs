//! The product and the interpreter agree on random systems, whatever the reductions and the threads.
//!
//! `TASK_SEEDS=5000` tries the first so many, and `TASK_SEEDS=500..501` a range of them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use plancheck::model::Claim;
use plancheck::outcome::Outcome;
use plancheck::{Job, Settings};

use super::answers::Searched;
use super::compare::{Disagreement, Expected, same};
use super::random;
use crate::designs::shrink::shrink;

const USUAL_SEEDS: u64 = 200;

/// The interpreter is slow, so larger systems are passed over.
const MOST_STATES: usize = 1500;

const MOST_DISAGREEMENTS: usize = 5;

/// The first is the model as written.
const REDUCTIONS: [&str; 8] =
    ["none", "all", "slice", "order", "symmetry", "slice,order", "slice,symmetry", "order,symmetry"];

#[test]
fn on_random_systems() {
    let (mut met, mut disagreements) = (BTreeMap::<String, usize>::new(), Vec::new());
    for seed in seeds() {
        let text = random::design(seed);
        match attempt(&text) {
            Ok(features) => features.into_iter().for_each(|feature| *met.entry(feature).or_default() += 1),
            Err(found) => {
                let alike = |text: &str| attempt(text).err().filter(|it| it.lines().next() == found.lines().next());
                let small = shrink(&text, |text| is_sound(text) && alike(text).is_some());
                disagreements
                    .push(format!("seed {seed}, shrunk: {}\n{small}\n", alike(&small).unwrap_or(found.clone())));
            }
        }
        if disagreements.len() == MOST_DISAGREEMENTS {
            break;
        }
    }
    println!("{met:#?}");
    assert!(disagreements.is_empty(), "\n{}", disagreements.join("\n"));
    // A few seeds, picked to look into a failure, need not meet everything.
    if seeds().count() as u64 >= USUAL_SEEDS {
        let kinds = ["deadlock", "unreceived", "livelock", "assertion", "range", "no fault", "a run of 8 steps"];
        let bites = ["slice saves", "order saves", "symmetry saves", "fairness matters"];
        for feature in kinds.into_iter().chain(bites) {
            assert!(met.get(feature).is_some_and(|&times| times >= 3), "`{feature}` is rare");
        }
    }
}

fn seeds() -> Range<u64> {
    crate::seeds("TASK_SEEDS", USUAL_SEEDS)
}

/// Shrinking may cut a declaration that is still used.
fn is_sound(text: &str) -> bool {
    let mut settings = Settings::default();
    settings.most_states = Some(1);
    let is_sound = || {
        Job::text("design.mas", text)
            .settings(settings)
            .threads(1)
            .run()
            .is_ok_and(|report| report.outcomes.iter().all(|it| it.errors.is_empty()))
    };
    catch_unwind(AssertUnwindSafe(is_sound)).unwrap_or(true)
}

/// A panic is a disagreement too, so that its system is shown.
fn attempt(text: &str) -> Result<Vec<String>, Disagreement> {
    catch_unwind(|| compare(text)).unwrap_or(Err("a panic".to_owned()))
}

/// Gives what the system has shown, so that agreement on nothing much is no success.
pub fn compare(text: &str) -> Result<Vec<String>, Disagreement> {
    let input = plancheck::read::text("design.mas", text).map_err(|bad| format!("it cannot be read\n{bad:?}"))?;
    let Some(searched) = Searched::new(&input, MOST_STATES) else { return Ok(vec!["too large".to_owned()]) };
    let (expected, properties) = (Expected::new(&searched), &input.design.properties);
    let is_formula = |claim: &Claim| matches!(claim, Claim::Ltl(_));
    let formulas = properties.iter().filter(|it| is_formula(&it.claim));
    let claims = Vec::from_iter(properties.iter().map(|it| (it, false)).chain(formulas.map(|it| (it, true))));
    let judgements =
        Vec::from_iter(claims.iter().map(|(it, is_fair)| searched.judge(&searched.graph, &it.claim, *is_fair)));

    let run = |reduce: &str, threads: usize| {
        let mut settings = Settings::default();
        settings.reduce = reduce.parse().unwrap();
        let job = Job::text("design.mas", text).threads(threads);
        let mut outcomes = job.clone().settings(settings.clone()).run().unwrap().outcomes;
        settings.fair = true;
        let names = claims.iter().filter(|it| it.1).map(|it| &input.design.names[it.0.name.name]);
        outcomes.extend(names.fold(job, Job::only).settings(settings).run().into_iter().flat_map(|it| it.outcomes));
        outcomes
    };
    let mut features = features(&expected, searched.graph.nodes.len());
    let mut unreduced = Vec::new();
    for (at, reduce) in REDUCTIONS.into_iter().enumerate() {
        let outcomes = run(reduce, 1);
        let with = |what: &str, disagreement: Disagreement| format!("{what}, with `{reduce}`: {disagreement}");
        same("the number of checks", outcomes.len(), 1 + claims.len())?;
        searched.compare_system(&outcomes[0], &expected).map_err(|it| with("the system", it))?;
        for ((outcome, claim), judgement) in outcomes[1..].iter().zip(&claims).zip(&judgements) {
            let what = format!("{}{}", outcome.name, if claim.1 { " if fair" } else { "" });
            searched.compare_property(outcome, *claim, *judgement).map_err(|it| with(&what, it))?;
        }
        let states = Vec::from_iter(outcomes.iter().map(|outcome| outcome.stats.states));
        if at < 2 {
            same("the runs on 3 threads", runs(&run(reduce, 3)), runs(&outcomes)).map_err(|it| with("all", it))?;
        }
        if at == 0 {
            let all = searched.graph.nodes.len() as u64;
            same("the number of states", states[0], all).or_else(|it| if all == 0 { Ok(()) } else { Err(it) })?;
            unreduced = states;
        } else if states.iter().zip(&unreduced).any(|(reduced, all)| reduced < all) {
            features.push(format!("{reduce} saves"));
        }
    }
    for ((property, is_fair), judgement) in claims.iter().zip(&judgements) {
        let form = format!("{:?}", property.claim).split(['(', ' ']).next().unwrap().to_lowercase();
        let unfair = claims.iter().position(|it| it.0.name == property.name).map(|at| judgements[at]);
        features.extend(match is_fair {
            true => (unfair != Some(*judgement)).then(|| "fairness matters".to_owned()),
            false => Some(format!("{form} is {}", if judgement.is_kept { "kept" } else { "broken" })),
        });
    }
    features.sort();
    features.dedup();
    Ok(features)
}

fn runs(outcomes: &[Outcome]) -> Vec<String> {
    outcomes.iter().map(|outcome| format!("{:?} {:?}", outcome.faults, outcome.witness)).collect()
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
