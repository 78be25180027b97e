//! The search for fixes under the limits of its job.

use std::time::Duration;

use plancheck::{Budget, Job, Resources, Verdict};

use crate::{best_fixes, with_fixes};

const SMALL: &str = "actor U protocol Small { U -> S: G  S -> U: X  S -> U: Y } agent S { plan p on G { act X, Y } }";

fn has_fix(rest: &str, timeout: Duration) -> bool {
    let mut resources = Resources::default();
    resources.timeout = Some(timeout);
    let report = with_fixes(&Job::text("design.mas", format!("{SMALL} {rest}")).only("Small").resources(resources));
    best_fixes(&report).next().is_some()
}

#[test]
fn the_time_limit_ends_a_trial_that_is_under_way() {
    // The budget counts states, and this has few, but they are slow to find.
    const PLANS: usize = 34;
    let all = |letter| Vec::from_iter((0..PLANS).map(|at| format!("{letter}{at}"))).join(", ");
    let plans = String::from_iter((0..PLANS).map(|at| {
        let (next, far) = ((at + 1) % PLANS, (at + 3) % PLANS);
        format!("plan p{at} on E{at} {{ alt {{ post F{at} }} or {{ post F{next} }} or {{ post F{far} }} }} ")
    }));
    let (posts, waits) = (all('E'), all('F'));
    let slow =
        format!("protocol Slow {{ A -> U: Z }} agent A {{ start {{ post {posts} wait {waits} act Z }} {plans} }}");
    let began = std::time::Instant::now();
    assert!(!has_fix(&slow, Duration::from_secs(1)));
    assert!(began.elapsed() < Duration::from_secs(20));
}

#[test]
fn trials_take_the_bound_that_a_check_needs_even_if_it_was_not_asked_for() {
    let needs_two = "protocol Twice once { loop { par { A -> U: a  A -> U: a } and { A -> U: b }  A -> U: c } }
        agent A { start { loop { post go post go act b wait d wait d act c } } plan m on go { act a post d } }";
    assert!(has_fix(needs_two, Duration::from_secs(3600)));
}

#[test]
fn an_edit_that_makes_one_step_endless_is_given_up() {
    // Once `Goo` is spelt `Go`, the plans can fail in 2^40 ways before the next token.
    let plans =
        String::from_iter((0..40).map(|at| format!("plan Try{at} on Job {{ alt {{ act Done }} or {{ fail }} }} ")));
    let design = format!(
        "actor W  protocol P {{ B -> A: Go  A -> W: Done }}  agent B {{ start {{ send Go to A }} }}
         agent A {{ plan Begin on Goo {{ achieve Job }} {plans} }}"
    );
    let fixed = Job::text("design.mas", design).fix(Budget::SMALL, |_| {}).unwrap();
    assert_eq!(fixed.before.verdict(), Verdict::Fail);
    assert!(fixed.repairs.iter().all(|repair| !repair.description.contains("Goo")), "{:?}", fixed.repairs);
}
