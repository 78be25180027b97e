//! The processes of the points: their ends, their memory, and that none is left behind.

use std::process::Stdio;
use std::time::{Duration, Instant};

use plancheck::generate::{Family, Recipe};
use plancheck::job::sweep::{Grid, Sweep, SweepError};
use plancheck::outcome::sweep::Status;

use crate::*;

/// Only a fault makes a test wait this long.
const PATIENCE: Duration = Duration::from_secs(30);

fn eventually(what: &str, condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn a_check_runs_in(lab: &Lab) -> bool {
    let folder = lab.path("").canonicalize().unwrap();
    fs::read_dir("/proc").unwrap().flatten().any(|process| {
        let is_check = |line: String| line.split('\0').nth(1) == Some("check");
        fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == folder)
            && fs::read_to_string(process.path().join("cmdline")).is_ok_and(is_check)
    })
}

fn sweep_of_stand_in(lab: &Lab, orders: &[&str]) -> Sweep {
    let grid = Grid::default().files([lab.path("design.mas")]).reductions(orders.iter().copied());
    Sweep::new(stand_in(), grid, lab.path("out")).repeats(2)
}

#[test]
fn no_point_outlives_its_sweep_or_gets_a_row_for_it() {
    for (signal, status) in [("KILL", None), ("INT", Some(130))] {
        let lab = Lab::new();
        let mut command = lab.command(&format!("sweep --out out design.mas {ENDLESS} --repeats 1"));
        let mut sweep = command.stderr(Stdio::null()).spawn().unwrap();
        let has_row = || fs::read_to_string(lab.path("out/results.jsonl")).is_ok_and(|rows| rows.ends_with('\n'));
        eventually("the second point started", || has_row() && a_check_runs_in(&lab));
        let rival = lab.run("sweep --out out design.mas");

        Command::new("sh").args(["-c", &format!("kill -{signal} {}", sweep.id())]).status().unwrap();
        assert_eq!(sweep.wait().unwrap().code(), status);
        eventually("the point ended", || !a_check_runs_in(&lab));
        assert!(rival.stderr.contains("another sweep is writing"), "{rival:#?}");

        lab.sweep(&format!("design.mas {ENDLESS} --repeats 1 --time-limit 20ms"), 3);
        assert_eq!(lab.columns(&["input", "status"]), ["design.mas ok", "mutex 40 2 timeout"]);
        assert!(!a_check_runs_in(&lab));
    }
}

#[test]
fn peak_memory_is_the_points_own() {
    const BALLAST: usize = 256 << 20;
    let ballast = std::hint::black_box(vec![1_u8; BALLAST]);
    let lab = Lab::new();
    let peak = |workers, turns, time_limit| {
        let grid = Grid::default().generated([Recipe::new(Family::Mutex, workers, turns)]).threads([1]);
        let report = Sweep::new(PROGRAM, grid, lab.path("out")).repeats(1).time_limit(time_limit).run().unwrap();
        report.points[0].peak_bytes().unwrap() as usize
    };
    let (small, killed) = (peak(2, 2, PATIENCE), peak(40, 2, Duration::from_millis(30)));
    assert!((1 << 20..BALLAST / 2).contains(&small) && killed < BALLAST / 2, "{small} {killed}");
    drop(ballast);
}

#[test]
fn a_process_that_gives_no_report_is_a_row() {
    let lab = Lab::new();
    let report = sweep_of_stand_in(&lab, &["die", "babble", "pass:null"]).run().unwrap();
    let ends = Vec::from_iter(report.points.iter().map(|point| (point.last().status, point.rows().len())));
    assert_eq!(ends, [(Status::Crash, 1), (Status::Crash, 1), (Status::Ok, 2)]);
    assert!(report.table().contains("SIGKILL") && report.table().contains("out of memory"), "{}", report.table());
    // The stand-in does not tell its peak, and the one that the system gives is this test's.
    assert_eq!(report.points[2].peak_bytes(), None);
}

#[test]
fn a_run_that_was_interrupted_or_whose_input_changed_has_no_row() {
    let lab = Lab::new();
    assert!(matches!(sweep_of_stand_in(&lab, &["interrupt"]).run(), Err(SweepError::Interrupted)));
    let error = sweep_of_stand_in(&lab, &["pass:null", "edit"]).run().unwrap_err();
    assert!(error.to_string().contains("design.mas has changed"), "{error}");
    assert_eq!(lab.columns(&["reduce"]), ["pass:null"; 2]);
}

#[test]
fn a_program_that_is_missing_is_an_error() {
    let lab = Lab::new();
    let sweep = Sweep::new(lab.path("absent"), Grid::default().files([lab.path("design.mas")]), lab.path("out"));
    assert!(sweep.run().unwrap_err().to_string().starts_with("cannot run "));
}
