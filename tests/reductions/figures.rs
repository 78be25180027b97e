//! The figures that come from a search.

use plancheck::outcome::{Figures, SearchSize};
use plancheck::{Job, Loops, Reductions, Settings};

use crate::{design, executions, job, plan_graph, reduced, rows};

#[test]
fn net_bill_has_the_figures_of_the_thesis() {
    let rows = rows(&Job::files(["datasets/netbill.mas"]));
    let names = Vec::from_iter(rows.iter().map(|it| &it.reduction[..]));
    assert_eq!(names[..5], ["none", "plans", "events", "slice", "fuse"]);
    assert_eq!(Vec::from_iter(rows[..3].iter().map(plan_graph)), [[14, 14, 12, 1], [10, 12, 9, 1], [9, 11, 8, 1]]);
    assert_eq!(Vec::from_iter(rows[..5].iter().map(executions)), ["20", "16", "14", "14", "14"]);
}

#[test]
fn each_row_has_the_states_and_edges_of_a_check_with_its_reductions() {
    for file in ["datasets/netbill.mas", "datasets/trading.mas", "datasets/conference-review.mas"] {
        let mut settings = Settings::default();
        let reductions: Reductions = "plans,events,slice,fuse".parse().unwrap();
        settings.reduce = reductions.clone();
        for (count, row) in rows(&Job::files([file]).settings(settings.clone())).into_iter().enumerate() {
            settings.reduce = reductions.first(count);
            let stats = Job::files([file]).settings(settings.clone()).run().unwrap().outcomes[0].stats;
            assert_eq!(row.search, Ok(SearchSize { states: stats.states, edges: stats.edges }), "{file}, row {count}");
        }
    }
}

#[test]
fn executions_are_distinct_sequences_of_events() {
    let count = |members| executions(&reduced(&design("X -> World: A", members), "none"));
    assert_eq!(count("start { act A, Log, Note }"), "6");
    assert_eq!(count("start { act A, Log, Log }"), "3");
    assert_eq!(count("start { post E } plan One on E { act A } plan Other on E { act A }"), "1");
    assert_eq!(count("start { post E; wait E; act A; opt { act Log } }"), "2");
}

#[test]
fn an_execution_ends_at_its_first_deviation_unless_it_is_not_pruned() {
    let design = design("X -> World: A  X -> World: B", "start { act B; act A, Log }");
    let mut settings = Settings::default();
    assert_eq!(executions(&rows(&job(&design, "none"))[0]), "1");
    settings.prune = false;
    assert_eq!(executions(&rows(&job(&design, "none").settings(settings))[0]), "2");
}

#[test]
fn the_environment_gives_its_tokens_between_hidden_events() {
    let design = design("X -> World: A  World -> X: Ping", "start { act A; act Log } plan Take on Ping {}");
    assert_eq!(executions(&reduced(&design, "none")), "2");
}

#[test]
fn a_hidden_loop_has_infinitely_many_executions() {
    let design = design("X -> World: A", "start { loop { act Log }; act A }");
    assert_eq!(["none", "slice"].map(|reduce| executions(&reduced(&design, reduce))), ["infinite", "1"]);
    let mut settings = Settings::default();
    settings.loops = Loops::Once;
    assert_eq!(executions(&rows(&job(&design, "none").settings(settings))[0]), "1");
}

#[test]
fn instances_of_a_plan_do_not_share_a_join() {
    let members = "start { post E; post E } plan Both on E { act L, R; act A }";
    let design = design("X -> World: A  X -> World: A", members);
    assert_eq!(["none", "slice"].map(|reduce| executions(&reduced(&design, reduce))), ["48", "2"]);
}

#[test]
fn a_search_that_passes_the_limit_leaves_only_its_own_figures_out() {
    let idle = String::from_iter((0..10).map(|n| format!("start {{ act Log{n} }}")));
    let job = job(&design("X -> World: A", &format!("start {{ act A }} {idle}")), "none");
    let row = |most_states| job.stats(most_states).unwrap().checks.remove(0).rows.remove(0);
    let Figures { plans, search, .. } = row(0);
    assert_eq!((plans, search.unwrap_err().message), (11, "the search passes its limit of 0 states".to_owned()));
    assert_eq!(row(2_047).search, Ok(SearchSize { states: 2, edges: 1 }));
    assert_eq!(executions(&row(2_047)), "the search passes its limit of 2047 states");
    assert_eq!(executions(&row(2_048)), "39916800");
}

#[test]
fn work_that_grows_is_named_in_place_of_a_figure() {
    let members = "start { post E } plan Twice on E { act A; post E; post E }";
    let figures = reduced(&design("loop { X -> World: A }", members), "plans,events,slice,fuse");
    assert_eq!(
        executions(&figures),
        "the cycle through X's plan `Twice` keeps piling up running copies of X's plan `Twice`"
    );
    assert!(figures.search.is_err());
}
