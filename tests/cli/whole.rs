//! All references at once: unspecified behaviour, severities and `--together`. Also the other commands on instances.

use crate::*;

const EXTRAS: &str = "
    goal Audit = and Count, Weigh
    agent Seller {
      plan Gossip on Order { send Invoice to Buyer; send Goods to Buyer; send Rumour to Buyer; post Note }
      plan Record on Note { act Log; act Log; achieve Count; achieve Tidy }
      plan Never on Nothing { act Unreachable }
    }
";

const DEADLOCK: &str = "system Stuck { task A { state S { receive M from B -> S } } task B { end state T {} } }\n";

fn dataset(name: &str) -> String {
    fs::read_to_string(format!("datasets/{name}.mas")).unwrap()
}

fn report(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap()
}

/// The last name in each message of this kind.
fn names(messages: &Value, kind: &str) -> Vec<String> {
    let messages = messages.as_array().unwrap().iter().filter(|it| it["kind"] == kind);
    messages.map(|it| it["message"].as_str().unwrap().rsplit('`').nth(1).unwrap().to_owned()).collect()
}

/// The check of A and B side by side, which every engine must agree on. Each of them must pass alone.
fn together(design: &str) -> Value {
    let answers = ["", "--engine graph --reduce none", "--engine graph --threads 2"].map(|flags| {
        let mut checks = check(design, &format!("--together A,B --format json --no-fixes {flags}")).checks();
        let mut last = checks.pop().unwrap();
        assert!(checks.iter().all(|it| it["verdict"] == "pass"), "{checks:#?}");
        last["stats"] = Value::Null;
        last
    });
    assert!(answers.iter().all(|it| *it == answers[0]), "{answers:#?}");
    answers[0].clone()
}

#[test]
fn what_no_reference_names_is_told_once() {
    let design = passing() + EXTRAS;
    let run = check(&design, "--format json");
    assert_eq!(run.status, 0);
    assert_eq!(names(&report(&run)["warnings"], "unspecified"), ["Log", "Count"]);
    assert_eq!(names(&run.checks()[0]["warnings"], "unnamed_message"), ["Rumour"]);
    assert_eq!(report(&check(&design, "--format json --only Sale"))["warnings"], Value::Array(Vec::new()));
    for format in ["text", "html", "sarif", "junit"] {
        check(&design, &format!("--format {format}")).shows("which no protocol or scenario names");
    }
}

#[test]
fn what_no_run_reaches_is_not_unspecified() {
    let design = "scenario S { percept Go; action Answer }
        agent X { var late: bool
          plan Prompt on Go when not late { act Answer; if late { act Apologise } else { act Log } }
          plan Slow on Go when late { act Answer; act Refund } }";
    let warnings = &report(&check(design, "--format json"))["warnings"];
    assert_eq!(names(warnings, "unspecified"), ["Log"]);
    assert_eq!(names(warnings, "dead_plan"), ["Slow"]);
}

#[test]
fn a_denied_warning_fails_in_every_format() {
    let design = passing() + EXTRAS;
    let run = check(&design, "--format json --deny unspecified --allow unspecified:log");
    assert_eq!((run.status, &run.checks()[0]["verdict"]), (1, &"pass".into()));
    assert_eq!(names(&report(&run)["faults"], "unspecified"), ["Rumour", "Count"]);
    let run = check(&design, "--format json --deny unnamed_message:Sale");
    assert_eq!((run.status, &run.checks()[0]["faults"][0]["kind"]), (1, &"unnamed_message".into()));
    let marks =
        [("text", "fault[un"), ("html", "Denied, un"), ("sarif", "\"level\": \"error\""), ("junit", "<failure")];
    for (format, mark) in marks {
        for kind in ["unspecified", "unnamed_message"] {
            check(&design, &format!("--format {format} --deny {kind}")).shows(mark);
        }
    }
}

#[test]
fn an_allowed_fault_is_still_shown_and_counted() {
    let run = check(&failing(), "--format json --allow wrong_order");
    let found = &run.checks()[0];
    assert_eq!((run.status, &found["failing"], &found["warnings"][0]["kind"]), (0, &"1".into(), &"wrong_order".into()));
    assert_eq!(found["allowed"][0]["run"], serde_json::json!(["Order", "Goods"]));
    for format in ["text", "html", "sarif", "junit"] {
        check(&failing(), &format!("--format {format} --allow wrong_order")).shows("comes out of turn");
    }
    for (name, status) in [("Sale", 0), ("Goods", 0), ("Sell", 0), ("Invoice", 1)] {
        assert_eq!(check(&failing(), &format!("--allow wrong_order:{name}")).status, status, "{name}");
    }
    assert_eq!([check(DEADLOCK, "").status, check(DEADLOCK, "--allow deadlock:Stuck").status], [1, 0]);
}

