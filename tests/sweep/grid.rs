//! Which points a command stands for, and what their rows say.

use crate::*;

#[test]
fn every_combination_is_a_row_with_the_known_answer() {
    let lab = Lab::new();
    let settings = "--engine graph,stream --reduce none --reduce all --threads 1..2 --repeats 2";
    let run = lab.sweep(&format!("--family pipeline --size 2x3..4,2x4 {settings}"), 0);
    assert!(run.stdout.ends_with("16 points in 32 rows; no answers disagree\n"), "{run:#?}");

    let mut expected = Vec::new();
    for (depth, catalan_number) in [(3, 5), (4, 14)] {
        for setting in ["graph none", "graph all", "stream none", "stream all"] {
            let runs = ["1 1", "1 2", "2 1", "2 2"];
            expected.extend(runs.map(|run| format!("pipeline 2 {depth} {setting} {run} ok pass {catalan_number}")));
        }
    }
    let fields = ["input", "engine", "reduce", "threads", "repeat", "status", "verdict", "passing"];
    assert_eq!(lab.columns(&fields), expected);
    let cells = |row: &BTreeMap<String, String>| fields.map(|field| row[field].as_str()).join(" ");
    assert_eq!(Vec::from_iter(lab.csv().iter().map(cells)), expected);
}

#[test]
fn each_value_of_a_constant_is_a_question_of_its_own() {
    let lab = Lab::new();
    lab.write(
        "count.mas",
        "const N = 1 system S { task T { var i: 0..2  end state A { if i < N set i = i + 1 -> A } } }",
    );
    let run = lab.sweep("count.mas --set N=1..2,3 --reduce none --threads 1 --repeats 1", 0);
    assert_eq!(lab.columns(&["verdict", "states", "passing"]), ["pass 2 null", "pass 3 null", "fail 3 null"]);
    assert!(run.stdout.contains("count.mas N=3 "), "{run:#?}");
    lab.refuses("count.mas --set N=1..999999999999", "more than 100000 points");
}

#[test]
fn a_row_says_what_ran_where_and_can_be_run_again() {
    let lab = Lab::new();
    lab.sweep("--family tree --size 2x2 --seed 3 --mutate 1 --repeats 1 -- --loops once", 0);
    let [row] = &lab.rows()[..] else { panic!() };
    assert_eq!((&row["format"], &row["version"]), (&1.into(), &env!("CARGO_PKG_VERSION").into()));
    assert_eq!(row["machine"]["arch"], std::env::consts::ARCH);
    assert_eq!(row["sweep"][1], "sweep");

    let command = &lab.csv()[0]["command"];
    let again = lab.run(&command[command.find("check --format").unwrap()..]);
    let report: Value = serde_json::from_str(&again.stdout).unwrap();
    assert!(command.contains("--loops once") && command.contains("--no-fixes"));
    assert_eq!((&report["checks"][0]["failing"], &row["verdict"]), (&row["failing"], &"fail".into()));

    let generated = lab.run(&format!("generate {}", row["input"].as_str().unwrap()));
    assert_eq!(generated.stdout, lab.read("out/designs/tree-2-2-irrelevant-50-mutate-1-seed-3.mas"));
}

#[test]
fn seeds_and_shares_multiply_only_the_designs_that_they_change() {
    let lab = Lab::new();
    lab.sweep("--family mutex,tree --size 2x2 --seed 1..2 --irrelevant 0,60 --repeats 1", 0);
    let expected = ["mutex null null", "tree 0 1", "tree 0 2", "tree 60 1", "tree 60 2"];
    assert_eq!(lab.columns(&["family", "irrelevant", "seed"]), expected);
}

#[test]
fn nets_are_explored_without_the_settings_of_designs() {
    let lab = Lab::new();
    lab.copy("datasets/philosophers-3.pnml");
    lab.copy("datasets/producer.pnml");
    let settings = "--engine graph,stream --reduce none --reduce all --repeats 1 -- --no-prune";
    lab.sweep(&format!("datasets/philosophers-3.pnml datasets/producer.pnml {settings}"), 0);
    let expected = ["graph null deadlock 27", "graph null unbounded null"];
    assert_eq!(lab.columns(&["engine", "reduce", "verdict", "states"]), expected);
}

#[test]
fn a_point_that_fails_is_one_row_and_the_sweep_goes_on() {
    let lab = Lab::new();
    lab.write("broken.mas", "agent {");
    let run = lab.sweep("broken.mas design.mas --repeats 2", 3);
    assert_eq!(lab.columns(&["status", "passing", "plans"]), ["error null null", "ok 2 1", "ok 2 1"]);
    assert!(run.stdout.contains("error: broken.mas --engine auto") && run.stdout.contains("expected"), "{run:#?}");
}

#[test]
fn mistakes_are_refused_before_anything_is_written() {
    let lab = Lab::new();
    lab.refuses("absent.mas", "cannot read absent.mas");
    lab.refuses("design.mas --engine grap", "invalid value 'grap'");
    lab.refuses("design.mas --threads 0", "invalid value '0'");
    lab.refuses("design.mas -- --lops once", "unexpected argument '--lops'");
    lab.refuses("design.mas -- design.mas", "only flags may follow");
    lab.refuses("design.mas --time-limit 0s", "a time above zero");
    lab.refuses("--family tree --size 3", "BREADTHxDEPTH");
    lab.refuses("--family tree --size 3x4..2", "runs backwards");
    lab.refuses("--family tree --size 3x90..91", "at most 90");
    lab.refuses("--family tree --size 3x3 --irrelevant 101", "at most 100 percent");
    lab.refuses("--family mutex --size 3x3 --irrelevant 10", "only for the family `tree`");
    lab.refuses("--family pipeline --size 1x2 --mutate 3", "can take is 2");
    lab.refuses("--family tree --size 2x2 --seed 0..18446744073709551615", "more than 100000 points");
    lab.refuses("--family tree --size 2x2 --seed 1..1000 --threads 1..1000", "more than 100000 points");
    assert!(!lab.path("out").exists());
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_every_output() {
    let lab = Lab::new();
    let names = ["=1+1 \"a\",b.mas", "@<script>&\u{1b}[2J\n\u{ffff}$(touch x).mas"];
    names.iter().for_each(|name| lab.write(name, DESIGN));
    let mut command = lab.command("sweep --out out --repeats 1 --threads 1,2");
    let output = command.args(names).args(["--", "--only", "P"]).output().unwrap();
    assert!(output.status.success() && !output.stdout.contains(&0x1b) && !output.stderr.contains(&0x1b), "{output:?}");

    assert_eq!(lab.rows()[2]["input"], names[1]);
    let csv = lab.csv();
    assert_eq!((csv[0]["input"].as_str(), csv[0]["flags"].as_str()), ("'=1+1 \"a\",b.mas", "'--only P"));
    assert!(csv.iter().flat_map(BTreeMap::values).all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
    assert!(plots::texts(&lab, "speedup.svg").iter().any(|text| text.starts_with("@<script>&")));
    assert!(!lab.path("x").exists());
}

#[test]
fn a_denied_warning_on_the_whole_design_fails_its_row() {
    let lab = Lab::new();
    lab.write("idle.mas", "deny dead_plan  scenario S { action A } agent X { start { act A } plan Idle on Never {} }");
    lab.run("sweep --out out idle.mas --repeats 1");
    let row = &lab.rows()[0];
    assert_eq!((&row["verdict"], &row["answers"][0]["verdict"]), (&"fail".into(), &"pass".into()));
}
