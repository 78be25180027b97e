//! Runs whose turns are drawn at random, or chosen one by one.

use fastrand::Rng;

use super::course::{Course, Path, too_wide};
use super::{Ending, Simulation};
use crate::conformance::Outgrown;
use crate::outcome::{Change, RunStep};
use crate::source::Diagnostic;

/// Where a run stands when the next step is to be chosen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Crossroads {
    /// The name of the check that the run is of.
    pub check: String,
    /// The number of steps so far.
    pub steps: usize,
    /// The variables, and where each task or instance stands.
    pub state: Vec<Change>,
    /// What can come next: a step, or in words a way to end with none. There is nothing if the run is over.
    pub options: Vec<Result<RunStep, String>>,
    /// How the run has ended, if it is over.
    pub ending: Option<Ending>,
}

/// What to do at a [`Crossroads`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Takes the option at this position. If there is none, it stops.
    Take(usize),
    /// Goes back to before the last choice, if there was one.
    Undo,
    /// Ends the simulation here.
    Stop,
}

pub(super) struct Pilot {
    check: String,
    /// The position of each turn that was chosen so far.
    chosen: Vec<usize>,
}

impl Pilot {
    pub fn new(check: &str) -> Self {
        Self { check: check.to_owned(), chosen: Vec::new() }
    }

    pub fn by_choice(
        &mut self,
        course: &mut impl Course,
        choose: &mut dyn FnMut(&Crossroads) -> Choice,
        most: usize,
    ) -> Result<Simulation, Outgrown> {
        // For each choice, the length of the path before it.
        let (mut path, mut marks) = (Path(vec![(None, course.start())]), Vec::new());
        let ending = loop {
            let mut turns = course.turns(path.last())?;
            if let Some(ending) = too_wide(turns.len()) {
                break ending;
            }
            let tell = |position: usize| course.tell(path.last(), position, &turns[position]);
            if turns.len() == 1 && tell(0).is_none() {
                path.0.push((None, turns.remove(0)));
                continue;
            }
            let mut told = Vec::from_iter((0..turns.len()).map(tell));
            let (steps, ending) = (path.steps().count(), turns.is_empty().then(|| course.ending(&path)));
            if steps >= most && ending.is_none() {
                break out_of_steps(most);
            }
            let choice = self.chosen.get(marks.len()).copied().map(Choice::Take).unwrap_or_else(|| {
                let option = |(step, to): (&Option<RunStep>, _)| step.clone().ok_or_else(|| course.describe(to));
                let options = told.iter().zip(&turns).map(option).collect();
                choose(&Crossroads {
                    check: self.check.clone(),
                    steps,
                    state: course.show(path.last()),
                    options,
                    ending: ending.clone(),
                })
            });
            match choice {
                Choice::Take(position) if position < turns.len() => {
                    self.chosen.extend((self.chosen.len() == marks.len()).then_some(position));
                    marks.push(path.0.len());
                    path.0.push((told.swap_remove(position), turns.swap_remove(position)));
                }
                Choice::Undo => {
                    self.chosen.pop();
                    marks.pop().into_iter().for_each(|length| path.0.truncate(length));
                }
                _ => break ending.unwrap_or(Ending::Open),
            }
        };
        Ok(path.into_simulation(course, ending))
    }
}

pub(super) fn at_random(course: &mut impl Course, seed: u64, most: usize) -> Result<Simulation, Outgrown> {
    let (mut random, mut path, mut steps) = (Rng::with_seed(seed), Path(vec![(None, course.start())]), 0);
    let ending = loop {
        let mut turns = course.turns(path.last())?;
        if turns.is_empty() {
            break course.ending(&path);
        }
        // `usize` draws differ from machine to machine.
        let position = random.u64(..turns.len() as u64) as usize;
        let next = turns.swap_remove(position);
        let step = course.tell(path.last(), position, &next);
        steps += usize::from(step.is_some());
        if steps > most {
            break out_of_steps(most);
        }
        path.0.push((step, next));
    };
    Ok(path.into_simulation(course, ending))
}

fn out_of_steps(most: usize) -> Ending {
    let message = format!("the run has not ended by step {most}");
    Ending::Limit(Diagnostic::new(message).help("`--max-steps N` lets it go further".to_owned()))
}
