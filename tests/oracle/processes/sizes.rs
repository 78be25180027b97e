//! Large processes, and what the reductions save on them.

use plancheck::Verdict;

use super::outcomes;

/// The most states of any check, each of which must pass.
fn states(text: &str, reduce: &str) -> u64 {
    let outcomes = outcomes(text, |settings| {
        settings.reduce = reduce.parse().unwrap();
        settings.most_states = Some(200_000);
    });
    outcomes.iter().for_each(|it| assert_eq!(it.verdict(), Verdict::Pass, "{:?} {:?}", it.errors, it.limit));
    outcomes.iter().map(|outcome| outcome.stats.states).max().unwrap()
}

/// A `parallel` of `width` branches, in each of which `#` stands for its number, and of two that a property watches.
fn wide(width: usize, mark: &str, branch: &str) -> String {
    let names = String::from_iter((0..width).map(|number| format!(", S{number}{mark}")));
    let branches = String::from_iter((0..width).map(|number| branch.replace('#', &number.to_string()) + "\n"));
    format!(
        "process P {{ var shared: bool\n step Root = parallel Watched{names} {{ handle Late continue }}\n{branches}
         step Watched = sequential A, B\n step A\n step B }}
         property InOrder of P {{ completed A precedes started B }}"
    )
}

#[test]
fn a_wide_parallel_costs_states_in_proportion_to_its_width() {
    let branches = [
        ("", "step S#"),
        ("?", "step S#"),
        ("+", "step S#"),
        ("", "var x#: bool\n step S# { set x# = any or shared }"),
        ("", "step S# = sequential T# { handle E continue }\n step T# { throws E }"),
        ("", "resource R#\n step S# = parallel T#, T#\n step T# { locks R# }"),
    ];
    for (mark, branch) in branches {
        assert!(states(&wide(40, mark, branch), "slice,order") < 40 * 40, "{branch}");
    }
}

#[test]
fn exceptions_that_retract_siblings_do_not_make_it_exponential() {
    let one_throws = wide(40, "", "step S#").replace("step A", "step A { throws Late }");
    assert!(states(&one_throws, "order") < 40 * 40);
    for how in ["continue", "complete"] {
        let names = Vec::from_iter((0..30).map(|number| format!("S{number}")));
        let leaves = String::from_iter(names.iter().map(|name| format!("step {name} {{ throws E }}\n")));
        let all_throw =
            format!("process P {{ step P = parallel {} {{ handle E {how} }}\n{leaves} }}", names.join(", "));
        assert!(states(&all_throw, "order") < 30 * 30);
    }
}

#[test]
fn copies_cost_states_in_proportion_to_their_number() {
    let text = "process P { resource R[3]\n step P = parallel A[100]\n step A { locks R } }";
    assert!(states(text, "symmetry") < 700);
}

#[test]
fn a_variable_that_nothing_needs_costs_no_states() {
    let text = "process P { var n: 0..999\n step P = sequential A*\n step A { set n = (n + 1) % 1000 } }";
    assert!(states(text, "slice") < 10 && states(text, "none") > 1000);
}

#[test]
fn long_and_deep_processes_are_checked() {
    let leaves = |count| String::from_iter((0..count).map(|number| format!("step S{number}\n")));
    let names = Vec::from_iter((0..5000).map(|number| format!("S{number}"))).join(", ");
    assert_eq!(states(&format!("process P {{ step P = sequential {names}\n{} }}", leaves(5000)), "all"), 3 * 5001);

    let chain = |depth| String::from_iter((0..depth).map(|at| format!("step S{at} = sequential S{}\n", at + 1)));
    assert_eq!(states(&format!("process P {{ {} step S500 }}", chain(500)), "all"), 3 * 501);
    let design = crate::read(&format!("process P {{ {} step S50000 }}", chain(50_000)));
    assert!(plancheck::process::Enactment::new(&design, &design.processes[0], 8).is_ok());
}
