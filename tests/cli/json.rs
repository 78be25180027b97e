//! The shape of the JSON report.

use serde_json::json;

use crate::*;

/// The keys that are indented by `depth` levels, in the order written.
fn keys(json: &str, depth: usize) -> String {
    let opening = "  ".repeat(depth) + "\"";
    let keys = json.lines().filter_map(|line| Some(line.strip_prefix(&opening)?.split_once("\":")?.0));
    keys.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_verdict_has_the_same_fields_in_the_same_order() {
    let fields = "name kind verdict passing failing by_kind faults witness witness_steps subject constants buffer fair \
                  coverage entries repeated assumptions warnings stats partial counts_omitted limit errors binding \
                  file line column allowed relation witness_cycle witness_cycle_steps satisfiable scope instances";
    let broken = [BUYER, SELLER, BROKEN_PROTOCOL].concat();
    for design in [&passing(), &failing(), ENDLESS_GROWTH, &broken] {
        let json = check(design, "--format json --bound 3").stdout;
        assert_eq!(keys(&json, 1), "format checks notes warnings faults suggestions");
        assert_eq!(keys(json.split("\"suggestions\"").next().unwrap(), 3), fields);
    }
}

#[test]
fn a_fault_has_its_run_its_place_and_its_causes() {
    let run = check(&failing(), "--format json");
    let stats = "states edges tokens seconds agent_steps depth seed variables clauses";
    assert_eq!(keys(&run.stdout, 4), format!("too_short too_long missing wrong_order never_ends {stats}"));
    let fields = "kind count found expected run file line column message cycle stuck lacks shortest steps after cycle_steps \
                  expected_steps causes fixes reached";
    assert_eq!(keys(&run.stdout, 5), fields);

    let check = &run.checks()[0];
    let fault = &check["faults"][0];
    assert_eq!([&check["passing"], &check["failing"], &fault["count"]], ["1", "1", "1"]);
    assert_eq!([&fault["kind"], &fault["found"], &fault["file"]], ["wrong_order", "Goods", "design.mas"]);
    assert_eq!((&fault["run"], &fault["expected"]), (&json!(["Order", "Goods"]), &json!(["Invoice"])));
    assert_eq!(fault["line"], 3);
    let last = &fault["steps"][1];
    assert_eq!([&last["from"], &last["to"], &last["plan"]], ["Seller", "Buyer", "Sell"]);
    assert_eq!(fault["causes"][0]["kind"], "either_order");
    assert_eq!(run.stderr, "");
}

#[test]
fn coverage_names_the_flows_that_no_run_takes() {
    let design = "actor W  protocol P { A -> W: X  opt { A -> W: Y } }  agent A { start { act X } }";
    let coverage = &check(design, "--format json").checks()[0]["coverage"];
    assert_eq!([&coverage["flows"], &coverage["covered"]], [2, 1]);
    assert_eq!(coverage["uncovered"][0]["tokens"], json!(["X", "Y"]));
}

#[test]
fn unknown_counts_are_null_with_a_reason() {
    let check = &check(ENDLESS_GROWTH, "--format json --bound 3").checks()[0];
    assert_eq!((&check["verdict"], &check["partial"]), (&json!("inconclusive"), &json!(false)));
    assert!(["passing", "failing", "by_kind", "coverage"].iter().all(|field| check[field].is_null()), "{check}");
    assert!(check["counts_omitted"].is_string());
}

#[test]
fn one_checks_error_is_in_the_report_and_on_standard_error() {
    let run = check(&(passing() + BROKEN_PROTOCOL), "--format json");
    let checks = run.checks();
    assert_eq!([&checks[0]["verdict"], &checks[1]["verdict"]], ["pass", "error"]);
    assert_eq!(checks[1]["errors"][0]["labels"][0]["line"], 4);
    assert!(run.stderr.contains("design.mas:4:28") && run.stderr.contains("`Seller`"), "{}", run.stderr);
}

#[test]
fn threads_engine_and_reductions_change_only_the_stats() {
    let project = Project::new(&[
        ("ats.mas", include_str!("../../datasets/ats.mas")),
        ("netbill.mas", include_str!("../../datasets/netbill.mas")),
    ]);
    let answers = |flags: &str| {
        let mut checks = project.run(&format!("check . --format json {flags}")).checks();
        checks.iter_mut().for_each(|check| check["stats"] = Value::Null);
        checks
    };
    let on_one_thread = answers("--threads 1");
    assert_eq!(on_one_thread.len(), 9);
    for flags in ["--threads 4", "--engine graph", "--reduce none"] {
        assert_eq!(answers(flags), on_one_thread, "{flags}");
    }
}

#[test]
fn many_checks_are_reported_in_the_order_written() {
    let part = |n| format!("protocol P{n} {{ A -> W: X{n} }}  agent A {{ plan Do{n} on Go{n} {{ act X{n} }} }}\n");
    let design = (0..200).map(part).collect::<String>() + "actor W";
    let checks = check(&design, "--format json --threads 4").checks();
    let names: Vec<_> = checks.iter().map(|check| check["name"].as_str().unwrap()).collect();
    assert_eq!(names, (0..200).map(|n| format!("P{n}")).collect::<Vec<_>>());
}
