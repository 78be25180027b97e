//! The ways in which the process ends.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use plancheck::Verdict;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;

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

/// `timeout` signals the process and then its group, and a wrapper passes on the Ctrl-C that both have got. So a
/// signal within so many milliseconds of the first is the same one.
const ECHO_MILLIS: u64 = 250;

static IS_POSTPONED: AtomicBool = AtomicBool::new(false);
static IS_SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// In milliseconds since the handlers were set.
static FIRST_SIGNAL: AtomicU64 = AtomicU64::new(u64::MAX);

/// Makes Ctrl-C and SIGTERM end the process at once, which is safe because all that it saves is replaced in one step.
pub fn on_interrupt() {
    let began = Instant::now();
    for signal in [SIGINT, SIGTERM] {
        let is_signalled = IS_SIGNALLED.clone();
        let handler = move || {
            let now = began.elapsed().as_millis() as u64;
            let is_heeded = is_signalled.swap(true, SeqCst) || IS_POSTPONED.load(SeqCst);
            if !is_heeded || now.saturating_sub(FIRST_SIGNAL.fetch_min(now, SeqCst)) > ECHO_MILLIS {
                low_level::exit(Exit::Interrupted as i32);
            }
        };
        // SAFETY: the handler uses only atomics, `clock_gettime` and `_exit`, which a handler may. If it cannot be set,
        // the signal still ends the process.
        let _ = unsafe { low_level::register(signal, handler) };
    }
    // A file that passes the user's limit on sizes then gives an error, as a full disk does.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// A time in which the first SIGINT or SIGTERM only sets a flag.
pub struct Postponed;

impl Postponed {
    pub fn new() -> Self {
        IS_POSTPONED.store(true, SeqCst);
        Self
    }

    pub fn flag(&self) -> Arc<AtomicBool> {
        IS_SIGNALLED.clone()
    }

    /// Whether a signal has come.
    pub fn end(self) -> bool {
        IS_POSTPONED.store(false, SeqCst);
        IS_SIGNALLED.load(SeqCst)
    }
}
