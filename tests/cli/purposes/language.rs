//! What environments and purposes mean, and what is wrong with them.

use super::*;

fn in_kennel(relation: &str, states: &str, flags: &str) -> Value {
    only_check(&format!("{KENNEL} purpose P in Kennel is {relation} {{ {states} }}"), flags)
}

#[test]
fn the_school_has_the_papers_run_and_one_that_never_ends() {
    let run = check(SCHOOL, "--format json");
    let checks = run.checks();
    let witness = strings(&checks[0]["witness"]);
    assert_eq!((run.status, witness.len()), (1, 11));
    assert_eq!(witness[..3], ["commit", "emit Teacher.AssignHomework", "beginning C1.Homework"]);
    assert_eq!(witness[8..], ["stable C3.Homework", "stop Teacher.AssignHomework", "emit C1.DoHomework"]);
    assert_eq!(checks[1]["faults"][0]["kind"], "never_ends");
    assert_eq!(strings(&checks[1]["faults"][0]["cycle"]), ["commit"]);
}

#[test]
fn each_way_to_end_has_its_kind_and_its_run() {
    let checks = check(&[KENNEL, PURPOSES].concat(), "--format json").checks();
    let kinds = Vec::from_iter(checks.iter().map(|it| it["faults"][0]["kind"].as_str().unwrap_or("pass")));
    assert_eq!(kinds, ["pass", "reaches_success", "stuck", "never_ends", "pass", "unreachable"]);
    assert_eq!(strings(&checks[0]["witness"]), ["beginning Dog.Food", "commit", "stable Dog.Food", "emit Dog.Bark"]);
    assert_eq!(checks[1]["faults"][0]["run"], checks[0]["witness"]);
    assert_eq!(checks[2]["faults"][0]["message"], "a run is stuck in `R`, which does not allow `commit`");
    assert_eq!(checks[4]["witness_cycle"], checks[3]["faults"][0]["cycle"]);
    assert_eq!(strings(&checks[5]["faults"][0]["reached"]), ["Q"]);
}

#[test]
fn a_strong_run_has_no_event_that_could_have_ended_it_the_other_way() {
    let risky = "state Q { beginning Dog.Food -> failure; emit Dog.Bark -> success; any -> Q }";
    assert_eq!(in_kennel("feasible", risky, "")["verdict"], "pass");
    assert_eq!(in_kennel("strongly feasible", risky, "")["faults"][0]["kind"], "unreachable");
    assert_eq!(in_kennel("strongly refutable", risky, "")["verdict"], "pass");
    let detour =
        "state Q { beginning Dog.Food -> failure; beginning Dog.Bell -> R; emit Dog.Growl -> success; any -> Q }
                  state R { emit Dog.Bark -> success; other -> R }";
    let [weak, strong] = ["feasible", "strongly feasible"].map(|it| in_kennel(it, detour, "")["witness"].clone());
    assert_eq!((strings(&weak).len(), strings(&strong).len()), (4, 10));
}

#[test]
fn a_run_of_the_greatest_depth_counts_and_a_longer_one_is_cut() {
    let barks = "state Q { emit Dog.Bark -> success; other -> Q }";
    let verdicts = ["--depth 3", "--depth 4"].map(|flag| in_kennel("feasible", barks, flag)["verdict"].clone());
    assert_eq!(verdicts, ["inconclusive", "pass"]);
    assert_eq!(in_kennel("not refutable", barks, "--depth 4")["verdict"], "inconclusive");
    assert_eq!(in_kennel("not refutable", barks, "--max-states 4")["verdict"], "inconclusive");
    let stuck = in_kennel("certain", "state Q { beginning Dog.Food -> R } state R", "--depth 1");
    assert_eq!(stuck["faults"][0]["kind"], "stuck");
}

#[test]
fn an_ending_is_preferred_to_a_shorter_run_that_is_stuck() {
    let states = "state Q { beginning Dog.Bell -> R; emit Dog.Growl -> failure; other -> Q } state R";
    assert_eq!(in_kennel("certain", states, "")["faults"][0]["kind"], "reaches_failure");
    let first = in_kennel("certain", states, "--first-fault");
    assert_eq!((&first["faults"][0]["kind"], &first["partial"]), (&"stuck".into(), &true.into()));
}

