//! What single executions tell: unhandled failures, dead plans, and the hidden steps of a failing run.

use plancheck::outcome::{CauseKind, Warning, WarningKind};

use crate::*;

fn messages(warnings: &[Warning], kind: WarningKind) -> Vec<&str> {
    warnings.iter().filter(|it| it.kind == kind).map(|it| it.diagnostic.message.as_str()).collect()
}

fn with_plans(plans: &str) -> Job {
    text(format!("scenario P {{ action Go }} agent A {{ var ok: bool  {plans} }}"))
}

#[test]
fn a_failure_is_unhandled_only_if_a_run_has_it_and_no_plan_takes_it() {
    let unhandled = ["`G` can fail at A, and nothing handles that"];
    for (plans, expected) in [
        ("start { act Go  post G } plan Try on G { fail }", &unhandled[..]),
        ("start { act Go  post G } plan Try on G when ok {}", &unhandled),
        ("start { act Go  post G } plan Try on G { achieve H } plan Deep on H { opt { fail } }", &unhandled),
        ("start { act Go  post G } plan Try on G { fail } plan Rescue on failed G when ok {}", &unhandled),
        (
            "start { act Go  achieve G } plan Try on G { fail }",
            &["A's `start` block can fail, and nothing handles that"],
        ),
        ("start { act Go  set ok = true  post G } plan Try on G when ok {}", &[]),
        ("start { act Go  post G } plan Try on G { set ok = true  fail } plan Again on G when ok {}", &[]),
        ("start { act Go  post G } plan Try on G { fail } plan Rescue on failed G {}", &[]),
    ] {
        assert_eq!(
            messages(&only_outcome(with_plans(plans)).warnings, WarningKind::UnhandledFailure),
            expected,
            "{plans}"
        );
    }
    let warning = only_outcome(with_plans("start { act Go  post G } plan Try on G { fail }")).warnings.remove(0);
    let run = "a run that shows it: A: act Go; A: post G; A: started Try; A: no plan succeeds on G";
    assert_eq!(warning.diagnostic.help.unwrap(), run);
}

#[test]
fn a_plan_is_dead_if_no_run_of_any_check_starts_it() {
    let dead = |job: Job| {
        let warnings = job.run().unwrap().overall.warnings;
        Vec::from_iter(
            messages(&warnings, WarningKind::DeadPlan).iter().map(|it| it.split('`').nth(1).unwrap().to_owned()),
        )
    };
    let plans =
        "start { act Go  post G } plan Yes on G when ok { post H } plan No on G when not ok {} plan Below on H {}
                 plan Rescue on failed G {} plan Apart on Other {}";
    assert_eq!(dead(with_plans(plans)), ["Yes", "Below", "Rescue", "Apart"]);
    assert_eq!(dead(with_plans(&format!("{plans} start {{ set ok = true }}"))), ["Rescue", "Apart"]);
    assert!(dead(with_plans(plans).only("P")).is_empty());
    let never_given = "actor W  protocol P { alt { A -> W: X } or { A -> W: Y  W -> A: Z } } agent A { start { act X } plan Late on Z {} }";
    assert_eq!(dead(text(never_given)), ["Late"]);
    let one_instance =
        "protocol P { A -> B[2]: M } agent A { start { send M to B[2] } } agent B[2] { plan Take on M when any {} }";
    assert!(dead(text(one_instance)).is_empty());
}

#[test]
fn a_failing_run_shows_its_plans_and_variables_and_why_a_token_does_not_come() {
    let job = text(
        "scenario P { action Go action Pay }
         agent A {
           var cash: 0..3 = 2
           start { set cash = 1  act Go  achieve Settle }
           plan Card on Settle { set cash = 0  fail }
           plan Cash on Settle when cash > 1 { act Pay }
           plan Leave on failed Settle {}
         }",
    );
    let report = job.run().unwrap();
    let fault = &report.outcomes[0].faults[0];
    assert_eq!((&fault.run[0].before[..], fault.run[0].changes.len()), (&["A.cash = 1".to_owned()][..], 1));
    assert_eq!(
        fault.after,
        ["A's plan `Card` starts", "A.cash = 0", "A's plan `Card` fails", "A's plan `Leave` starts"]
    );
    assert_eq!(fault.causes[0].kind, CauseKind::Context);
    assert_eq!(fault.causes[0].diagnostic.labels[0].text, "this is false with cash = 1");
    for shown in [report.text().to_string(), report.json(), report.html()] {
        assert!(shown.contains("A.cash = 1") && shown.contains("A.cash = 0"), "{shown}");
    }

    let failing = text(
        "scenario P { action Go action Pay } agent A { start { act Go  post G } plan Try on G { opt { fail }  act Pay } }",
    );
    assert_eq!(only_outcome(failing).faults[0].causes[0].kind, CauseKind::Failed);
}

#[test]
fn a_range_fault_gives_the_value() {
    let job = text("scenario P { action Go } agent A { var n: 0..3  start { act Go  loop 2..2 { set n = n + 2 } } }");
    let fault = only_outcome(job).faults.remove(0);
    assert_eq!(fault.message.unwrap(), "in A's `start` block, `n` would be 4, which is outside 0..3");
    assert_eq!(fault.after, ["A.n = 2"]);
}
