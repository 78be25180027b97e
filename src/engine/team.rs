//! Who does the jobs of a round.

use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

/// Less work than this for each member is done sooner than it is shared out.
const WORTH_SHARING: Duration = Duration::from_micros(4);

/// Does one job. It is told which member does it, and the job's number.
pub(super) type Work<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Threads that share out jobs. Each member does one at a time.
pub(super) trait Team: Sync {
    fn size(&self) -> usize;

    /// Does the jobs with these numbers, in any order.
    fn share(&self, jobs: std::ops::Range<usize>, work: Work);

    /// The same, for jobs that may be too small to share.
    fn share_if_slow(&self, jobs: std::ops::Range<usize>, work: Work) {
        self.share(jobs, work);
    }
}

/// The current rayon pool.
pub(super) struct Pool;

impl Team for Pool {
    fn size(&self) -> usize {
        rayon::current_num_threads()
    }

    fn share(&self, jobs: std::ops::Range<usize>, work: Work) {
        jobs.into_par_iter().with_max_len(1).for_each(|job| work(member(), job));
    }

    fn share_if_slow(&self, mut jobs: std::ops::Range<usize>, work: Work) {
        let (began, mut done) = (Instant::now(), 0);
        while let Some(job) = jobs.next() {
            work(member(), job);
            done += 1;
            if jobs.len() > 1 && began.elapsed() * jobs.len() as u32 > WORTH_SHARING * self.size() as u32 * done {
                return self.share(jobs, work);
            }
        }
    }
}

/// This thread's number in the current pool.
pub(super) fn member() -> usize {
    rayon::current_thread_index().unwrap_or(0)
}

/// One of something for each thread of the pool, made when that first needs it.
pub(super) struct EachThread<T>(Vec<Mutex<Option<T>>>);

impl<T> EachThread<T> {
    pub fn new() -> Self {
        Self((0..rayon::current_num_threads()).map(|_| Mutex::new(None)).collect())
    }

    /// `work` must not wait for other jobs of the pool.
    pub fn with<R>(&self, make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        work(claim(&self.0[member()]).get_or_insert_with(make))
    }
}

/// Takes what only one member or job may use. So it never waits.
pub(super) fn claim<T>(item: &Mutex<T>) -> MutexGuard<'_, T> {
    match item.try_lock() {
        Err(TryLockError::Poisoned(halted)) => halted.into_inner(),
        claimed => claimed.unwrap_or_else(|_| unreachable!("it has one owner")),
    }
}

/// Waits for what threads share. A halt may have unwound through it, and leaves it whole.
pub(super) fn lock<T>(item: &Mutex<T>) -> MutexGuard<'_, T> {
    item.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives each item to `work` with its position: to the team, or with none on this thread.
pub(super) fn for_each<T: Send>(team: Option<&dyn Team>, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    let Some(team) = team else { return items.iter_mut().enumerate().for_each(|(at, item)| work(at, item)) };
    let items = Vec::from_iter(items.iter_mut().map(Mutex::new));
    team.share(0..items.len(), &|_, at| work(at, &mut claim(&items[at])));
}
