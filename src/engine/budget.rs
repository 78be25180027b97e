//! The memory that the whole process may use.

use std::sync::OnceLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::Halt;

/// The rest is left to the system, and to the cache that makes the disk quick.
const DEFAULT_PERCENT: u64 = 70;

/// The program's own code takes over half of it.
const LEAST_BYTES: usize = 32 << 20;

/// Tables may fill so much of the budget. Sorting, merging and the edges in flight have their portions of the rest.
const TABLES_PERCENT: usize = 70;

/// A thread needs its lists of edges, its sheets and its part of the allocator, beside its share of the tables.
const BYTES_OF_A_THREAD: usize = 16 << 20;
const FEW_THREADS: usize = 2;

/// Every portion of a cramped budget has so many bytes.
const CRAMPED_BYTES: usize = 400;

/// A limit on resident memory. The default has none.
#[derive(Debug)]
pub struct Budget {
    /// The machine is asked only once a search has grown.
    bytes: OnceLock<usize>,
    is_cramped: bool,
}

impl Default for Budget {
    fn default() -> Self {
        Self::of(usize::MAX)
    }
}

impl Budget {
    /// So many bytes, or the least in which a search can work.
    pub fn of(bytes: usize) -> Self {
        Self { bytes: bytes.max(LEAST_BYTES).into(), is_cramped: false }
    }

    /// A share of the smaller of the machine's memory and the limit of this process's control group.
    pub fn of_this_machine() -> Self {
        Self { bytes: OnceLock::new(), is_cramped: false }
    }

    /// Room for a few states, whatever the process holds, so that a test of a small graph takes a large one's way.
    pub fn cramped() -> Self {
        Self { is_cramped: true, ..Self::default() }
    }

    /// The limit.
    pub fn bytes(&self) -> usize {
        *self.bytes.get_or_init(|| usize::try_from(available() / 100 * DEFAULT_PERCENT).unwrap_or(usize::MAX))
    }

    /// The bytes of the process that are in memory now, mapped pages included.
    pub fn resident() -> usize {
        memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
    }

    /// The bytes by which tables may still grow.
    pub(super) fn headroom(&self) -> usize {
        if self.is_cramped { 0 } else { (self.bytes() / 100 * TABLES_PERCENT).saturating_sub(Self::resident()) }
    }

    pub(super) fn is_overdrawn(&self) -> bool {
        Self::resident() > self.bytes()
    }

    /// Whether it is further over than memory that has been freed and not given back can explain.
    pub(super) fn is_broken(&self) -> bool {
        Self::resident().saturating_sub(self.bytes()) > self.bytes() / 8
    }

    /// Halts the work, unless it may take so many bytes more.
    pub(super) fn insist_on(&self, bytes: u64) {
        if bytes > BYTES_OF_A_THREAD as u64 && bytes > self.bytes().saturating_sub(Self::resident()) as u64 {
            Halt::Memory(self.bytes()).raise();
        }
    }

    /// As many of `threads` as have room to work.
    pub fn threads(&self, threads: usize) -> usize {
        if threads <= FEW_THREADS { threads } else { threads.min(FEW_THREADS.max(self.bytes() / BYTES_OF_A_THREAD)) }
    }

    /// One of so many `parts` of the budget, but within `range`.
    pub(super) fn portion(&self, parts: usize, range: std::ops::RangeInclusive<usize>) -> usize {
        if self.is_cramped { CRAMPED_BYTES } else { (self.bytes() / parts).clamp(*range.start(), *range.end()) }
    }

    /// An amount that is too small to be worth any care.
    pub(super) fn trifle(&self, amount: usize) -> usize {
        if self.is_cramped { 1 } else { amount }
    }
}

fn available() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let group = sysinfo::get_current_pid().ok().and_then(|pid| {
        let basics = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, basics);
        system.process(pid)?.cgroup_limits()
    });
    // A figure that the system does not tell is zero.
    let limits = [system.total_memory(), group.map_or(0, |limits| limits.total_memory)];
    limits.into_iter().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
}