#[test]
fn allowing_never_passes_a_search_that_was_cut_short() {
    assert_eq!(check(&failing(), "--allow wrong_order --first-fault").status, 3);
    assert_eq!(check(DEADLOCK, "--allow deadlock --first-fault").status, 3);
}

#[test]
fn the_file_can_allow_and_a_flag_can_overrule_it() {
    let design = failing() + "allow wrong_order: Goods of Sale\n";
    assert_eq!([check(&design, "").status, check(&design, "--deny wrong_order").status], [0, 0]);
    assert_eq!(check(&(failing() + "allow wrong_order\n"), "--deny wrong_order").status, 1);
    check(&(failing() + "allow wrong_order of Sail"), "").is_refused_with("no check is called `Sail`");
    check(&failing(), "--allow wrong_ordre").is_refused_with("did you mean `wrong_order`?");
    check(&failing(), "--deny uncovered:Invoise").is_refused_with("did you mean `Invoice`?");
}

#[test]
fn a_stop_ends_only_its_own_conversation() {
    let found = together(
        "actor W
         protocol A { par { X -> W: A1; opt { stop } } and { X -> W: A2 } }
         scenario B { opt { stop }; action B1; action B2 }
         agent X { plan P on Go { act A1; opt { act A2 } } }
         agent Y { plan Q on Begin { act B1; act B2 } }",
    );
    // One or two steps, interleaved with two.
    assert_eq!((&found["verdict"], &found["passing"]), (&"pass".into(), &(3 + 6).to_string().into()));
}

#[test]
fn each_conversation_opens_and_repeats_in_its_own_way() {
    let design = "actor W
        protocol A { X -> W: A1 }
        protocol B { W -> Y: Ask; Y -> W: Tell }
        agent X { plan P on Go { act A1 } }
        agent Y { plan Q on Ask { act Tell } }";
    assert_eq!(together(design)["passing"], "3");
    assert_eq!(together(&design.replace("{ act A1 }", "{ loop { act A1 } }"))["passing"], "infinite");
}

#[test]
fn a_conversation_need_not_begin_if_it_need_not_alone() {
    let design = "scenario A { action A1 } scenario B { action B1 }
        agent X { plan P on GoA { act A1 } plan Q on GoB { opt { act B1 } } }";
    assert_eq!(together(design)["passing"], "3");
    let shut_out = "scenario A { action A1 } scenario B { action B1 }
        agent X { var busy: bool  plan P on GoA { set busy = true; act A1 } plan Q on GoB { if not busy { act B1 } } }";
    assert_eq!(together(shut_out)["faults"][0]["lacks"], "B1");
}

#[test]
fn a_conversation_opens_from_outside_or_by_an_entry_and_not_both() {
    let design = |steps: &str| {
        format!("scenario A {{ action A1 }} scenario B {{ {steps} }}")
            + "agent X { plan P on GoA { act A1 } plan Q on GoB { act Offer } plan R on Ask {} }"
    };
    // `A1` goes before, between or after the tokens of each run of `B`.
    let cases = [("alt { percept Ask } or { action Offer }", 2 + 2), ("opt { action Offer } percept Ask", 2 + 3)];
    for (steps, runs) in cases {
        assert_eq!(together(&design(steps))["passing"], runs.to_string(), "{steps}");
    }
    assert_eq!(together(&design("opt { action Offer } loop { percept Ask }"))["verdict"], "pass");

    let shared = design(cases[1].0).replace("action A1", "action A1 percept Ask");
    check(&shared, "--together A,B").shows("two conversations name `Ask`");
}

