//! Events with so many plans that can fail that the net marks which were tried.

use fastrand::Rng;
use plancheck::conformance::DEFAULT_MOST_STATES;
use plancheck::outcome::{Outcome, Verdict};
use plancheck::{Job, Loops, Settings};

use crate::compare::Engine;
use crate::subsets;

fn lines(count: usize, line: &str) -> String {
    (0..count).map(|it| line.replace('#', &it.to_string()).replace('@', &(it + 1).to_string()) + "\n").collect()
}

fn outcome(text: &str) -> Outcome {
    Job::text("design.mas", text).run().unwrap().outcomes.remove(0)
}

#[track_caller]
fn passing(text: &str) -> String {
    let outcome = outcome(text);
    assert_eq!(outcome.verdict(), Verdict::Pass);
    outcome.counts.unwrap().passing.to_string()
}

fn places(text: &str) -> usize {
    Job::text("design.mas", text).stats(DEFAULT_MOST_STATES).unwrap().checks[0].rows[0].places
}

/// Each event has a few plans that do something, and seven that can fail but never apply.
fn random_design(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let mut pick = |texts: &[&str]| rng.choice(texts).unwrap().to_string();
    let mut plans = String::new();
    for (number, (event, count)) in [("G", 3), ("failed G", 1), ("H", 2)].into_iter().enumerate() {
        let inner = if event == "H" { "act C" } else { "achieve H" };
        for plan in 0..count {
            let context = pick(&["", "", "", "when n == 0", "when n > 0", "when any", "when 1 / (2 - n) >= 0"]);
            let first = pick(&["act A", "act B", "act C", "act A  set n = (n + 1) % 3", ""]);
            let rest = pick(&["fail", "fail", "opt { fail }", "", "INNER", "par { INNER } and { act A  fail }"]);
            plans += &format!(
                "plan P{number}x{plan} on {event} {context} {{ {first}  {} }}\n",
                rest.replace("INNER", inner)
            );
        }
        if pick(&["many", "many", "many", "few"]) == "many" {
            plans += &lines(7, &format!("plan Never{number}x# on {event} when n > 5 {{ fail }}"));
        }
    }
    let start = pick(&[
        "achieve G  act Done",
        "post G",
        "post H  post H",
        "loop { achieve H }",
        "par { achieve H } and { act B  fail }",
        "post G  post H",
    ]);
    let reference = pick(&[
        "loop { alt { action A } or { action B } or { action C } }",
        "loop { alt { action A } or { action B } or { action C } }",
        "loop { alt { action A } or { action C } } opt { action B }",
        "action A action B opt { action C }",
        "opt { action B } action C loop { action A }",
    ]);
    let (agents, steps) = (pick(&["", "", "", "[2]"]), "opt { action A action B action C } opt { action Done }");
    let start = if agents.is_empty() { start } else { "post H".to_owned() };
    format!(
        "scenario S once {{ action Go opt {{ action Go }} {reference} {steps} }}
         agent X{agents} {{ var n: 0..2  start {{ act Go  {start} }}\n{plans} }}"
    )
}

#[test]
fn random_designs_agree_with_the_interpreter() {
    let (engine, mut answered) = (Engine::new(), 0);
    let seeds = crate::seeds("ORACLE_SEEDS", 20);
    for seed in seeds.clone() {
        let (text, mut settings) = (random_design(seed), Settings::default());
        settings.loops = if seed % 5 == 4 { Loops::Once } else { Loops::Exact };
        settings.prune = seed % 3 > 0;
        let others = [subsets::random(&mut Rng::with_seed(seed))];
        let outcomes = engine.compare(&crate::read(&text), &settings, &others);
        answered += usize::from(outcomes.unwrap_or_else(|why| panic!("seed {seed}: {why}\n{text}")).is_some());
    }
    assert!(2 * answered > seeds.count());
}

#[test]
fn the_plans_are_tried_in_every_order_and_each_once() {
    let options = lines(7, "{ action A# } or") + "{ action A7 }";
    let plans = lines(8, "plan P# on Go { act A#  opt { fail } }");
    // The sum of 8! / (8 - k)! for k from 1 to 8.
    assert_eq!(
        passing(&format!("scenario S once {{ percept Go loop {{ alt {options} }} }} agent X {{ {plans} }}")),
        "109600"
    );
}

#[test]
fn the_net_grows_with_the_number_of_plans() {
    let in_turn = |count| {
        let plans = lines(count, "plan P# on Go when x == # { act Try  set x = @  opt { fail } }");
        format!("scenario S once {{ percept Go loop {{ action Try }} }} agent Y {{ var x: 0..63  {plans} }}")
    };
    assert_eq!(passing(&in_turn(30)), "30");
    assert!(places(&in_turn(30)) <= 3 * places(&in_turn(10)));
}

#[test]
fn goals_below_goals_do_not_multiply_the_net() {
    let nested = |depth| {
        let level = "plan A# on G# when x == 0 { set x = 1  act Try  fail }
            plan B# on G# when x == 1 { set x = 0  achieve G@ }";
        let plans = lines(depth, level);
        format!(
            "scenario S once {{ percept G0 loop {{ action Try }} }}
             agent Y {{ var x: 0..1  {plans}  plan Last on G{depth} {{}} }}"
        )
    };
    assert_eq!(passing(&nested(16)), "1");
    assert!(places(&nested(24)) <= 2 * places(&nested(16)));
}

#[test]
fn deliveries_that_are_live_at_once_each_try_every_plan() {
    // Five are more than the net has copies for.
    for (deliveries, orders) in [(2, "2"), (3, "5"), (5, "42")] {
        let text = format!(
            "scenario S once {{ loop {{ alt {{ action A }} or {{ action B }} }} }}
             agent X {{ var n: 0..1  start {{ {} }}
               plan Try on G {{ act A  fail }}  plan Mend on failed G {{ act B }}  {} }}",
            lines(deliveries, "post G"),
            lines(7, "plan Never# on G when n > 1 { fail }")
        );
        // Each delivery does A and then B, which gives the Catalan numbers.
        assert_eq!(passing(&text), orders);
    }
}

#[test]
fn only_a_plan_that_is_untried_makes_its_token_pending() {
    let kind = |steps: &str| {
        let text = format!(
            "scenario S once {{ percept Go {steps} }}
             agent X {{ var n: 0..2  {}
               plan First on Go when n == 0 {{ act A  set n = 1  fail }}
               plan Second on Go when n == 1 {{ act B  set n = 2  fail }}
               plan Third on Go when n == 2 {{ act C  fail }} }}",
            lines(7, "plan Never# on Go when n > 2 { fail }")
        );
        outcome(&text).faults[0].kind.name()
    };
    assert_eq!(kind("action A action C action B"), "wrong_order");
    assert_eq!(kind("action A action A action B"), "missing");
}

#[test]
fn what_a_certain_failure_cuts_off_is_not_pending() {
    let kind = |rest: &str| {
        let plans = format!("start {{ act Go  achieve G  act C }}  plan P on G {{ act A  {rest} }}");
        outcome(&format!("scenario S {{ action Go action C action A }} agent X {{ {plans} }}")).faults[0].kind.name()
    };
    assert_eq!(["fail", "opt { fail }"].map(kind), ["missing", "wrong_order"]);
}
