//! Small designs with instances, variables and failure, whose answers are known. Both checkers must give them.

use num_bigint::BigUint;
use plancheck::outcome::{Outcome, Verdict};
use plancheck::{Job, Settings};

use crate::compare::Engine;
use crate::subsets;

const CONTRACT_NET: &str = "
    protocol ContractNet {
      each b: Bidder { Manager -> b: Call  alt { b -> Manager: Propose } or { b -> Manager: Refuse } }
      opt { some w: Bidder { Manager -> w: Accept  w -> Manager: Done } }
    }
    const Bidders = 2
    agent Bidder[Bidders] {
      plan Bid on Call { alt { send Propose to sender } or { send Refuse to sender } }
      plan Work on Accept { send Done to sender }
    }
    agent Manager {
      var offers: set of Bidder
      start {
        each b: Bidder { send Call to b  alt { wait Propose from b  set offers = offers + b } or { wait Refuse from b } }
        achieve Award
      }
      plan Pick on Award when size(offers) > 0 { some w in offers { send Accept to w } }
      plan GiveUp on Award when size(offers) == 0 {}
    }";

#[track_caller]
fn outcome(text: &str) -> Outcome {
    let outcomes = Engine::new().compare(&crate::read(text), &Settings::default(), &subsets::none_and_each_alone());
    outcomes.unwrap_or_else(|why| panic!("{why}\n{text}")).expect("the interpreter has an answer").remove(0)
}

/// The number of passing runs, or else each fault with its shortest run.
#[track_caller]
fn answer(text: &str) -> String {
    let outcome = outcome(text);
    assert_ne!(outcome.verdict(), Verdict::Error, "{:?}", outcome.errors);
    let faults = outcome.faults.iter().map(|fault| {
        let names = fault.run.iter().map(|step| step.event.name.as_str());
        Vec::from_iter([fault.kind.name()].into_iter().chain(names)).join(" ")
    });
    match &outcome.counts {
        Some(counts) if outcome.faults.is_empty() => counts.passing.to_string(),
        _ => Vec::from_iter(faults).join(", "),
    }
}

/// The boss has these members, and two workers answer `Ask` with `Reply`. The scenario's capitals are actions.
#[track_caller]
fn acts(scenario: &str, members: &str) -> String {
    let step = |it: char| if it.is_uppercase() { format!(" action {it} ") } else { it.to_string() };
    answer(&format!(
        "scenario S once {{ {} }}
         agent Worker[2] {{ plan Answer on Ask {{ send Reply to Boss }} }}
         agent Boss {{ var ok: bool  var n: 0..2  var peer: Worker  var team: set of Worker  {members} }}",
        scenario.chars().map(step).collect::<String>()
    ))
}

/// As `acts`, but with a protocol. A worker that is asked also waves.
#[track_caller]
fn talks(protocol: &str, start: &str) -> String {
    answer(&format!(
        "protocol P {{ {protocol} }}  actor World
         agent Worker[3] {{ plan Answer on Ask {{ act Wave  send Reply to Boss }} }}
         agent Boss {{ var peer: Worker  var team: set of Worker  start {{ {start} }} }}"
    ))
}

#[test]
fn an_entry_is_not_moved_to_a_choice_that_a_start_block_races_with() {
    let plans = "plan Top on Go { post Goal }  plan Early on Goal when not ok { act A  act B }  plan Late on Goal when ok { act A }";
    assert_eq!(acts("AB", plans), "1");
    assert_eq!(acts("AB", &format!("start {{ set ok = true }} {plans}")), "too_short A");
}

#[test]
fn an_event_with_only_a_failure_plan_is_no_entry() {
    assert_eq!(acts("A", "plan Do on Goal when not ok { act A }  plan Rescue on failed Other { achieve Goal }"), "1");
}

#[test]
fn a_failure_plan_that_nothing_can_start_is_not_in_the_plan_graph() {
    let rescue = "start { post Other }  plan Rescue on failed Other { loop { act A } }";
    let outcome = outcome(&format!("scenario S {{ action A }} agent X {{ {rescue}  plan Do on Go {{ act A }} }}"));
    assert_eq!((outcome.verdict(), outcome.repeated), (Verdict::Pass, false));
    assert_eq!(outcome.counts.unwrap().passing.to_string(), "1");
}

