//! What is known of the steps of a run that is to be followed.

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
    /// The states that it enters and the variables that it changes, if those must agree too.
    pub effects: Option<[Vec<Change>; 2]>,
}

impl Script {
    pub fn of(run: &[RunStep], cycle: &[RunStep]) -> Self {
        let cue = |step: &RunStep| Cue {
            text: step.to_string(),
            effects: Some([step.entered.clone(), step.changes.clone()]),
        };
        Self { cues: run.iter().chain(cycle).map(cue).collect(), stem: run.len() }
    }

    /// With the strings alone, for a design that has changed since.
    pub fn loosened(&self) -> Self {
        Self { cues: self.cues.iter().map(|cue| Cue { effects: None, ..cue.clone() }).collect(), ..*self }
    }

    /// The number of cues that are used up after `step`, if it fits where so many were before.
    /// A run need not show its opening.
    pub fn after(&self, used: usize, step: &RunStep) -> Option<usize> {
        let has_effects = |[entered, changes]: &[Vec<Change>; 2]| (entered, changes) == (&step.entered, &step.changes);
        match self.cues.get(used).filter(|cue| cue.text == step.to_string()) {
            Some(cue) => cue.effects.as_ref().is_none_or(has_effects).then_some(used + 1),
            None => (step.kind == StepKind::Opening).then_some(used),
        }
    }
}
