//! Agents with plans, as a mind.

use super::cast::{Answer, Mind, Stimuli};
use super::numbering::Numbering;
use super::plot::Stage;
use crate::conformance::{Rest, Troupe};
use crate::engine::Supervisor;
use crate::source::Diagnostic;
use crate::system::Marking;

pub(super) struct Plans<'a> {
    troupe: &'a Troupe<'a>,
    supervisor: &'a Supervisor,
    /// Before the first commit there is no marking.
    states: Numbering<Option<Marking>>,
}

impl<'a> Plans<'a> {
    pub fn new(troupe: &'a Troupe<'a>, supervisor: &'a Supervisor) -> Self {
        Self { troupe, supervisor, states: Numbering::new(None) }
    }
}

impl Mind for Plans<'_> {
    fn heeds(&self, stage: Stage) -> bool {
        stage == Stage::Beginning
    }

    fn answer(&self, state: u32, stimuli: &Stimuli) -> Result<(Vec<Answer>, Option<Diagnostic>), Diagnostic> {
        let percepts = stimuli.iter().map(|&(stimulus, _)| stimulus);
        let (rests, limit) = self.troupe.react(self.states[state].as_ref(), percepts, self.supervisor)?;
        let answer =
            |Rest { actions, facts, marking }| Answer { state: self.states.number(Some(marking)), actions, facts };
        Ok((rests.into_iter().map(answer).collect(), limit))
    }

    fn spell(&self, state: u32) -> String {
        format!("{:?}", self.states[state])
    }
}
