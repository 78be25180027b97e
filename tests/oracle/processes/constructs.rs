//! A small process for each construct, with answers that are worked out from the language's definition.

use std::collections::BTreeSet;

use plancheck::machine::{Shortcuts, Steps, Subject, Watch};
use plancheck::outcome::{FaultKind, WarningKind};
use plancheck::process::Enactment;
use plancheck::{Job, Verdict};

use super::{agreement, labels, outcomes};

/// Each run of at most so many moves is followed to its end.
const MOST_MOVES: usize = 22;

/// The text of a process, which the interpreter must agree on too.
fn process(declarations: &str, claims: &[&str]) -> String {
    let properties = claims.iter().enumerate().map(|(at, claim)| format!("property C{at} of P {{ {claim} }}\n"));
    let text = format!("process P {{\n{declarations}\n}}\n{}", String::from_iter(properties));
    agreement::compare(&text).unwrap_or_else(|disagreement| panic!("{text}{disagreement}"));
    text
}

/// Asserts what the short runs are, if only the events and moves that begin with one of `shown` are kept.
#[track_caller]
fn assert_runs(declarations: &str, shown: &[&str], expected: &[&str]) {
    let design = crate::read(&process(declarations, &[]));
    let enactment = Enactment::new(&design, &design.processes[0], 8).unwrap();
    let machine = enactment.machine(&Watch::default(), Shortcuts::default()).unwrap();
    let (mut stepper, mut runs) = (machine.stepper(), BTreeSet::new());
    let mut pending = BTreeSet::from([(0, None::<Vec<u64>>, Vec::<String>::new())]);
    while let Some((moves, state, run)) = pending.pop_first().filter(|it| it.0 <= MOST_MOVES) {
        let mut steps = Steps::new(2, enactment.facts());
        match &state {
            Some(state) => stepper.expand(state, &mut steps),
            None => stepper.open(&mut steps),
        }
        runs.extend(steps.is_empty().then(|| run.join(", ")));
        for position in 0..steps.len() {
            let told = labels(&[enactment.tell(state.as_deref(), position)]).remove(0);
            let kept = told.split("; ").filter(|part| shown.iter().any(|start| part.starts_with(start)));
            let run = run.iter().cloned().chain(kept.map(str::to_owned)).collect();
            pending.insert((moves + 1, Some(steps.target(position).to_vec()), run));
        }
    }
    assert_eq!(runs, expected.iter().map(|run| run.to_string()).collect());
}

#[track_caller]
fn assert_claims(declarations: &str, kept: &[&str], broken: &[&str]) {
    let claims = [kept, broken].concat();
    let outcomes = outcomes(&process(declarations, &claims), |_| ());
    for (at, (outcome, claim)) in outcomes[1..].iter().zip(claims).enumerate() {
        assert_eq!(outcome.verdict(), if at < kept.len() { Verdict::Pass } else { Verdict::Fail }, "{claim}");
    }
}

/// The kind, the message and the last move of each fault.
fn faults(declarations: &str) -> Vec<(FaultKind, String, String)> {
    let faults = outcomes(&process(declarations, &[]), |_| ()).remove(0).faults.into_iter();
    faults.map(|it| (it.kind, it.message.unwrap(), labels(&it.run).pop().unwrap())).collect()
}

#[test]
fn a_step_runs_its_requisites_round_its_work() {
    assert_runs(
        "var x: 0..9\n step P { pre A; post B; set x = 2; set x = x * 3 }\n step A\n step B",
        &[""],
        &["posted P, started P, posted A, started A, completed A, work of P, x = 6, \
           posted B, started B, completed B, completed P"],
    );
}

#[test]
fn a_parallel_posts_all_and_interleaves_them() {
    assert_runs(
        "step P = parallel A, B\n step A\n step B",
        &["posted", "completed"],
        &[
            "posted P, posted A, posted B, completed A, completed B, completed P",
            "posted P, posted A, posted B, completed B, completed A, completed P",
        ],
    );
}

#[test]
fn a_choice_retracts_the_rest_and_continues_with_the_untried() {
    assert_runs(
        "step P = choice A, B { handle E continue }\n step A { throws E }\n step B { throws E }",
        &["started A", "started B", "retracted", "completed P", "thrown No"],
        &[
            "started A, retracted B, completed P",
            "started A, retracted B, started B, completed P",
            "started A, retracted B, started B, thrown NoMoreAlternatives",
            "started B, retracted A, completed P",
            "started B, retracted A, started A, completed P",
            "started B, retracted A, started A, thrown NoMoreAlternatives",
        ],
    );
}

#[test]
fn a_try_goes_on_after_an_exception_that_it_does_not_handle() {
    assert_runs(
        "step P = try A, B { handle F rethrow }\n step A { throws E, F }\n step B { throws E }",
        &["completed", "thrown"],
        &[
            "completed A, completed P",
            "thrown E, completed B, completed P",
            "thrown E, thrown E, thrown NoMoreAlternatives",
            "thrown F, thrown F",
        ],
    );
}

