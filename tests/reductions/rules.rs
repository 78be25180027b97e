//! The thesis's two rules.

use plancheck::reduce::{PlanGraph, Reduction};
use plancheck::{Job, Reductions, Settings, Verdict};

use crate::{design, job, plan_graph, reduced};

const A_AND_B: &str = "par { X -> World: A } and { X -> World: B }";

/// Holds the plan graph to its figures with no rule, with `plans`, with `events` and with both.
#[track_caller]
fn assert_figures(members: &str, expected: [[usize; 4]; 4]) {
    let design = design(A_AND_B, members);
    let figures = ["none", "plans", "events", "plans,events"].map(|reduce| plan_graph(&reduced(&design, reduce)));
    assert_eq!(figures, expected);
}

#[test]
fn a_plan_that_only_passes_an_event_on_is_dropped() {
    let members = "start { post E } plan Relay on E { post F } plan DoA on F { act A }";
    assert_figures(members, [[3, 3, 3, 0], [2, 2, 2, 0], [1, 1, 1, 0], [1, 1, 1, 0]]);
}

#[test]
fn each_rule_shrinks_the_net() {
    let design = design(A_AND_B, "start { post E } plan Relay on E { post F } plan DoA on F { act A }");
    let net = ["none", "plans", "events"].map(|reduce| reduced(&design, reduce)).map(|it| (it.places, it.transitions));
    assert_eq!(net, [(6, 6), (4, 4), (2, 2)]);
}

#[test]
fn two_events_side_by_side_do_not_become_a_choice() {
    let members = "start { post E } plan Fork on E { post F, G } plan DoA on F { act A } plan DoB on G { act B }";
    assert_figures(members, [[4, 5, 3, 1], [4, 5, 3, 1], [1, 2, 1, 1], [1, 2, 1, 1]]);
}

#[test]
fn a_choice_of_events_becomes_a_choice_of_plans_that_keeps_its_event() {
    let members = "start { post E } plan Pick on E { alt { post F } or { post G } }
        plan DoA on F { act A } plan DoB on G { act B }";
    assert_figures(members, [[4, 5, 3, 0], [3, 3, 2, 0], [1, 2, 1, 0], [3, 3, 2, 0]]);
}

#[test]
fn a_plan_that_does_nothing_stays_if_it_is_a_choice() {
    assert_figures("start { post E } plan DoA on E { act A } plan Rest on E {}", [[3, 2, 2, 0]; 4]);
    let members = "start { post E } plan DoA on E { act A } plan Relay on E { post F } plan Rest on F {}";
    assert_figures(members, [[4, 3, 3, 0], [3, 3, 2, 0], [3, 2, 2, 0], [3, 2, 2, 0]]);
}

#[test]
fn a_plan_that_may_post_nothing_or_post_again_stays() {
    for body in ["opt { post F }", "loop { post F }"] {
        let members = format!("start {{ post E }} plan Relay on E {{ {body} }} plan DoA on F {{ act A }}");
        assert_figures(&members, [[3, 3, 3, 0], [3, 3, 3, 0], [1, 1, 1, 0], [1, 1, 1, 0]]);
    }
}

#[test]
fn an_event_that_nothing_handles_is_dropped_and_ends_a_fork() {
    assert_figures("start { act A, Log }", [[1, 2, 1, 1], [1, 2, 1, 1], [1, 1, 1, 0], [1, 1, 1, 0]]);
}

#[test]
fn an_event_that_a_wait_needs_stays_with_its_plan() {
    let members = "start { post E; wait F; act A } plan Relay on E { post F }";
    assert_figures(members, [[2, 3, 2, 1], [2, 3, 2, 1], [1, 2, 1, 1], [1, 2, 1, 1]]);
}

#[test]
fn a_goal_that_is_achieved_stays_with_its_plan() {
    let members = "start { achieve G; act B } plan Relay on G { post E } plan DoA on E { act A }";
    assert_figures(members, [[3, 4, 3, 1], [3, 4, 3, 1], [2, 3, 2, 1], [2, 3, 2, 1]]);
}

#[test]
fn a_cycle_of_irrelevant_events_stays() {
    let members = "start { post E } plan Relay on E { post F } plan Again on F { opt { act A; post E } }";
    assert_figures(members, [[3, 3, 3, 1]; 4]);
}

#[test]
fn an_entry_stays() {
    assert_figures("plan DoA on Go { act A }", [[1, 2, 1, 0]; 4]);
}

#[test]
fn an_outside_token_stays() {
    let design = design("World -> X: Ping  X -> World: A", "plan Relay on Ping { post E } plan DoA on E { act A }");
    let figures = ["none", "plans", "events"].map(|reduce| plan_graph(&reduced(&design, reduce)));
    assert_eq!(figures, [[2, 3, 2, 0], [1, 2, 1, 0], [1, 2, 1, 0]]);
}

#[test]
fn an_event_with_another_poster_stays_for_that_one() {
    let members = "start { post E } start { act B; post F } plan Relay on E { post F } plan DoA on F { act A }";
    assert_figures(members, [[4, 4, 3, 1], [3, 4, 2, 1], [2, 2, 1, 1], [2, 2, 1, 1]]);
}

#[test]
fn a_chain_of_ten_thousand_plans_becomes_one() {
    let relays: String = (0..10_000).map(|n| format!("plan P{n} on E{n} {{ post E{} }}\n", n + 1)).collect();
    let design = design("X -> World: A", &format!("start {{ post E0 }} {relays} plan DoA on E10000 {{ act A }}"));
    let report = job(&design, "plans,events").stats(0).unwrap();
    let figures = Vec::from_iter(report.checks[0].rows.iter().map(|it| (it.depth, it.places)));
    assert_eq!(figures, [(10_002, 20_004), (2, 4), (1, 2)]);
}

#[test]
fn no_mark_changes_an_answer() {
    struct Everything;
    impl Reduction for Everything {
        fn name(&self) -> &str {
            "everything"
        }

        fn reduce_plan_graph(&self, graph: &mut PlanGraph) {
            graph.plans.iter_mut().for_each(|plan| plan.is_dropped = true);
            graph.events.iter_mut().for_each(|event| event.is_dropped = true);
        }
    }
    let mut settings = Settings::default();
    settings.reduce = Reductions::none().with(Everything);
    let report = Job::files(["datasets/netbill.mas"]).settings(settings).run().unwrap();
    assert_eq!(report.verdict(), Verdict::Fail);
    assert_eq!(report.outcomes[0].counts.as_ref().unwrap().failing(), 14.into());
}
