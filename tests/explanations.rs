//! What a check says beside its verdict: causes, assumptions, warnings, limits and coverage.

use plancheck::outcome::{CauseKind, CoverageUnit, FaultKind, Outcome, WarningKind};
use plancheck::{Job, Settings, Verdict};

fn check_with(design: &str, settings: Settings) -> Outcome {
    Job::text("design.mas", design).settings(settings).run().unwrap().outcomes.remove(0)
}

fn check(design: &str) -> Outcome {
    check_with(design, Settings::default())
}

const ASK_TELL: &str =
    "protocol P { A -> B: Ask  B -> A: Tell }  agent A { start { send Ask to B } plan p on Tell {} }";

#[track_caller]
fn assert_cause(design: &str, kind: CauseKind, message: &str) {
    let outcome = check(design);
    let causes: Vec<_> = outcome.faults[0].causes.iter().map(|it| (it.kind, it.diagnostic.message.as_str())).collect();
    assert!(causes.contains(&(kind, message)), "{causes:#?}");
}

#[test]
fn a_token_that_does_not_come_is_traced_to_its_cause() {
    let cases = [
        ("agent B {}", CauseKind::NoPlans, "B has no plans yet, so nothing sends `Tell` to A"),
        ("agent B { plan q on Ask {} }", CauseKind::NothingMakes, "no plan of B sends `Tell` to A"),
        (
            "agent B { plan q on Ask { send Tel to A } }",
            CauseKind::Misspelling,
            "`Tel` looks like a misspelling of `Tell`",
        ),
        (
            "agent B { plan q on Aks { send Tell to A } }",
            CauseKind::Misspelling,
            "`Aks` looks like a misspelling of `Ask`",
        ),
        (
            "agent B { plan q on Ask { send Tell to C } } agent C {}",
            CauseKind::WrongParty,
            "no plan of B sends `Tell` to A; B's plan `q` sends `Tell` to C",
        ),
        (
            "agent B { plan q on Ask { wait Stock  send Tell to A } }",
            CauseKind::Blocked,
            "B's plan `q` waits for `Stock`, which nothing delivers",
        ),
        (
            "agent B { plan q on Ask { opt { send Tell to A } } }",
            CauseKind::Skipped,
            "B's plan `q` can take a way that does not lead to `Tell`",
        ),
        (
            "agent B { plan q on Ask { send Tell to A } plan r on Ask {} }",
            CauseKind::Skipped,
            "B's plan `r` can be chosen for `Ask`, and does not lead to `Tell`",
        ),
        (
            "agent B { plan q on Ask {} plan r on Ready { send Tell to A } }",
            CauseKind::NotTriggered,
            "B's plan `r` sends `Tell` only after `Ready`, and nothing delivers that to B",
        ),
        (
            "protocol Q { A -> B: Ask  B -> A: Refuse }  agent B { plan q on Ask { alt { send Tell to A } or { send Refuse to A } } }",
            CauseKind::OtherReference,
            "`Q` has another outcome of `Ask`, with `Refuse`",
        ),
    ];
    for (rest, kind, message) in cases {
        assert_cause(&format!("{ASK_TELL} {rest}"), kind, message);
    }
}

#[test]
fn a_token_that_is_not_allowed_is_traced_to_its_cause() {
    let cases = [
        (
            "action X action Y",
            "act X, Y",
            CauseKind::EitherOrder,
            "`X` and `Y` may come in either order, but the scenario has `X` first",
        ),
        (
            "action X action Y",
            "act Y act X",
            CauseKind::Reversed,
            "`Y` comes before `X`, but the scenario has `X` first",
        ),
        (
            "alt { action X } or { action Y }",
            "act X act Y",
            CauseKind::BothAlternatives,
            "both `X` and `Y` can come, but the scenario allows only one of them",
        ),
        ("action X", "act X act X", CauseKind::Again, "`X` comes more often than the scenario allows"),
        (
            "action X percept Paid",
            "act X",
            CauseKind::IgnoredPercept,
            "no agent in this step has a plan or `wait` that takes `Paid`",
        ),
        (
            "action X loop { action Y } action Z",
            "act X forever { act Y }",
            CauseKind::NoWayOut,
            "the loop in A's `start` block goes on and on, and no way out of it completes the scenario",
        ),
    ];
    for (steps, body, kind, message) in cases {
        assert_cause(&format!("scenario S {{ {steps} }} agent A {{ start {{ {body} }} }}"), kind, message);
    }
}

