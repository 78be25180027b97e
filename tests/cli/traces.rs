//! The runs of systems and processes, in each format.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::subjects::{CALL, CLOCK, ORDER};
use crate::*;

const SHIPS: &str = "property Ships of Order { possible completed Ship }\n";

/// The lines of the first run in a text report.
fn run_lines(run: &Run) -> Vec<&str> {
    let lines = run.stdout.lines().skip_while(|line| !line.contains(" run") || !line.ends_with(':')).skip(1);
    lines.take_while(|line| !line.is_empty() && !line.contains("--> design.mas")).collect()
}

#[test]
fn json_has_the_run_what_is_stuck_and_no_counts() {
    let check = &check(CALL, "--set Bidders=1 --format json").checks()[0];
    assert_eq!([&check["passing"], &check["failing"], &check["by_kind"], &check["witness"]], [&Value::Null; 4]);
    let fault = &check["faults"][0];
    assert_eq!([&fault["kind"], &fault["cycle"], &fault["count"]], [&json!("deadlock"), &Value::Null, &Value::Null]);
    assert_eq!(fault["run"][1], "Manager -> Bidder[1]: Announce");
    let stuck = ["task", "state", "blocked", "line"].map(|key| &fault["stuck"][0][key]);
    assert_eq!(stuck, [&json!("Bidder[1]"), &json!("Choose"), &json!("send Bid to Manager"), &json!(15)]);
    let entered = json!([{"name": "Manager", "value": "Wait"}, {"name": "Bidder[1]", "value": "Choose"}]);
    assert_eq!([&fault["steps"][1]["entered"], &fault["steps"][1]["line"]], [&entered, &json!(6)]);
}

#[test]
fn json_has_cycles_witnesses_and_every_event_of_a_process() {
    let checks = check(&[CLOCK, ORDER, SHIPS].concat(), "--format json").checks();
    let (endless, uncaught, possible) = (&checks[1]["faults"][0], &checks[2]["faults"][0], &checks[3]);
    assert_eq!((&endless["kind"], endless["cycle"].as_array().unwrap().len()), (&json!("violation"), 2));
    assert!(uncaught["run"].as_array().unwrap().ends_with(&[json!("terminated Sell"), json!("thrown Declined")]));
    assert_eq!(possible["witness"].as_array().unwrap().last().unwrap(), "completed Ship");
    let mut steps = possible["witness_steps"].as_array().unwrap().iter();
    let paying = steps.find(|step| step["changes"] == json!([{"name": "paid", "value": "true"}])).unwrap();
    assert_eq!((&paying["path"], &paying["from"]), (&json!(["Sell", "Pay", "Record"]), &json!("Bank")));
}

#[test]
fn a_system_s_run_is_a_chart_followed_by_what_is_stuck() {
    let run = check(CALL, "--set Bidders=1");
    let chart = [
        "       Manager      Bidder[1]",
        "    1. o            |  Begin to Wait",
        "    2. o--Announce->|  Manager enters Wait; Bidder[1] enters Choose",
    ];
    assert_eq!(run_lines(&run)[..3], chart);
    run.shows("^^^^^^^^^^^^^^^^^^^ stuck: `Bidder[1]` in `Choose`, waiting for: send Bid to Manager");

    let queued = check(CALL, "--buffer 1");
    queued.shows("|<...Bid.....o");
    queued.shows("takes Announce from Manager; Bidder[1] enters Choose");
    queued.shows("unread by `Manager` in `Done`: Bid from Bidder[1]");
    let wins = check(&format!("{CALL}property Few of Call {{ invariant size(bids) < 2 }}"), "--only Few");
    wins.shows("Manager.bids = {Bidder[1], Bidder[2]}");
}

#[test]
fn a_cycle_is_marked() {
    let run = check(CLOCK, "--only Rings");
    let lines = run_lines(&run);
    let start = lines.iter().position(|&line| line == "  this cycle goes round for ever:").unwrap();
    let first = lines[start + 1].trim_start().split('.').next().unwrap();
    assert_eq!(lines[start + 3..], [format!("  back to step {first}")]);
}

#[test]
fn a_process_s_run_is_indented_by_the_step_tree() {
    let run = check(&[ORDER, SHIPS].concat(), "--only Ships");
    for line in [". started Sell\n", ". . started Pay   by Bank\n", ". . . work of Record   by Bank; paid = true\n"] {
        run.shows(line);
    }
    let twice = "process P { step Both = parallel Leaf[2]  step Leaf {} }
        property Apart of P { never started Leaf after started Leaf until ended Leaf }";
    let run = check(twice, "--only Apart");
    run.shows(". started Leaf #1\n");
    run.shows(". started Leaf #2\n");
}

/// A call goes to so many listeners, and then an assertion fails.
fn broadcast(listeners: usize) -> Run {
    let design = "const N = 1  system S {
        task Caller { end state Call { send Hello to all Listener assert false -> Call } }
        task Listener[N] { end state Idle { receive Hello from Caller -> Idle } } }";
    check(design, &format!("--set N={listeners}"))
}

#[test]
fn a_chart_stays_narrow_with_many_instances_and_short_with_many_steps() {
    let [few, many, crowd] = [3, 12, 60].map(broadcast);
    few.shows("Caller    Listener[1]  Listener[2]  Listener[3]\n");
    many.shows("|  |  Listener[2]\n");
    many.shows("o------->|  |");
    crowd.shows("> 61. Caller -> Listener[60]: Hello");
    assert!([few, many, crowd].iter().flat_map(run_lines).all(|line| line.width() <= 120));

    let long = check("system S { task T { var n: 0..500  end state Up { set n = n + 1 -> Up } } }", "");
    long.shows("    ... 421 more steps\n");
    long.shows("  > 501. o");
    assert_eq!(run_lines(&long).len(), 1 + 15 + 1 + 65);
}

#[test]
fn lifelines_stay_straight_under_wide_names() {
    let design = CALL.replace("Manager", "管理者").replace("Announce", "お知らせです");
    let run = check(&design, "--set Bidders=1");
    let lines = run_lines(&run);
    let column = lines[0][..lines[0].find("Bidder").unwrap()].width();
    for line in &lines[1..] {
        let at = line.char_indices().find(|&(at, _)| line[..at].width() == column).unwrap().1;
        assert!(matches!(at, '|' | 'o'), "{line}");
    }
}

#[test]
fn sarif_has_the_run_with_its_cycle_and_the_places_of_what_is_stuck() {
    let sarif: Value = serde_json::from_str(&check(&[CALL, CLOCK].concat(), "--format sarif").stdout).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let result = |rule| results.iter().find(|result| result["ruleId"] == rule).unwrap();
    assert_eq!(result("deadlock")["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 15);
    let flow = result("violation")["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    let last = flow.last().unwrap()["location"]["message"]["text"].as_str().unwrap();
    assert!(last.starts_with("in the cycle: Ticker: "), "{last}");
}

#[test]
fn junit_has_a_case_for_each_check_with_its_chart() {
    let run = check(&[CALL, ORDER, SHIPS].concat(), "--format junit");
    let xml = roxmltree::Document::parse(&run.stdout).unwrap();
    let cases = Vec::from_iter(xml.descendants().filter(|it| it.has_tag_name("testcase")));
    let names = Vec::from_iter(cases.iter().map(|case| case.attribute("name").unwrap()));
    assert_eq!(names, ["system `Call`", "process `Order`", "property `Ships`"]);
    assert!(cases[0].first_element_child().unwrap().text().unwrap().contains("--Announce->|"));
}
