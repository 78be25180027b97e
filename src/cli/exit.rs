//! The ways in which the process ends.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use plancheck::Verdict;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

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

/// While it is set, a signal ends the process at once. Any signal sets it.
static ENDS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));

/// Makes Ctrl-C and SIGTERM end the process at once, which is safe because all that it saves is replaced in one step.
pub fn on_interrupt() {
    [SIGINT, SIGTERM].into_iter().for_each(handle);
    // A file that passes the user's limit on sizes then gives an error, as a full disk does.
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

fn handle(signal: i32) {
    // Without the handlers the signal still ends the process.
    let _ = flag::register_conditional_shutdown(signal, Exit::Interrupted as i32, ENDS_AT_ONCE.clone());
    let _ = flag::register(signal, ENDS_AT_ONCE.clone());
}

/// A time in which the first SIGINT or SIGTERM only sets a flag.
pub struct Postponed;

impl Postponed {
    pub fn new() -> Self {
        ENDS_AT_ONCE.store(false, SeqCst);
        Self
    }

    pub fn flag(&self) -> Arc<AtomicBool> {
        ENDS_AT_ONCE.clone()
    }

    /// Whether a signal has come.
    pub fn end(self) -> bool {
        ENDS_AT_ONCE.swap(true, SeqCst)
    }
}
