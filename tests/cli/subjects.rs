//! Systems, processes and properties as checks like any other, and the flags that they take.

use crate::*;

/// A bid that comes after the time-out is never taken, unless the manager is `Patient`.
pub const CALL: &str = "const Bidders = 2
const Patient = false
system Call {
  task Manager {
    var bids: set of Bidder
    state Begin { send Announce to all Bidder -> Wait }
    state Wait {
      receive Bid from b: Bidder set bids = bids + b -> Wait
      timeout if not Patient or size(bids) == Bidders -> Done
    }
    end state Done {}
  }
  task Bidder[Bidders] {
    end state Idle { receive Announce from Manager -> Choose }
    state Choose { send Bid to Manager -> Idle }
  }
}
";

/// A card that is declined ends the sale.
pub const ORDER: &str = "process Order {
  var paid: bool
  step Sell = sequential Pay, Ship
  step Pay { by Bank; throws Declined; post Record }
  step Record { set paid = true }
  step Ship {}
}
";

/// Without fairness the clock may tick for ever, and the bell never ring.
pub const CLOCK: &str = "system Clock {
  task Ticker { progress state Tick { -> Tock }  state Tock { -> Tick } }
  task Bell { state Silent { -> Rung }  end state Rung {} }
}
property Rings of Clock { ltl eventually enter Bell.Rung }
";

fn verdicts(run: &Run) -> Vec<String> {
    let words = |check: &Value| ["name", "kind", "verdict"].map(|key| check[key].as_str().unwrap().to_owned());
    run.checks().iter().map(|check| words(check).join(" ")).collect()
}

#[test]
fn checks_of_every_kind_come_in_the_order_written() {
    let property = "property Pays of Order { completed Pay precedes started Ship }\n";
    let design = [property, CALL, &passing(), ORDER].concat();
    let all = ["Pays property pass", "Call tasks fail", "Sale protocol pass", "Order process fail"];
    assert_eq!(verdicts(&check(&design, "--format json")), all);
    let some = check(&design, "--format json --only sale --only pays");
    assert_eq!((verdicts(&some), some.status), (vec![all[0].to_owned(), all[2].to_owned()], 0));
    check(&design, "--only Cal").is_refused_with("did you mean `Call`");
}

#[test]
fn set_and_buffer_change_the_design_and_the_report_says_so() {
    let patient = check(CALL, "--set Bidders=9 --set patient=true --set Bidders=3 --buffer 2");
    assert_eq!(patient.status, 0, "{patient:?}");
    patient.shows("pass: system `Call`: no run has a fault\n  Bidders = 3 and Patient = true; buffer 2; ");
    assert!(!patient.stdout.contains("conform"));

    let buffered = &check(CALL, "--buffer 1 --format json").checks()[0];
    assert_eq!((&buffered["buffer"], &buffered["faults"][0]["kind"]), (&1.into(), &"unreceived".into()));
    assert_eq!(buffered["constants"][0], serde_json::json!({"name": "Bidders", "value": "2"}));
}

#[test]
fn a_wrong_value_is_refused_with_the_reason() {
    check(CALL, "--set Biders=3").is_refused_with("did you mean `Bidders`");
    check(CALL, "--set Bidders").is_refused_with("as in `Bidders=5`");
    check(CALL, "--set Bidders=many").is_refused_with("`true` or `false`");
    check(CALL, "--buffer many").is_refused_with("--buffer");
    for flags in ["--set Bidders=0", "--set Bidders=true", "--buffer 4000000000"] {
        let run = check(CALL, flags);
        assert!(run.status == 2 && run.stderr.contains("design.mas:"), "{flags}: {run:?}");
    }
}

#[test]
fn a_flag_that_no_chosen_check_heeds_is_refused() {
    let mixed = [CALL, ORDER, CLOCK, &passing()].concat();
    for (flag, idle, heeded) in [
        ("--buffer 1", "Order", "Rings"),
        ("--fair", "Clock", "Rings"),
        ("--bound 3", "Call", "Order"),
        ("--engine stream", "Call", "Sale"),
        ("--from Order", "Order", "Sale"),
        ("--no-prune", "Rings", "Sale"),
        ("--loops once", "Call", "Sale"),
    ] {
        check(&mixed, &format!("{flag} --only {idle}")).is_refused_with("applies to none of the chosen checks");
        assert!(!check(&mixed, &format!("{flag} --only {idle} --only {heeded}")).stdout.is_empty(), "{flag}");
    }
}

