//! A system or a process as a course.

use super::Ending;
use super::course::{Course, Path};
use crate::conformance::Outgrown;
use crate::machine::{Machine, Stepper, Steps, Stop, Subject, trimmed};
use crate::outcome::{Change, Fault, RunStep, StepKind};

pub(super) struct Stepped<'a> {
    subject: &'a dyn Subject,
    stepper: Box<dyn Stepper + 'a>,
    /// Its states grow longer where those of the subject do.
    steps: Steps,
    has_one_opening: bool,
    /// The most steps that any state has had.
    pub widest: usize,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Standing {
    /// The last state, without the zeros at its end. There is none before the opening.
    words: Option<Vec<u64>>,
    /// What has stopped the step after it.
    stops: Vec<Stop>,
}

impl<'a> Stepped<'a> {
    pub fn new(subject: &'a dyn Subject, machine: &'a dyn Machine) -> Self {
        let steps = Steps::new(machine.bits().div_ceil(64).max(1), subject.facts());
        let mut stepped = Self { subject, stepper: machine.stepper(), steps, has_one_opening: false, widest: 0 };
        stepped.expand(&Standing::default());
        Self { has_one_opening: stepped.steps.len() == 1, ..stepped }
    }

    fn expand(&mut self, standing: &Standing) {
        self.steps.fill(&mut *self.stepper, standing.words.as_deref());
        self.widest = self.widest.max(self.steps.len());
    }

    fn state(&self, standing: &Standing) -> Option<Vec<u64>> {
        standing.words.as_deref().map(|words| self.steps.padded(words))
    }
}

impl Course for Stepped<'_> {
    type State = Standing;

    fn start(&self) -> Standing {
        Standing::default()
    }

    fn turns(&mut self, standing: &Standing) -> Result<Vec<Standing>, Outgrown> {
        if !standing.stops.is_empty() {
            return Ok(Vec::new());
        }
        self.expand(standing);
        let after =
            |position| Standing { words: Some(trimmed(self.steps.target(position)).to_vec()), stops: Vec::new() };
        let mut turns = Vec::from_iter((0..self.steps.len()).map(after));
        for (position, stop) in &self.steps.stops {
            turns[*position].words.clone_from(&standing.words);
            turns[*position].stops.push(stop.clone());
        }
        Ok(turns)
    }

    fn tell(&self, from: &Standing, position: usize, to: &Standing) -> Option<RunStep> {
        let step = self.subject.tell(self.state(from).as_deref(), position);
        let is_plain = self.has_one_opening && step.changes.is_empty() && to.stops.is_empty();
        (step.kind != StepKind::Opening || !is_plain).then_some(step)
    }

    fn describe(&self, _: &Standing) -> String {
        "the start".to_owned()
    }

    fn show(&self, standing: &Standing) -> Vec<Change> {
        self.state(standing).map(|state| self.subject.show(&state)).unwrap_or_default()
    }

    fn ending(&mut self, path: &Path<Standing>) -> Ending {
        let (mut stops, state) = (path.last().stops.clone(), self.state(path.last()));
        if let Some(state) = state.as_ref().filter(|_| stops.is_empty()) {
            stops.extend(self.stepper.flaw_at_rest(state).map(Stop::Flaw));
        }
        let mut faults = Vec::new();
        for stop in stops {
            match stop {
                Stop::Flaw(flaw) => faults.push(self.subject.explain(&flaw, state.as_deref())),
                Stop::Cut(cut) => return Ending::Limit(self.subject.explain_cut(cut)),
            }
        }
        if faults.is_empty() { Ending::Finished } else { Ending::Faults(faults) }
    }

    fn trap(&mut self, path: &Path<Standing>, future: &[Standing]) -> Option<Fault> {
        let mut misses = vec![0; self.subject.duties()];
        for standing in future {
            let state = self.state(standing)?;
            self.stepper.unmet_duties(&state, &mut |duty| misses[duty] += 1);
        }
        let starved = Vec::from_iter((0..misses.len()).filter(|&duty| misses[duty] == future.len()));
        let state = self.state(path.last()).filter(|_| !starved.is_empty())?;
        Some(self.subject.explain(&self.stepper.flaw_of_livelock(&state, &starved), Some(&state)))
    }
}
