//! `plancheck runs`, and the flags of `check` that go over runs.

use serde_json::json;

use crate::*;

const ANY_NUMBER_OF_TICKS: &str =
    "actor W  protocol P { loop { A -> W: Tick } }  agent A { start { loop { act Tick } } }";

fn runs(design: &str, flags: &str) -> Run {
    Project::new(&[("design.mas", design)]).run(&format!("runs design.mas {flags}"))
}

/// One field of each line.
fn column(run: &Run, field: &str) -> Value {
    run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[field].clone()).collect()
}

#[test]
fn each_run_is_a_line_and_failing_ones_are_no_error() {
    let run = runs(&failing(), "");
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert_eq!(column(&run, "run"), json!([["Order", "Invoice", "Goods"], ["Order", "Goods"]]));
    assert_eq!(column(&run, "kind"), json!([null, "wrong_order"]));
    assert_eq!(column(&runs(&failing(), "--passing"), "verdict"), json!(["pass"]));
    assert_eq!(column(&runs(&failing(), "--failing --no-prune"), "run"), json!([["Order", "Goods", "Invoice"]]));
    assert_eq!(
        column(&runs(&failing(), "--steps"), "steps")[0][0],
        json!({"name": "Order", "from": "Buyer", "to": "Seller"})
    );
}

#[test]
fn a_limit_on_the_lines_says_what_it_leaves_out() {
    let run = runs(&failing(), "--limit 1");
    assert_eq!((run.status, run.stdout.lines().count()), (0, 1));
    assert!(run.stderr.contains("the first 1 of 2 runs"), "{run:?}");
    assert_eq!(runs(&failing(), "--limit 2").stderr, "");
}

#[test]
fn a_sample_has_the_size_asked_for_unless_there_is_no_run() {
    assert_eq!(runs(&failing(), "--sample 9 --seed 3").stdout.lines().count(), 9);
    let run = runs(&passing(), "--sample 9 --failing");
    assert_eq!((run.status, run.stdout.as_str()), (0, ""));
}

#[test]
fn infinitely_many_runs_need_a_limit() {
    runs(ANY_NUMBER_OF_TICKS, "").is_refused_with("--loops once");
    runs(ANY_NUMBER_OF_TICKS, "--sample 3").is_refused_with("--loops once");
    assert_eq!(column(&runs(ANY_NUMBER_OF_TICKS, "--limit 2"), "run"), json!([["Tick"], ["Tick", "Tick"]]));
    assert_eq!(column(&runs(ANY_NUMBER_OF_TICKS, "--loops once"), "run"), json!([["Tick"]]));

    let run = check(ANY_NUMBER_OF_TICKS, "--engine stream");
    assert!(run.status == 2 && run.stderr.contains("--loops once"), "{run:?}");
}

#[test]
fn a_part_is_never_given_as_the_whole() {
    let run = runs(ENDLESS_GROWTH, "--bound 3 --limit 2");
    assert!(run.status == 3 && run.stderr.contains("only some runs of `Flood` are known"), "{run:?}");
    let run = runs(&(passing() + BROKEN_PROTOCOL), "");
    assert_eq!((run.status, column(&run, "check")), (2, json!(["Sale"])));
    assert!(run.stderr.contains("Seler"));
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    runs(&passing(), "--passing --failing").is_refused_with("cannot be used with");
    runs(&passing(), "--sample 1 --limit 1").is_refused_with("cannot be used with");
    runs(&passing(), "--seed 1").is_refused_with("--sample");
}

#[test]
fn a_closed_pipe_ends_a_list_that_would_take_for_ever() {
    let project = Project::new(&[("design.mas", &plancheck::generate::Family::Pipeline.design(7, 7).unwrap())]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(project.command("runs design.mas").stdout(writer));
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}

#[test]
fn the_first_fault_comes_without_counts_and_says_why() {
    let run = check(&failing(), "--first-fault --format json");
    let check = &run.checks()[0];
    assert_eq!((run.status, &check["partial"], &check["failing"]), (1, &json!(true), &Value::Null));
    assert_eq!(check["counts_omitted"], "the search stopped at its first fault");
}
