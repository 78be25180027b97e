//! `split` and `order` against the search of every state, and against closed forms.
//!
//! `FORK_SEEDS=100000` tries so many random designs.

use num_bigint::BigUint;
use plancheck::conformance::{Checker, Wanted};
use plancheck::engine::Supervisor;
use plancheck::generate::Family;
use plancheck::outcome::{Count, FaultKind, Outcome, WarningKind};
use plancheck::{Counting, Engine, Job, Settings, Verdict};
use rayon::prelude::*;

use crate::forks;

fn settings(reduce: &str, engine: Engine, counting: Counting) -> Settings {
    let mut settings = Settings::default();
    (settings.reduce, settings.engine, settings.counting) = (reduce.parse().unwrap(), engine, counting);
    settings
}

fn check(text: &str, settings: &Settings) -> Outcome {
    let design = plancheck::read::text("design.mas", text).unwrap().design;
    Checker::new(&design, settings).check(&design.references[0], &Supervisor::default()).remove(0)
}

/// Gives `compare` each random design with the outcome of the plain search, and counts those of which it says yes.
fn on_random_designs(compare: impl Fn(&str, &Outcome) -> bool + Sync) -> (usize, usize) {
    let seeds = std::env::var("FORK_SEEDS").map_or(400, |seeds| seeds.parse().unwrap());
    let gains = (0..seeds).into_par_iter().map(forks::design).filter(|text| {
        let plain = check(text, &settings("fuse", Engine::Graph, Counting::Always));
        plain.counts.is_some() && compare(text, &plain)
    });
    (gains.count(), seeds as usize)
}

fn names(outcome: &Outcome, fault: usize) -> Vec<&str> {
    outcome.faults[fault].run.iter().map(|step| step.event.name.as_str()).collect()
}

fn factorial(number: u32) -> BigUint {
    (1..=number).product()
}

#[test]
fn split_changes_no_count_fault_or_coverage() {
    let (gains, designs) = on_random_designs(|text, plain| {
        let answers = |it: &Outcome| {
            let warnings = Vec::from_iter(it.warnings.iter().filter(|it| it.kind != WarningKind::OptionalPercept));
            format!("{:?}", (&it.counts, &it.faults, &it.coverage, warnings))
        };
        let outcomes = ["split", "fuse,split"].map(|it| check(text, &settings(it, Engine::Graph, Counting::Auto)));
        outcomes.iter().for_each(|outcome| assert_eq!(answers(outcome), answers(plain), "{text}"));
        outcomes[1].stats.states != plain.stats.states
    });
    assert!(gains * 10 > designs, "only {gains} were split");
}

#[test]
fn order_changes_no_verdict_or_coverage_and_its_runs_have_no_step_to_spare() {
    let (gains, designs) = on_random_designs(|text, plain| {
        let design = plancheck::read::text("design.mas", text).unwrap().design;
        let is_small = plain.counts.as_ref().is_some_and(|counts| counts.failing() < Count::from(5_000));
        let checker = Checker::new(&design, &Settings::default());
        let runs = is_small.then(|| checker.runs(&design.references[0], Wanted::Failing, &Supervisor::default()));
        let failing = runs.iter().flat_map(|runs| runs.in_order());
        let failing = Vec::from_iter(failing.map(|run| Vec::from_iter(run.tokens.iter().map(|it| it.name.as_str()))));
        let reductions = ["order", "fuse,order", "fuse,split,order"];
        let outcomes = reductions.map(|it| check(text, &settings(it, Engine::Auto, Counting::Never)));
        for outcome in &outcomes {
            assert_eq!((outcome.verdict(), &outcome.coverage), (plain.verdict(), &plain.coverage), "{text}");
            for run in (0..outcome.faults.len()).filter(|&at| is_small && !outcome.faults[at].shortest) {
                let run = names(outcome, run);
                assert!(failing.contains(&run), "{run:?} of {text}");
                let mut shorter = (0..run.len()).map(|at| [&run[..at], &run[at + 1..]].concat());
                assert!(!shorter.any(|it| failing.contains(&it)), "{run:?} of {text}");
            }
        }
        plain.verdict() == Verdict::Pass && outcomes[1].stats.states < plain.stats.states
    });
    assert!(gains * 10 > designs, "only {gains} were narrowed");
}