#[test]
fn a_failure_plan_alone_takes_no_percept() {
    let design = "scenario S { percept Go } agent X { plan Rescue on failed Go {} }";
    assert_eq!(answer(design), "missing Go");
    assert_eq!(answer(&design.replace("plan", "plan Try on Go { fail }  plan")), "1");
}

#[test]
fn an_entry_is_not_moved_past_what_it_shares_with_another() {
    let both = "par { A } and { B }";
    let choice = "plan Top on Go { post Goal }  plan Early on Goal when not ok { act A }  plan Late on Goal when ok {}";
    assert_eq!(acts(both, &format!("{choice}  plan Other on Bell {{ act B }}")), "2");
    assert_eq!(acts(both, &format!("{choice}  plan Other on Bell {{ set ok = true  act B }}")), "too_short B");
    let test = "plan Top on Go { set ok = true  post Goal }  plan Do on Goal { act A }
                plan Other on Bell { if not ok { act B } }";
    assert_eq!(acts(both, test), "too_short A");
    assert_eq!(acts(both, &test.replace("if not ok { act B }", "wait until ok  act B")), "2");
}

#[test]
fn an_entry_is_not_moved_below_what_never_runs() {
    let verdict = |top: &str| {
        let design = format!(
            "scenario S {{ action A }}
             agent X {{ var ok: bool  plan Top on Go {top}  plan Do on Goal {{ act A }}  plan Lost on Lose {{ fail }} }}"
        );
        let outcome = Job::text("design.mas", &design).run().unwrap().outcomes.remove(0);
        (outcome.verdict(), outcome.entries.concat())
    };
    let stops = ["fail", "wait until ok", "achieve Lose", "par { fail } and {}", "alt { fail } or { achieve Lose }"];
    let bodies = stops.map(|stop| format!("{{ {stop}  post Goal }}"));
    for top in bodies.iter().map(String::as_str).chain(["when ok { post Goal }", "{ if false { post Goal } }"]) {
        assert_eq!(verdict(top), (Verdict::Fail, "X.Go".to_owned()), "{top}");
    }
    for pass in ["opt { fail }", "if ok { fail }", "if any { fail }", "loop 0..2 { fail }", "achieve Nothing"] {
        assert_eq!(verdict(&format!("{{ {pass}  post Goal }}")), (Verdict::Pass, "X.Goal".to_owned()), "{pass}");
    }
}

#[test]
fn an_entry_is_not_moved_below_the_failure_of_what_cannot_fail() {
    let verdict = |attempt: &str| {
        let design = format!(
            "scenario S {{ action A }}
             agent X {{ plan Try on Go {{ {attempt} }}  plan Mend on failed Go {{ post Goal }}  plan Do on Goal {{ act A }} }}"
        );
        Job::text("design.mas", &design).run().unwrap().outcomes.remove(0).verdict()
    };
    assert_eq!(["", "fail"].map(verdict), [Verdict::Fail, Verdict::Pass]);
}

#[test]
fn what_a_plan_posts_is_no_entry_of_an_instance_that_nobody_sends_to() {
    let design = |plans: &str| {
        format!(
            "scenario S once {{ action A }}  agent Boss {{ start {{ send Ask to Worker[2] }} }}
             agent Worker[2] {{ plan Do on Goal {{ act A }}  {plans} }}"
        )
    };
    assert_eq!(answer(&design("plan Tell on Ask { send Reply to sender  post Goal }")), "1");
    for delivery in ["post Goal", "send Goal to self"] {
        let mended = format!("plan Tell on Ask {{ send Reply to sender }}  plan Mend on failed Ask {{ {delivery} }}");
        assert_eq!(answer(&design(&mended)), "too_short", "{delivery}");
    }
}

#[test]
fn dead_code_that_leads_to_an_entry_opens_no_run() {
    let design = "scenario S { par { action A } and { action B } }
        agent X { plan Off on Test { if false { post Goal } }  plan Top on Go { post Goal }
                  plan Do on Goal { act A }  plan Other on Bell { act B } }";
    let outcome = Job::text("design.mas", design).run().unwrap().outcomes.remove(0);
    assert_eq!((outcome.verdict(), outcome.entries.join(" ")), (Verdict::Pass, "X.Goal X.Bell".to_owned()));
}

#[test]
fn idle_work_that_reads_a_variable_piles_nothing_up() {
    let design = "scenario S once { action A loop { percept Bell } }
        agent X { var ok: bool  start { if not ok { act A } }  start { forever { wait Bell  wait until ok } } }";
    let mut settings = Settings::default();
    settings.reduce = plancheck::Reductions::none();
    assert_eq!(Job::text("design.mas", design).settings(settings).run().unwrap().outcomes[0].verdict(), Verdict::Pass);
}

