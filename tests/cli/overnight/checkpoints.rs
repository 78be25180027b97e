//! Kills, signals, and folders that cannot be used.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::command::{Lab, Run, files, signal, wait_for};

const CUT_SHORT: &str = "check pipeline.mas --engine graph --checkpoint saved --max-states 150000";
const WHOLE: &str = "check pipeline.mas --engine graph --checkpoint saved";

/// From `folder`, `work` gives the same answer as by itself, and does less than with a new folder.
fn goes_on(lab: &Lab, work: &str, folder: &str) {
    let resumed = lab.run(&format!("{work} --checkpoint {folder} --memory 48MiB"));
    assert_eq!(resumed.answer(), lab.run(work).answer());
    // A checkpoint early on sends the new search the same way, over the disk.
    let afresh = lab.run(&format!("{work} --checkpoint {folder}-new --checkpoint-every 5ms"));
    let done = |run: &Run| run.figure("states") + run.figure("tokens");
    assert!(done(&resumed) < done(&afresh), "{work}: {}", resumed.stderr);
}

#[test]
fn a_search_that_is_killed_again_and_again_gives_the_same_result() {
    let (lab, mut random) = (Lab::new(), fastrand::Rng::with_seed(1));
    let works = [
        "explore philosophers.pnml",
        "check pipeline.mas --engine graph",
        "check loops.mas --engine graph",
        "check synthetic.mas --engine stream",
    ];
    for (number, work) in works.iter().enumerate() {
        let flags = |threads| format!("{work} --checkpoint saved-{number} --checkpoint-every 5ms --threads {threads}");
        for _ in 0..6 {
            let mut child = lab.start(&flags(random.u8(1..4)));
            wait_for(&mut child, "checkpoint");
            std::thread::sleep(Duration::from_micros(random.u64(..30_000)));
            child.kill().unwrap();
            child.wait().unwrap();
        }
        goes_on(&lab, work, &format!("saved-{number}"));
        assert_eq!(files(&lab.path(&format!("saved-{number}"))).len(), 2, "only the results and the lock are left");
    }
}

#[test]
fn a_signal_saves_all_the_work() {
    for names in ["INT", "TERM", "INT TERM"] {
        let (lab, work) = (Lab::new(), "explore endless.pnml --checkpoint saved");
        let mut child = lab.start(work);
        let behind = std::iter::from_fn(|| wait_for(&mut child, "progress")?["behind"].as_u64()).find(|&it| it > 1000);
        signal(&child, names);
        Run::of(child).is_cut_short(130, "interrupted; give the same command again");
        let resumed = lab.run(&format!("{work} --max-states {}", behind.unwrap()));
        resumed.is_cut_short(3, "--max-states");
        assert!(resumed.figure("states") < 1000, "{resumed:?}");
    }
}

#[test]
fn finished_checks_are_not_done_again() {
    let lab = Lab::new();
    let work = format!("check {}/datasets/ats.mas --checkpoint saved", env!("CARGO_MANIFEST_DIR"));
    let (first, second) = (lab.run(&work), lab.run(&work));
    assert_eq!((&first.stdout, second.figure("states")), (&second.stdout, 0));
}

#[test]
fn a_saved_check_does_not_keep_an_earlier_runs_allowance() {
    let lab = Lab::new();
    lab.write("gap.mas", "actor W protocol P { A -> W: x } agent A { start { act x } } unmodelled \"this\"");
    let statuses =
        ["--allow unmodelled", ""].map(|flags| lab.run(&format!("check gap.mas --checkpoint saved {flags}")).status);
    assert_eq!(statuses, [Some(0), Some(3)]);
}

#[test]
fn a_limit_gives_no_pass_where_a_dead_plan_is_denied() {
    let lab = Lab::new();
    let plans = "plan Prompt on Go when not late { act Answer } plan Slow on Go when late { act Answer }";
    lab.write("dead.mas", &format!("scenario S {{ percept Go; action Answer }} agent X {{ var late: bool {plans} }}"));
    let work = "check dead.mas --checkpoint saved --deny dead_plan";
    assert_eq!(lab.run(work).status, Some(1));
    lab.run(&format!("{work} --timeout 1ns")).is_cut_short(3, "before the design as a whole was judged");
}

