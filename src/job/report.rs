//! What came of a job.

use std::path::Path;
use std::time::Duration;

use crate::conformance::Settings;
use crate::model::Design;
use crate::outcome::{Outcome, Overall, Verdict};
use crate::source::{self, Diagnostic, Sources};
use crate::write::{self, Format, Severity, Text};

/// The outcomes of a job's checks, with the files that they point into.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The text that every span points into.
    pub sources: Sources,
    /// What the readers assumed or skipped.
    pub notes: Vec<Diagnostic>,
    /// One for each check, in the order written. A protocol or a scenario has one for each binding of its roles.
    pub outcomes: Vec<Outcome>,
    /// What is found of the design as a whole. It has no warnings if [`Job::only`](crate::Job::only) picks the checks.
    pub overall: Overall,
    /// The time on the clock, reading included.
    pub elapsed: Duration,
    /// What was checked, and how. The HTML report draws it.
    pub(super) design: Design,
    pub(super) settings: Settings,
}

impl Report {
    /// The worst verdict of any check, or of the design as a whole.
    pub fn verdict(&self) -> Verdict {
        self.outcomes.iter().map(Outcome::verdict).fold(self.overall.verdict(), Verdict::max)
    }

    /// The results for a person to read.
    pub fn text(&self) -> Text {
        write::whole_text(&self.sources, &self.outcomes, &self.overall, self.elapsed)
            .followed_by(&write::fixes_text(&self.sources, &self.outcomes))
    }

    /// The results for a program to read.
    pub fn json(&self) -> String {
        write::whole_json(&self.sources, &self.outcomes, &self.overall, &self.notes)
    }

    /// The results as SARIF 2.1.0, for code scanning and editors.
    pub fn sarif(&self) -> String {
        write::whole_sarif(&self.sources, &self.outcomes, &self.overall, &self.notes)
    }

    /// The results as JUnit XML, with a test case for each check.
    pub fn junit(&self) -> String {
        write::whole_junit(&self.sources, &self.outcomes, &self.overall, self.elapsed)
    }

    /// The results in any format. Text has no colours.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => self.text().to_string(),
            Format::Json => self.json(),
            Format::Html => self.html(),
            Format::Sarif => self.sarif(),
            Format::Junit => self.junit(),
        }
    }

    /// Writes the results to `path` in one step, in the format that its extension says.
    /// [`Job::admit_output`](crate::Job::admit_output) tells beforehand whether the file may be written.
    ///
    /// # Errors
    ///
    /// If the extension is no format's, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        source::save(path.as_ref(), self.render(Format::of(path.as_ref())?).as_bytes())
    }

    /// What the command puts on standard error: the readers' notes, and what is wrong with any check's input.
    pub fn diagnostics(&self) -> Text {
        let notes = self.notes.iter().map(|note| (Severity::Note, note));
        let errors = self.outcomes.iter().flat_map(|outcome| &outcome.errors).map(|error| (Severity::Error, error));
        write::diagnostics(&self.sources, notes.chain(errors))
    }
}
