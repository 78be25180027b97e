//! Figures and news that another thread can read while searches run.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::team::lock;

/// What the work is busy with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Anything but a search.
    #[default]
    Preparing,
    /// Visiting the states.
    Searching,
    /// Counting the runs of a graph whose states are known.
    Counting,
    /// Finding the runs that show the faults.
    Tracing,
    /// Walking every run.
    Walking,
}

impl Phase {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        ["preparing", "searching", "counting", "tracing", "walking"][self as usize]
    }
}

/// Where the latest search stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// What it is for.
    pub phase: Phase,
    /// The layers that it has finished.
    pub depth: u64,
    /// The states in them, on all hosts and before any checkpoint too.
    pub behind: u64,
    /// The states of the layer that it is in.
    pub queue: u64,
}

/// Something that the user should hear of before the end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// Its kind.
    pub kind: NoticeKind,
    /// One line.
    pub message: String,
}

/// The kinds of notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoticeKind {
    /// A search has met a fault or a deadlock, and goes on.
    Fault,
    /// The work goes on from a checkpoint.
    Resumed,
    /// A checkpoint has been published.
    Checkpoint,
}

/// How far the searches that share it have come. They add to it once for each chunk of states.
#[derive(Debug, Default)]
pub struct Progress {
    states: AtomicU64,
    tokens: AtomicU64,
    position: Mutex<Position>,
    notices: Mutex<Vec<Notice>>,
    is_saving: AtomicBool,
    time_saving: Mutex<Duration>,
}

impl Progress {
    /// The states that this process has expanded so far, over all passes.
    pub fn states(&self) -> u64 {
        self.states.load(Relaxed)
    }

    /// The tokens that its walks have fed so far.
    pub fn tokens(&self) -> u64 {
        self.tokens.load(Relaxed)
    }

    /// Where the latest search stands.
    pub fn position(&self) -> Position {
        *lock(&self.position)
    }

    /// Whether a checkpoint is being written.
    pub fn is_saving(&self) -> bool {
        self.is_saving.load(Relaxed)
    }

    /// The time that checkpoints have taken.
    pub fn time_saving(&self) -> Duration {
        *lock(&self.time_saving)
    }

    /// Leaves a notice for whoever watches.
    pub fn announce(&self, kind: NoticeKind, message: String) {
        lock(&self.notices).push(Notice { kind, message });
    }

    /// The notices since the last call.
    pub fn take_notices(&self) -> Vec<Notice> {
        std::mem::take(&mut lock(&self.notices))
    }

    pub(super) fn move_to(&self, position: Position) {
        *lock(&self.position) = position;
    }

    pub(super) fn while_saving<T>(&self, save: impl FnOnce() -> T) -> T {
        if self.is_saving.swap(true, Relaxed) {
            return save();
        }
        let began = Instant::now();
        let result = super::Halt::catch(save);
        *lock(&self.time_saving) += began.elapsed();
        self.is_saving.store(false, Relaxed);
        result.unwrap_or_else(|halt| halt.raise())
    }

    pub(super) fn add_tokens(&self, tokens: u64) {
        self.tokens.fetch_add(tokens, Relaxed);
    }

    pub(crate) fn add(&self, states: usize) {
        self.states.fetch_add(states as u64, Relaxed);
    }
}