#[test]
fn split_counts_a_run_that_ends_without_an_optional_percept() {
    let text = "actor W  protocol P { W -> A: go  par { opt { W -> A: p } } and { A -> W: a } }
        agent A { plan main on go { par { wait p } and { act a } } }";
    let outcome = check(text, &settings("fuse,split", Engine::Graph, Counting::Auto));
    assert_eq!(outcome.counts.unwrap().passing, Count::from(3));
}

#[test]
fn the_token_that_shows_a_run_to_enter_a_par_covers_its_flow() {
    let text = "actor W  protocol P { alt { par { A -> W: a } and { A -> W: b } } or { A -> W: c } }
        agent A { start { act a  act b } }";
    let coverage = check(text, &settings("fuse,split", Engine::Graph, Counting::Auto)).coverage.unwrap();
    assert_eq!(Vec::from_iter(coverage.uncovered.into_iter().map(|flow| flow.tokens)), [["c"]]);
}

#[test]
fn a_dive_gives_the_verdict_where_no_reduction_does() {
    let text = two_phases(12, 10).replace("opt {", "loop {").replace("act receipt", "act ask");
    let outcome = check(&text, &Settings::default());
    assert_eq!((outcome.verdict(), &outcome.counts, outcome.is_partial()), (Verdict::Fail, &None, false));
    assert_eq!(names(&outcome, 0).len(), 242);
}

#[test]
fn a_synthetic_design_of_any_size_gets_its_exact_count() {
    let outcome = check(&Family::Synthetic.design(20, 30).unwrap(), &Settings::default());
    let runs = factorial(600) / factorial(30).pow(20) * (1u32 + 19 * 29);
    assert_eq!(outcome.counts.unwrap().passing, Count::Finite(runs));
    assert_eq!(outcome.coverage.map(|it| (it.total, it.uncovered.len())), Some((552, 0)));
}

/// A request that may be skipped, then so many workers side by side, twice over, and a receipt.
fn two_phases(workers: u32, jobs: u32) -> String {
    let par = |phase: u32, verb: &str| {
        let chain = |worker| String::from_iter((0..jobs).map(|job| format!("{verb} j{phase}x{worker}x{job} ")));
        format!("par {{ {} }}", Vec::from_iter((0..workers).map(chain)).join("} and { "))
    };
    let steps = |verb| format!("opt {{ {verb} ask }} {} {} {verb} receipt", par(0, verb), par(1, verb));
    format!("actor W protocol P {{ {} }} agent A {{ start {{ {} }} }}", steps("A -> W:"), steps("act"))
}

#[test]
fn parts_that_are_independent_only_between_a_fork_and_its_join_are_split() {
    let outcome = check(&two_phases(12, 10), &Settings::default());
    let one_phase = factorial(120) / factorial(10).pow(12);
    assert_eq!(outcome.counts.unwrap().passing, Count::Finite(one_phase.pow(2) * 2u8));
    assert!(outcome.stats.states < 5_000);
}