#[test]
fn a_complete_conversation_that_could_go_on_excuses_no_other_that_is_stuck() {
    let design = |steps: &str| {
        format!("scenario A {{ action Look; action Go }} scenario B {steps}")
            + "agent X { var locked: bool
                 plan P on GoA { act Look; wait until not locked; act Go }
                 plan Q on Lock { set locked = true }
                 plan R on Free { set locked = false } }"
    };
    for steps in ["repeats { percept Lock }", "{ loop { percept Lock } }", "{ percept Lock; opt { percept Free } }"] {
        for flags in ["", "--reduce none", "--reduce order --counts never"] {
            let checks = check(&design(steps), &format!("--together A,B --format json {flags}")).checks();
            assert_eq!(Vec::from_iter(checks.iter().map(|it| &it["verdict"])), ["pass", "pass", "fail"], "{steps}");
            assert_eq!(Vec::from_iter(checks[2]["faults"].as_array().unwrap().iter().map(|it| &it["lacks"])), ["Go"]);
        }
    }
    let frees = design("repeats { percept Lock; action Locked; percept Free; action Freed }")
        .replace("= true", "= true; act Locked")
        .replace("= false", "= false; act Freed");
    assert_eq!(together(&frees)["verdict"], "pass");
}

#[test]
fn a_conversation_that_goes_on_for_ever_hides_no_other_that_is_stuck() {
    let design = |beside: &str| {
        "scenario A { action Ask; action Use } scenario B { loop { action Tick } }
         agent X { plan P on GoA { act Ask; post Reply; wait Reply; act Use } plan Q on GoB { BESIDE } }"
            .replace("BESIDE", beside)
    };
    assert_eq!(together(&design("forever { act Tick }"))["verdict"], "pass");
    // In the first, no token shows the theft.
    let thieves = ["par { wait Reply } and { forever { act Tick } }", "forever { act Tick; opt { wait Reply } }"];
    for (thief, run) in thieves.into_iter().zip([1, 2]) {
        let found = together(&design(thief));
        let [fault] = &found["faults"].as_array().unwrap()[..] else { panic!("{found:#}") };
        assert_eq!((&found["verdict"], &fault["kind"]), (&"fail".into(), &"never_ends".into()));
        assert_eq!(fault["run"].as_array().unwrap().len(), run, "{thief}");
        check(&design(thief), "--together A,B").shows("`A` can be kept from ever completing");
    }
}

#[test]
fn an_allowed_deviation_hides_no_conversation_that_is_stuck() {
    let design = |theft: &str| {
        format!(
            "scenario A {{ action Ask; action Use }} scenario B {{ loop {{ action Tick }} }}
             agent X {{ plan P on GoA {{ opt {{ act Use }} act Ask; post Reply; wait Reply; act Use }}
                        plan Q on GoB {{ forever {{ act Tick; {theft} }} }} }}"
        )
    };
    for flags in ["", "--reduce none"] {
        let flags = format!("--together A,B --only A+B --allow wrong_order --no-fixes {flags}");
        assert_eq!(check(&design(""), &flags).status, 0);
        check(&design("opt { wait Reply }"), &flags).shows("`A` can be kept from ever completing");
    }
}

#[test]
fn going_round_for_ever_is_a_fault_only_if_another_conversation_brings_it_about() {
    let design = |poll: &str, lock: &str| {
        "scenario A once { loop { action Poll } action Done } scenario B { action Lock }
         agent X { var locked: bool
           plan P on GoA { act Poll; POLL }
           plan R on Again { if locked { act Poll; post Again } else { act Done } }
           plan Q on GoB { act Lock; LOCK } }"
            .replace("POLL", poll)
            .replace("LOCK", lock)
    };
    assert_eq!(together(&design("post Again", "opt { set locked = true }"))["faults"][0]["kind"], "never_ends");
    let endless = together(&design("alt { loop { act Poll } act Done } or { forever { act Poll } }", ""));
    assert_eq!(endless["verdict"], "pass");
    assert!(endless["warnings"].as_array().unwrap().iter().any(|it| it["kind"] == "endless"));
}

#[test]
fn a_conversation_that_never_falls_silent_fails_beside_one_that_is_repeated() {
    let verdicts = |polls: &str, beside: &str| {
        let design = format!(
            "scenario A once {{ loop {{ action Poll }} }} scenario B repeats {{ action Tick }}
             agent X {{ var locked: bool  plan P on GoA {{ {polls} }}  plan Q on GoB {{ {beside} forever {{ act Tick }} }}
               plan R on Again {{ act Poll; if locked {{ post Again }} }} }}"
        );
        let checks = check(&design, "--together A,B --format json --no-fixes").checks();
        Vec::from_iter(checks.iter().map(|it| it["faults"][0]["kind"].as_str().unwrap_or("none"))).join(" ")
    };
    assert_eq!(verdicts("forever { act Poll }", ""), "never_ends none never_ends");
    assert_eq!(verdicts("post Again", "set locked = true"), "none none never_ends");
    for polls in ["loop { act Poll }", "alt { loop { act Poll } } or { forever { act Poll } }"] {
        assert_eq!(verdicts(polls, "set locked = true"), "none none none", "{polls}");
    }
}

