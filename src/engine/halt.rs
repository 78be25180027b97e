//! Why work ends before its answer, and how it gets out.
//!
//! A halt unwinds the stack up to [`Supervisor::guard`](super::Supervisor::guard). No code on the way can therefore
//! mistake a part of a search for the whole.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What cut work short. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Halt {
    /// The user asked it to stop.
    Interrupted,
    /// It had this much time.
    Time(Duration),
    /// A search has more states than this.
    States(u64),
    /// What cannot go to disk needs more bytes than this.
    Memory(usize),
    /// A file could not be written or read, as this sentence says.
    Disk(String),
    /// Another host is gone, as this sentence says.
    Cluster(String),
}

impl Halt {
    /// Leaves the work that is under way.
    pub fn raise(self) -> ! {
        resume_unwind(Box::new(self))
    }

    pub(super) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Halt> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|it| *it.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// What the user can do about it.
    pub fn remedy(&self) -> Option<&'static str> {
        Some(match self {
            Halt::Interrupted | Halt::Cluster(_) => return None,
            Halt::Time(_) => "`--timeout DURATION` raises it",
            Halt::States(_) => "`--max-states N` raises it",
            Halt::Memory(_) => "`--memory SIZE` raises it",
            Halt::Disk(_) => "make room there, or name another folder with `--checkpoint DIR`, or else `--spill DIR`",
        })
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Halt::Interrupted => f.write_str("the work was interrupted"),
            Halt::Time(limit) => write!(f, "the work passed its time limit of {}", humantime::format_duration(*limit)),
            Halt::States(limit) => write!(f, "the search passed its limit of {limit} states"),
            Halt::Memory(limit) => write!(f, "what cannot go to disk passed the memory limit of {} MiB", limit >> 20),
            Halt::Disk(sentence) | Halt::Cluster(sentence) => f.write_str(sentence),
        }
    }
}
