//! The job of measuring what the reductions do to a design, and what came of it.

use super::{Job, Update};
use crate::outcome::MeasuredCheck;
use crate::read::{BadInput, Input};
use crate::source::{Diagnostic, Sources};
use crate::write::{self, Severity, Text};

/// The figures of a job's checks, with the files that they point into.
#[derive(Debug)]
#[non_exhaustive]
pub struct StatsReport {
    /// The text that every span points into.
    pub sources: Sources,
    /// What the readers assumed or skipped.
    pub notes: Vec<Diagnostic>,
    /// One for each protocol or scenario and each binding of its roles, in the order written.
    pub checks: Vec<MeasuredCheck>,
    /// The limit on time or memory that ended the job. The checks that it had not finished are left out.
    pub limit: Option<Diagnostic>,
}

impl Job {
    /// Reads the design and measures each check before any reduction and after each one, as `plancheck stats` does.
    /// A figure whose search would pass `most_states` is left out, so with 0 nothing is searched.
    ///
    /// ```
    /// use plancheck::Job;
    /// use plancheck::conformance::DEFAULT_MOST_STATES;
    ///
    /// let report = Job::files(["datasets/netbill.mas"]).stats(DEFAULT_MOST_STATES)?;
    /// let rows = &report.checks[0].rows;
    /// assert_eq!((rows[0].depth, rows[0].executions.clone()), (12, Ok(20.into())));
    /// assert_eq!((rows[2].depth, rows[2].executions.clone()), (8, Ok(14.into())));
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Job::run`]. A mistake that concerns one check alone is among that check's errors.
    pub fn stats(&self, most_states: u64) -> Result<StatsReport, BadInput> {
        self.stats_observed(most_states, |_| {})
    }

    /// As [`Job::stats`], and tells `observe` how the searches go.
    pub fn stats_observed(&self, most_states: u64, observe: impl FnMut(Update<'_>)) -> Result<StatsReport, BadInput> {
        let (Input { sources, notes, .. }, checks, limit) = self.search_references(
            "stats",
            move |checker, reference, supervisor| checker.measure(reference, most_states, supervisor),
            observe,
        )?;
        Ok(StatsReport { sources, notes, checks: checks.into_iter().flatten().collect(), limit })
    }
}

impl StatsReport {
    /// Whether some check's input is wrong, so that it has no figures.
    pub fn has_errors(&self) -> bool {
        self.checks.iter().any(|check| !check.errors.is_empty())
    }

    /// The figures for a person to read.
    pub fn text(&self) -> Text {
        write::stats_text(&self.sources, &self.checks)
    }

    /// The figures for a program to read.
    pub fn json(&self) -> String {
        write::stats_json(&self.sources, &self.checks, &[&self.notes, self.limit.as_slice()].concat())
    }

    /// What the command puts on standard error: the readers' notes, and why any checks have no figures.
    pub fn diagnostics(&self) -> Text {
        let notes = self.notes.iter().map(|note| (Severity::Note, note));
        let errors = self.checks.iter().flat_map(|check| &check.errors).map(|error| (Severity::Error, error));
        let limit = self.limit.iter().map(|limit| (Severity::Limit, limit));
        write::diagnostics(&self.sources, notes.chain(errors).chain(limit))
    }
}
