//! The runs themselves, in order and sampled.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::Loops;
use plancheck::conformance::{Runs, Wanted};
use plancheck::generate::Family;
use plancheck::outcome::{Count, FaultKind, Run};

use crate::*;

fn runs(job: Job, wanted: Wanted) -> Runs {
    job.runs(wanted).unwrap().runs
}

fn names(run: Run) -> String {
    Vec::from_iter(run.tokens.iter().map(|token| token.name.as_str())).join(" ")
}

#[test]
fn each_run_that_a_check_counts_is_listed_once_under_its_kind() {
    for (job, prune) in small_dataset_checks().iter().flat_map(|job| [(job, true), (job, false)]) {
        let job = job.clone().settings(settings(|it| (it.prune, it.loops) = (prune, Loops::Once)));
        let (counts, all) = (only_outcome(job.clone()).counts.unwrap(), runs(job.clone(), Wanted::All));
        let listed = |fault| {
            let of_kind = Vec::from_iter(all.in_order().filter(|run| run.fault == fault).map(|run| run.tokens));
            assert_eq!(BTreeSet::from_iter(of_kind.iter().map(|it| format!("{it:?}"))).len(), of_kind.len());
            Count::from(of_kind.len() as u64)
        };
        assert_eq!(listed(None), counts.passing);
        assert_eq!(FaultKind::ALL.map(|kind| listed(Some(kind))), counts.by_kind);
        assert_eq!(runs(job.clone(), Wanted::Passing).count(), counts.passing);
        assert_eq!(runs(job, Wanted::Failing).count(), counts.failing());
    }
}

#[test]
fn a_run_that_lacks_several_tokens_is_one_run() {
    let design = "actor W  protocol P { A -> W: X  par { A -> W: Y } and { A -> W: Z } }  agent A { start { act X } }";
    let all = runs(text(design), Wanted::All);
    let listed = Vec::from_iter(all.in_order().map(|run| (run.fault, names(run))));
    assert_eq!(listed, [(Some(FaultKind::TooShort), "X".to_owned())]);
}

#[test]
fn a_run_that_never_ends_is_listed_up_to_its_cycle() {
    assert_eq!(Vec::from_iter(runs(text(ONE_WAY_NEVER_ENDS), Wanted::All).in_order().map(names)), ["Quit", "Begin"]);
}

#[test]
fn of_infinitely_many_runs_the_shortest_come_first() {
    let all = runs(text(ANY_NUMBER_OF_TICKS), Wanted::All);
    let first = ["Tick Done", "Tock Done", "Tick Tick Done", "Tick Tock Done", "Tock Tick Done", "Tock Tock Done"];
    assert_eq!(Vec::from_iter(all.in_order().take(6).map(names)), first);
    assert_eq!(all.in_order().take_while(|run| run.tokens.len() <= 11).count(), (1 << 11) - 2);
    assert!(all.sample(0).is_none());
    assert_eq!(runs(text(ANY_NUMBER_OF_TICKS), Wanted::Failing).count(), Count::from(0));
}

/// A walk that chose evenly at each branch would take `Quit` half of the time, and so would a choice among checks.
#[test]
fn a_sample_is_uniform_over_lopsided_branches_and_checks() {
    let design = "
        actor W
        protocol P { alt { A -> W: Quit } or { par { A -> W: X } and { A -> W: Y } and { A -> W: Z } } }
        protocol Q { B -> W: Alone }
        agent A { start { alt { act Quit } or { act X, Y; opt { act Z } } } }
        agent B { start { act Alone } }
    ";
    let all = runs(text(design), Wanted::All);
    let mut drawn = BTreeMap::from_iter(all.in_order().map(|run| (names(run), 0.0)));
    assert_eq!(drawn.len(), 6);
    all.sample(1).unwrap().take(60_000).for_each(|run| *drawn.get_mut(&names(run)).unwrap() += 1.0);
    let chi_squared: f64 = drawn.values().map(|times: &f64| (times - 10_000.0).powi(2) / 10_000.0).sum();
    // Five degrees of freedom exceed this once in a thousand times.
    assert!(chi_squared < 20.5, "{drawn:?}");
}

/// By the ballot theorem, the first station is never caught up with before the end in C(n - 1) of the C(n) runs.
#[test]
fn a_sample_is_uniform_where_counts_outgrow_machine_words() {
    const ITEMS: u32 = 80;
    let all = runs(text(Family::Pipeline.design(2, ITEMS).unwrap()), Wanted::All);
    assert!(all.count() > Count::Finite(u128::MAX.into()));
    let stays_ahead = |run: &Run| {
        let steps = run.tokens.iter().map(|token| if token.name.starts_with("job0") { 1 } else { -1 });
        steps.scan(0, |lead, step| Some((*lead += step, *lead).1)).filter(|&lead| lead == 0).count() == 1
    };
    let share = all.sample(2).unwrap().take(4000).filter(stays_ahead).count() as f64 / 4000.0;
    let expected = f64::from(ITEMS + 1) / f64::from(4 * ITEMS - 2);
    assert!((share - expected).abs() < 0.025, "{share}");
}

#[test]
fn a_seed_decides_a_sample_whatever_the_threads_and_reductions() {
    let sample = |threads, reduce: &str, seed| {
        let job =
            text(Family::Synthetic.design(4, 4).unwrap()).settings(settings(|it| it.reduce = reduce.parse().unwrap()));
        Vec::from_iter(runs(job.threads(threads), Wanted::All).sample(seed).unwrap().take(20).map(names))
    };
    assert_eq!(sample(1, "all", 5), sample(4, "none", 5));
    assert_ne!(sample(1, "all", 5), sample(1, "all", 6));
}

#[test]
fn runs_found_before_a_limit_are_not_the_whole() {
    for bound in [Some(3), None] {
        let report = text(ENDLESS_GROWTH).settings(settings(|it| it.bound = bound)).runs(Wanted::All).unwrap();
        assert!(!report.is_whole());
        assert_eq!(report.runs.in_order().next().map(names).unwrap(), "Drop");
    }
}
