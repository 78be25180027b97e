//! The interpreter confirms what `generate` promises: its designs conform, and its mutants do not.

use plancheck::conformance::Settings;
use plancheck::generate::{BadSize, Family, Recipe};
use plancheck::outcome::Verdict;

use crate::compare::Engine;
use crate::subsets;

#[track_caller]
fn assert_verdict(engine: &Engine, recipe: Recipe, verdict: Verdict) {
    let text = match recipe.design() {
        Err(BadSize::TooManyMutations(_)) => return,
        text => text.unwrap(),
    };
    let outcomes = engine.compare(&crate::read(&text), &Settings::default(), &subsets::none_and_each_alone());
    let outcomes = outcomes.unwrap_or_else(|why| panic!("{why}\n{text}")).expect("the interpreter has an answer");
    assert_eq!(outcomes[0].verdict(), verdict, "{text}");
}

#[test]
fn random_trees_conform() {
    let engine = Engine::new();
    for seed in 0..12 {
        for percent in [0, 40, 80, 100] {
            assert_verdict(&engine, Recipe::new(Family::Tree, 2, 3).seed(seed).irrelevant(percent), Verdict::Pass);
        }
    }
}

#[test]
fn mutants_fail() {
    let engine = Engine::new();
    for family in [Family::Synthetic, Family::Pipeline, Family::Tree, Family::Mutex] {
        for seed in 0..12 {
            assert_verdict(&engine, Recipe::new(family, 2, 2).seed(seed).mutations(1 + seed as u32 % 3), Verdict::Fail);
        }
    }
}
