//! Systems whose answers are published, or worked out by hand. The interpreter must agree on each, too.

use plancheck::outcome::{FaultKind, Outcome};
use plancheck::{Job, Settings, Verdict};

use super::agreement::compare;
use super::answers::Searched;

fn dataset(name: &str) -> String {
    std::fs::read_to_string(format!("datasets/{name}.mas")).unwrap()
}

#[test]
fn the_interpreter_has_the_published_numbers_of_states() {
    for (bidders, states) in [(3, 483), (5, 9743)] {
        let text = dataset("contract_net").replace("const Bidders = 3", &format!("const Bidders = {bidders}"));
        let input = plancheck::read::text("design.mas", &text).unwrap();
        assert_eq!(Searched::new(&input, usize::MAX).unwrap().graph.nodes.len(), states);
    }
}

#[test]
fn the_interpreter_agrees_on_contract_net() {
    for name in ["contract_net", "contract_net_faulty"] {
        assert!(compare(&dataset(name)).unwrap().contains(&"20 states".to_owned()));
    }
}

fn outcomes(text: &str, is_fair: bool) -> Vec<Outcome> {
    compare(text).unwrap_or_else(|disagreement| panic!("{disagreement}\n{text}"));
    let mut settings = Settings::default();
    settings.fair = is_fair;
    Job::text("design.mas", text).settings(settings).threads(1).run().unwrap().outcomes
}

/// The kind of each fault of a system with this body, and the steps in its run.
fn faults(body: &str) -> Vec<(FaultKind, usize)> {
    let mut faults = outcomes(&format!("system S {{ {body} }}"), false).remove(0).faults;
    faults.sort_by_key(|fault| fault.kind);
    faults.iter().map(|fault| (fault.kind, fault.run.len())).collect()
}

fn holds(body: &str, claim: &str, is_fair: bool) -> bool {
    let text = format!("system S {{ {body} }}\nproperty P of S {{ {claim} }}");
    outcomes(&text, is_fair)[1].verdict() == Verdict::Pass
}

#[test]
fn priority_lets_only_the_first_enabled_class_fire() {
    let can_take_second = |priority: &str, first: &str, second: &str| {
        let body = format!(
            "buffer 1
             agent A {{
               task T {priority} {{ state Begin {{ stalled -> Choose }}
                                    state Choose {{ {first} -> First \n {second} -> Second }}
                                    end state First {{}} end state Second {{}} }}
               task U {{ state Begin {{ post E to T -> Done }} end state Done {{}} }}
             }}
             task B {{ state Begin {{ send M to A -> Done }} end state Done {{}} }}"
        );
        holds(&body, "possible enter T.Second", false)
    };
    let classes = ["on E", "post F to U", "receive M from B", "send N to B", "if true", ""];
    for pair in classes.windows(2) {
        assert!(!can_take_second("priority", pair[0], pair[1]), "{pair:?}");
        assert!(can_take_second("priority", pair[1], pair[0]), "{pair:?}");
        assert!(can_take_second("", pair[0], pair[1]), "{pair:?}");
    }
    for weak in ["timeout", "if any", "on E if any", "on E if false", "timeout send N to B"] {
        assert!(can_take_second("priority", weak, ""), "{weak}");
    }
    assert!(!can_take_second("priority", "if any or true", ""));
}

#[test]
fn an_event_carries_its_arguments_to_a_task_that_shares_variables() {
    let agent = |expected: u8| {
        format!(
            "agent A[2] {{ var n: 0..9
               task T {{ state Go {{ set n = 1 post E(n + 1) to U set n = 5 -> Done }} end state Done {{}} }}
               task U {{ state Wait {{ on E(x) assert x + n == {expected} -> Done }} end state Done {{}} }} }}"
        )
    };
    assert_eq!(faults(&agent(7)), []);
    assert_eq!(faults(&agent(3)), [(FaultKind::Assertion, 2)]);
}

#[test]
fn stalled_waits_for_all_others_and_timeout_does_not() {
    let body = |trigger: &str| {
        format!(
            "task A {{ state Go {{ send M to B -> Done }} end state Done {{}} }}
             task B {{ state Wait {{ receive M from A -> Wait \n {trigger} -> Done }} end state Done {{}} }}"
        )
    };
    assert_eq!(faults(&body("stalled")), []);
    assert_eq!(faults(&body("timeout")), [(FaultKind::Deadlock, 2)]);
}

