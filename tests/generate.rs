//! The seeded families, and seeded faults.

use std::collections::BTreeSet;

use num_bigint::BigUint;
use plancheck::generate::{BadSize, Family, MAX_MUTATIONS, MAX_TREE_DEPTH, MAX_TREE_GOALS, Recipe};
use plancheck::outcome::{Count, Outcome};
use plancheck::{Job, Verdict};
use twox_hash::XxHash3_128;

const FAMILIES: [Family; 4] = [Family::Synthetic, Family::Pipeline, Family::Tree, Family::Mutex];

fn check(design: &str) -> Outcome {
    let report = Job::text("design.mas", design).threads(1).run().unwrap_or_else(|bad| panic!("{bad}\n{design}"));
    let [outcome] = report.outcomes.try_into().unwrap();
    outcome
}

fn factorial(number: u32) -> BigUint {
    (1..=number).map(BigUint::from).product()
}

/// The names that follow any of `keywords` at the start of a line.
fn names_after<'a>(design: &'a str, keywords: &[&str]) -> BTreeSet<&'a str> {
    let statements = design.lines().filter_map(|line| line.trim().split_once(' '));
    statements.filter(|(keyword, _)| keywords.contains(keyword)).map(|(_, name)| name).collect()
}

#[test]
fn a_mutex_has_the_runs_of_its_closed_form_and_no_reduction_spares_its_states() {
    for (workers, turns) in [(1, 1), (1, 4), (2, 2), (3, 4), (5, 2), (9, 1)] {
        let outcome = check(&Family::Mutex.design(workers, turns).unwrap());
        assert_eq!(outcome.verdict(), Verdict::Pass);
        let runs = factorial(workers * turns) / factorial(turns).pow(workers);
        assert_eq!(outcome.counts.unwrap().passing, Count::Finite(runs));
        assert!(outcome.stats.states > u64::from(turns + 1).pow(workers), "{workers} {turns}: {:?}", outcome.stats);
    }
}

#[test]
fn random_trees_conform_and_cover_their_scenario() {
    for seed in 0..100 {
        let (breadth, depth, percent) = (1 + seed as u32 % 3, 1 + seed as u32 % 4, (seed % 11 * 10) as u8);
        let design = Recipe::new(Family::Tree, breadth, depth).seed(seed).irrelevant(percent).design().unwrap();
        let outcome = check(&design);
        assert_eq!(outcome.verdict(), Verdict::Pass, "{design}");
        assert!(outcome.coverage.unwrap().uncovered.is_empty(), "{design}");
    }
}

#[test]
fn a_tree_hides_the_stated_share_of_the_same_events() {
    for seed in 0..10 {
        let designs = [0, 10, 50, 85, 100]
            .map(|percent| (percent, Recipe::new(Family::Tree, 5, 6).seed(seed).irrelevant(percent).design().unwrap()));
        let events = names_after(&designs[0].1, &["act", "post", "achieve"]);
        let mut shown_before = events.clone();
        for (percent, design) in &designs {
            let shown = names_after(design, &["action", "goal"]);
            let hidden = events.len() as f64 * f64::from(*percent) / 100.0;
            assert_eq!(names_after(design, &["act", "post", "achieve"]), events);
            assert_eq!(events.len() - shown.len(), hidden.round() as usize);
            assert!(shown.is_subset(&shown_before));
            shown_before = shown;
        }
    }
}

#[test]
fn every_mutant_fails_and_differs_only_where_it_says() {
    let mut kinds = BTreeSet::new();
    for family in FAMILIES {
        let mut mutants = 0;
        for seed in 0..300 {
            let (breadth, depth, faults) = (1 + seed % 3, 1 + seed % 4, [1, 1, 2, 3, 6][seed as usize % 5]);
            let recipe = Recipe::new(family, breadth, depth).seed(seed.into()).irrelevant((seed % 7 * 12) as u8);
            let mutant = match recipe.mutations(faults).design() {
                Err(BadSize::TooManyMutations(most)) if most < faults => continue,
                mutant => mutant.unwrap(),
            };
            let outcome = check(&mutant);
            assert_eq!(outcome.verdict(), Verdict::Fail, "{mutant}");
            kinds.extend(outcome.faults.iter().map(|fault| fault.kind.name()));
            mutants += 1;

            let original = recipe.design().unwrap();
            let changed = mutant.lines().zip(original.lines()).skip(1).filter(|(new, old)| new != old);
            let marked = Vec::from_iter(changed.map(|(new, _)| new.contains("# fault ")));
            assert_eq!(marked, vec![true; faults as usize], "{mutant}");
        }
        assert!(mutants > 150, "{family:?} gave only {mutants}");
    }
    assert_eq!(Vec::from_iter(kinds), ["missing", "too_long", "too_short", "wrong_order"]);
}

/// Published results name designs by their seeds, so these digests may never change.
#[test]
fn a_seed_gives_the_text_that_it_always_gave() {
    let digests = FAMILIES.map(|family| {
        let recipe = |seed| Recipe::new(family, 4, 5).seed(seed).irrelevant(30).mutations(seed as u32 % 4);
        let texts = String::from_iter([0, 1, 2, 3, u64::MAX].map(|seed| recipe(seed).design().unwrap()));
        format!("{:016x}", XxHash3_128::oneshot(texts.as_bytes()) as u64)
    });
    assert_eq!(digests, ["9356898772640050", "bd25b6d575fc878b", "9b2ab78af005fb0e", "62ee5740a24e5d51"]);
}

#[test]
fn the_largest_designs_can_be_read() {
    let deepest = Recipe::new(Family::Tree, MAX_TREE_GOALS as u32 / MAX_TREE_DEPTH, MAX_TREE_DEPTH).irrelevant(0);
    for recipe in [deepest, Recipe::new(Family::Mutex, 500, 250)] {
        plancheck::read::text("design.mas", &recipe.mutations(MAX_MUTATIONS).design().unwrap()).unwrap();
    }
}

#[test]
fn more_faults_than_a_design_can_take_are_refused() {
    let pipeline = |size, faults| Recipe::new(Family::Pipeline, size, size).mutations(faults).design();
    assert_eq!(pipeline(2, 5), Err(BadSize::TooManyMutations(4)));
    assert_eq!(pipeline(40, u32::MAX), Err(BadSize::TooManyMutations(MAX_MUTATIONS)));
    let all_hidden = Recipe::new(Family::Tree, 3, 3).irrelevant(100);
    assert_eq!(all_hidden.mutations(1).design(), Err(BadSize::TooManyMutations(0)));
}
