//! Shares the checks of a job out among its threads.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::Update;
use super::listen::{News, supervise};
use crate::conformance::{Checker, Settings};
use crate::engine::{Halt, Supervisor};
use crate::model::Reference;
use crate::outcome::Outcome;
use crate::read::Input;
use crate::source::Diagnostic;

/// A search of more states than this keeps the threads busy by itself.
const LARGE_SEARCH_STATES: u64 = 100_000;

/// A few checks for each thread even out their sizes.
const MOST_CHECKS_PER_THREAD: usize = 4;

/// The outcomes of one reference, with its position among those to check.
type Checked = (usize, Vec<Outcome>);

/// Checks `references` in `pool`, while this thread serves `observe`. The outcomes are in the order of `references`.
/// Beside them it gives what went wrong once they were all known.
pub(super) fn run(
    (pool, supervisor): (&ThreadPool, Supervisor),
    input: &Arc<Input>,
    references: Vec<usize>,
    settings: &Settings,
    mut observe: impl FnMut(Update<'_>),
) -> (Vec<Outcome>, Option<Halt>) {
    let (ends, end) = std::sync::mpsc::channel();
    let (shared, positions, settings) = (input.clone(), references.clone(), settings.clone());
    let work = move |supervisor: &Supervisor, sender: &Sender<Checked>| {
        let references = Vec::from_iter(positions.iter().map(|&at| &shared.design.references[at]));
        check_in_batches(&Checker::new(&shared.design, &settings), &references, supervisor, sender);
        let _ = supervisor.conclude().map_err(|halt| ends.send(halt));
    };
    let (checked, unheeded) = supervise((pool, supervisor), references.len(), work, |news| match news {
        News::Update(update) => observe(update),
        News::Result((_, outcomes)) => {
            outcomes.iter().for_each(|outcome| observe(Update::Finished { outcome, sources: &input.sources }));
        }
    });
    let mut outcomes = vec![None; references.len()];
    checked.into_iter().for_each(|(position, checked)| outcomes[position] = Some(checked));
    let left_behind = |at: usize| {
        let limit = limit(unheeded.as_ref().expect("only a halt keeps an outcome away"));
        vec![Outcome { limit: Some(limit), ..Outcome::blank(&input.design, &input.design.references[at]) }]
    };
    let outcomes = outcomes.into_iter().zip(references).flat_map(|(it, at)| it.unwrap_or_else(|| left_behind(at)));
    (outcomes.collect(), end.try_recv().ok())
}

pub(super) fn limit(halt: &Halt) -> Diagnostic {
    Diagnostic::new(halt.to_string()).help(halt.remedy().map(str::to_owned))
}

/// Small checks use all threads only side by side, but large ones side by side would add up their memory. A check's
/// size is known only afterwards, so batches start with one check, double while all are small, and start again after a
/// large one.
fn check_in_batches(checker: &Checker, references: &[&Reference], supervisor: &Supervisor, sender: &Sender<Checked>) {
    let widest = if supervisor.is_followed() { 1 } else { rayon::current_num_threads() * MOST_CHECKS_PER_THREAD };
    let (mut first, mut width) = (0, 1);
    while first < references.len() {
        let batch = first..references.len().min(first + width);
        first = batch.end;
        let states = batch.into_par_iter().map(|position| {
            let outcomes = checker.check(references[position], supervisor);
            let states: u64 = outcomes.iter().map(|outcome| outcome.stats.states).sum();
            // Nobody listens to work that has been left behind.
            let _ = sender.send((position, outcomes));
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