#[test]
fn operations_and_repeats_are_written_out() {
    let design = "const N = 2
        environment E {
          member A senses S, T
          operation Both { begin A.S, A.T; tick; end A.S; end A.T; tick }
          behaviour { repeat N { do Both } }
        }
        agent A {}
        purpose Thrice in E is feasible {
          state Q0 { absent A.T -> Q1; other -> Q0 }  state Q1 { absent A.T -> Q2; other -> Q1 }
          state Q2 { absent A.T -> success; other -> Q2 }
        }";
    assert_eq!(["", "--set N=3"].map(|flag| check(design, flag).status), [1, 0]);
}

#[test]
fn mistakes_in_an_environment_are_named() {
    let cases = [
        ("behaviour { forever { opt { tick } } }", "this loop can go round without a `tick`"),
        ("operation Rest { repeat 0 { tick } } when A.X { loop { do Rest } }", "without a `tick`"),
        ("operation One { do Two } operation Two { tick; do One }", "the operation `One` does itself"),
        ("behaviour { do Nothing }", "no operation is called `Nothing`"),
        ("behaviour { begin A.Fod }", "did you mean `Food`?"),
        ("link A.Food -> A.Food", "no action of `A` is called `Food`"),
        ("member A", "the member `A` is declared twice"),
        ("member Stranger", "no agent is called `Stranger`"),
        ("behaviour { repeat 9999 { repeat 9999 {} } }", "more than 1000000 steps"),
    ];
    let purpose = "agent A {} purpose P in E is feasible { state Q { any -> success } }";
    for (part, message) in cases {
        has_error(
            &only_check(&format!("environment E {{ member A senses Food does X; {part} }} {purpose}"), ""),
            &[message],
        );
    }
    let chain = String::from_iter((0..5000).map(|at| format!("operation O{at} {{ do O{} }}\n", at + 1)));
    has_error(&only_check(&format!("environment E {{ {chain} operation O5000 {{}} }} {purpose}"), ""), &["500 levels"]);
}

#[test]
fn mistakes_in_a_purpose_are_named() {
    has_error(&in_kennel("feasible", "state Q { any -> Success }", ""), &["no state is called `Success`"]);
    has_error(&in_kennel("feasible", "state Q { any if 1 < 2 -> Q }", ""), &["no fact of a member"]);
    has_error(&in_kennel("feasible", "state Q { any if Dog.Fed -> Q }", ""), &["of the type `bool`"]);
    let refused = |purpose: &str, message| check(&format!("{KENNEL} purpose {purpose}"), "").is_refused_with(message);
    refused("P in Kenel is feasible { state Q }", "did you mean `Kennel`?");
    refused("P in Kennel is strongly certain { state Q }", "expected `feasible` or `refutable`");
    refused("P in Kennel is feasible {}", "has no state");
    refused("Kennel in Kennel is feasible { state Q }", "declared twice");
}

#[test]
fn the_new_words_are_still_names() {
    let design = "protocol purpose {\n environment -> member: tick\n }
        agent environment { start { send tick to member } }  agent member { plan purpose on tick {} }";
    assert_eq!(check(design, "").status, 0);
}

#[test]
fn a_fault_that_is_allowed_hides_no_other_kind() {
    let states = "state Q { emit Dog.Growl -> failure; emit Dog.Bark -> R; other -> Q } state R";
    let mut flags = String::new();
    for (allowed, kind) in ["reaches_failure", "stuck", "never_ends"].into_iter().enumerate() {
        let check = in_kennel("certain", states, &flags);
        assert_eq!((&check["faults"][0]["kind"], check["allowed"].as_array().unwrap().len()), (&kind.into(), allowed));
        flags += &format!(" --allow {kind}");
    }
    assert_eq!(in_kennel("certain", states, &flags)["verdict"], "pass");
}
