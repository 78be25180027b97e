//! The job of listing a design's runs, and what came of it.

use super::{Job, Update};
use crate::conformance::{Runs, Wanted};
use crate::read::BadInput;
use crate::source::{Diagnostic, Sources};
use crate::write::{self, Severity, Text};

/// The runs of a job's checks, with the files that they point into.
#[non_exhaustive]
pub struct RunsReport {
    /// The text that every span points into.
    pub sources: Sources,
    /// What the readers assumed or skipped.
    pub notes: Vec<Diagnostic>,
    /// The runs, which are made as they are asked for.
    pub runs: Runs,
    /// The limit on time or memory that ended the job. The checks that it had not finished have no runs here.
    pub limit: Option<Diagnostic>,
}

impl Job {
    /// Reads the design and searches it, so that its runs can be gone over or sampled, as `plancheck runs` does.
    ///
    /// ```
    /// use plancheck::Job;
    /// use plancheck::conformance::Wanted;
    ///
    /// let report = Job::files(["datasets/netbill.mas"]).runs(Wanted::Failing)?;
    /// assert!(report.is_whole());
    /// assert_eq!(report.runs.in_order().count(), 14);
    /// for run in report.runs.sample(7).expect("the runs are finitely many").take(3) {
    ///     println!("{:?} after {} tokens", run.fault, run.tokens.len());
    /// }
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Job::run`]. A mistake that concerns one check alone is among that check's errors.
    pub fn runs(&self, wanted: Wanted) -> Result<RunsReport, BadInput> {
        self.runs_observed(wanted, |_| {})
    }

    /// As [`Job::runs`], and tells `observe` how the search goes.
    pub fn runs_observed(&self, wanted: Wanted, observe: impl FnMut(Update<'_>)) -> Result<RunsReport, BadInput> {
        let (input, runs, limit) = self.search_references(
            "runs",
            move |checker, it, supervisor| checker.runs(it, wanted, supervisor),
            observe,
        )?;
        Ok(RunsReport { sources: input.sources, notes: input.notes, runs: runs.into_iter().collect(), limit })
    }
}

impl RunsReport {
    /// Whether some check's input is wrong, so that it has no runs here.
    pub fn has_errors(&self) -> bool {
        self.runs.checks().iter().any(|check| !check.errors.is_empty())
    }

    /// Whether every wanted run is here: no check has an error, and no limit cut a search short.
    pub fn is_whole(&self) -> bool {
        !self.has_errors() && self.limit.is_none() && self.runs.checks().iter().all(|check| check.limit.is_none())
    }

    /// What the command puts on standard error: the readers' notes, and why any runs are not here.
    pub fn diagnostics(&self) -> Text {
        let checks = self.runs.checks();
        let limits = Vec::from_iter(checks.iter().filter_map(|check| {
            let mut limit = check.limit.clone()?;
            limit.message = format!("only some runs of `{}` are known, because {}", check.name, limit.message);
            Some(limit)
        }));
        let notes = self.notes.iter().map(|note| (Severity::Note, note));
        let errors = checks.iter().flat_map(|check| &check.errors).map(|error| (Severity::Error, error));
        let limits = limits.iter().chain(&self.limit).map(|limit| (Severity::Limit, limit));
        write::diagnostics(&self.sources, notes.chain(errors).chain(limits))
    }
}
