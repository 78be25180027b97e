//! What `slice` drops, and what is dropped even without it.

use plancheck::Verdict;

use crate::{design, executions, job, plan_graph, reduced};

#[test]
fn idle_work_is_kept_unless_it_is_sliced() {
    let design = design("X -> World: A", "start { post Log; act A } plan Note on Log { act Write }");
    let [whole, sliced] = ["none", "slice"].map(|reduce| reduced(&design, reduce));
    assert_eq!((plan_graph(&whole), whole.places, executions(&whole)), ([2, 3, 2, 1], 5, "2".to_owned()));
    assert_eq!((plan_graph(&sliced), sliced.places, executions(&sliced)), ([1, 1, 1, 0], 2, "1".to_owned()));
}

#[test]
fn idle_work_that_grows_or_unfolds_is_always_sliced() {
    let doubling = |verb: &str| {
        let plan = |n| format!("plan P{n} on E{n} {{ {verb} E{0}, E{0}; act Log }}\n", n + 1);
        format!("start {{ {verb} E0; act A }} {}", String::from_iter((0..40).map(plan)))
    };
    let growing = [
        "start { post E; act A } plan Twice on E { post E; post E }",
        "start { par { forever { post E } } and { act A } } plan Note on E { act Log }",
        "start { loop { post Mail }; act A } start { post Read } plan Reader on Read { act Log }",
        "start { achieve G; act A } plan Nest on G { opt { achieve G; act Log } }",
    ];
    for members in growing.map(str::to_owned).into_iter().chain([doubling("post"), doubling("achieve")]) {
        for reduce in ["none", "plans,events"] {
            let report = job(&design("X -> World: A", &members).replace("P {", "P once {"), reduce).run().unwrap();
            assert_eq!(report.verdict(), Verdict::Pass, "with {reduce}: {members}");
        }
    }
}

#[test]
fn idle_work_after_a_recursion_does_not_make_it_nest() {
    let members = "start { achieve G; act Log } plan Again on G { act A; par { opt { achieve G } } and {} }";
    let report = job(&design("loop { X -> World: A }", members), "none").run().unwrap();
    assert_eq!(report.verdict(), Verdict::Pass);
}

#[test]
fn an_assumption_that_only_idle_work_makes_is_never_reported() {
    let design = design("X -> World: A", "start { act A; wait Tick; act Log }") + " percept Tick";
    for reduce in ["none", "all"] {
        assert_eq!(job(&design, reduce).run().unwrap().outcomes[0].assumptions, []);
    }
}
