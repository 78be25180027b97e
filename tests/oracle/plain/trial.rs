//! Holds the product against an interpreter, on random designs and in every way to run it.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use plancheck::model::{Claim, Design, Property};
use plancheck::outcome::Outcome;
use plancheck::{Job, Settings};

use super::claims::Judgement;
use crate::designs::shrink::shrink;

const MOST_DISAGREEMENTS: usize = 5;

/// The first is the model as written.
const REDUCTIONS: [&str; 8] =
    ["none", "all", "slice", "order", "symmetry", "slice,order", "slice,symmetry", "order,symmetry"];

/// Its first line says what kind of disagreement it is, so that shrinking keeps to that kind.
pub type Disagreement = String;

/// What a design has shown, so that agreement on nothing much is no success.
pub type Features = Result<Vec<String>, Disagreement>;

/// A property, and whether it is checked with fairness.
pub type Asked<'d> = (&'d Property, bool);

pub fn same<T: PartialEq + Debug>(what: &str, found: T, expected: T) -> Result<(), Disagreement> {
    if found == expected { Ok(()) } else { Err(format!("{what}\n  product: {found:?}\n  expected: {expected:?}")) }
}

/// Compares the designs of the seeds in an environment `variable`, or the `usual` first. Several must show each of `common`.
pub fn agree(variable: &str, usual: u64, design: fn(u64) -> String, compare: fn(&str) -> Features, common: &[&str]) {
    // A panic is a disagreement too, so that its design is shown.
    let attempt = |text: &str| catch_unwind(|| compare(text)).unwrap_or(Err("a panic".to_owned()));
    let seeds = crate::seeds(variable, usual);
    let (mut met, mut disagreements) = (BTreeMap::<String, usize>::new(), Vec::new());
    for seed in seeds.clone() {
        let text = design(seed);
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
    for feature in common.iter().filter(|_| seeds.end - seeds.start >= usual) {
        assert!(met.get(*feature).is_some_and(|&times| times >= 3), "`{feature}` is rare");
    }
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

/// A design that has one system or process, and what an interpreter makes of it.
pub struct Trial<'a> {
    pub text: &'a str,
    pub design: &'a Design,
    pub settings: Settings,
    /// The states that the product must have with no reduction, if that is known.
    pub states: Option<u64>,
    pub judge: &'a dyn Fn(Asked) -> Judgement,
    pub compare_subject: &'a dyn Fn(&Outcome) -> Result<(), Disagreement>,
    pub compare_property: &'a dyn Fn(&Outcome, Asked, Judgement) -> Result<(), Disagreement>,
}

impl Trial<'_> {
    /// Makes all checks with each choice of reductions. Those of formulas are made with fairness too.
    pub fn run(&self) -> Features {
        let properties = &self.design.properties;
        let formulas = properties.iter().filter(|it| matches!(it.claim, Claim::Ltl(_)));
        let claims = Vec::from_iter(properties.iter().map(|it| (it, false)).chain(formulas.map(|it| (it, true))));
        let judgements = Vec::from_iter(claims.iter().copied().map(self.judge));
        let (mut features, mut unreduced) = (features(&claims, &judgements), Vec::new());
        for (at, reduce) in REDUCTIONS.into_iter().enumerate() {
            let outcomes = self.outcomes(&claims, reduce, 1);
            let with = |what: &str, disagreement: Disagreement| format!("{what}, with `{reduce}`: {disagreement}");
            same("the number of checks", outcomes.len(), 1 + claims.len())?;
            (self.compare_subject)(&outcomes[0]).map_err(|it| with("the subject", it))?;
            for ((outcome, claim), judgement) in outcomes[1..].iter().zip(&claims).zip(&judgements) {
                let what = format!("{}{}", outcome.name, if claim.1 { " if fair" } else { "" });
                (self.compare_property)(outcome, *claim, *judgement).map_err(|it| with(&what, it))?;
            }
            if at < 2 {
                let on_three = runs(&self.outcomes(&claims, reduce, 3));
                same("the runs on 3 threads", on_three, runs(&outcomes)).map_err(|it| with("all", it))?;
            }
            if at == 0 {
                self.states.map_or(Ok(()), |all| same("the number of states", outcomes[0].stats.states, all))?;
                unreduced = outcomes;
                continue;
            }
            for (reduced, plain) in outcomes.iter().zip(&unreduced) {
                same("the warnings", &reduced.warnings, &plain.warnings).map_err(|it| with(&plain.name, it))?;
                features.extend((reduced.stats.states < plain.stats.states).then(|| format!("{reduce} saves")));
            }
        }
        features.sort();
        features.dedup();
        Ok(features)
    }

    fn outcomes(&self, claims: &[Asked], reduce: &str, threads: usize) -> Vec<Outcome> {
        let mut settings = self.settings.clone();
        settings.reduce = reduce.parse().unwrap();
        let job = Job::text("design.mas", self.text).threads(threads);
        let mut outcomes = job.clone().settings(settings.clone()).run().unwrap().outcomes;
        settings.fair = true;
        let names = claims.iter().filter(|it| it.1).map(|it| &self.design.names[it.0.name.name]);
        outcomes.extend(names.fold(job, Job::only).settings(settings).run().into_iter().flat_map(|it| it.outcomes));
        outcomes
    }
}

fn features(claims: &[Asked], judgements: &[Judgement]) -> Vec<String> {
    let mut features = Vec::new();
    for ((property, is_fair), judgement) in claims.iter().zip(judgements) {
        let form = format!("{:?}", property.claim).split(['(', ' ']).next().unwrap().to_lowercase();
        let unfair = claims.iter().position(|it| it.0.name == property.name).map(|at| judgements[at]);
        features.extend(match is_fair {
            true => (unfair != Some(*judgement)).then(|| "fairness matters".to_owned()),
            false => Some(format!("{form} is {}", if judgement.is_kept { "kept" } else { "broken" })),
        });
    }
    features
}

fn runs(outcomes: &[Outcome]) -> Vec<String> {
    outcomes.iter().map(|outcome| format!("{:?} {:?}", outcome.faults, outcome.witness)).collect()
}