#[test]
fn each_cardinality_has_its_runs() {
    let runs = |mark: &str, expected: &[&str]| {
        for kind in ["sequential", "parallel"] {
            let declarations = format!("step P = {kind} A{mark}\n step A {{ pre B }}\n step B");
            assert_runs(&declarations, &["completed A", "skipped", "no more"], expected);
        }
    };
    runs("?", &["skipped A", "completed A"]);
    runs("[0]", &[""]);
    runs("[2]", &["completed A, completed A"]);
    let repeated = [1, 2, 3].map(|times| "completed A, ".repeat(times) + "no more A");
    runs("+", &repeated.each_ref().map(String::as_str));
    let any = "step P = sequential A*, B\n step A\n step B";
    assert_claims(any, &["possible started A"], &["started A precedes started B", "never started A after started A"]);
}

#[test]
fn a_repeated_substep_that_terminates_is_not_repeated() {
    for kind in ["sequential", "parallel"] {
        let declarations = format!("step P = {kind} A+, B {{ handle E continue }}\n step A {{ throws E }}\n step B");
        assert_claims(&declarations, &["never posted A after thrown E", "thrown E leads to completed P"], &[]);
    }
}

#[test]
fn a_parallel_retracts_waits_and_posts_again() {
    assert_runs(
        "step P = parallel A, B { handle E with H continue }\n step A { require false else E }\n step B\n step H",
        &["retracted", "completed", "posted B"],
        &[
            "posted B, completed B, completed H, completed P",
            "posted B, retracted B, completed H, posted B, completed B, completed P",
        ],
    );
}

#[test]
fn a_restart_frees_the_units_and_keeps_the_variables() {
    assert_runs(
        "var n: 0..2\n resource R\n step P = sequential A { locks R; handle E restart }
         step A { set n = n + 1; require n == 2 else E }",
        &["posted P", "work", "n =", "completed P"],
        &["posted P, work of A fails with E, n = 1, posted P, work of A, n = 2, completed P"],
    );
}

#[test]
fn handlers_run_as_written_and_the_strongest_continuation_decides() {
    let with = |first: &str, second: &str| {
        format!(
            "step P = sequential Both, After {{ post Post; handle F with OnF {first}; handle E with OnE {second} }}
             step Both = parallel A, B\n step A {{ throws E }}\n step B {{ throws F }}
             step OnE\n step OnF\n step After\n step Post"
        )
    };
    let after_both = |event: &str| format!("never {event} after completed OnE after completed OnF until started Both");
    let [goes_on, completes, restarts, rethrows] =
        ["posted After", "posted Post", "posted P", "terminated P"].map(after_both);
    let in_order = "never started OnF after started OnE until started Both";
    assert_claims(&with("continue", "continue"), &[in_order, &restarts, &rethrows], &[&goes_on]);
    assert_claims(&with("continue", "complete"), &[&goes_on, &restarts, &rethrows], &[&completes]);
    assert_claims(&with("restart", "complete"), &[&goes_on, &completes, &rethrows], &[&restarts]);
    assert_claims(
        &with("restart", "rethrow"),
        &[&restarts, "never thrown F after completed OnF until started Both"],
        &[&rethrows],
    );
}

#[test]
fn the_exceptions_of_a_handler_are_rethrown_instead() {
    assert_runs(
        "step P = sequential A { handle E with H rethrow }\n step A { require false else E }\n step H { throws F }",
        &["terminated", "thrown"],
        &[
            "terminated A, thrown E, terminated P, thrown E",
            "terminated A, thrown E, terminated H, thrown F, terminated P, thrown F",
        ],
    );
}

#[test]
fn requisites_and_deadlines_bypass_the_handlers() {
    assert_runs(
        "step P = sequential A { pre Check; deadline; post Check; handle E, DeadlineExpired with A continue }
         step A\n step Check { throws E }",
        &["completed A", "completed P", "thrown"],
        &[
            "thrown E, thrown E",
            "completed A, thrown DeadlineExpired",
            "completed A, thrown E, thrown E",
            "completed A, completed P",
        ],
    );
}

#[test]
fn a_step_takes_all_its_units_or_none() {
    let declarations = "resource R\n resource None[0]\n step P = parallel A, B { handle ResourceUnavailable continue }
                        step A { needs R; needs None }\n step B { needs R else Busy }";
    assert_claims(declarations, &["never thrown Busy", "started A leads to thrown ResourceUnavailable"], &[]);
}

#[test]
fn locks_in_opposite_orders_deadlock() {
    let declarations = "resource R\n resource Q\n step P = parallel A, B
                        step A { locks R; pre C }\n step B { locks Q; pre D }\n step C { locks Q }\n step D { locks R }";
    let faults = outcomes(&process(declarations, &[]), |_| ()).remove(0).faults;
    let stuck = Vec::from_iter(faults[0].stuck.iter().map(|it| format!("{} {}", it.task, it.blocked)));
    assert_eq!((faults.len(), faults[0].kind, faults[0].run.len()), (1, FaultKind::Deadlock, 8));
    assert_eq!(stuck, ["C locks Q", "D locks R"]);
    // A run that deadlocks is not finished.
    assert_claims(declarations, &["started A leads to completed A"], &["ltl eventually completed A"]);
}