#[test]
fn hidden_steps_that_commute_are_not_tried_in_every_order_for_a_stuck_conversation() {
    let each = |text: &str, between| Vec::from_iter((0..24).map(|at| text.replace('#', &at.to_string()))).join(between);
    let design = format!(
        "scenario A {{ action Ask; action Use }} scenario B repeats {{ action Tick }}
         agent X {{ {} start {{ act Ask; par {}; if {} {{ act Use }} }} }} agent Y {{ start {{ forever {{ act Tick }} }} }}",
        each("var v#: bool", " "),
        each("{ set v# = true }", " and "),
        each("v#", " and "),
    );
    assert_eq!(check(&design, "--together A,B --max-states 200").status, 0);
}

#[test]
fn a_denied_failure_that_is_not_ruled_out_gives_no_pass() {
    let design = |width: usize| {
        let sets = Vec::from_iter((0..width).map(|at| format!("{{ set v{at} = true }}"))).join(" and ");
        let (variables, all): (String, String) =
            (0..width).map(|at| (format!("var v{at}: bool "), format!("v{at} and "))).unzip();
        format!(
            "scenario S {{ action A }} agent X {{ {variables} start {{ act A; par {sets}; if not ({all} true) {{ fail }} }} }}"
        )
    };
    assert_eq!([2, 14].map(|width| check(&design(width), "--deny unhandled_failure").status), [0, 3]);
    assert_eq!(check(&design(14), "").status, 0);
}

#[test]
fn a_conversation_that_begins_alone_must_begin_beside_others() {
    for steps in ["alt { percept Ask } or { action Offer }", "opt { action Offer }", "opt { stop } action Offer"] {
        let design = format!("scenario A {{ action A1 }} scenario B {{ {steps} }}")
            + "agent X { var busy: bool  plan P on GoA { set busy = true; act A1 }
                 plan Q on GoB { if not busy { act Offer } } plan R on Ask {} }";
        assert_eq!(together(&design)["by_kind"]["too_short"], "1", "{steps}");
        assert_eq!(together(&design.replace("= true", "= false"))["verdict"], "pass", "{steps}");
    }
    let unplanned = "scenario A { opt { goal G } } scenario B { action B1 } agent X { plan Q on GoB { act B1 } }";
    let checks = check(unplanned, "--together A,B --format json").checks();
    assert_eq!(Vec::from_iter(checks.iter().map(|it| &it["verdict"])), ["fail", "pass", "fail"]);
}

#[test]
fn together_finds_a_stolen_reply_a_shared_belief_and_a_deadlock() {
    let stolen = "actor W
        protocol A { C -> S: AskA; S -> C: Reply; C -> W: UseA }
        protocol B { C -> T: AskB; T -> C: Reply; C -> W: UseB }
        agent C { plan PA on GoA { send AskA to S; wait Reply; act UseA } plan PB on GoB { send AskB to T; wait Reply; act UseB } }
        agent S { plan R on AskA { send Reply to C } }
        agent T { plan R on AskB { send Reply to C } }";
    assert_eq!(together(stolen)["faults"][0]["kind"], "wrong_order");
    let mended = stolen
        .replace("Reply; act UseA", "Reply from S; act UseA")
        .replace("Reply; act UseB", "Reply from T; act UseB");
    assert_eq!(together(&mended)["passing"], "20");

    let shared = "scenario A { action Look; action Go } scenario B { action Lock }
        agent X { var locked: bool
          plan P on GoA { act Look; if not locked { act Go } }
          plan Q on GoB { act Lock; set locked = true } }";
    assert_eq!(together(shared)["faults"][0]["lacks"], "Go");

    let circle = "scenario A { action A1; action A2 } scenario B { action B1; action B2 }
        agent X { plan P on GoA { act A1; wait FromB; post FromA; act A2 }
                  plan Q on GoB { act B1; wait FromA; post FromB; act B2 } }";
    assert_eq!(together(circle)["by_kind"]["too_short"], "2");
}

#[test]
fn together_refuses_what_it_cannot_run() {
    let design = passing() + "scenario Pay { goal Invoice }\n" + DEADLOCK;
    check(&design, "--together Sale").is_refused_with("at least two");
    check(&design, "--together Sale,sale").is_refused_with("twice");
    check(&design, "--together Sale,Stuck").is_refused_with("is a system");
    check(&design, "--together Sale,Payy").is_refused_with("did you mean `Pay`?");
    check(&design, "--together Sale,Pay").shows("both name `Invoice`");
}

