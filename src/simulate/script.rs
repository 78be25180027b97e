//! What is known of the steps of a run that is to be followed.

use serde::Deserialize;

use crate::outcome::{Change, RunStep, StepKind};

/// The steps of a run, and then those of its cycle.
#[derive(Clone, Debug, Default)]
pub(super) struct Script {
    pub cues: Vec<Cue>,
    /// How many of them come before the cycle.
    pub stem: usize,
}

/// What is known of one step.
#[derive(Clone, Debug)]
pub(super) struct Cue {
    /// Its string in a report. Several steps may have the same.
    pub text: String,
    /// What must agree too, if anything.
    pub details: Option<Details>,
}

/// What tells steps of one string apart, under the names that it has in a JSON report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub(super) struct Details {
    entered: Vec<Change>,
    changes: Vec<Change>,
    positions: Vec<usize>,
}

impl Details {
    fn of(step: &RunStep) -> Self {
        Self { entered: step.entered.clone(), changes: step.changes.clone(), positions: step.positions() }
    }

    /// How many strings follow that of the step in a report. They are the further events of a move of a process.
    pub fn further_events(&self) -> usize {
        if self.positions.is_empty() { 0 } else { self.entered.len() }
    }
}

impl Script {
    pub fn of(run: &[RunStep], cycle: &[RunStep]) -> Self {
        let cue = |step: &RunStep| Cue { text: step.to_string(), details: Some(Details::of(step)) };
        Self { cues: run.iter().chain(cycle).map(cue).collect(), stem: run.len() }
    }

    /// With the strings alone, for a design that has changed since.
    pub fn loosened(&self) -> Self {
        Self { cues: self.cues.iter().map(|cue| Cue { details: None, ..cue.clone() }).collect(), ..*self }
    }

    /// The number of cues that are used up after `step`, if it fits where so many were before.
    /// A run need not show its opening.
    pub fn after(&self, used: usize, step: &RunStep) -> Option<usize> {
        match self.cues.get(used).filter(|cue| cue.text == step.to_string()) {
            // A token is the same whatever hidden steps have led to it.
            Some(_) if step.kind == StepKind::Token => Some(used + 1),
            Some(cue) => cue.details.as_ref().is_none_or(|it| *it == Details::of(step)).then_some(used + 1),
            None => (step.kind == StepKind::Opening).then_some(used),
        }
    }
}
