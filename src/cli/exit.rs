//! The ways in which the process ends.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use plancheck::Verdict;
use signal_hook::consts::SIGINT;

pub const HELP: &str = "\
Exit status:
  0    every check passes
  1    a check fails
  2    bad usage, bad input, or output that cannot be written
  3    a limit cut a check short, and none fails
  130  interrupted";

/// An exit status.
#[derive(Clone, Copy)]
pub enum Exit {
    Success = 0,
    Fail = 1,
    Error = 2,
    Inconclusive = 3,
    Interrupted = 130,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Exit::Success,
            Verdict::Fail => Exit::Fail,
            Verdict::Error => Exit::Error,
            Verdict::Inconclusive => Exit::Inconclusive,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        ExitCode::from(exit as u8)
    }
}

/// Makes Ctrl-C end the process at once, which is safe because it holds nothing but memory.
pub fn on_interrupt() {
    let always = Arc::new(AtomicBool::new(true));
    // Without the handler the signal still ends the process, and a shell still reports 130.
    let _ = signal_hook::flag::register_conditional_shutdown(SIGINT, Exit::Interrupted as i32, always);
}
