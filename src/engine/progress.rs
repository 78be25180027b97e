//! Figures that another thread can read while searches run.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How far the searches that share it have come. They add to it once for each chunk of states.
#[derive(Debug, Default)]
pub struct Progress {
    states: AtomicU64,
    tokens: AtomicU64,
}

impl Progress {
    /// The states expanded so far, over all passes.
    pub fn states(&self) -> u64 {
        self.states.load(Relaxed)
    }

    /// The tokens that walks have fed so far.
    pub fn tokens(&self) -> u64 {
        self.tokens.load(Relaxed)
    }

    pub(super) fn add_tokens(&self, tokens: u64) {
        self.tokens.fetch_add(tokens, Relaxed);
    }

    pub(crate) fn add(&self, states: usize) {
        self.states.fetch_add(states as u64, Relaxed);
    }
}
