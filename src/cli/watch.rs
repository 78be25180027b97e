//! `plancheck check --watch`

use std::io::IsTerminal;

use plancheck::Job;

use super::{Exit, output};

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Calls `check` now and after each change of the job's files, until it is interrupted or no one reads the results.
pub fn repeat(job: &Job, mut check: impl FnMut() -> Exit) -> Exit {
    loop {
        let snapshot = job.snapshot();
        let exit = check();
        if matches!(exit, Exit::Interrupted) || output::is_unread() {
            return exit;
        }
        output::remarks("watching for changes; Ctrl-C ends this\n");
        job.wait_for_change(&snapshot);
        if std::io::stdout().is_terminal() {
            output::results(CLEAR_SCREEN, exit);
        }
    }
}
