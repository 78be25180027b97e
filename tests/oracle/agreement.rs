//! The engine and the interpreter agree on random designs and on every tiny design.
//!
//! Each is checked with all reductions, and with two other choices that its seed picks.
//! `ORACLE_SEEDS=100000` tries the first so many random designs, and `ORACLE_SEEDS=500..501` a range of them.
//! A tiny design is tried under one setting of loops and pruning, and with `TINY_SETTINGS=4` under all.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use plancheck::Reductions;
use plancheck::conformance::{Loops, Settings};
use plancheck::model::Design;
use plancheck::outcome::{Count, FaultKind, Outcome, Verdict};

use crate::compare::{Disagreement, Engine};
use crate::designs::{crowd, random, shrink::shrink, tiny};
use crate::subsets;

const DEFAULT_SEEDS: u64 = 200;
const CROWD_SEEDS: u64 = 60;

/// How loops are read, and whether the plan graph is pruned.
type Way = (Loops, bool);
const WAYS: [Way; 4] = [(Loops::Exact, true), (Loops::Once, true), (Loops::Exact, false), (Loops::Once, false)];

/// A test stops early once it has so many disagreements to show.
const MOST_DISAGREEMENTS: usize = 10;

#[test]
fn on_random_designs() {
    let mut trial = Trial::new();
    for seed in seeds() {
        let (text, from) = random::design(seed);
        trial.compare(&format!("seed {seed}"), &text, &from, WAYS, seeded_subsets(seed));
    }
    trial.assert_agreement();
    // A few seeds, picked to look into a failure, need not meet everything.
    if seeds().count() as u64 >= DEFAULT_SEEDS {
        trial.assert_variety(&["several bindings", "entries", "assumptions", "a fault after 4 tokens"]);
    }
}

#[test]
fn on_random_designs_with_instances_and_beliefs() {
    let (mut trial, seeds) = (Trial::new(), crate::seeds("ORACLE_SEEDS", CROWD_SEEDS));
    let is_whole = seeds.end - seeds.start >= CROWD_SEEDS;
    for seed in seeds {
        trial.compare(&format!("seed {seed}"), &crowd::design(seed), &[], WAYS, seeded_subsets(seed));
    }
    trial.assert_agreement();
    if is_whole {
        trial.assert_met(&["pass", "fail", "range", "an uncovered flow", "entries", "too_short", "too_long"]);
    }
}

#[test]
fn on_every_tiny_design() {
    let mut trial = Trial::new();
    for (seed, text) in (0..).zip(tiny::designs()) {
        let mut ways = WAYS;
        Rng::with_seed(seed).shuffle(&mut ways);
        let ways = crate::seeds("TINY_SETTINGS", 1).map(|at| ways[at as usize]);
        trial.compare("a tiny design", &text, &[], ways, seeded_subsets(seed));
    }
    trial.assert_agreement();
    trial.assert_variety(&[]);
}

#[test]
fn on_designs_that_random_search_found_hard() {
    let mut trial = Trial::new();
    for text in include_str!("../cases/hard_designs.txt").split("\n\n") {
        trial.compare("a hard design", text, &[], WAYS, subsets::none_and_each_alone);
    }
    trial.assert_agreement();
    assert_eq!(trial.skipped, 0);
}

/// Gives other subsets each time. The first is empty as often as not, since that differs most from all reductions.
fn seeded_subsets(seed: u64) -> impl FnMut() -> Vec<Reductions> {
    let mut rng = Rng::with_seed(!seed);
    move || vec![if rng.bool() { Reductions::none() } else { subsets::random(&mut rng) }, subsets::random(&mut rng)]
}

fn seeds() -> Range<u64> {
    crate::seeds("ORACLE_SEEDS", DEFAULT_SEEDS)
}

/// Many comparisons, with a count of what they met, so that agreement on nothing much is no success.
struct Trial {
    engine: Engine,
    comparisons: usize,
    skipped: usize,
    met: BTreeMap<&'static str, usize>,
    disagreements: Vec<String>,
}

impl Trial {
    fn new() -> Self {
        Self { engine: Engine::new(), comparisons: 0, skipped: 0, met: BTreeMap::new(), disagreements: Vec::new() }
    }

