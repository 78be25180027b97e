//! Coverage by regions, where a reference has too many flows.

use fastrand::Rng;
use plancheck::Job;

/// A row of `opt` blocks has a region for doing each and one for leaving it out, and the plan says which it can.
#[test]
fn a_region_is_covered_if_the_plan_can_take_it() {
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let (mut steps, mut body, mut uncovered) = (String::new(), String::new(), 0);
        for at in 0..40 {
            steps += &format!("opt {{ action A{at} }} ");
            let way = rng.usize(..3);
            body += [&format!("opt {{ act A{at} }} "), &format!("act A{at} "), ""][way];
            uncovered += usize::from(way > 0);
        }
        let steps = if seed % 2 == 0 { steps } else { format!("loop {{ action Round {steps} }}") };
        let body = if seed % 2 == 0 { body } else { format!("loop {{ act Round {body} }}") };
        let text = format!(
            "scenario S once {{ percept Go {steps} action Done }} agent X {{ plan P on Go {{ {body} act Done }} }}"
        );
        let coverage = Job::text("row.mas", &text).run().unwrap().outcomes.remove(0).coverage.unwrap();
        assert_eq!((coverage.total, coverage.uncovered.len()), (80, uncovered), "{text}");
    }
}

#[test]
fn a_run_covers_every_region_that_it_can_be_read_by() {
    let uncovered = |acts: usize| {
        let (steps, body) = ("opt { action A } ".repeat(20), "act A ".repeat(acts));
        let text = format!(
            "scenario S once {{ percept Go {steps} action Done }} agent X {{ plan P on Go {{ {body} act Done }} }}"
        );
        Job::text("row.mas", &text).run().unwrap().outcomes.remove(0).coverage.unwrap().uncovered.len()
    };
    assert_eq!([0, 1, 19, 20].map(uncovered), [20, 0, 0, 20]);
}
