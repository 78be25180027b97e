//! How many states make a wave.

use std::time::Duration;

use crate::engine::Budget;

/// With more, the edges in flight would leave the cache.
const MOST_PER_THREAD: usize = 4096;
/// Hosts wait for each other after each wave.
const MOST_PER_THREAD_AMONG_HOSTS: usize = 16_384;
const FIRST_PER_THREAD: usize = 64;
/// A signal, a time limit or a checkpoint waits for the end of a wave.
const LONGEST_WAVE: Duration = Duration::from_millis(50);
const FEW_BYTES: usize = 1 << 20;

/// Goes by what the last wave cost. No result depends on it.
pub(super) struct Pace {
    threads: usize,
    states: usize,
    /// The edges that the last wave brought this host.
    pub edges: usize,
}

impl Pace {
    pub fn new(threads: usize) -> Self {
        Self { threads, states: FIRST_PER_THREAD * threads, edges: 0 }
    }

    /// The states of the next wave, when so many are `left`. The last wave is as large as the others.
    pub fn next(&self, left: usize, hosts: usize) -> usize {
        let most = self.threads * if hosts > 1 { MOST_PER_THREAD_AMONG_HOSTS } else { MOST_PER_THREAD };
        left.div_ceil(left.div_ceil(self.states.min(most)).max(1))
    }

    /// Whether a state costs so much that a few are worth sharing out.
    pub fn is_slow(&self) -> bool {
        self.states < FIRST_PER_THREAD * self.threads
    }

    /// Expanding `states` has taken `time`, and given `edges` of `edge_bytes` each.
    pub fn learn(&mut self, states: usize, time: Duration, edges: usize, edge_bytes: usize, budget: &Budget) {
        self.edges = edges;
        if states > 0 {
            let is_small = edges * edge_bytes < budget.trifle(FEW_BYTES / 8);
            let bytes = if is_small { FEW_BYTES } else { budget.portion(32, FEW_BYTES / 2..=usize::MAX) };
            let by_memory = bytes as f64 / (edges * edge_bytes) as f64;
            let scale = LONGEST_WAVE.div_duration_f64(time).min(by_memory);
            self.states = ((states as f64 * scale) as usize).max(self.threads);
        }
    }
}
