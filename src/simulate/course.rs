//! What a simulation asks of a design, whatever its kind.

use std::hash::Hash;

use super::{Ending, Simulation};
use crate::conformance::Outgrown;
use crate::outcome::{Change, Fault, RunStep};
use crate::source::Diagnostic;

/// To tell one step of a state, a subject works them all out. So telling them all takes the square of their number.
const MOST_TURNS_TO_TELL: usize = 5000;

/// The ending of a run that must tell all of so many turns apart, if they are too many for that.
pub(super) fn too_wide(turns: usize) -> Option<Ending> {
    let message = format!("{turns} steps are possible at once, and at most {MOST_TURNS_TO_TELL} can be told apart");
    let help = "a random run with no property has no such limit".to_owned();
    (turns > MOST_TURNS_TO_TELL).then(|| Ending::Limit(Diagnostic::new(message).help(help)))
}

/// The states of a design, and the turns that lead from one to another.
pub(super) trait Course {
    type State: Clone + Eq + Hash;

    fn start(&self) -> Self::State;

    /// Where each turn leads, always in the same order. There is none if the run is over.
    fn turns(&mut self, state: &Self::State) -> Result<Vec<Self::State>, Outgrown>;

    /// The step of the turn at `position`. It has none if a run does not show it, as when a design falls silent.
    fn tell(&self, from: &Self::State, position: usize, to: &Self::State) -> Option<RunStep>;

    /// What a choice calls a turn that has no step.
    fn describe(&self, to: &Self::State) -> String;

    fn show(&self, state: &Self::State) -> Vec<Change>;

    /// How a run ends whose last state has no turn.
    fn ending(&mut self, path: &Path<Self::State>) -> Ending;

    /// The fault of a run that can only go round among the states of `future`, if that is one.
    fn trap(&mut self, path: &Path<Self::State>, future: &[Self::State]) -> Option<Fault>;

    /// The steps of a whole path, which may say more than each does alone.
    fn run(&self, path: &Path<Self::State>) -> Vec<RunStep> {
        path.steps().cloned().collect()
    }
}

/// The states of a run from the start on, each with the step into it.
#[derive(Clone)]
pub(super) struct Path<S>(pub Vec<(Option<RunStep>, S)>);

impl<S: Clone + Eq + Hash> Path<S> {
    pub fn last(&self) -> &S {
        &self.0.last().expect("a path has its start").1
    }

    pub fn steps(&self) -> impl Iterator<Item = &RunStep> {
        self.0.iter().filter_map(|(step, _)| step.as_ref())
    }

    pub fn into_simulation(self, course: &impl Course<State = S>, mut ending: Ending) -> Simulation {
        // A fault of plans has picked, among the plans that could make its tokens, those that show it.
        let explained = ending.faults().first().map(|fault| fault.run.clone()).filter(|run| !run.is_empty());
        let (run, mut states) = (explained.unwrap_or_else(|| course.run(&self)), Vec::new());
        for (step, state) in &self.0 {
            if step.is_none() {
                states.pop();
            }
            states.push(course.show(state));
        }
        if let Ending::Faults(faults) = &mut ending {
            faults.iter_mut().for_each(|fault| (fault.run, fault.shortest) = (run.clone(), false));
        }
        Simulation { run, cycle: Vec::new(), states, ending }
    }
}
