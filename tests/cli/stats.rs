//! `plancheck stats`

use serde_json::json;

use crate::{BROKEN_PROTOCOL, Project, Run, failing, passing};

fn stats(design: &str, flags: &str) -> Run {
    Project::new(&[("design.mas", design)]).run(&format!("stats design.mas {flags}"))
}

#[test]
fn json_has_a_row_for_no_reduction_and_for_each_one_named() {
    let run = stats(&failing(), "--reduce fuse,slice --format json");
    let rows = run.checks()[0]["rows"].clone();
    assert_eq!(run.status, 0);
    assert_eq!(Vec::from_iter(rows.as_array().unwrap().iter().map(|it| &it["reduction"])), ["none", "slice", "fuse"]);
    let fused = json!({
        "reduction": "fuse", "plans": 2, "events": 3, "depth": 2, "forking_plans": 1, "places": 3, "transitions": 3,
        "states": 4, "edges": 3, "executions": "2", "states_omitted": null, "executions_omitted": null,
    });
    assert_eq!(rows[2], fused);
}

#[test]
fn a_percept_may_come_before_or_after_a_set_that_its_plans_test() {
    let design = "scenario S { percept Go; alt { action A } or { action B } }
        agent X { var ok: bool  start { set ok = true }  plan P on Go when ok { act A }  plan Q on Go when not ok { act B } }";
    assert_eq!(stats(design, "--format json").checks()[0]["rows"][0]["executions"], "2");
}

#[test]
fn no_figure_depends_on_the_threads() {
    assert_eq!(stats(&passing(), "--threads 1").stdout, stats(&passing(), "--threads 4").stdout);
}

#[test]
fn a_design_too_large_to_search_has_its_other_figures_and_the_reason() {
    let pipeline = Project::new(&[]).run("generate pipeline 20 20").stdout;
    let run = stats(&pipeline, "--reduce fuse --max-states 500 --format json");
    let row = &run.checks()[0]["rows"][1];
    assert_eq!((run.status, &row["plans"]), (0, &json!(20)));
    assert_eq!([&row["states"], &row["edges"], &row["executions"]], [&json!(null); 3]);
    assert_eq!(row["states_omitted"], "the search passes its limit of 500 states");
    stats(&pipeline, "--reduce none --max-states 500").shows("`--max-states N` raises it");
}

#[test]
fn a_check_with_an_error_does_not_stop_the_others() {
    let run = stats(&(passing() + BROKEN_PROTOCOL), "");
    assert_eq!(run.status, 2);
    run.shows("+ fuse");
    run.shows("protocol `Return`: not measured");
    assert!(run.stderr.contains("Seler"), "{run:?}");
}

#[test]
fn the_table_takes_each_file_as_a_design() {
    let project = Project::new(&[("a.mas", &passing()), ("b.mas", &failing())]);
    let run = project.run("stats a.mas b.mas --table");
    assert_eq!((run.status, run.stdout.lines().count()), (0, 3), "{run:?}");
    project.run("stats a.mas c.mas --table").is_refused_with("cannot read c.mas");
    project.run("stats a.mas --table --format json").is_refused_with("cannot be used with");
}
