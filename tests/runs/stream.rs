//! The stream engine.

use plancheck::generate::Family;
use plancheck::outcome::{Count, FaultKind};
use plancheck::{Engine, Loops, Reductions, Verdict};

use crate::*;

fn streamed(job: Job) -> Outcome {
    only_outcome(job.settings(settings(|it| it.engine = Engine::Stream)))
}

#[track_caller]
fn assert_engines_agree(job: &Job, mut settings: Settings) {
    // Under `symmetry` the graph engine may show another of the shortest runs.
    let mut unreduced = settings.clone();
    unreduced.reduce = Reductions::none();
    let graph = job.clone().settings(unreduced).run().unwrap();
    settings.engine = Engine::Stream;
    let stream = job.clone().settings(settings).run().unwrap();
    assert_eq!(answers(stream.outcomes), answers(graph.outcomes));
}

/// The runs and the distinct prefixes of a synthetic design, summed over how far each chain has come.
fn synthetic(breadth: u32, depth: u32) -> (u128, u128) {
    let factorial = |n: u32| (1..=u128::from(n)).product::<u128>();
    let prefixes_at = |point: u32| {
        let done = Vec::from_iter((0..breadth).map(|chain| point / (depth + 1).pow(chain) % (depth + 1)));
        let choices = u128::from(1 + (breadth - 1) * done[0].saturating_sub(1));
        choices * factorial(done.iter().sum()) / done.into_iter().map(factorial).product::<u128>()
    };
    let points = (depth + 1).pow(breadth);
    (prefixes_at(points - 1), (1..points).map(prefixes_at).sum())
}

#[test]
fn it_feeds_one_token_for_each_prefix_on_any_number_of_threads() {
    assert_eq!(synthetic(3, 6), (188_684_496, 560_366_652));
    for (breadth, depth, threads) in [(2, 1, 1), (2, 9, 1), (3, 4, 2), (4, 3, 3), (4, 3, 64)] {
        let outcome = streamed(text(Family::Synthetic.design(breadth, depth).unwrap()).threads(threads));
        let (runs, tokens) = synthetic(breadth, depth);
        assert_eq!(outcome.counts.unwrap().passing, Count::Finite(runs.into()));
        assert_eq!(outcome.stats.tokens, Some(tokens));
    }
}

#[test]
fn it_answers_as_the_graph_engine_does_on_the_datasets() {
    for job in small_dataset_checks() {
        for prune in [true, false] {
            assert_engines_agree(&job, settings(|it| (it.prune, it.loops) = (prune, Loops::Once)));
        }
    }
}

#[test]
fn nothing_below_a_fault_is_fed() {
    let design = "actor W  protocol P { A -> W: X  A -> W: Y  A -> W: Z }  agent A { start { act X, Y, Z } }";
    // X, XY, XYZ, and the faults XZ, Y and Z.
    assert_eq!(streamed(text(design)).stats.tokens, Some(6));
}

#[test]
fn a_cycle_with_finitely_many_runs_is_walked() {
    let counts = streamed(text(ONE_WAY_NEVER_ENDS)).counts.unwrap();
    assert_eq!([&counts.passing, &counts.by_kind[FaultKind::NeverEnds as usize]], [&Count::from(1); 2]);
    assert_engines_agree(&text(ONE_WAY_NEVER_ENDS), Settings::default());
}

#[test]
fn infinitely_many_runs_are_refused() {
    let outcome = streamed(text(ANY_NUMBER_OF_TICKS));
    assert_eq!(outcome.verdict(), Verdict::Error);
    assert!(outcome.errors[0].help.as_ref().unwrap().contains("--loops once"));
    assert_engines_agree(&text(ANY_NUMBER_OF_TICKS), settings(|it| it.loops = Loops::Once));
}

#[test]
fn a_limit_is_reported_as_by_the_graph_engine() {
    assert_engines_agree(&text(ENDLESS_GROWTH), settings(|it| it.bound = Some(3)));
}