#[test]
fn the_contract_net_has_its_closed_form() {
    assert_eq!(answer(CONTRACT_NET), "30");
    for n in 1..=5u32 {
        let orders = (1..=2 * n).map(BigUint::from).product::<BigUint>() >> n;
        let text = CONTRACT_NET.replace("Bidders = 2", &format!("Bidders = {n}"));
        let outcome = Job::text("net.mas", &text).run().unwrap().outcomes.remove(0);
        assert_eq!(outcome.verdict(), Verdict::Pass);
        assert_eq!(outcome.counts.unwrap().passing.to_string(), (orders * ((n << (n - 1)) + 1)).to_string());
    }
}

#[test]
fn each_is_a_par_and_some_an_alt() {
    assert_eq!(talks("each w: Worker { Boss -> w: Ask }", "each w: Worker { send Ask to w }"), "6");
    assert_eq!(talks("some w: Worker { Boss -> w: Ask }", "send Ask to Worker"), "3");
    assert_eq!(
        talks("each w: Worker { Boss -> w: Ask }", "some w: Worker { send Ask to w }"),
        ["too_short Ask"; 3].join(", ")
    );
    let others = "some w: Worker { Boss -> w: Ask  each v: Worker except w { Boss -> v: Tell } }";
    assert_eq!(talks(others, "some w: Worker { send Ask to w  each v: Worker except w { send Tell to v } }"), "6");
}

#[test]
fn a_copy_with_no_token_is_no_flow() {
    let flows = |steps: &str| {
        let text = format!("scenario S {{ {steps} }} agent W[2] {{}} agent Boss {{ start {{ act A  act A }} }}");
        outcome(&text).coverage.expect("it passes").total
    };
    assert_eq!(flows("each w: W { opt { action A } }"), 1);
    assert_eq!(flows("loop 0..2 { opt { action A } }"), 1);
    assert_eq!(flows("each w: W { action A } opt { action B }"), 2);
    assert_eq!(flows("some w: W { action A action A } opt { action B }"), 2);
    assert_eq!(flows("loop 0..2 { action A } opt { action B }"), 2);
}

#[test]
fn a_bare_type_is_bound_to_one_instance() {
    assert_eq!(talks("Boss -> Worker: Ask  Worker -> World: Wave", "send Ask to Worker"), "1");
    assert_eq!(talks("Boss -> Worker[2]: Ask  Worker[2] -> Boss: Reply", "send Ask to Worker[2]"), "1");
}

#[test]
fn a_set_is_read_as_the_block_begins() {
    assert_eq!(acts("A A", "start { set team = all Worker  each w in team { set team = {}  act A } }"), "1");
    assert_eq!(acts("A B", "start { act A  each w in team { act A }  act B }"), "1");
    assert_eq!(acts("A B", "start { act A  some w in team { act A }  act B }"), "too_short A");
}

#[test]
fn a_wait_takes_only_the_delivery_of_its_party() {
    let asks = "act A  send Ask to Worker[1]";
    assert_eq!(acts("A B", &format!("start {{ {asks}  wait Reply from Worker[1]  act B }}")), "1");
    assert_eq!(acts("A B", &format!("start {{ {asks}  wait Reply from Worker  act B }}")), "1");
    assert_eq!(acts("A B", &format!("start {{ {asks}  wait Reply from Worker[2]  act B }}")), "too_short A");
    assert_eq!(acts("A B", &format!("start {{ {asks}  wait Reply from peer  act B }}")), "too_short A");
}

#[test]
fn a_post_hands_its_sender_on() {
    let plans = "plan Hear on Reply { post Note }  plan Keep on Note { set peer = sender }";
    assert_eq!(
        acts("A", &format!("start {{ send Ask to Worker[2]  wait until peer == Worker[2]  act A }} {plans}")),
        "1"
    );
}

#[test]
fn a_loop_keeps_to_its_bounds() {
    assert_eq!(acts("A loop 0..3 { B }", "start { act A  loop 1..3 { act B } }"), "3");
    assert_eq!(acts("loop 1..2 { A }", "start { loop 1..3 { act A } }"), "too_long A A A");
    assert_eq!(acts("loop 2..3 { A }", "start { loop 1..3 { act A } }"), "too_short A");
}

