//! Gives a design the constants and the buffer that a saved run was found under.

use super::Job;
use super::overrides::Overrides;
use super::subjects::{Verifier, premises};
use crate::outcome::{Change, Premises};
use crate::read::{BadInput, Input};
use crate::source::Diagnostic;

impl Job {
    /// As [`Job::read`], with a note on each saved value that replaces the design's. The job's own values come last.
    pub(super) fn read_under(&self, saved: &Premises) -> Result<Input, BadInput> {
        let mut input = Self { overrides: Overrides::default(), ..self.clone() }.read()?;
        // One at a time, since a constant that is worked out from others may agree once those do.
        while let Some(next) = self.first_difference(&input, saved) {
            next.apply(&mut input.design).expect("the design has that constant");
            let names = &input.design.names;
            let is_set = |name: &str| self.overrides.constants.iter().any(|own| names.get(&own.0) == names.get(name));
            let constants =
                next.constants.iter().filter(|it| !is_set(&it.0)).map(|it| format!("--set {}={}", it.0, it.1));
            let buffer = next.buffer.filter(|_| self.overrides.buffer.is_none()).map(|size| format!("--buffer {size}"));
            let note = |flag| Diagnostic::new(format!("the run was saved with `{flag}`, so the replay uses that too"));
            input.notes.extend(constants.chain(buffer).map(note));
        }
        match self.overrides.apply(&mut input.design) {
            Ok(()) => Ok(input),
            Err(errors) => Err(BadInput { sources: input.sources, errors }),
        }
    }

    /// What would give the first constant that differs its saved value, or else the buffer.
    fn first_difference(&self, input: &Input, saved: &Premises) -> Option<Overrides> {
        let now = match self.unguided(&input.design) {
            Some(environment) => premises(&input.design, environment.name),
            None => Verifier::new(input, &[], &self.settings).premises(self.chosen(input).ok()?[0]),
        }?;
        let constant = now.constants.iter().find_map(|Change { name, value }| {
            let then = saved.constants.iter().find(|then| then.name == *name)?.value.parse().ok()?;
            (value.parse() != Ok(then)).then(|| (name.clone(), then))
        });
        if let Some(constant) = constant {
            return Some(Overrides { constants: vec![constant], ..Overrides::default() });
        }
        let size = saved.buffer.filter(|&then| now.buffer.is_some_and(|now| now != then))?;
        Some(Overrides { buffer: Some(size.try_into().ok()?), ..Overrides::default() })
    }
}