#[test]
fn a_queue_holds_so_many_messages_in_order() {
    let crossing = |buffer: u8| {
        let task = |own: &str, other: &str| {
            format!(
                "task {own} {{ state Go {{ send M to {other} send M to {other} -> One }}
                   state One {{ receive M from {other} -> Two }} state Two {{ receive M from {other} -> Done }}
                   end state Done {{}} }}"
            )
        };
        faults(&format!("buffer {buffer} {} {}", task("A", "B"), task("B", "A")))
    };
    assert_eq!([0, 1, 2].map(crossing), [vec![(FaultKind::Deadlock, 2)], vec![(FaultKind::Deadlock, 4)], vec![]]);

    let overtaking = |mark: &str| {
        faults(&format!(
            "buffer 2 task A {{ state Go {{ send M to B send N to B -> Done }} end state Done {{}} }}
             task B {{ {mark} state Wait {{ receive N from A -> Wait }} }}"
        ))
    };
    assert_eq!(overtaking(""), [(FaultKind::Deadlock, 3)]);
    assert_eq!(overtaking("end"), [(FaultKind::Unreceived, 3)]);
}

#[test]
fn a_livelock_needs_a_mark_that_is_never_met_again() {
    let task = |mark: &str, way_out: &str| {
        faults(&format!(
            "task A {{ end state Idle {{ -> Ping }} state Ping {{ -> Pong }} {mark} state Pong {{ -> Ping \n {way_out} }} }}"
        ))
    };
    assert_eq!(task("", ""), [(FaultKind::Livelock, 1)]);
    assert_eq!(task("progress", ""), []);
    assert_eq!(task("", "timeout -> Idle"), []);
    assert_eq!(faults("task A { state Spin { -> Spin } }"), []);
}

#[test]
fn a_value_out_of_range_stops_the_run() {
    for (action, steps) in
        [("set n = n + 1", 3), ("set n = 2 / n", 1), ("set n = n - 1", 1), ("send M to who", 1), ("if 1 % n == 0", 1)]
    {
        let body = format!("task A {{ var n: 0..2 var who: A end state Go {{ {action} -> Go }} }}");
        assert_eq!(faults(&body), [(FaultKind::Range, steps)], "{action}");
    }
}

#[test]
fn fairness_lets_a_task_move_that_always_can() {
    let spinner = "task A { var n: 0..1 state Spin { set n = 1 - n -> Spin } }
                   task B { state Go { -> Done } end state Done {} }";
    for (claim, unfair, fair) in [
        ("eventually enter B.Done", false, true),
        ("always eventually {n == 1}", true, true),
        ("eventually always {n == 1}", false, false),
        ("enter A.Spin and next enter B.Go", true, true),
        ("(not enter B.Done) until {n == 1}", false, false),
    ] {
        assert_eq!([false, true].map(|it| holds(spinner, &format!("ltl {claim}"), it)), [unfair, fair], "{claim}");
    }
    // Weak fairness owes nothing to a task that can move only now and then.
    let flicker = "agent A { var n: 0..1 task T { state Spin { set n = 1 - n -> Spin } }
                   task U { state Go { if n == 1 -> Done } end state Done {} } }";
    assert!(!holds(flicker, "ltl eventually enter U.Done", true));
}

#[test]
fn a_finished_run_idles() {
    let body = "task A { var ready: bool state Go { set ready = true -> Done } end state Done {} }";
    assert!(holds(body, "ltl eventually always ({ready} and not enter A.Done)", false));
    assert!(!holds(body, "ltl always eventually enter A.Done", false));
}

#[test]
fn bad_input_is_named_with_its_line() {
    for (transition, words) in [
        ("-> Nowhere", "Nowhere"),
        ("set n = true -> Go", "expected a number"),
        ("if n -> Go", "expected a condition"),
        ("set k = 1 -> Go", "`k`"),
        ("send M(1, 2) to B -> Go", "argument"),
        ("send M(true) to B -> Go", "two types"),
        ("send M(1) to n -> Go", "agent"),
        ("send M(1) to C -> Go", "`C`"),
        ("post E to B -> Go", "`B`"),
        ("pick x in n -> Go", "expected a set"),
        ("receive M(x) from b: C -> Go", "`C`"),
    ] {
        let text = format!(
            "system S {{ task B {{ end state Wait {{ receive M(x) from A if x > 0 send M(x + 1) to A -> Wait }} }}
               task A {{ var n: 0..2 end state Go {{ send M(0) to B -> Go
                 {transition} }} }} }}"
        );
        let (sources, errors) = match Job::text("design.mas", &text).threads(1).run() {
            Ok(mut report) => (report.sources, report.outcomes.remove(0).errors),
            Err(bad) => (bad.sources, bad.errors),
        };
        let error = errors.first().unwrap_or_else(|| panic!("`{transition}` is accepted"));
        assert!(error.message.contains(words), "{transition}: {error:?}");
        assert!(error.labels.iter().any(|label| sources.locate(label.span).line == 3), "{transition}: {error:?}");
    }
}
