//! Relational models: their reports, flags, modules, pictures and records.

use serde_json::json;

use crate::*;

const NEGOTIATION: &str = include_str!("../../datasets/negotiation.als");
const RUN: &str = include_str!("../../datasets/negotiation-run.json");

/// It has a pass with an instance, a pass with none, each kind of fault, and an error.
pub const STEPS: &str = "open util/ordering[Step]
sig Task {}
sig Step { top: Task }
pred changes[s: Step] { s.top != s.next.top and some s.next }
assert Steady {
  all s: Step - last |
    s.top = s.next.top
}
run changes for 2
Topped: check { all s: Step | one s.top }
check Steady for 2
Bare: run { no Task }
Wrong: run {} for 2 Task
";

fn check(model: &str, flags: &str) -> Run {
    Project::new(&[("model.als", model)]).run(&format!("check model.als {flags}"))
}

fn each(values: &Value, key: &str) -> Value {
    values.as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

fn warning_kinds(model: &str) -> Value {
    each(&check(model, "--format json").checks()[0]["warnings"], "kind")
}

#[test]
fn each_command_has_a_verdict_a_scope_and_its_instances() {
    let run = check(STEPS, "--format json");
    let checks = Value::from(run.checks());
    assert_eq!(run.status, 2);
    assert_eq!(each(&checks, "kind"), json!(["run", "check", "check", "run", "run"]));
    assert_eq!(each(&checks, "verdict"), json!(["pass", "pass", "fail", "fail", "error"]));
    assert_eq!(each(&checks, "satisfiable"), json!([true, false, true, false, null]));
    assert_eq!(checks[0]["scope"], json!({"Task": 2, "Step": 2, "Int": 4}));
    let instance = &checks[0]["instances"][0];
    assert_eq!(instance["sigs"], json!({"Task": ["Task$0", "Task$1"], "Step": ["Step$0", "Step$1"]}));
    assert_eq!(instance["skolems"], json!({"s": [["Step$0"]]}));
    assert_ne!(instance["fields"]["Step.top"][0][1], instance["fields"]["Step.top"][1][1]);
    let fault = &checks[2]["faults"][0];
    assert_eq!((&fault["kind"], &fault["line"]), (&json!("counterexample"), &json!(7)));
    assert_eq!(fault["message"], "this is false for `s = Step$0`");
    assert_eq!(checks[3]["faults"][0]["kind"], "no_instance");
}

#[test]
fn every_report_has_the_faults_and_a_pass_has_its_scope() {
    let text = check(STEPS, "");
    text.shows("pass: check `Topped`: no counterexample within the scope\n  scope: 3 Task, exactly 3 Step, 4 Int\n");
    text.shows("    Step    top\n    Step$0  Task$");
    check(STEPS, "--format html").shows("<th scope=\"col\">top</th>");
    let is_drawn = |atoms| {
        let model = format!("sig A {{ r: set A }} run {{ r = A -> A }} for exactly {atoms} A");
        check(&model, "--format html").stdout.contains("<svg")
    };
    assert_eq!([3, 30].map(is_drawn), [true, false]);
    check(STEPS, "--format sarif").shows("\"ruleId\": \"no_instance\"");
    check(STEPS, "--format junit").shows("tests=\"5\" failures=\"2\" errors=\"1\"");
}

#[test]
fn further_instances_differ_in_more_than_names_and_no_instance_depends_on_threads() {
    // There are 7 functions from a set of three to itself, if its members have no names.
    let functions = check("sig A { f: A } run {} for exactly 3 A", "--instances 50 --format json");
    assert_eq!(functions.checks()[0]["instances"].as_array().unwrap().len(), 7);
    let instances =
        |flags| each(&check(STEPS, &format!("--format json --instances 2 {flags}")).checks().into(), "instances");
    assert_eq!(instances("--threads 1"), instances("--threads 4"));
}

#[test]
fn a_check_whose_facts_have_no_instance_is_vacuous() {
    let model = "sig A {} fact { #A > 3 } check { no A }";
    assert_eq!(warning_kinds(model), json!(["vacuous"]));
    assert_eq!([check(model, "").status, check(model, "--deny vacuous").status], [0, 1]);
    assert_eq!(warning_kinds("sig A {} fact { #A > 3 } check { some A } for 4"), json!([]));
}

#[test]
fn an_overflow_never_decides_a_verdict_in_silence() {
    assert_eq!(warning_kinds("sig S {} check { #S >= 0 } for 8"), json!(["overflow"]));
    assert_eq!(warning_kinds("sig S {} run { #S > 7 } for 9"), json!(["overflow"]));
    assert_eq!(warning_kinds("sig S {} run { #S = 2 } for 9"), json!(["harmless_overflow"]));
    assert_eq!(warning_kinds("sig S {} run { #S > 7 } for 9 but 5 Int"), json!([]));
}

#[test]
fn a_time_out_is_inconclusive() {
    let pigeons =
        "sig Pigeon { hole: Hole } sig Hole {} run { all h: Hole | lone hole.h } for exactly 40 Pigeon, 39 Hole";
    let ordered = format!("open util/ordering[Pigeon] open util/ordering[Hole] {pigeons}");
    let run = check(&ordered, "--timeout 500ms --format json");
    assert_eq!((run.status, &run.checks()[0]["satisfiable"]), (3, &Value::Null));
}

#[test]
fn a_module_is_found_from_the_root_that_the_module_line_implies() {
    let project = Project::new(&[
        (
            "app/main.als",
            "module app/main open lib/stack[Job] as s sig Job {} run { some s/Stack.top } check { s/secret }",
        ),
        ("app/good.als", "module app/good open lib/stack[Job] open app/near sig Job {} run { some Stack.top + Near }"),
        ("app/near.als", "module app/near sig Near {}"),
        ("lib/stack.als", "module lib/stack[T] sig Stack { top: lone T } private pred secret {}"),
        ("app/nameless.als", "open lib/stack[Int]"),
        ("round.als", "open round"),
    ]);
    project.run("check app/good.als").shows("stack/Stack");
    project.run("check app/main.als").is_refused_with("called `s/secret`");
    project.run("check app/nameless.als").is_refused_with("no such file");
    assert_eq!(project.run("check app/nameless.als --include-dir .").status, 0);
    project.run("check round.als").is_refused_with("cycle");
}

#[test]
fn other_commands_and_flags_that_do_not_apply_are_refused() {
    let project = Project::new(&[("model.als", STEPS), ("design.mas", &passing()), ("run.json", "{}")]);
    for command in ["fix", "runs", "stats", "simulate", "convert --to mas"] {
        project.run(&format!("{command} model.als")).is_refused_with("does not take a relational model");
    }
    project.run("fmt model.als").is_refused_with("not a .mas file");
    for arguments in ["model.als --bound 3", "model.als --max-states 5", "design.mas --instances 2"] {
        project.run(&format!("check {arguments}")).is_refused_with("applies to none");
    }
    project.run("check design.mas --recorded run.json").is_refused_with("needs exactly one relational model");
    let folder = project.run("check .");
    assert_eq!((folder.status, folder.stderr.contains("model.als are passed by")), (0, true), "{folder:?}");
    assert!(!project.run("check . model.als").stderr.contains("passed by"));
}

#[test]
fn commands_of_one_name_are_told_apart_by_their_files() {
    let project = Project::new(&[("a.als", "run {}"), ("b.als", "check { some none }"), ("design.mas", &passing())]);
    let run = project.run("check a.als b.als design.mas");
    ["a.als:\npass: run `run$1`", "b.als:\n\nfail: check `check$1`", "design.mas:\npass:"]
        .iter()
        .for_each(|it| run.shows(it));
    assert!(project.run("check a.als").stdout.starts_with("pass:"));
}

#[test]
fn an_instance_is_drawn_whole_or_once_for_each_atom_of_a_signature() {
    let project = Project::new(&[("model.als", STEPS)]);
    let whole = project.run("draw model.als --only changes");
    ["Instance of run", ">Step$1<", ">top<"].iter().for_each(|part| whole.shows(part));
    let projected = project.run("draw model.als --only Steady --project Step --format dot");
    assert_eq!(projected.stdout.matches("Counterexample of check").count(), 2);
    assert!(!projected.stdout.contains("->"), "`top` is a mark on a task:\n{}", projected.stdout);
    project.run("draw model.als --only Topped").is_refused_with("no chosen command has such an instance");
    project.run("draw model.als --only Steady --project Stpe").is_refused_with("did you mean `Step`?");
}

pub fn recorded(model: &str, record: &str, flags: &str) -> Run {
    Project::new(&[("model.als", model), ("run.json", record)])
        .run(&format!("check model.als --recorded run.json {flags}"))
}

fn failing_claims(run: &Run) -> Vec<String> {
    let checks = run.checks().into_iter().filter(|it| it["verdict"] != "pass");
    checks.map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_record_is_judged_by_the_facts_and_the_assertions() {
    let claims =
        |record: &str, flags| failing_claims(&recorded(NEGOTIATION, record, &format!("--format json {flags}")));
    assert_eq!(claims(RUN, ""), ["NoReneging"]);
    assert_eq!(claims(RUN, "--only honest --only recorded"), ["recorded"]);
    let forgetful = RUN.replace("[\"v6\", \"After\"]", "[\"v6\", \"Before\"]");
    recorded(NEGOTIATION, &forgetful, "--only honest").shows("this is false for `v = v6`");
    recorded(NEGOTIATION, &forgetful, "--only BeliefOnAllRuns").shows("vacuous: the record breaks its premise");
    assert_eq!(claims(&RUN.replace("Tighten", "Settle"), "--only belief"), ["all facts"]);
}

#[test]
fn a_record_may_be_far_longer_than_any_scope_and_its_integers_do_not_wrap() {
    let rounds = ["Tighten", "Reread", "Agree", "Hear"].repeat(100);
    let transitions = [&["Ask", "Read", "Agree", "Hear"], &rounds[..], &["Settle", "Close"]].concat();
    let visits = Vec::from_iter((0..transitions.len()).map(|number| format!("v{number}")));
    let trans = Vec::from_iter(visits.iter().zip(transitions));
    let held =
        Vec::from_iter(visits.iter().enumerate().map(|(at, visit)| (visit, if at < 2 { "Before" } else { "After" })));
    let record = json!({"sigs": {"Visit": visits}, "fields": {"trans": trans, "held": held}}).to_string();
    let model = format!("{NEGOTIATION} pred long {{ #trans.Agree = 101 and #Visit > 400 }}");
    let run = recorded(&model, &record, "--only long --only belief --only reliable --only honest");
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn no_assertion_is_lost_to_a_command_of_its_name() {
    for command in ["pred empty {} run empty", "empty: check {}"] {
        let model = format!("sig A {{}} assert empty {{ no A }} {command}");
        for flags in ["--format json", "--format json --only empty"] {
            assert_eq!(failing_claims(&recorded(&model, r#"{"sigs": {"A": ["x"]}}"#, flags)), ["empty"], "{model}");
        }
    }
}

#[test]
fn a_record_may_number_its_atoms_and_have_large_integers() {
    let model = "sig Bid { beats: lone Bid, price: Int } sig Late in Bid {}
        check { #Bid = 2 and max[Bid.price] = beats.Bid.price and min[Bid.price + 3] = 3 and 4 in nexts[3] - prevs[3] }
        Listed: check { some i: univ | i = mul[#Bid, 1000000] }";
    let record =
        r#"{"sigs": {"Bid": [1, "2"]}, "fields": {"beats": [[2, "1"]], "price": [[1, 100000], [2, "900000"]]}}"#;
    let checks = recorded(model, record, "--format json").checks();
    assert_eq!([&checks[0]["verdict"], &checks[1]["verdict"]], ["pass"; 2]);
    assert!(checks[0]["assumptions"].to_string().contains("taken to be empty: `Late`"));
    assert_eq!(each(&checks[2]["warnings"], "kind"), json!(["overflow"]));
}

#[test]
fn an_instance_of_a_report_is_a_record() {
    let instance = check(STEPS, "--only Steady --format json").checks()[0]["instances"][0].to_string();
    assert_eq!(failing_claims(&recorded(STEPS, &instance, "--format json")), ["Steady"]);
}

#[test]
fn a_record_that_breaks_a_declaration_fails_and_one_that_makes_no_sense_is_refused() {
    let model = "abstract sig A { f: lone A } sig B, C extends A {} sig S in B {}";
    for (record, fault) in [
        (r#"{"sigs": {"B": ["x"], "C": ["x"]}}"#, "`x` is in both `B` and `C`"),
        (r#"{"sigs": {"A": ["x"], "B": []}}"#, "in none of its extensions"),
        (r#"{"sigs": {"C": ["x"], "S": ["x"]}}"#, "`x` is in `S`, but not"),
        (r#"{"sigs": {"B": ["x", "y"]}, "fields": {"f": [["y", "x"], ["y", "y"]]}}"#, "false for `this = y`"),
    ] {
        recorded(model, record, "").shows(fault);
    }
    for (record, error) in [
        ("{\n\"sigs\": [", "run.json:2:"),
        ("[]", "expected an object"),
        (r#"{"sigs": {"B": ["x"], "B": []}}"#, "`B` is given twice"),
        (r#"{"sigs": {"B": ["x"]}, "fields": {"f": [["x", "x"]], "f": []}}"#, "`f` is given twice"),
        (r#"{"sig": {}}"#, "unknown field `sig`"),
        (r#"{"sigs": {"D": []}}"#, "no signature called `D`"),
        (r#"{"sigs": {"B": [1.5]}}"#, "neither a name nor an integer"),
        (r#"{"sigs": {"B": ["x"]}, "fields": {"A.f": [["x"]]}}"#, "has 2 atoms"),
        (r#"{"sigs": {"B": ["x"]}, "fields": {"f": [["x", "y"]]}}"#, "no signature has the atom `y`"),
    ] {
        recorded(model, record, "").is_refused_with(error);
    }
}