#[test]
fn the_faulty_warehouse_fails_only_together() {
    let project = Project::new(&[("good.mas", &dataset("warehouse")), ("bad.mas", &dataset("warehouse-faulty"))]);
    let status = |command: &str| project.run(&format!("{command} --together Picking,Restocking")).status;
    assert_eq!([status("check good.mas"), project.run("check bad.mas").status], [0, 0]);
    for flags in ["--engine stream", "--checkpoint saved", "--checkpoint saved", "-o a.html -o a.sarif -o a.xml"] {
        assert_eq!(status(&format!("check bad.mas --no-fixes {flags}")), 1, "{flags}");
    }
}

#[test]
fn fixes_speak_to_instances_as_the_plans_do() {
    let right = dataset("contract-net-plans").replace("Bidders = 3", "Bidders = 2");
    let slips = [
        ("{ send Done to sender }", "{}", "send Done to Manager"),
        ("send Call to b", "send Call to Bidder", "send Call to b"),
        ("send Done to sender", "send Dome to sender", "send Done to sender"),
    ];
    for (old, new, mended) in slips {
        let run = Project::new(&[("a.mas", &right.replace(old, new))]).run("fix a.mas");
        assert!(run.stdout.lines().any(|line| line.starts_with('+') && line.contains(mended)), "{run:?}");
    }
}

#[test]
fn pictures_have_the_heads_of_blocks_and_each_plan_once() {
    let project = Project::new(&[("a.mas", &dataset("sealed-auction"))]);
    let sequence = project.run("draw a.mas --view sequence");
    ["b: Bidder", "0..Retries"].iter().for_each(|head| sequence.shows(head));
    let plans = project.run("draw a.mas --view plans --format dot");
    ["Bidder[1..2]", "on failed Settle", "when size(bids)"].iter().for_each(|text| plans.shows(text));
    assert_eq!(plans.stdout.matches("AwaitGoods").count(), 1);
}

#[test]
fn a_range_fault_hides_no_run_that_stops_beside_it() {
    let design = "actor E protocol P { M -> E: A  M -> E: B }
        agent M { var n: 0..1 start { alt { act A set n = n + 2 act B } or { act A } } }";
    for reductions in ["", " --reduce none"] {
        let run = Project::new(&[("a.mas", design)]).run(&format!("check a.mas{reductions}"));
        ["fault[range]", "fault[too_short]"].iter().for_each(|fault| run.shows(fault));
    }
}

#[test]
fn a_verdict_on_a_protocol_names_the_constants_it_holds_for() {
    let project = Project::new(&[("a.mas", &dataset("contract-net-plans"))]);
    project.run("check a.mas --set Bidders=2").shows("Bidders = 2; covers");
}

#[test]
fn the_sender_can_be_an_agent_of_another_type_than_it_is_compared_with() {
    let design = "actor E protocol P { A -> M: Hi  M -> E: Yes  M -> B: Go  B -> M: Hi  M -> E: No }
        agent A { start { send Hi to M } }
        agent B { plan Greet on Go { send Hi to M } }
        agent M {
          plan Known on Hi when sender == A { act Yes send Go to B }
          plan Other on Hi when sender != A { act No }
        }";
    Project::new(&[("a.mas", design)]).run("check a.mas").shows("pass: protocol `P`");
}

#[test]
fn a_fault_that_is_allowed_hides_none_on_its_line() {
    let task = |name| format!("task {name} {{ end state S {{ assert false -> S }} }}");
    let design = format!("system Both {{ {} {} }}", task("Ann"), task("Bob"));
    let flags = ["--allow assertion:Ann", "--allow assertion:Bob", "--allow assertion"];
    assert_eq!(flags.map(|flags| check(&design, flags).status), [1, 1, 0]);
}

#[test]
fn a_denial_that_only_would_switch_off_is_refused() {
    let design = "scenario S { action A }  agent X { start { act A } plan Dead on Never { } }";
    assert_eq!(check(design, "--deny dead_plan").status, 1);
    for kind in ["dead_plan", "unspecified"] {
        let run = check(design, &format!("--only S --deny {kind}"));
        assert!(run.status == 2 && run.stderr.contains("`--only` leaves out"), "{run:?}");
    }
}
