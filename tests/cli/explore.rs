//! `plancheck explore`

use serde_json::{Value, json};

use crate::{Project, Run, passing};

/// `pour` moves a token from a tank that starts with two to a cup that starts with `cup`.
fn tap(cup: u64) -> String {
    format!(
        "<pnml><net id='Tap'><transition id='pour'/><arc source='tank' target='pour'/><arc source='pour' target='cup'/>
         <place id='tank'><initialMarking><text>2</text></initialMarking></place>
         <place id='cup'><initialMarking><text>{cup}</text></initialMarking></place></net></pnml>"
    )
}

fn explore(net: &str, flags: &str) -> Run {
    Project::new(&[("net.pnml", net)]).run(&format!("explore net.pnml {flags}"))
}

/// The exit status, and the JSON without its timing.
fn report(net: &str) -> (i32, Value) {
    let run = explore(net, "--format json --threads 2 --engine graph");
    let mut report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("no JSON: {run:?}"));
    assert!(report["stats"].as_object_mut().unwrap().remove("seconds").unwrap().is_number());
    (run.status, report)
}

#[test]
fn a_deadlock_is_a_finished_search() {
    let expected = json!({
        "format": 1, "states": "3", "edges": "2", "max_place": 3, "max_marking": 3, "deadlock": true,
        "deadlock_run": ["pour", "pour"], "unbounded": null, "limit": null,
        "name": "Tap", "stats": {"places": 2, "transitions": 1}, "notes": [],
    });
    assert_eq!(report(&tap(1)), (0, expected));
}

#[test]
fn an_unbounded_net_comes_with_its_pump() {
    let (status, report) = report(&tap(0).replace("<arc source='tank' target='pour'/>", ""));
    assert_eq!((status, &report["states"], &report["edges"]), (0, &json!("infinite"), &json!("infinite")));
    assert_eq!(report["unbounded"], json!({"prefix": [], "pump": ["pour"], "places": ["cup"]}));
    assert!(["max_place", "max_marking", "deadlock"].iter().all(|field| report.get(field) == Some(&Value::Null)));
}

#[test]
fn a_limit_is_inconclusive() {
    let (status, report) = report(&tap(u64::MAX));
    assert!(status == 3 && report["states"].is_null() && report["limit"].is_string(), "{report}");
    explore(&tap(u64::MAX), "").shows("inconclusive: net `Tap`");
}

#[test]
fn bad_input_is_shown_where_it_stands() {
    explore(&tap(0).replace("target='cup'", "target='cub'"), "--format json").is_refused_with("--> net.pnml:1:105");
    explore(&tap(0), "--engine stream").is_refused_with("possible values: auto, graph");
    Project::new(&[]).run("explore gone.pnml").is_refused_with("cannot read gone.pnml");
}

#[test]
fn each_command_points_to_the_other() {
    let project = Project::new(&[("net.pnml", &tap(0)), ("design.mas", &passing())]);
    project.run("check net.pnml").is_refused_with("run `plancheck explore net.pnml`");
    project.run("explore design.mas").is_refused_with("run `plancheck check design.mas`");
    assert_eq!(project.run("check .").status, 0, "a folder's nets are no part of its design");
}

#[test]
fn names_cannot_steer_the_terminal() {
    for flags in ["", "--format json"] {
        let run = explore(&tap(0).replace("pour", "po&#x9b;ur"), flags);
        assert!(run.status == 0 && !run.stdout.contains('\u{9b}'), "{run:?}");
    }
}
