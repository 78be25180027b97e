//! Shares the checks of a job out among its threads.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::Update;
use super::checks::Check;
use super::listen::{News, supervise};
use super::subjects::Verifier;
use crate::conformance::{Checker, Settings};
use crate::engine::{Halt, Supervisor};
use crate::model::{Design, Ident};
use crate::outcome::{Outcome, Overall, Severities, WarningKind};
use crate::read::Input;
use crate::source::Diagnostic;

/// A search of more states than this keeps the threads busy by itself.
const LARGE_SEARCH_STATES: u64 = 100_000;

/// A few checks for each thread even out their sizes.
const MOST_CHECKS_PER_THREAD: usize = 4;

/// The outcomes of one declaration, with its position among those to check.
pub(super) type Checked = (usize, Vec<Outcome>);

/// Runs the checks of these `names` in `pool`, while this thread serves `observe`. The outcomes are in the order written.
/// If they are all that the design has, and `is_whole` says so, it is judged as a whole too. Last comes what went wrong once they were all known.
pub(super) fn run(
    (pool, supervisor): (&ThreadPool, Supervisor),
    input: &Arc<Input>,
    (names, is_whole): (Vec<Ident>, bool),
    settings: &Settings,
    mut observe: impl FnMut(Update<'_>),
) -> (Vec<Outcome>, Overall, Option<Halt>) {
    let (warns, warnings) = std::sync::mpsc::channel();
    let (ends, end) = std::sync::mpsc::channel();
    let checks = named(&input.design, &names);
    let (shared, settings) = (input.clone(), settings.clone());
    let work = move |supervisor: &Supervisor, sender: &Sender<Checked>| {
        let (design, checks) = (&shared.design, named(&shared.design, &names));
        let (checker, verifier) = (Checker::new(design, &settings), Verifier::new(&shared, &checks, &settings));
        let check = |position: usize| {
            let mut outcomes = match checks[position] {
                check @ Check::Reference(reference) => {
                    let premises = verifier.premises(check);
                    let outcomes = checker.check(reference, supervisor).into_iter();
                    outcomes.map(|outcome| Outcome { premises: premises.clone(), ..outcome }).collect()
                }
                other => verifier.check(other, supervisor),
            };
            outcomes.iter_mut().for_each(|outcome| Severities::of(design).apply(outcome));
            outcomes
        };
        match checks.iter().all(|check| check.kind().is_relational()) && !supervisor.is_followed() {
            // Each has one thread, so waiting for the end of a batch would leave the others idle.
            true => (0..checks.len()).par_bridge().for_each(|position| _ = sender.send((position, check(position)))),
            false => check_in_batches(&check, checks.len(), supervisor, sender),
        }
        let _ = is_whole.then(|| warns.send((checker.overall_warnings(supervisor), supervisor.reason_to_halt())));
        let _ = supervisor.conclude().map_err(|halt| ends.send(halt));
    };
    let (checked, unheeded) = supervise((pool, supervisor), checks.len(), work, |news| match news {
        News::Update(update) => observe(update),
        News::Result((_, outcomes)) => {
            outcomes.iter().for_each(|outcome| observe(Update::Finished { outcome, sources: &input.sources }));
        }
    });
    let mut outcomes = vec![None; checks.len()];
    checked.into_iter().for_each(|(position, checked)| outcomes[position] = Some(checked));
    let left_behind = |check: Check| {
        let limit = limit(unheeded.as_ref().expect("only a halt keeps an outcome away"));
        vec![Outcome { limit: Some(limit), ..check.blank(&input.design) }]
    };
    let outcomes = outcomes.into_iter().zip(checks).flat_map(|(it, check)| it.unwrap_or_else(|| left_behind(check)));
    let (mut outcomes, severities) = (Vec::from_iter(outcomes), Severities::of(&input.design));
    let (warnings, halt) = warnings.try_recv().unwrap_or_else(|_| (Vec::new(), unheeded.filter(|_| is_whole)));
    // A halt leaves warnings on the whole design unfound, so where one would be a fault, not every check may pass.
    if let (Some(halt), Some(last)) = (halt, outcomes.last_mut())
        && severities.on(&WarningKind::OVERALL.map(WarningKind::name)).any(|ruling| ruling.denies)
    {
        let message = format!("{halt}, before the design as a whole was judged");
        last.limit.get_or_insert(Diagnostic { message, ..limit(&halt) });
    }
    let overall = severities.sort(warnings, &outcomes);
    (outcomes, overall, end.try_recv().ok())
}

/// The work may outlive its caller, so it is handed the checks by name.
fn named<'d>(design: &'d Design, names: &[Ident]) -> Vec<Check<'d>> {
    let names = BTreeSet::from_iter(names.iter().map(|it| (it.name, it.span)));
    Check::all(design).into_iter().filter(|check| names.contains(&(check.name().name, check.name().span))).collect()
}

pub(super) fn limit(halt: &Halt) -> Diagnostic {
    Diagnostic::new(halt.to_string()).help(halt.remedy().map(str::to_owned))
}

/// Small checks use all threads only side by side, but large ones side by side would add up their memory. A check's
/// size is known only afterwards, so batches start with one check, double while all are small, and start again after a
/// large one.
pub(super) fn check_in_batches(
    check: &(impl Fn(usize) -> Vec<Outcome> + Sync),
    checks: usize,
    supervisor: &Supervisor,
    sender: &Sender<Checked>,
) {
    let widest = if supervisor.is_followed() { 1 } else { rayon::current_num_threads() * MOST_CHECKS_PER_THREAD };
    let (mut first, mut width) = (0, 1);
    while first < checks {
        let batch = first..checks.min(first + width);
        first = batch.end;
        let states = batch.into_par_iter().map(|position| {
            let outcomes = check(position);
            let states: u64 = outcomes.iter().map(|outcome| outcome.stats.states).sum();
            // Nobody listens to work that has been left behind.
            let _ = sender.send((position, outcomes));
            states
        });
        width = if states.max() > Some(LARGE_SEARCH_STATES) { 1 } else { widest.min(width * 2) };
    }
}