#[test]
fn fairness_is_assumed_only_when_asked_for() {
    let [unfair, fair] = ["", "--fair"].map(|flag| check(CLOCK, &format!("--only Rings {flag}")));
    assert_eq!([unfair.status, fair.status], [1, 0]);
    unfair.shows("; no fairness; ");
    fair.shows("it holds for `Clock`\n  buffer 0; weak fairness; ");
}

#[test]
fn the_graph_engine_skips_no_state_unless_a_reduction_is_named() {
    let states = |flags| {
        let run = check(CALL, &format!("--set Bidders=4 --set Patient=true --format json {flags}"));
        run.checks()[0]["stats"]["states"].as_u64().unwrap()
    };
    let whole = states("--reduce slice");
    assert_eq!(states("--engine graph"), whole);
    assert!(states("") < whole && states("--engine graph --reduce order,symmetry") < whole);
}

#[test]
fn limits_never_give_a_pass() {
    assert_eq!(check(CALL, "--set Patient=true --max-states 3").status, 3);
    let endless = "process Deep { step Dig = sequential Dig? }";
    let [default, bounded] = ["", "--bound 3"].map(|flag| check(endless, flag));
    assert_eq!([default.status, bounded.status], [3, 3]);
    default.shows("deeper than 8");
    bounded.shows("deeper than 3");
}

#[test]
fn a_mistake_in_a_subject_is_printed_once_and_spares_the_other_checks() {
    let design = CLOCK.replace("-> Tock", "-> Tack") + &passing();
    let run = check(&design, "--format json");
    assert_eq!(verdicts(&run), ["Clock tasks error", "Rings property error", "Sale protocol pass"]);
    assert_eq!((run.status, run.stderr.matches("error: ").count()), (2, 1), "{run:?}");
}

#[test]
fn assertions_on_one_line_are_one_fault() {
    let design =
        |between| format!("system S {{ task T {{ end state A {{ assert false -> A{between}assert 1 > 2 -> A }} }} }}");
    let faults = |between| check(&design(between), "--format json").checks()[0]["faults"].as_array().unwrap().len();
    assert_eq!([faults("; "), faults("\n")], [1, 2]);
}

#[test]
fn a_checkpoint_is_of_its_own_constants_buffer_and_fairness() {
    let project = Project::new(&[("design.mas", &[CALL, CLOCK].concat())]);
    let run = |flags: &str| project.run(&format!("check design.mas --format json --checkpoint saved {flags}"));
    let (first, again) = (run("--set Bidders=3"), run("--set Bidders=3"));
    assert_eq!((first.checks(), first.status), (again.checks(), 1));
    run("--set Bidders=4").is_refused_with("`--set`");
    run("--set Bidders=3 --buffer 1").is_refused_with("`--buffer`");
    run("--set Bidders=3 --fair").is_refused_with("`--fair`");
}

#[test]
fn the_commands_for_plans_say_what_they_pass_by() {
    let project = Project::new(&[("call.mas", CALL), ("sale.mas", &failing())]);
    for command in ["runs", "stats", "fix"] {
        let refusal = format!("`{command}` is for protocols and scenarios, and `Call` is a system");
        project.run(&format!("{command} call.mas")).is_refused_with(&refusal);
        project.run(&format!("{command} call.mas sale.mas --only Call")).is_refused_with(&refusal);
        let mixed = project.run(&format!("{command} call.mas sale.mas"));
        assert!(mixed.stderr.contains("it passes by `Call`") && !mixed.stdout.is_empty(), "{mixed:?}");
    }
    let fixed = project.run("fix call.mas sale.mas");
    fixed.shows("with the patch, `Call` does not pass");
    assert_eq!(fixed.status, 1);
    let checked = project.run("check call.mas sale.mas");
    checked.shows("checked: removes 1 fault of `Sale`; adds none");
}