#[test]
fn a_pipeline_too_large_to_count_gets_its_verdict_and_coverage() {
    let report = Job::text("pipeline.mas", Family::Pipeline.design(40, 40).unwrap()).run().unwrap();
    let outcome = &report.outcomes[0];
    assert_eq!((outcome.verdict(), &outcome.counts), (Verdict::Pass, &None));
    assert_eq!(outcome.coverage.as_ref().map(|it| it.uncovered.len()), Some(0));
    assert!(report.json().contains(r#""counts_omitted": "counting the runs would take more than 50"#));
}

#[test]
fn a_fault_in_such_a_pipeline_has_only_the_steps_that_it_needs() {
    let pipeline = Family::Pipeline.design(40, 40).unwrap();
    for (job, wrong, steps) in [("job39x39", "job39x0", 1600), ("job19x9", "job19x10", 200)] {
        let outcome =
            check(&pipeline.replace(&format!("act {job}\n"), &format!("act {wrong}\n")), &Settings::default());
        assert_eq!((outcome.verdict(), outcome.is_partial()), (Verdict::Fail, false));
        let run = names(&outcome, 0);
        assert_eq!((run.len(), run[steps - 1]), (steps, wrong));
        assert_ne!(outcome.faults[0].kind, FaultKind::TooShort);
    }
}

#[test]
fn counts_are_left_out_only_past_the_stated_states_and_never_if_insisted_on() {
    // It has 12,870 states.
    let pipeline = Family::Pipeline.design(8, 8).unwrap();
    let is_counted = |reduce, engine, counting, most_states| {
        let mut settings = settings(reduce, engine, counting);
        settings.most_states_to_count = most_states;
        let outcome = check(&pipeline, &settings);
        assert_eq!((outcome.verdict(), outcome.uncounted.is_some()), (Verdict::Pass, outcome.counts.is_none()));
        outcome.counts.is_some()
    };
    assert!(is_counted("all", Engine::Auto, Counting::Auto, 12_870));
    assert!(!is_counted("all", Engine::Auto, Counting::Auto, 12_000));
    assert!(is_counted("all", Engine::Auto, Counting::Always, 100));
    assert!(is_counted("all", Engine::Graph, Counting::Auto, 100));
    assert!(is_counted("none", Engine::Auto, Counting::Auto, 100));
    assert!(!is_counted("order", Engine::Graph, Counting::Auto, 100));
}

#[test]
fn a_search_that_would_pass_the_limit_is_given_up_long_before() {
    // A narrow pipeline has a large grid, and in a square one random runs seldom meet.
    for (stations, items) in [(4, 500), (20, 20)] {
        let outcome = check(&Family::Pipeline.design(stations, items).unwrap(), &Settings::default());
        assert_eq!((outcome.verdict(), outcome.counts), (Verdict::Pass, None));
        assert!(outcome.stats.states < 5_000_000);
    }
}

#[test]
fn a_chosen_engine_splits_only_if_that_is_named() {
    let design = Family::Synthetic.design(4, 6).unwrap();
    let [whole, split] = ["all", "fuse,split"].map(|it| check(&design, &settings(it, Engine::Graph, Counting::Auto)));
    assert_eq!(whole.counts, split.counts);
    assert!(whole.stats.states > 7u64.pow(4) && split.stats.states < 100);
    let walked = check(&design, &settings("fuse,split", Engine::Stream, Counting::Auto));
    assert!(walked.counts == whole.counts && walked.stats.tokens < Some(100));
}

#[test]
fn a_denied_warning_about_a_percept_is_found_under_any_reduction() {
    let design = "scenario S { par { goal Work } and { percept Bell }  percept Done }
        goal Work = and Cut, Sew
        agent A { start { send Go to B  wait Bell  wait Done } }
        agent B { plan Begin on Go { post Work } }";
    for reduce in ["none", "split", "order", "all"] {
        let job = Job::text("design.mas", design).settings(settings(reduce, Engine::Auto, Counting::Never));
        assert_eq!(job.run().unwrap().verdict(), Verdict::Pass, "{reduce}");
        assert_eq!(job.deny("optional_percept").run().unwrap().verdict(), Verdict::Fail, "{reduce}");
    }
}

#[test]
fn each_of_several_needed_percepts_can_be_denied() {
    let design = "scenario S { action Go  alt { percept Bell } or { percept Knock } or { action Skip } }
        agent A { start { act Go  alt { wait Bell } or { wait Knock } } }";
    for denied in ["optional_percept:Bell", "optional_percept:Knock"] {
        assert_eq!(Job::text("design.mas", design).deny(denied).run().unwrap().verdict(), Verdict::Fail, "{denied}");
    }
}