#[test]
fn the_end_of_a_round_is_the_end_of_its_block() {
    let start = "start { act A  post Yes  loop 1..1 { opt { wait Yes  post Next } }  wait Next  act B }";
    assert_eq!(acts("A B", start), "too_short A");
}

#[test]
fn conditions_read_the_variables() {
    assert_eq!(acts("A", "start { set n = 2  if n > 1 { act A } else { act B } }"), "1");
    assert_eq!(acts("alt { A } or { B }", "start { if any { act A } else { act B } }"), "2");
    assert_eq!(acts("A B", "start { wait until ok  act B }  start { act A  set ok = true }"), "1");
}

#[test]
fn a_context_is_tested_as_the_event_is_delivered() {
    let plans = "plan Early on G when not ok { act A }  plan Late on G when ok { act B }";
    assert_eq!(acts("A opt { B }", &format!("start {{ post G  set ok = true }} {plans}")), "1");
}

#[test]
fn a_failed_plan_gives_way_to_an_untried_candidate() {
    let plans = "plan First on G { act A  set ok = true  fail }  plan Second on G when ok { act B }";
    assert_eq!(acts("A B C", &format!("start {{ achieve G  act C }} {plans}")), "1");
    let failing = "plan One on G { act A  fail }  plan Other on G { act B  fail }";
    assert_eq!(acts("par { A } and { B } opt { C }", &format!("start {{ achieve G  act C }} {failing}")), "2");
}

#[test]
fn a_failure_plan_stands_in_for_the_goal() {
    let start = "start { achieve G  act C }  plan Mend on failed G { act B }";
    assert_eq!(acts("A B C", &format!("{start}  plan Try on G {{ act A  fail }}")), "1");
    assert_eq!(acts("B C", &format!("{start}  plan Try on G when ok {{}}")), "1");
    assert_eq!(acts("C opt { B }", start), "1");
}

#[test]
fn a_failure_ends_the_other_regions_but_not_what_they_have_posted() {
    let plans = "plan Mend on failed G { set ok = true }  plan Late on H { wait until ok  act B }  start { achieve G }";
    let design = |verb| format!("{plans}  plan Try on G {{ par {{ {verb} H }} and {{ act A  fail }} }}");
    assert_eq!(acts("A opt { B }", &design("achieve")), "1");
    assert_eq!(acts("A opt { B }", &design("post")), "2");
}

#[test]
fn a_choice_of_waits_passes_over_a_some_of_nothing() {
    let start = "start { act A  post Close  alt { some w in team { wait Reply from w } } or { wait Close }  act B }";
    assert_eq!(acts("A B", start), "1");
    assert_eq!(acts("A B", "start { act A  some w in team { wait Reply from w }  act B }"), "too_short A");
}

#[test]
fn a_value_that_leaves_its_type_is_a_fault() {
    assert_eq!(acts("loop { A }", "start { loop { act A  set n = n + 1 } }"), "range A A A");
    assert_eq!(acts("A", "start { act A  send Ask to peer }"), "range A");
    assert_eq!(acts("A", "start { act A  post G }  plan Divide on G { if 1 / n > 0 {} }"), "range A");
}

#[test]
fn bad_input_is_explained() {
    let mistakes = [
        ("start { send Ask to sender }", "no `sender` here"),
        ("start { post G }  plan P on G { send Ask to sender }", "`G` can come with no `send`"),
        ("start { set n = true }", "number"),
        ("start { if n { act A } }", "number"),
        ("start { set m = 1 }", "`m`"),
        ("start { each w: Wroker { act A } }", "`Worker`"),
        ("start { each w in n { act A } }", "a set of agents"),
        ("start { each n: Worker { act A } }", "already a variable"),
        ("start { some w: Worker { set w = none } }", "cannot be set"),
        ("start { send Ask to n }", "one agent"),
        ("start { loop 3..2 { act A } }", "at least 3"),
        ("start { loop 1..1000000000 { act A } }", "at most 1000"),
    ];
    for (members, words) in mistakes {
        let text = format!("scenario S {{ action A }} agent Worker[2] {{}} agent Boss {{ var n: 0..2 {members} }}");
        let errors = match Job::text("bad.mas", &text).run() {
            Ok(report) => format!("{:?}", report.outcomes[0].errors),
            Err(bad) => format!("{bad:?}"),
        };
        assert!(errors.contains(words), "{members}: {errors}");
    }
}
