//! What came of a job.

use std::time::Duration;

use crate::outcome::{Outcome, Verdict};
use crate::source::{Diagnostic, Sources};
use crate::write::{self, Severity, Text};

/// The outcomes of a job's checks, with the files that they point into.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The text that every span points into.
    pub sources: Sources,
    /// What the readers assumed or skipped.
    pub notes: Vec<Diagnostic>,
    /// One for each protocol or scenario and each binding of its roles, in the order written.
    pub outcomes: Vec<Outcome>,
    /// The time on the clock, reading included.
    pub elapsed: Duration,
}

impl Report {
    /// The worst verdict of any check.
    pub fn verdict(&self) -> Verdict {
        self.outcomes.iter().map(Outcome::verdict).max().unwrap_or(Verdict::Pass)
    }

    /// The results for a person to read.
    pub fn text(&self) -> Text {
        write::text(&self.sources, &self.outcomes, self.elapsed)
    }

    /// The results for a program to read.
    pub fn json(&self) -> String {
        write::json(&self.sources, &self.outcomes, &self.notes)
    }

    /// What the command puts on standard error: the readers' notes, and what is wrong with any check's input.
    pub fn diagnostics(&self) -> Text {
        let notes = self.notes.iter().map(|note| (Severity::Note, note));
        let errors = self.outcomes.iter().flat_map(|outcome| &outcome.errors).map(|error| (Severity::Error, error));
        write::diagnostics(&self.sources, notes.chain(errors))
    }
}
