//! Shares the checks of a job out among its threads, and tells the caller how they go.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rayon::ThreadPool;
use rayon::prelude::*;

use crate::conformance::{Checker, Settings};
use crate::engine::Progress;
use crate::model::Reference;
use crate::outcome::Outcome;
use crate::read::Input;
use crate::source::Sources;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// A search of more states than this keeps the threads busy by itself.
const LARGE_SEARCH_STATES: u64 = 100_000;

/// A few checks for each thread even out their sizes.
const MOST_CHECKS_PER_THREAD: usize = 4;

/// News from a running job.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Update<'a> {
    /// The work goes on. This comes about ten times a second, and never for shorter work.
    Progress(Status),
    /// A check has ended. Checks may end in any order.
    Finished {
        /// What it found.
        outcome: &'a Outcome,
        /// The text that its spans point into.
        sources: &'a Sources,
    },
}

/// How far a job has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The protocols and scenarios to check. A net has none.
    pub references: usize,
    /// Those of them that are checked.
    pub finished: usize,
    /// The states expanded so far, over all passes of all searches.
    pub states: u64,
    /// The tokens that the stream engine has fed so far.
    pub tokens: u64,
    /// The time since checking began.
    pub elapsed: Duration,
}

/// The outcomes of one reference, with its position among those to check.
type Checked = (usize, Vec<Outcome>);

/// Checks `references` in `pool`, while this thread serves `observe`. The outcomes are in the order of `references`.
pub(super) fn run(
    pool: &ThreadPool,
    input: &Input,
    references: &[&Reference],
    settings: &Settings,
    mut observe: impl FnMut(Update<'_>),
) -> Vec<Outcome> {
    let work = |progress: &Progress, sender: &Sender<Checked>| {
        check_in_batches(&Checker::new(&input.design, settings), references, progress, sender);
    };
    let mut checked = watch(pool, references.len(), work, |news| match news {
        News::Progress(status) => observe(Update::Progress(status)),
        News::Result((_, outcomes)) => {
            outcomes.iter().for_each(|outcome| observe(Update::Finished { outcome, sources: &input.sources }));
        }
    });
    checked.sort_by_key(|(position, _)| *position);
    checked.into_iter().flat_map(|(_, outcomes)| outcomes).collect()
}

/// What [`watch`] tells of the work.
pub(super) enum News<'a, T> {
    Progress(Status),
    Result(&'a T),
}

/// Runs `work` on so many `references` in `pool`, while this thread serves `hear`. Gives the results that it sent, the
/// moment that it ends.
pub(super) fn watch<T: Send>(
    pool: &ThreadPool,
    references: usize,
    work: impl FnOnce(&Progress, &Sender<T>) + Send,
    mut hear: impl FnMut(News<T>),
) -> Vec<T> {
    let started = Instant::now();
    let progress = &Progress::default();
    let (sender, receiver) = mpsc::channel();
    let mut results = Vec::new();
    pool.in_place_scope(|scope| {
        scope.spawn(move |_| work(progress, &sender));
        let mut next_progress = started + PROGRESS_INTERVAL;
        loop {
            match receiver.recv_timeout(next_progress.saturating_duration_since(Instant::now())) {
                Ok(result) => {
                    hear(News::Result(&result));
                    results.push(result);
                }
                Err(RecvTimeoutError::Timeout) => {
                    hear(News::Progress(Status {
                        references,
                        finished: results.len(),
                        states: progress.states(),
                        tokens: progress.tokens(),
                        elapsed: started.elapsed(),
                    }));
                    next_progress = Instant::now() + PROGRESS_INTERVAL;
                }
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
    });
    results
}

/// Small checks use all threads only side by side, but large ones side by side would add up their memory. A check's
/// size is known only afterwards, so batches start with one check, double while all are small, and start again after a
/// large one.
fn check_in_batches(checker: &Checker, references: &[&Reference], progress: &Progress, sender: &Sender<Checked>) {
    let widest = rayon::current_num_threads() * MOST_CHECKS_PER_THREAD;
    let (mut first, mut width) = (0, 1);
    while first < references.len() {
        let batch = first..references.len().min(first + width);
        first = batch.end;
        let states = batch.into_par_iter().map(|position| {
            let outcomes = checker.check(references[position], progress);
            let states: u64 = outcomes.iter().map(|outcome| outcome.stats.states).sum();
            sender.send((position, outcomes)).expect("the receiver outlives the scope");
            states
        });
        width = if states.max() > Some(LARGE_SEARCH_STATES) { 1 } else { widest.min(width * 2) };
    }
}

#[cfg(test)]
mod tests {
    use super::Update;
    use crate::Job;

    #[test]
    fn the_observer_hears_of_every_check_once() {
        let mut heard = Vec::new();
        let report = Job::files(["datasets/ats.mas"]).threads(3).run_observed(|update| {
            if let Update::Finished { outcome, sources } = update {
                heard.push((sources.locate(outcome.span).line, outcome.name.clone()));
            }
        });
        heard.sort();
        let reported: Vec<_> = report.unwrap().outcomes.into_iter().map(|outcome| outcome.name).collect();
        assert_eq!(reported.len(), 8);
        assert_eq!(heard.into_iter().map(|(_, name)| name).collect::<Vec<_>>(), reported);
    }
}
