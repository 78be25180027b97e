//! The programs of a job that are between two questions.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use ahash::AHashMap;

use super::process::{GRACE, Process};
use crate::source::Span;

/// All checks of a job share it, so a member is started at most once for each thread. When it is dropped, they all end.
#[derive(Default)]
pub(crate) struct Programs {
    /// By where their member is declared.
    idle: Mutex<AHashMap<Span, Vec<Idle>>>,
    users: AtomicU64,
}

pub(super) struct Idle {
    pub process: Process,
    /// Who has used it last, and that one's number for the state that it is in, if that is known.
    pub user: u64,
    pub state: Option<u32>,
}

impl Programs {
    pub(super) fn new_user(&self) -> u64 {
        self.users.fetch_add(1, Relaxed)
    }

    /// The one of the greatest `fitness`, if any is idle.
    pub(super) fn take(&self, member: Span, fitness: impl Fn(&Idle) -> u8) -> Option<Idle> {
        let mut all = self.lock();
        let idle = all.get_mut(&member)?;
        let fittest = (0..idle.len()).max_by_key(|&at| fitness(&idle[at]))?;
        Some(idle.swap_remove(fittest))
    }

    pub(super) fn give_back(&self, member: Span, idle: Idle) {
        self.lock().entry(member).or_default().push(idle);
    }

    fn lock(&self) -> MutexGuard<'_, AHashMap<Span, Vec<Idle>>> {
        self.idle.lock().expect("nothing halts with it")
    }
}

impl Drop for Programs {
    fn drop(&mut self) {
        let mut all = Vec::from_iter(self.lock().drain().flat_map(|(_, idle)| idle).map(|idle| idle.process));
        all.iter_mut().for_each(Process::close_input);
        let deadline = Instant::now() + GRACE;
        all.iter_mut().for_each(|process| _ = process.wait_until(deadline));
    }
}