    fn compare(
        &mut self,
        label: &str,
        text: &str,
        from: &[String],
        ways: impl IntoIterator<Item = Way>,
        mut subsets: impl FnMut() -> Vec<Reductions>,
    ) {
        let design = crate::read(text);
        for (loops, prune) in ways {
            let mut settings = Settings::default();
            (settings.loops, settings.prune, settings.from) = (loops, prune, from.to_vec());
            self.comparisons += 1;
            let others = subsets();
            match self.attempt(&design, &settings, &others) {
                Ok(Some(outcomes)) => features(&outcomes).for_each(|it| *self.met.entry(it).or_default() += 1),
                Ok(None) => self.skipped += 1,
                Err(disagreement) => return self.record(label, text, &settings, &others, &disagreement),
            }
        }
    }

    /// A panic is a disagreement too, so that its design is shown.
    fn attempt(
        &self,
        design: &Design,
        settings: &Settings,
        others: &[Reductions],
    ) -> Result<Option<Vec<Outcome>>, Disagreement> {
        catch_unwind(AssertUnwindSafe(|| self.engine.compare(design, settings, others)))
            .unwrap_or(Err("a panic".to_owned()))
    }

    fn record(&mut self, label: &str, text: &str, settings: &Settings, others: &[Reductions], found: &str) {
        let disagreement = |text: &str| {
            let design = plancheck::read::text("design.mas", text).ok()?.design;
            design.references.first()?;
            self.attempt(&design, settings, others).err().filter(|it| it.lines().next() == found.lines().next())
        };
        eprintln!("{label}: {found}");
        let small = shrink(text, |text| disagreement(text).is_some());
        let what = disagreement(&small).unwrap_or_else(|| found.to_owned());
        self.disagreements.push(format!("{label}, shrunk, with {settings:?}: {what}\n{small}\n"));
        if self.disagreements.len() == MOST_DISAGREEMENTS {
            self.assert_agreement();
        }
    }

    fn assert_agreement(&self) {
        assert!(self.disagreements.is_empty(), "\n{}", self.disagreements.join("\n"));
    }

    fn assert_variety(&self, also: &[&'static str]) {
        let always = ["pass", "fail", "repeated", "infinitely many pass", "an uncovered flow"];
        self.assert_met(&[&always[..], &FaultKind::ALL.map(FaultKind::name), also].concat());
    }

    fn assert_met(&self, features: &[&'static str]) {
        let summary = format!("{} comparisons, {} skipped, met {:?}", self.comparisons, self.skipped, self.met);
        println!("{summary}");
        assert!(self.skipped * 6 < self.comparisons, "too many are skipped: {summary}");
        for feature in features {
            assert!(self.met.get(feature).is_some_and(|&times| times >= 5), "`{feature}` is rare: {summary}");
        }
    }
}

fn features(outcomes: &[Outcome]) -> impl Iterator<Item = &'static str> {
    let any = |has: &dyn Fn(&Outcome) -> bool| outcomes.iter().any(has);
    let kinds = FaultKind::ALL.map(|kind| (kind.name(), any(&|it| it.faults.iter().any(|fault| fault.kind == kind))));
    let others = [
        ("pass", any(&|it| it.verdict() == Verdict::Pass)),
        ("fail", any(&|it| it.verdict() == Verdict::Fail)),
        ("range", any(&|it| it.faults.iter().any(|fault| fault.kind == FaultKind::Range))),
        ("repeated", any(&|it| it.repeated)),
        ("infinitely many pass", any(&|it| it.counts.as_ref().is_some_and(|it| it.passing == Count::Infinite))),
        ("an uncovered flow", any(&|it| it.coverage.as_ref().is_some_and(|it| !it.uncovered.is_empty()))),
        ("several bindings", outcomes.len() > 1),
        ("entries", any(&|it| !it.entries.is_empty())),
        ("assumptions", any(&|it| !it.assumptions.is_empty())),
        ("a fault after 4 tokens", any(&|it| it.faults.iter().any(|fault| fault.run.len() > 4))),
    ];
    kinds.into_iter().chain(others).filter(|(_, met)| *met).map(|(name, _)| name)
}
