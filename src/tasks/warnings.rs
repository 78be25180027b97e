//! What no run of a system does. A search notes a fact for each state that is entered and each transition that fires.

use super::Tasks;
use super::runner::Effect;
use crate::outcome::{Warning, WarningKind};
use crate::source::Diagnostic;
use crate::tasks::program::Route;

impl Tasks<'_> {
    /// The last means nothing.
    pub(super) fn fact_count(&self) -> usize {
        self.layout.states(&self.program) + self.layout.transitions() + 1
    }

    pub(super) fn fact_of_state(&self, task: usize, state: usize) -> usize {
        self.layout.shapes[task].first_state + state
    }

    /// That its transition fires, and that its state is entered.
    pub(super) fn facts_of(&self, task: usize, effect: &Effect) -> [usize; 2] {
        let fired = effect.fires.then(|| self.fact_of_transition(task, effect.transition));
        let entered = effect.has_entered.then(|| self.fact_of_state(task, effect.position.0));
        [fired, entered].map(|fact| fact.unwrap_or(self.fact_count() - 1))
    }

    pub(super) fn unused(&self, is_noted: &dyn Fn(usize) -> bool) -> Vec<Warning> {
        let (program, mut warnings) = (&self.program, Vec::new());
        let mut warn = |kind, message: String, span| {
            warnings.push(Warning { kind, diagnostic: Diagnostic::new(message).at(span, "") })
        };
        let mut is_settled = vec![false; program.signals.len()];
        for (at, task) in program.tasks.iter().enumerate() {
            let name =
                |state: usize| format!("{}.{}", program.spelling(task.name), program.spelling(task.states[state].name));
            for state in (0..task.states.len()).filter(|&state| !is_noted(self.fact_of_state(at, state))) {
                warn(
                    WarningKind::NeverEntered,
                    format!("no run enters `{}`", name(state)),
                    task.states[state].name.span,
                );
            }
            for (number, transition) in task.transitions.iter().enumerate() {
                if is_noted(self.fact_of_transition(at, number)) {
                    transition.taken().into_iter().for_each(|signal| is_settled[self.namesakes[signal]] = true);
                } else {
                    let message = format!("no run fires this transition of `{}`", name(transition.source));
                    warn(WarningKind::NeverFired, message, transition.span);
                }
            }
        }
        for action in program.tasks.iter().flat_map(|task| &task.transitions).flat_map(|it| &it.actions) {
            let Some(signal) = action.transmission().map(|it| self.namesakes[it.signal]) else { continue };
            if !std::mem::replace(&mut is_settled[signal], true) {
                let what = if let Route::Event(_) = program.signals[signal].route {
                    "takes the event"
                } else {
                    "receives the message"
                };
                warn(
                    WarningKind::NeverReceived,
                    format!("no run {what} `{}`", program.spelling(program.signals[signal].name)),
                    action.span,
                );
            }
        }
        warnings.sort_by_key(|warning| warning.diagnostic.span());
        warnings
    }

    fn fact_of_transition(&self, task: usize, transition: usize) -> usize {
        self.layout.states(&self.program) + self.layout.shapes[task].first_transition + transition
    }
}