#[test]
fn a_damaged_foreign_or_newer_checkpoint_is_refused_and_left_as_it_is() {
    let lab = Lab::new();
    lab.run(CUT_SHORT).is_cut_short(3, "goes on from its checkpoint");
    fs::write(lab.path("saved/notes.states"), "mine").unwrap();
    let good = files(&lab.path("saved"));
    let is_refused = |work: &str, reason| {
        let before = files(&lab.path("saved"));
        lab.run(work).is_refused_with(reason);
        assert_eq!(files(&lab.path("saved")), before);
        good.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    };
    is_refused("check loops.mas --engine graph --checkpoint saved", "its input is not the same");
    is_refused("explore philosophers.pnml --checkpoint saved", "its command is not the same");
    is_refused(&format!("{WHOLE} --loops once"), "its `--loops` is not the same");
    is_refused("check pipeline.mas --checkpoint saved", "its `--engine` is not the same");
    for (path, bytes) in good.iter().filter(|(_, bytes)| bytes.len() > 4) {
        let flipped = [&bytes[..bytes.len() - 9], &[!bytes[bytes.len() - 9]], &bytes[bytes.len() - 8..]].concat();
        for damaged in [&flipped[..], &bytes[..bytes.len() / 2], &[]] {
            fs::write(path, damaged).unwrap();
            is_refused(WHOLE, "is damaged");
        }
    }
    fs::write(lab.path("saved/plancheck.checkpoint"), "plancheck checkpoint, format 99\nanything").unwrap();
    is_refused(WHOLE, "newer plancheck");

    assert_eq!(lab.run(WHOLE).answer(), lab.run("check pipeline.mas --engine graph").answer());
    assert_eq!(fs::read(lab.path("saved/notes.states")).unwrap(), b"mine");
}

#[test]
fn two_runs_cannot_share_a_folder() {
    let (lab, work) = (Lab::new(), "explore endless.pnml --checkpoint saved --checkpoint-every 10ms");
    let mut first = lab.start(work);
    wait_for(&mut first, "checkpoint");
    let second = lab.run(work);
    first.kill().unwrap();
    first.wait().unwrap();
    second.is_refused_with("another run is using");
}

#[test]
fn a_disk_that_takes_no_more_leaves_the_last_checkpoint() {
    let lab = Lab::new();
    lab.run(&CUT_SHORT.replace("150000", "20000")).is_cut_short(3, "--max-states");
    let (before, usual) = (files(&lab.path("saved")), lab.command(CUT_SHORT));
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -f 8; exec \"$@\"", "sh"]).arg(usual.get_program()).args(usual.get_args());
    let output = limited.current_dir(lab.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8(output.stdout).unwrap().contains("cannot write to saved"));
    assert_eq!(files(&lab.path("saved")), before);
}

/// A lab with a copy of a stored checkpoint and its input.
///
/// Never make those files again: they stand for what users have stored. A change that makes a test of them fail needs a
/// new format and a migration.
fn stored(folder: &str, input: &str) -> Lab {
    let (lab, stored) = (Lab::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/checkpoint-1"));
    fs::create_dir(lab.path(folder)).unwrap();
    for (path, bytes) in files(&stored.join(folder)) {
        fs::write(lab.path(folder).join(path.file_name().unwrap()), bytes).unwrap();
    }
    fs::copy(stored.join(input), lab.path(input)).unwrap();
    lab
}

#[test]
fn searches_of_format_1_go_on() {
    goes_on(&stored("design", "loops.mas"), "check loops.mas --engine graph", "design");
    goes_on(&stored("layers", "pipeline.mas"), "check pipeline.mas --engine graph", "layers");
    goes_on(&stored("net", "table.pnml"), "explore table.pnml", "net");
    goes_on(&stored("walk", "walk.mas"), "check walk.mas --engine stream", "walk");
}

#[test]
fn results_of_format_1_open_whole() {
    let run = stored("results", "finished.mas").run("check finished.mas --checkpoint results");
    let (checks, states) = (&run.report()["checks"], run.figure("states"));
    assert_eq!((&checks[0]["failing"], &checks[1]["coverage"]["covered"], states), (&"14".into(), &1.into(), 0));
    assert_eq!(checks[0]["faults"][0]["run"], serde_json::json!(["Quote", "ExitSystem", "Accept"]));
}