#[test]
fn a_way_that_is_blocked_for_good_is_still_pending() {
    let outcome = check(
        "scenario S { action X action Y } agent A { start { act Y  alt {} or { wait Never  act X } } plan p on Go { act X } }",
    );
    assert!(outcome.faults.iter().any(|fault| fault.kind == FaultKind::WrongOrder && fault.run.len() == 1));
}

#[test]
fn a_pass_lists_the_assumptions_that_it_used() {
    let outcome = check(&format!(
        "{ASK_TELL}  percept Approved, Unused  scenario S {{ action Charge  percept Paid }}
         agent B {{ plan q on Ask {{ wait Approved  act Charge }} plan r on Paid {{ send Tell to A  wait Unused }} }}"
    ));
    let assumptions: Vec<_> = outcome.assumptions.iter().map(|it| it.message.as_str()).collect();
    assert_eq!(outcome.verdict(), Verdict::Pass);
    assert_eq!(
        assumptions,
        ["`Approved` reaches B sooner or later, from outside", "B's action `Charge` is answered by `Paid`, as in `S`"]
    );
}

#[test]
fn each_kind_of_warning_comes_alone_where_it_should() {
    let with_b = |plans: &str| format!("{ASK_TELL} agent B {{ plan q on Ask {{ send Tell to A }} {plans} }}");
    let scenario = |steps: &str, agent: &str| format!("scenario S {{ {steps} }} agent A {{ {agent} }}");
    let cases = [
        (with_b(""), None),
        (scenario("action X opt { action Y }", "start { act X }"), Some(WarningKind::Uncovered)),
        (with_b("start { achieve Tidyup } plan t on Tidyop {}"), Some(WarningKind::Misspelling)),
        (with_b("start { send Gossip to A }"), Some(WarningKind::UnnamedMessage)),
        (
            "protocol P { A -> B: Hi } agent A { start { send Hi to B } } agent B {}".to_owned(),
            Some(WarningKind::UntakenMessage),
        ),
        (with_b("plan r on Nudge { send Tell to A }"), Some(WarningKind::OutsidePlanGraph)),
        (
            scenario("action X opt { percept P } action Y", "start { act X wait P act Y }"),
            Some(WarningKind::OptionalPercept),
        ),
        (scenario("action X par { percept P } and { action Y }", "start { act X wait P act Y }"), None),
        (
            scenario(
                "action X loop { action Y } action Z",
                "start { act X  alt { loop { act Y } act Z } or { forever { act Y } } }",
            ),
            Some(WarningKind::Endless),
        ),
    ];
    for (design, expected) in cases {
        let outcome = check(&design);
        let kinds = outcome.warnings.iter().map(|warning| warning.kind);
        let kinds: Vec<_> = kinds.filter(|&kind| kind != WarningKind::Uncovered || expected == Some(kind)).collect();
        assert_eq!((outcome.verdict(), kinds), (Verdict::Pass, Vec::from_iter(expected)), "{design}");
    }
}

const CHAT: &str = "protocol P { A -> B: Hi  loop { alt { A -> B: Ask } or { B -> A: Tell } } }";

