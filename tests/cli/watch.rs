//! `check --watch`

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::*;

/// A failed assertion must not leave the process watching.
struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn every_change_is_checked_and_bad_input_does_not_end_it() {
    let project = Project::new(&[("shop/design.mas", &failing())]);
    let mut command = project.command("check shop --watch -o shop/report.txt");
    let mut watcher = Watcher(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(watcher.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let path = |name: &str| project.0.path().join("shop").join(name);
    let mut next_round = || {
        let errors = String::from_iter(lines.by_ref().take_while(|line| !line.starts_with("watching")));
        errors + &fs::read_to_string(path("report.txt")).unwrap()
    };
    let save = |name, text: &str| plancheck::source::save(&path(name), text.as_bytes()).unwrap();

    assert!(next_round().starts_with("fail:"));
    save("design.mas", &passing());
    assert!(next_round().starts_with("pass:"));
    save("new.mas", "agent {");
    assert!(next_round().starts_with("error: expected"));
    fs::remove_file(path("new.mas")).unwrap();
    assert!(next_round().starts_with("pass:"));
}

#[test]
fn it_ends_when_no_one_reads_the_results() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = Project::new(&[("design.mas", &failing())]);
    assert_eq!(Run::of(project.command("check design.mas --watch").stdout(writer)).status, 1);
}
