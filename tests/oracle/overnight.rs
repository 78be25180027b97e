//! Seeded designs and nets, in each way against the search in memory, which other tests hold to plain interpreters.
//!
//! `OVERNIGHT_SEEDS=5000` tries so many of each kind.

use fastrand::Rng;
use plancheck::conformance::Checker;
use plancheck::engine::Supervisor;
use plancheck::explore::explore;
use plancheck::outcome::Extent;
use plancheck::{Engine, Reductions, Settings};

use crate::ways::{self, Work};
use crate::{designs, forks, nets};

/// A cramped search is slow, so larger ones are passed over.
const MOST_STATES: u64 = 1500;

pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("OVERNIGHT_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

/// Gives the number of times that the work was stopped.
pub fn agrees_in_every_way(seed: u64, work: Work) -> usize {
    let plain = Supervisor::default();
    let expected = work(&plain);
    let Some(expected) = expected.filter(|_| (10..MOST_STATES).contains(&plain.progress.states())) else { return 0 };
    assert_eq!(ways::in_memory(work), expected, "seed {seed}, a second time");
    assert_eq!(ways::on_disk(work), expected, "seed {seed}, on disk");
    ways::among_hosts(work).iter().for_each(|answer| assert_eq!(*answer, expected, "seed {seed}, among hosts"));
    let (answer, stops) = ways::in_fits_and_starts(if seed.is_multiple_of(4) { 2 } else { 1 }, work);
    assert_eq!(answer, expected, "seed {seed}, in fits and starts");
    stops
}

fn design_agrees(seed: u64, text: &str, settings: &Settings) -> usize {
    let design = plancheck::read::text("design.mas", text).unwrap().design;
    let checker = Checker::new(&design, settings);
    agrees_in_every_way(seed, &|supervisor| {
        let mut outcomes = checker.check(&design.references[0], supervisor);
        outcomes.iter_mut().for_each(|outcome| outcome.stats.elapsed = Default::default());
        Some(format!("{outcomes:?}")).filter(|answer| !answer.contains("time limit"))
    })
}

#[test]
fn designs() {
    let stops = seeds(60).map(|seed| {
        let (mut settings, mut random, (text, from)) =
            (Settings::default(), Rng::with_seed(seed), designs::random::design(seed));
        (settings.from, settings.prune) = (from, random.u8(..3) > 0);
        settings.bound = Some(2);
        settings.reduce = if random.bool() { Reductions::all() } else { Reductions::none() };
        settings.engine = if random.u8(..4) == 0 { Engine::Stream } else { Engine::Graph };
        design_agrees(seed, &text, &settings)
    });
    assert!(stops.sum::<usize>() > 10);
}

#[test]
fn designs_with_instances_and_beliefs() {
    let stops = seeds(20).map(|seed| design_agrees(seed, &designs::crowd::design(seed), &Settings::default()));
    assert!(stops.sum::<usize>() > 5);
}

#[test]
fn a_design_that_is_given_up_for_its_growth() {
    let design = "actor World  protocol Flood { loop { Pump -> World: Drop } }
        agent Pump { start { post Tick } plan Twice on Tick { act Drop; opt { post Tick; post Tick } } }";
    assert!(design_agrees(0, design, &Settings::default()) > 0);
}

#[test]
fn designs_that_are_searched_in_parts() {
    let stops = seeds(25).map(|seed| design_agrees(seed, &forks::design(seed), &Settings::default()));
    assert!(stops.sum::<usize>() > 5);
}

#[test]
fn nets() {
    let stops = seeds(60).map(|seed| {
        let random = &mut Rng::with_seed(seed);
        let net =
            [nets::arbitrary, nets::conservative, |it: &mut Rng| nets::machines(it, 3, 4)][seed as usize % 3](random);
        agrees_in_every_way(seed, &|supervisor| match explore(&net, Some(MOST_STATES), supervisor).extent {
            Extent::Unknown(_) => None,
            extent => Some(format!("{extent:?}")),
        })
    });
    assert!(stops.sum::<usize>() > 5);
}
