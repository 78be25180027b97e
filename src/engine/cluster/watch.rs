//! What the threads of one host know of the cluster's health.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Thread};

use super::Hosts;

/// Why a cluster did not meet, or cannot go on.
#[derive(Clone, Debug)]
pub struct Lost {
    /// One sentence that names the host by index and address, with no capital or full stop.
    pub message: String,
}

impl Lost {
    pub(super) fn new(message: String) -> Self {
        Self { message }
    }
}

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Lost {}

pub(super) struct Watch {
    pub hosts: Hosts,
    /// Only the first loss is kept: later ones follow from it.
    lost: OnceLock<Lost>,
    has_left: Vec<AtomicBool>,
    watcher: OnceLock<Thread>,
}

impl Watch {
    pub fn new(hosts: Hosts) -> Self {
        let has_left = (0..hosts.count()).map(|_| AtomicBool::new(false)).collect();
        Self { hosts, lost: OnceLock::new(), has_left, watcher: OnceLock::new() }
    }

    /// From now on, every change unparks the calling thread.
    pub fn subscribe(&self) {
        self.watcher.get_or_init(thread::current);
    }

    #[inline]
    pub fn lost(&self) -> Option<&Lost> {
        self.lost.get()
    }

    /// Records what `host` did, and gives the loss that stands.
    pub fn lose(&self, host: usize, deed: impl fmt::Display) -> &Lost {
        self.record(Lost::new(format!("{} {deed}", self.hosts.name(host))))
    }

    /// Gives the loss that stands, which is `lost` unless there was one before.
    pub fn record(&self, lost: Lost) -> &Lost {
        let first = self.lost.get_or_init(|| lost);
        self.wake();
        first
    }

    pub fn has_left(&self, host: usize) -> bool {
        self.has_left[host].load(Ordering::Acquire)
    }

    /// Notes that `host` has left in good order, and that all it sent is ready to be received.
    pub fn see_off(&self, host: usize) {
        self.has_left[host].store(true, Ordering::Release);
        self.wake();
    }

    fn wake(&self) {
        if let Some(watcher) = self.watcher.get() {
            watcher.unpark();
        }
    }
}
