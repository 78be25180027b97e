//! Memory, time and states.

use std::process::Command;

use super::command::{Lab, Run, files, philosophers, signal, wait_for};

#[test]
fn a_search_goes_on_from_disk_and_leaves_nothing_there() {
    let lab = Lab::new();
    lab.write("large.pnml", &philosophers(13));
    for work in ["explore large.pnml", "check loops.mas --engine graph"] {
        let spilled = lab.run(&format!("{work} --memory 44MiB --spill scratch --threads 2"));
        assert_eq!(spilled.answer(), lab.run(work).answer());
        assert!(files(&lab.path("scratch")).is_empty());
    }
    let mut child = lab.start("explore endless.pnml --memory 44MiB --spill scratch --threads 2");
    let on_disk =
        std::iter::from_fn(|| wait_for(&mut child, "progress")).find(|it| it["disk"].as_u64() > Some(4 << 20));
    signal(&child, "KILL");
    child.wait().unwrap();
    assert!(on_disk.unwrap()["memory"].as_u64() < Some(55 << 20) && files(&lab.path("scratch")).is_empty());
}

#[test]
fn many_threads_do_not_use_up_a_small_budget() {
    let (lab, work) = (Lab::new(), "check loops.mas --engine graph");
    assert_eq!(lab.run(&format!("{work} --memory 44MiB --threads 64")).answer(), lab.run(work).answer());
}

#[test]
fn a_graph_that_is_too_large_to_walk_ends_only_its_own_check() {
    let lab = Lab::new();
    lab.write("small.mas", "actor Till protocol Small { Clerk -> Till: Ring } agent Clerk { start { act Ring } }");
    let report = lab.run("check pipeline.mas small.mas --engine stream --memory 48MiB").report();
    assert_eq!(report["checks"][0]["limit"]["help"], "`--memory SIZE` raises it");
    assert_eq!(report["checks"][1]["verdict"], "pass");
}

#[test]
fn a_limit_is_never_a_pass_and_names_its_flag() {
    let lab = Lab::new();
    let works = ["explore endless.pnml", "check endless.mas --engine graph", "check endless.mas --engine stream"];
    for work in works {
        lab.run(&format!("{work} --timeout 200ms")).is_cut_short(3, "`--timeout DURATION` raises it");
        lab.run(&format!("{work} --max-states 5000")).is_cut_short(3, "`--max-states N` raises it");
    }
    lab.write("three.pnml", &philosophers(3));
    lab.run("explore three.pnml --max-states 26").is_cut_short(3, "limit of 26 states");
    assert_eq!(lab.run("explore three.pnml --max-states 27").report()["states"], "27");
}

#[test]
fn the_time_limit_covers_reading() {
    let lab = Lab::new();
    assert!(Command::new("mkfifo").arg(lab.path("never.pnml")).status().unwrap().success());
    let run = lab.run("explore never.pnml --timeout 100ms");
    assert!(run.status == Some(3) && run.stderr.contains("before the input was read"), "{run:?}");
}

#[test]
fn a_fault_is_announced_at_once_and_outlives_a_limit() {
    let lab = Lab::new();
    let hasty = "agent Hasty { start { act Begin; act Left, Right } }  actor Desk
        protocol Haste { par { Hasty -> Desk: Begin  Hasty -> Desk: Left  Hasty -> Desk: Right } WORKERS }";
    let (mut agents, mut regions) = (String::new(), String::new());
    for worker in 0..30 {
        agents += &format!("agent W{worker} {{ start {{ act A{worker}; act B{worker} }} }}\n");
        regions += &format!("and {{ W{worker} -> Desk: A{worker}  W{worker} -> Desk: B{worker} }}\n");
    }
    lab.write("hasty.mas", &(agents + &hasty.replace("WORKERS", &regions)));
    let work = "check hasty.mas --engine graph";

    let check = lab.run(&format!("{work} --max-states 3000")).report()["checks"][0].take();
    assert_eq!((&check["verdict"], &check["partial"]), (&"fail".into(), &true.into()));
    assert_eq!(check["faults"][0]["run"], serde_json::json!(["Begin", "Right"]));

    let mut child = lab.start(&format!("{work} --timeout 1h"));
    assert_eq!(wait_for(&mut child, "fault").unwrap()["message"], "`Haste` has a fault: wrong_order at `Right`");
    std::iter::from_fn(|| wait_for(&mut child, "progress")).find(|it| it["behind"].as_u64() > Some(10_000)).unwrap();
    signal(&child, "INT");
    Run::of(child).is_cut_short(130, "\"partial\": true");
}

#[test]
fn bad_values_are_refused() {
    let lab = Lab::new();
    for (flags, reason) in [
        ("--memory lots", "such as `64MiB`"),
        ("--memory 1MiB", "the least is 16MiB"),
        ("--timeout 5", "with its unit"),
        ("--checkpoint-every 1s", "--checkpoint <DIR>"),
        ("--spill loops.mas", "cannot spill to loops.mas"),
        ("--checkpoint loops.mas", "cannot keep checkpoints in loops.mas"),
    ] {
        lab.run(&format!("check pipeline.mas {flags}")).is_refused_with(reason);
    }
}