#[test]
fn growth_is_inconclusive_and_names_what_goes_round() {
    let cases = [
        (
            "start { send Hi to B  loop { send Ask to B } }",
            "send Tell to A",
            "the loop in A's `start` block keeps piling up running copies of B's plan `q`",
        ),
        (
            "start { send Hi to B  post Go } plan g on Go { send Ask to B  opt { post On } } plan h on On { post Go }",
            "send Tell, Tell to A  send Tell to A",
            "the cycle through the plans `g` and `h` keeps piling up running copies of B's plan `q`",
        ),
        (
            "start { send Hi to B  achieve G } plan nest on G { send Ask to B  opt { achieve G }  send Ask to B }",
            "",
            "the cycle through A's plan `nest` keeps piling up nested calls of A's plan `nest`",
        ),
    ];
    for (a, q, message) in cases {
        let outcome = check(&format!("{CHAT} agent A {{ {a} }} agent B {{ plan q on Ask {{ {q} }} }}"));
        assert_eq!((outcome.verdict(), &outcome.counts), (Verdict::Inconclusive, &None), "{a}");
        assert_eq!(outcome.limit.unwrap().message, message);
    }
}

#[test]
fn hundreds_of_faults_behind_one_event_each_get_their_own_run() {
    const PLANS: usize = 400;
    let plans = String::from_iter((0..PLANS).map(|at| format!("plan p{at} on Ask {{ send X{at} to A }} ")));
    let later = String::from_iter((0..PLANS).map(|at| format!("B -> A: X{at} ")));
    let outcome = check(&format!(
        "protocol P {{ A -> B: Ask  B -> A: Tell {later} }} agent A {{ start {{ send Ask to B }} }} agent B {{ {plans} }}"
    ));
    let runs = outcome.faults.iter().map(|fault| Vec::from_iter(fault.run.iter().map(|step| step.event.name.clone())));
    assert_eq!(Vec::from_iter(runs), Vec::from_iter((0..PLANS).map(|at| ["Ask".to_owned(), format!("X{at}")])));
}

#[test]
fn a_higher_bound_reaches_a_deeper_fault() {
    let design = format!(
        "scenario S once {{ action Open  loop {{ action Put }} action Close  opt {{ action Never  action Full }} }}
         agent A {{ start {{ act Open  loop {{ act Put  post Item }} act Close  {} act Full }} }}",
        "wait Item ".repeat(40)
    );
    assert_eq!(check(&design).verdict(), Verdict::Inconclusive);
    let mut settings = Settings::default();
    settings.bound = Some(40);
    let outcome = check_with(&design, settings);
    assert!(outcome.is_partial());
    assert_eq!((outcome.faults[0].kind, outcome.faults[0].run.len()), (FaultKind::TooLong, 43));
}

#[test]
fn hidden_growth_that_no_token_needs_leaves_the_answer_exact() {
    let outcome =
        check("scenario S { action X } agent A { start { forever { post Tick } } start { wait Tick  act X } }");
    assert_eq!((outcome.verdict(), outcome.counts.unwrap().passing), (Verdict::Pass, 1.into()));
}

#[test]
fn above_ten_thousand_flows_coverage_counts_regions() {
    let steps = String::from_iter((0..14).map(|at| format!("opt {{ action A{at} }} ")));
    let body = String::from_iter((2..14).map(|at| format!("opt {{ act A{at} }} ")));
    let coverage =
        check(&format!("scenario S {{ {steps} }} agent A {{ start {{ act A0 {body} }} }}")).coverage.unwrap();
    let uncovered: Vec<_> = coverage.uncovered.iter().map(|region| region.tokens.join(" ")).collect();
    // `A0` is never skipped, and `A1` never taken.
    assert_eq!(
        (coverage.unit, coverage.total, uncovered),
        (CoverageUnit::Regions, 28, vec![String::new(), "A1".to_owned()])
    );
}

#[test]
fn a_reference_past_its_limits_is_refused() {
    let doubling = String::from_iter((0..30).map(|at| format!("goal G{at} = and G{0}, G{0}\n", at + 1)));
    let chain = String::from_iter((0..600).map(|at| format!("scenario R{at} {{ ref R{} }}\n", at + 1)));
    let cases = [
        (format!("scenario S {{ goal G0 }} {doubling}"), "more than 1000000 steps"),
        (format!("{chain} scenario R600 {{ action X }}"), "more than 500 levels"),
    ];
    for (design, limit) in cases {
        let outcome = check(&design);
        assert!(outcome.errors[0].message.contains(limit), "{:?}", outcome.errors);
    }
}

