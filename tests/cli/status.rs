//! Exit statuses, and what each flag does to the answer.

use serde_json::json;

use crate::*;

#[test]
fn the_worst_verdict_is_the_exit_status() {
    for format in ["--format text", "--format json"] {
        let status = |parts: &[&str]| check(&parts.concat(), &format!("--bound 3 {format}")).status;
        assert_eq!(status(&[&passing()]), 0);
        assert_eq!(status(&[&passing(), ENDLESS_GROWTH]), 3);
        assert_eq!(status(&[&failing(), ENDLESS_GROWTH]), 1);
        assert_eq!(status(&[&failing(), ENDLESS_GROWTH, BROKEN_PROTOCOL]), 2);
    }
}

#[test]
fn bad_usage_is_refused() {
    for flags in ["--threads 0", "--threads 99999", "--bound 0", "--loops twice", "--engine none", "--reduce some"] {
        check(&passing(), flags).is_refused_with("invalid value");
    }
    Project::new(&[]).run("check").is_refused_with("<FILE>");
    Project::new(&[]).run("").is_refused_with("Usage:");
}

#[test]
fn loops_are_exact_unless_they_run_once() {
    let design = "actor W  protocol P { loop { A -> W: Beep } }  agent A { start { loop { act Beep } } }";
    assert_eq!(check(design, "--format json").checks()[0]["passing"], "infinite");
    assert_eq!(check(design, "--format json --loops once").checks()[0]["passing"], "1");
}

#[test]
fn without_pruning_a_failing_run_is_followed_to_its_ends() {
    let design = "actor W  protocol P { A -> W: X  A -> W: Y  A -> W: Z }  agent A { start { act Z; act X, Y } }";
    assert_eq!(check(design, "--format json").checks()[0]["failing"], "1");
    assert_eq!(check(design, "--format json --no-prune").checks()[0]["failing"], "2");
}

#[test]
fn from_names_the_entries() {
    let design =
        "actor W  protocol P { A -> W: X }  agent A { plan Once on Go { act X } plan Twice on Rush { act X, X } }";
    assert_eq!(check(design, "").status, 1);
    let run = check(design, "--format json --from Go");
    assert_eq!((run.status, &run.checks()[0]["entries"]), (0, &json!(["A.Go"])));
}

#[test]
fn generated_designs_pass() {
    for (arguments, runs) in [("synthetic 3 3", "8400"), ("synthetic 1 4", "1"), ("pipeline 3 3", "42")] {
        let design = Project::new(&[]).run(&format!("generate {arguments}")).stdout;
        assert_eq!(check(&design, "--format json").checks()[0]["passing"], runs);
    }
}

#[test]
fn generate_states_its_limits() {
    let project = Project::new(&[]);
    project.run("generate pipeline 0 3").is_refused_with("at least 1");
    project.run("generate synthetic 2 1000").is_refused_with("at most 190");
    project.run("generate pipeline 4000000000 4000000000").is_refused_with("the limit is 250000");
}
