//! Follows a saved run. Its strings may fit several runs of the design, so all of those are followed together.

use std::collections::BTreeSet;

use ahash::AHashSet;

use super::course::{Course, Path, too_wide};
use super::script::Script;
use super::{Ending, SavedRun, Simulation};
use crate::conformance::Outgrown;
use crate::outcome::{FaultKind, RunStep};
use crate::source::Diagnostic;

/// The most states that may fit a saved run, and the most that are searched for a way to end after one.
const MOST_STATES: usize = 200_000;

/// The run of the design that is most like the saved one.
pub(super) fn replay(course: &mut impl Course, saved: &SavedRun) -> Result<Simulation, Outgrown> {
    let mut simulation = follow_closely(course, saved)?;
    let Simulation { run, cycle, states, ending } = &mut simulation;
    let (stem, steps) = (saved.script.stem, saved.script.cues.len());
    if let Ending::Faults(faults) = ending
        && faults[0].kind == FaultKind::Livelock
        && run.len() == steps
        && states[stem] == states[steps]
    {
        *cycle = run.split_off(stem);
        (faults[0].run, faults[0].cycle) = (run.clone(), cycle.clone());
    }
    Ok(simulation)
}

/// Steps that have the saved details are tried first.
fn follow_closely(course: &mut impl Course, saved: &SavedRun) -> Result<Simulation, Outgrown> {
    let exact = follow(course, saved, &saved.script)?;
    let fits = !matches!(exact.ending, Ending::Misfit { .. });
    if fits
        && saved
            .fault
            .as_deref()
            .is_none_or(|kind| kind == FaultKind::Violation.name() || saved.is_met_in(&exact.ending))
    {
        return Ok(exact);
    }
    follow(course, saved, &saved.script.loosened())
}

/// A state that fits the first cues, with the turn into it from an earlier candidate.
struct Candidate<S> {
    parent: Option<usize>,
    step: Option<RunStep>,
    state: S,
}

fn follow<C: Course>(course: &mut C, saved: &SavedRun, script: &Script) -> Result<Simulation, Outgrown> {
    let mut all = vec![Candidate { parent: None, step: None, state: course.start() }];
    // The candidates from `first` on have used up `used` cues.
    let (mut first, mut used) = (0, 0);
    loop {
        let (mut next, mut seen, mut possible) = (Vec::new(), AHashSet::new(), BTreeSet::new());
        let mut at = first;
        while let Some(from) = all.get(at).map(|candidate| candidate.state.clone()) {
            let turns = course.turns(&from)?;
            if let Some(ending) = too_wide(turns.len()) {
                return Ok(path(&all, at).into_simulation(course, ending));
            }
            for (position, state) in turns.into_iter().enumerate() {
                let step = course.tell(&from, position, &state);
                possible.extend(step.as_ref().map(RunStep::to_string));
                let Some(after) = step.as_ref().map_or(Some(used), |step| script.after(used, step)) else { continue };
                if seen.insert((after, state.clone())) {
                    if after == used { &mut all } else { &mut next }.push(Candidate { parent: Some(at), step, state });
                }
            }
            at += 1;
            if all.len() + next.len() > MOST_STATES + 2 * script.cues.len() {
                let limit = Diagnostic::new(format!("more than {MOST_STATES} states fit the saved run"));
                return Ok(path(&all, first).into_simulation(course, Ending::Limit(limit)));
            }
        }
        match script.cues.get(used) {
            None => return likeliest(course, saved, &all, first),
            Some(cue) if next.is_empty() => {
                let misfit = Ending::Misfit { wanted: cue.text.clone(), possible: possible.into_iter().collect() };
                return Ok(path(&all, all.len() - 1).into_simulation(course, misfit));
            }
            Some(_) => (first, used) = (all.len(), used + 1),
        }
        all.append(&mut next);
    }
}

/// Of the candidates from `first` on, which have used up every cue, the one that ends most like the saved run.
fn likeliest<C: Course>(
    course: &mut C,
    saved: &SavedRun,
    all: &[Candidate<C::State>],
    first: usize,
) -> Result<Simulation, Outgrown> {
    let traps =
        [FaultKind::Livelock, FaultKind::NeverEnds].iter().any(|kind| saved.fault.as_deref() == Some(kind.name()));
    let (mut ends, mut allowance) = (Vec::new(), MOST_STATES);
    for at in first..all.len() {
        let path = path(all, at);
        let ending = match course.turns(path.last())?.is_empty() {
            true => course.ending(&path),
            false if traps => trapped(course, &path, &mut allowance)?,
            false => Ending::Open,
        };
        ends.push((at, ending));
    }
    // Of like ones it takes the last, since the first may stand before the opening.
    let (at, ending) = ends.into_iter().max_by_key(|(_, ending)| saved.likeness(ending)).expect("some candidate fits");
    let path = path(all, at);
    Ok(path.into_simulation(course, ending))
}

/// Searches all that can follow the path, until it finds a way to end.
fn trapped<C: Course>(course: &mut C, path: &Path<C::State>, allowance: &mut usize) -> Result<Ending, Outgrown> {
    let (mut seen, mut waiting) = (AHashSet::from([path.last().clone()]), vec![path.last().clone()]);
    while let Some(state) = waiting.pop() {
        let turns = course.turns(&state)?;
        if turns.is_empty() {
            return Ok(Ending::Open);
        }
        let Some(left) = allowance.checked_sub(1) else {
            let message =
                format!("more than {MOST_STATES} states can follow the run, so it is not known whether it can end");
            return Ok(Ending::Limit(Diagnostic::new(message).help("`plancheck check` searches them all".to_owned())));
        };
        *allowance = left;
        waiting.extend(turns.into_iter().filter(|next| seen.insert(next.clone())));
    }
    Ok(course.trap(path, &Vec::from_iter(seen)).map_or(Ending::Open, |fault| Ending::Faults(vec![fault])))
}

fn path<S: Clone>(all: &[Candidate<S>], last: usize) -> Path<S> {
    let line = std::iter::successors(Some(&all[last]), |candidate| Some(&all[candidate.parent?]));
    let mut turns = Vec::from_iter(line.map(|candidate| (candidate.step.clone(), candidate.state.clone())));
    turns.reverse();
    Path(turns)
}
