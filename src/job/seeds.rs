//! The job of checking purposes with many seeds, and what came of it.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Instant;

use super::checks::Check;
use super::listen::{supervise, updates};
use super::schedule::{self, check_in_batches};
use super::subjects::blank_of_purpose;
use super::{Job, Update};
use crate::engine::Supervisor;
use crate::model::purpose::Purpose;
use crate::outcome::{Outcome, Severities, SuccessRate, Verdict};
use crate::purpose::{Backstage, Theatre};
use crate::read::{BadInput, Input};
use crate::source::{Diagnostic, Sources};
use crate::write::{self, Severity, Text};

/// The most seeds of one sweep.
const MOST_SEEDS: u64 = 100_000;

/// How often each purpose holds, with the files that it is written in.
#[derive(Debug)]
#[non_exhaustive]
pub struct SeedsReport {
    /// The text that every span points into.
    pub sources: Sources,
    /// What the readers assumed or skipped, and the first limit that each purpose has met.
    pub notes: Vec<Diagnostic>,
    /// The first error of each purpose that has one.
    pub errors: Vec<Diagnostic>,
    /// One for each purpose, in the order written.
    pub rates: Vec<SuccessRate>,
}

impl Job {
    /// Checks each purpose whose environment has a program once for each of `seeds`, as `plancheck seeds` does.
    ///
    /// ```
    /// use plancheck::{Job, Settings};
    ///
    /// let mut settings = Settings::default();
    /// settings.allow_exec = true;
    /// let report = Job::files(["datasets/dog.mas"]).only("Untrained").settings(settings).seeds(0..=9, |_| {})?;
    /// assert_eq!(report.rates[0].rate(), 1.0);
    /// assert!(report.rates[0].interval()[0] < 0.75);
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Job::run`], and if there is no such purpose, no seed, or more than 100,000.
    pub fn seeds(&self, seeds: RangeInclusive<u64>, observe: impl FnMut(Update<'_>)) -> Result<SeedsReport, BadInput> {
        let started = Instant::now();
        let (pool, input) = self.begin(started, Self::read)?;
        let input = Arc::new(input);
        let refuse = |errors| BadInput { sources: input.sources.clone(), errors };
        let purposes = Arc::new(self.seeded(&input, &seeds).map_err(refuse)?);
        let (first, count) = (*seeds.start(), seeds.clone().count());
        let (shared, chosen, settings) = (input.clone(), purposes.clone(), self.settings.clone());
        let work = move |supervisor: &Supervisor, sender: &Sender<_>| {
            let backstage = &Backstage::default();
            let check = |position: usize| {
                let (purpose, mut settings) = (&chosen[position / count], settings.clone());
                settings.seed = Some(first + (position % count) as u64);
                let theatre = Theatre { input: &shared, settings: &settings, backstage, supervisor };
                let mut outcome = theatre.check(purpose, blank_of_purpose(&shared.design, purpose));
                Severities::of(&shared.design).apply(&mut outcome);
                vec![Outcome { witness: None, ..outcome }]
            };
            check_in_batches(&check, chosen.len() * count, supervisor, sender);
        };
        let supervisor = self.resources.limits_of_a_search(started).map_err(|error| refuse(vec![error]))?;
        let (mut checked, halt) = supervise((&pool, supervisor), purposes.len() * count, work, updates(observe));
        checked.sort_by_key(|(position, _)| *position);
        let rate = |purpose: &Purpose| SuccessRate {
            name: input.design.names[purpose.name.name].to_owned(),
            relation: purpose.relation,
            verdicts: seeds.clone().map(|seed| (seed, Verdict::Inconclusive)).collect(),
        };
        let (sources, notes, rates) = (input.sources.clone(), input.notes.clone(), purposes.iter().map(rate).collect());
        let mut report = SeedsReport { sources, notes, errors: Vec::new(), rates };
        for of_purpose in checked.chunk_by(|one, next| one.0 / count == next.0 / count) {
            report.add(of_purpose[0].0 / count, of_purpose.iter().map(|(position, it)| (position % count, &it[0])));
        }
        report.notes.extend(halt.as_ref().map(schedule::limit));
        Ok(report)
    }

    /// The chosen purposes that a seed can change.
    fn seeded(&self, input: &Input, seeds: &RangeInclusive<u64>) -> Result<Vec<Purpose>, Vec<Diagnostic>> {
        if seeds.is_empty() || seeds.end() - seeds.start() >= MOST_SEEDS {
            return Err(vec![Diagnostic::new(format!("a sweep takes from 1 to {MOST_SEEDS} seeds"))]);
        }
        let has_program =
            |it: &Check| it.purpose().is_some_and(|it| input.design.environment_of(it).first_program().is_some());
        let (checks, others): (Vec<_>, Vec<_>) = self.chosen(input)?.into_iter().partition(has_program);
        if let Some(other) = others.first().filter(|_| checks.is_empty() || !self.only.is_empty()) {
            let name = &input.design.names[other.name().name];
            let error = Diagnostic::new(format!("no seed changes `{name}`, since it is no purpose with a program"));
            return Err(vec![error.at(other.name().span, "").help("`plancheck check` checks it".to_owned())]);
        }
        self.ensure_heeded(&input.design, &checks)?;
        self.admit_purposes(input, &checks)?;
        Ok(checks.iter().filter_map(|check| check.purpose().cloned()).collect())
    }
}

impl SeedsReport {
    /// Takes in the outcomes of one purpose, each with the position of its seed.
    fn add<'a>(&mut self, purpose: usize, outcomes: impl Iterator<Item = (usize, &'a Outcome)>) {
        let (rate, mut error, mut limit) = (&mut self.rates[purpose], None, None);
        for (at, outcome) in outcomes {
            let (seed, verdict) = (rate.verdicts[at].0, outcome.verdict());
            rate.verdicts[at].1 = verdict;
            let with_seed = |it: &Diagnostic| Diagnostic {
                message: format!("`{}`, seed {seed}: {}", rate.name, it.message),
                ..it.clone()
            };
            error = error.or_else(|| outcome.errors.first().map(with_seed));
            limit =
                limit.or_else(|| outcome.limit.as_ref().filter(|_| verdict == Verdict::Inconclusive).map(with_seed));
        }
        self.errors.extend(error);
        self.notes.extend(limit);
    }

    /// The worst verdict for any seed.
    pub fn verdict(&self) -> Verdict {
        self.rates.iter().flat_map(|rate| &rate.verdicts).map(|&(_, verdict)| verdict).max().unwrap_or(Verdict::Pass)
    }

    /// The rates for a person to read.
    pub fn text(&self) -> Text {
        write::seeds_text(&self.sources, &self.rates)
    }

    /// The rates for a program to read.
    pub fn json(&self) -> String {
        write::seeds_json(&self.sources, &self.rates, &self.errors, &self.notes)
    }

    /// What the command puts on standard error: the notes and the errors.
    pub fn diagnostics(&self) -> Text {
        let notes = self.notes.iter().map(|note| (Severity::Note, note));
        write::diagnostics(&self.sources, notes.chain(self.errors.iter().map(|error| (Severity::Error, error))))
    }
}
