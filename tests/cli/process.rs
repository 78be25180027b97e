//! Pipes, full disks, long work and signals.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use plancheck::generate::Family;

use crate::*;

#[test]
fn a_closed_pipe_ends_the_command_quietly_with_its_verdict() {
    let project = Project::new(&[("design.mas", &failing())]);
    for (arguments, status) in [("check design.mas", 1), ("generate pipeline 3 3", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(project.command(arguments).stdout(writer));
        assert_eq!((run.status, run.stderr.as_str()), (status, ""));
    }
}

#[test]
fn results_that_cannot_be_written_are_an_error() {
    let project = Project::new(&[("design.mas", &passing())]);
    let full_disk = File::options().write(true).open("/dev/full").unwrap();
    Run::of(project.command("check design.mas").stdout(full_disk)).is_refused_with("cannot write the results");
}

#[test]
fn long_work_reports_progress_and_can_be_interrupted() {
    let project = Project::new(&[("design.mas", &Family::Pipeline.design(30, 30).unwrap())]);
    let mut command = project.command("check design.mas --engine graph --threads 1");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first_line = BufReader::new(child.stderr.take().unwrap()).lines().next();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();

    assert!(first_line.unwrap().unwrap().contains(" s] 0 of 1 checked; "));
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8(output.stdout).unwrap().contains("the work was interrupted"));
}

#[test]
fn saving_to_the_standard_output_keeps_the_file_that_it_goes_to() {
    let project = Project::new(&[("design.mas", &passing()), ("log", "before\n")]);
    let path = project.0.path().join("log");
    let log = File::options().append(true).open(&path).unwrap();
    assert_eq!(Run::of(project.command("convert design.mas --to mas -o /dev/stdout").stdout(log)).status, 0);
    assert!(std::fs::read_to_string(path).unwrap().starts_with("before\nprotocol Sale"));
}