/// Each of these has few runs or a quick answer, but a search that tried every permutation would not end.
#[test]
fn symmetric_and_growing_designs_get_an_answer() {
    let times = |count: usize, text: &str, between: &str| vec![text; count].join(between);
    let distinct = |form: &dyn Fn(usize) -> String, between: &str| Vec::from_iter((0..40).map(form)).join(between);
    let wide = distinct(&|at| format!("{{ action X{at} }}"), " and ");
    let cases = [
        (format!("scenario S {{ par {} }} agent A {{ start {{ {} }} }}", times(40, "{ action X }", " and "), times(40, "act X", " ")), Verdict::Pass),
        (format!("scenario S {{ loop {{ action Go  par {wide} }} }} agent A {{ start {{ loop {{ act Go {} }} }} }}", distinct(&|at| format!("act X{at}"), " ")), Verdict::Pass),
        (
            format!("scenario S {{ loop {{ alt {{ action X }} or {{ action Y }} or {{ action Z }} }} }} agent A {{ start {{ {} }} plan p on G {{ act X, Y  act Z }} }}", times(10, "post G", " ")),
            Verdict::Pass,
        ),
        (
            "scenario S once { loop { action Leaf } action Done }
             agent A { start { achieve Tree  act Done } plan fork on Tree { achieve Tree, Tree } plan leaf on Tree { act Leaf } }".to_owned(),
            Verdict::Inconclusive,
        ),
    ];
    for (design, verdict) in cases {
        assert_eq!(check(&design).verdict(), verdict, "{design}");
    }
}

#[test]
fn a_wrong_order_is_blamed_only_on_an_order_that_the_reference_has() {
    let y_first = "`Y` and `Z` may come in either order, but the scenario has `Y` first";
    let cases = [
        ("par { action X } and { action Y action Z }", "act X, Y, Z", y_first),
        ("loop { par { action X } and { action Y action Z } }", "act X, Y, Z", y_first),
        ("alt { action X } or { action Y action Z }", "act X, Y, Z", y_first),
        ("par { action X } and { action Y action Z } action Z", "act X, Y, Z", y_first),
        ("par { action X } and { action Y action Z }", "act Z act X", "`Y`"),
        (
            "opt { action Z } action Y action X",
            "act Y act Z act X",
            "`Y` comes before `Z`, but the scenario has `Z` first",
        ),
        ("par { action X } and { action Z action Z }", "act Z act Z act Z act X", "`Z` comes more often"),
        ("loop { action Z action Y }", "act Z act Z act Y", "but the scenario has `Y` first"),
    ];
    for (steps, body, message) in cases {
        let outcome = check(&format!("scenario S once {{ {steps} }} agent A {{ start {{ {body} }} }}"));
        let fault = outcome.faults.iter().find(|it| it.found.as_ref().is_some_and(|found| found.name == "Z")).unwrap();
        let cause = &fault.causes[0].diagnostic.message;
        assert!(cause.contains(message) && !cause.contains("`X`"), "{steps}: {cause}");
    }
}

#[test]
fn the_manual_s_examples_get_the_answers_that_it_gives() {
    let fences = include_str!("../docs/checking.md").split("```mas").skip(1);
    let outcomes = fences.filter_map(|rest| rest.split("```").next()).map(check);
    let answers: Vec<_> = outcomes.map(|it| (it.verdict(), it.counts.map(|counts| counts.passing))).collect();
    assert_eq!(answers, [(Verdict::Pass, Some(1.into())), (Verdict::Inconclusive, None)]);
}

#[test]
fn growth_after_a_deviation_ends_a_search_that_does_not_prune() {
    let plans = String::from_iter((0..4).map(|at| format!("plan p{at} on E{at} {{ opt {{ act X }} act Y }} ")));
    let posts = String::from_iter((0..4).map(|at| format!("opt {{ post E{at} }} ")));
    let mut settings = Settings::default();
    settings.prune = false;
    let design = format!(
        "scenario S once {{ action X action Y }} agent A {{ start {{ act Y loop {{ act X {posts} }} }} {plans} }}"
    );
    assert!(check_with(&design, settings).is_partial());
}
