//! Holds one run against a property, by checking a subject that has no other runs.
//!
//! Its state is a word that counts the cues used up, and then the real subject's. A step that leaves the script stays
//! in its place but is cut, so the search neither takes the run for finished nor overlooks a mover that could move.

use super::script::Script;
use crate::engine::Supervisor;
use crate::machine::{Flaw, Letter, Machine, Shortcuts, Stepper, Steps, Stop, Subject, Watch};
use crate::model::Property;
use crate::outcome::{Change, Fault, Outcome, RunStep, Warning};
use crate::source::{Diagnostic, Names};
use crate::verify::{self, Options};

/// A property that a run is held against.
pub(crate) struct Trial<'a> {
    pub property: &'a Property,
    pub names: &'a Names,
    /// Whether a cycle must be weakly fair to break it.
    pub is_fair: bool,
    /// What is known before its check.
    pub blank: Outcome,
}

impl Trial<'_> {
    pub(super) fn judge(&self, subject: &dyn Subject, script: &Script) -> Result<Outcome, Vec<Diagnostic>> {
        let options = Options { fair: self.is_fair, slice: false, order: false, symmetry: false, ..Options::default() };
        let (confined, supervisor) = (Confined { subject, script }, Supervisor::default());
        let outcome =
            verify::check(&confined, Some(self.property), self.names, &options, &supervisor, self.blank.clone());
        if outcome.errors.is_empty() { Ok(outcome) } else { Err(outcome.errors) }
    }
}

#[derive(Clone, Copy)]
struct Confined<'a> {
    subject: &'a dyn Subject,
    script: &'a Script,
}

/// The real subject's machine or stepper.
struct Within<'a, T: ?Sized>(Confined<'a>, Box<T>);

impl Subject for Confined<'_> {
    fn machine(&self, watch: &Watch, _: Shortcuts) -> Result<Box<dyn Machine + '_>, Vec<Diagnostic>> {
        Ok(Box::new(Within(*self, self.subject.machine(watch, Shortcuts::default())?)))
    }

    fn duties(&self) -> usize {
        0
    }

    fn facts(&self) -> usize {
        0
    }

    fn warnings(&self, _: &dyn Fn(usize) -> bool) -> Vec<Warning> {
        Vec::new()
    }

    fn tell(&self, state: Option<&[u64]>, position: usize) -> RunStep {
        self.subject.tell(state.map(|state| &state[1..]), position)
    }

    fn show(&self, state: &[u64]) -> Vec<Change> {
        self.subject.show(&state[1..])
    }

    fn explain(&self, flaw: &[u32], state: Option<&[u64]>) -> Fault {
        self.subject.explain(flaw, state.map(|state| &state[1..]))
    }

    fn explain_cut(&self, _: u32) -> Diagnostic {
        Diagnostic::new("only one run is followed")
    }
}

impl Machine for Within<'_, dyn Machine + '_> {
    fn bits(&self) -> usize {
        64 + self.1.bits().max(1)
    }

    fn shortcuts(&self) -> Shortcuts {
        Shortcuts::default()
    }

    fn stepper(&self) -> Box<dyn Stepper + '_> {
        Box::new(Within(self.0, self.1.stepper()))
    }
}

impl Within<'_, dyn Stepper + '_> {
    fn give(&mut self, state: Option<&[u64]>, out: &mut Steps) {
        let Confined { subject, script } = self.0;
        let mut real = Steps { movers: out.movers.clone(), ..Steps::new(out.words - 1, subject.facts()) };
        match state {
            Some(state) => self.1.expand(&state[1..], &mut real),
            None => self.1.open(&mut real),
        }
        let used = state.map_or(0, |state| state[0] as usize);
        // Telling is slow, and no step fits after the last cue.
        let is_told = state.is_none() || used < script.cues.len();
        for position in 0..real.len() {
            let target = out.add().1;
            let step = is_told.then(|| self.0.tell(state, position));
            let Some(used) = step.and_then(|step| script.after(used, &step)) else {
                out.stops.push((position, Stop::Cut(0)));
                continue;
            };
            target[0] = if used == script.cues.len() { script.stem } else { used } as u64;
            target[1..].copy_from_slice(real.target(position));
            out.letters.extend(real.letters.iter().filter(|letter| letter.0 == position));
            out.stops.extend(real.stops.iter().filter(|stop| stop.0 == position).cloned());
        }
        (out.movers, out.longest) = (real.movers, out.longest.max(64 + real.longest));
    }
}

impl Stepper for Within<'_, dyn Stepper + '_> {
    fn open(&mut self, out: &mut Steps) {
        self.give(None, out);
    }

    fn expand(&mut self, state: &[u64], out: &mut Steps) {
        self.give(Some(state), out);
    }

    fn simplify(&mut self, _: &mut [u64]) {}

    fn conditions(&mut self, state: &[u64]) -> Letter {
        self.1.conditions(&state[1..])
    }

    fn unmet_duties(&mut self, _: &[u64], _: &mut dyn FnMut(usize)) {}

    fn is_finished(&mut self, state: &[u64]) -> bool {
        self.1.is_finished(&state[1..])
    }

    fn is_finished_by(&self, flaw: &Flaw) -> bool {
        self.1.is_finished_by(flaw)
    }

    fn flaw_at_rest(&mut self, state: &[u64]) -> Option<Flaw> {
        self.1.flaw_at_rest(&state[1..])
    }

    fn flaw_of_livelock(&mut self, state: &[u64], starved: &[usize]) -> Flaw {
        self.1.flaw_of_livelock(&state[1..], starved)
    }
}