#[test]
fn a_run_that_a_range_fault_stops_is_not_finished() {
    let declarations = "var x: 0..0\n step Root = sequential A\n step A { set x = 1 }";
    assert_claims(declarations, &["started Root leads to ended Root"], &["ltl eventually ended Root"]);
}

#[test]
fn each_kind_of_fault_is_found() {
    let fault = |kind, message: &str, last: &str| (kind, message.to_owned(), last.to_owned());
    assert_eq!(
        faults("step P { throws E, F }"),
        ["E", "F"].map(|it| fault(
            FaultKind::Uncaught,
            &format!("`P` terminates with `{it}`"),
            &format!("terminated P; thrown {it}")
        ))
    );
    assert_eq!(
        faults("var n: 0..1\n step P = sequential A+\n step A { set n = n + 1 }"),
        [fault(FaultKind::Range, "in `A`, `n` would be 2, which is outside 0..1", "work of A")]
    );
    assert_eq!(
        faults(
            "step P = choice A, L\n step L = sequential B { handle E restart }\n step A\n step B { require false else E }"
        ),
        [fault(
            FaultKind::Livelock,
            "every continuation goes on for ever, and `P` never ends",
            "started L; retracted A"
        )]
    );
    assert_eq!(faults("step P = sequential A { handle E restart }\n step A { throws E }"), []);
}

#[test]
fn the_bound_cuts_recursion_and_names_the_step() {
    let claims = ["possible completed P", "never thrown E", "never completed Down"];
    let text = process("step P = sequential Down\n step Down = sequential Down? { handle E continue }", &claims);
    let checks = outcomes(&text, |_| ());
    let verdicts = Vec::from_iter(checks.iter().map(|it| it.verdict()));
    assert_eq!(verdicts, [Verdict::Inconclusive, Verdict::Pass, Verdict::Inconclusive, Verdict::Fail]);
    let limit = checks[0].limit.as_ref().unwrap();
    assert!(limit.message.contains("`Down` goes deeper than 8") && limit.help.as_ref().unwrap().contains("--bound"));

    let three_deep =
        "process P { resource R[2]\n step P = sequential P { needs R; handle ResourceUnavailable continue } }";
    let verdict = |bound| outcomes(three_deep, |settings| settings.bound = Some(bound))[0].verdict();
    assert_eq!([2, 3].map(verdict), [Verdict::Inconclusive, Verdict::Pass]);
}

#[test]
fn an_agent_is_inherited() {
    assert_claims(
        "step P = sequential A, B { by Ann }\n step A { by Bob; pre C }\n step B { post C }\n step C",
        &["started C by Bob precedes started C by Ann", "possible ended B by Ann", "never posted A by Ann"],
        &["possible started B by Bob"],
    );
}

#[test]
fn fairness_lets_every_instance_move() {
    let text = process(
        "step P = parallel Loop+, A\n step Loop = choice B, B\n step A\n step B",
        &["ltl eventually completed A"],
    );
    assert_eq!(
        [false, true].map(|fair| outcomes(&text, |it| it.fair = fair)[1].verdict()),
        [Verdict::Fail, Verdict::Pass]
    );
}

#[test]
fn what_is_never_used_and_what_races_is_warned_of() {
    let declarations = "var x: bool\n var y: bool\n resource R[2]\n resource Idle
        step P = parallel A, B, C[2] { handle E continue }
        step A { set x = true }\n step B { require x or true else F }\n step C { locks R; locks R; set y = not y }\n step D";
    let warnings = outcomes(&process(declarations, &[]), |_| ()).remove(0).warnings;
    assert_eq!(
        Vec::from_iter(warnings.iter().map(|it| (it.kind, it.diagnostic.message.as_str()))),
        [
            (WarningKind::NeverStarted, "the step `D` is never started"),
            (WarningKind::NeverHandled, "a handler of `P` is never run"),
            (WarningKind::NeverTaken, "the resource `Idle` is never taken"),
            (WarningKind::Race, "`A` and `B` race on `x`"),
        ]
    );
}

#[test]
fn the_auctions_have_their_published_answers() {
    let failing = [
        ("auction", 1, &["NoLateBid", "NoLateStart"][..]),
        ("auction", 2, &["NoLateBid", "NoLateStart", "NoRace"]),
        ("auction_revised", 1, &["NoLateBid"]),
        ("auction_revised", 2, &["NoLateBid"]),
        ("auction_locked", 1, &[]),
        ("auction_locked", 2, &[]),
    ];
    for (file, bidders, failing) in failing {
        let outcomes = Job::files([format!("datasets/{file}.mas")]).set("Bidders", bidders).run().unwrap().outcomes;
        assert_eq!(outcomes.len(), 6);
        for outcome in outcomes {
            let expected = if failing.contains(&outcome.name.as_str()) { Verdict::Fail } else { Verdict::Pass };
            assert_eq!(outcome.verdict(), expected, "{} of {file} with {bidders}", outcome.name);
        }
    }
}
