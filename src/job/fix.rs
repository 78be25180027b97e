//! The jobs of finding checked fixes, and of mending a design with them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::checks::Check;
use super::listen::watch;
use super::{Job, Patch, Report, Update, pool, schedule};
use crate::engine::Supervisor;
use crate::fix::{self, Budget, Repaired};
use crate::outcome::{Repair, Verdict};
use crate::read::{self, BadInput, Input};
use crate::source::Sources;
use crate::write::{self, Text};

/// What `plancheck fix` found.
#[derive(Debug)]
#[non_exhaustive]
pub struct FixReport {
    /// The edits, in the order in which they were found.
    pub repairs: Vec<Repair>,
    /// Those of them that can be made in `.mas` files.
    pub patch: Patch,
    /// The checks of the design as it is.
    pub before: Report,
    /// The name and the verdict of each of them, with the patch applied.
    pub after: Vec<(String, Verdict)>,
    /// Whether the search stopped for want of budget or of time.
    pub is_budget_spent: bool,
}

impl Job {
    /// Looks for fixes for the faults of `report`, which this job has made, and puts them in each
    /// [`Fault::fixes`](crate::outcome::Fault::fixes). A design that is too large for `budget` gets none, at no cost,
    /// and so does one with a check that a limit cut short. The search keeps to the job's [`Resources`](super::Resources),
    /// and has the time that the checks left over.
    ///
    /// ```
    /// use plancheck::{Budget, Job};
    ///
    /// let job = Job::files(["datasets/netbill.mas"]);
    /// let mut report = job.run()?;
    /// job.suggest_fixes(&mut report, Budget::SMALL);
    /// let fix = &report.outcomes[0].faults[0].fixes[0];
    /// assert!(fix.mends_all && plancheck::write::diff(&report.sources, &fix.edits).contains("+    alt {"));
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    pub fn suggest_fixes(&self, report: &mut Report, budget: Budget) {
        if !fix::is_affordable(&report.sources, &report.outcomes, budget) {
            return;
        }
        let limits = self.limits_after(report);
        let Ok(pool) = pool::start_within(self.threads, limits.budget()) else { return };
        // The search has copies, because it is left behind if one long step keeps it from heeding a limit.
        let (sources, design, settings) = (report.sources.clone(), report.design.clone(), self.settings.clone());
        let mut outcomes = report.outcomes.clone();
        let search = move |supervisor: &Supervisor, give: &dyn Fn(_)| {
            fix::suggest(&sources, &design, &settings, supervisor, &mut outcomes, budget);
            give(outcomes);
        };
        if let Some(outcomes) = watch((&pool, limits), 0, search, |_| {}).0.pop() {
            report.outcomes = outcomes;
        }
    }

    /// Checks the design and mends as many faults as it can, as `plancheck fix` does. It writes nothing:
    /// [`Patch::write`] does that. `observe` hears how the first check goes.
    ///
    /// # Errors
    ///
    /// As [`Job::run`], and if no protocol or scenario is among the checks: only plans are mended.
    pub fn fix(&self, budget: Budget, observe: impl FnMut(Update<'_>)) -> Result<FixReport, BadInput> {
        let before = self.run_if(|input| Ok(self.chosen_references(input, "fix")?.1), observe)?;
        let Report { sources, outcomes, .. } = &before;
        let has_faults = outcomes.iter().any(|outcome| outcome.kind.is_conformance() && !outcome.faults.is_empty());
        let repaired = if has_faults { self.repair(&before, budget)? } else { Repaired::default() };
        let (patch, after) = match &repaired.patched {
            Some((draft, _, after)) => (self.patch(sources, draft), after),
            None => (Patch::default(), outcomes),
        };
        let mut mended = after.iter().filter(|outcome| outcome.kind.is_conformance());
        let after = outcomes.iter().filter_map(|old| if old.kind.is_conformance() { mended.next() } else { Some(old) });
        let mut after = Vec::from_iter(after.map(|outcome| (outcome.name.clone(), outcome.verdict())));
        if let Some((sources, design, _)) = repaired.patched {
            self.check_properties_again(&before, Input { sources, design, notes: Vec::new() }, &mut after)?;
        }
        Ok(FixReport { repairs: repaired.repairs, patch, before, after, is_budget_spent: repaired.is_budget_spent })
    }

    /// The repairs that are found within the job's limits, even if a limit leaves the search behind.
    fn repair(&self, before: &Report, budget: Budget) -> Result<Repaired, BadInput> {
        let limits = self.limits_after(before);
        let pool = pool::start_within(self.threads, limits.budget())?;
        let latest = Arc::new(Mutex::new(Repaired { is_budget_spent: true, ..Repaired::default() }));
        let (sources, design, outcomes) = (before.sources.clone(), before.design.clone(), before.outcomes.clone());
        let (settings, shared) = (self.settings.clone(), latest.clone());
        let search = move |supervisor: &Supervisor, _: &dyn Fn(())| {
            let keep = |repaired| *shared.lock().expect("nothing panics under this lock") = repaired;
            fix::repair(&sources, &design, &settings, supervisor, &outcomes, budget, keep);
        };
        watch((&pool, limits), 0, search, |_| {});
        Ok(std::mem::take(&mut latest.lock().expect("nothing panics under this lock")))
    }

    /// Replaces the verdicts on the properties of plans, and on purposes, by those that they have in the `patched` design.
    fn check_properties_again(
        &self,
        before: &Report,
        patched: Input,
        verdicts: &mut Vec<(String, Verdict)>,
    ) -> Result<(), BadInput> {
        let stale = before.outcomes.iter().filter(|outcome| fix::is_property_of_plans(&before.design, outcome));
        let stale = BTreeSet::from_iter(stale.map(|outcome| outcome.name.as_str()));
        if stale.is_empty() {
            return Ok(());
        }
        verdicts.retain(|(name, _)| !stale.contains(name.as_str()));
        let (design, supervisor) = (&patched.design, self.limits_after(before));
        let names = Check::all(design).into_iter().map(|check| check.name());
        let names = Vec::from_iter(names.filter(|it| stale.contains(&design.names[it.name])));
        let pool = pool::start_within(self.threads, supervisor.budget())?;
        let (outcomes, ..) =
            schedule::run((&pool, supervisor), &Arc::new(patched), (names, false), &self.settings, |_| {});
        verdicts.extend(outcomes.iter().map(|outcome| (outcome.name.clone(), outcome.verdict())));
        Ok(())
    }

    /// The job's limits, less the time that `report` took.
    fn limits_after(&self, report: &Report) -> Supervisor {
        let mut left = self.resources.clone();
        left.timeout = left.timeout.map(|time| time.saturating_sub(report.elapsed));
        left.limits(Instant::now())
    }

    /// What `draft` changes in the `.mas` files of `old`.
    fn patch(&self, old: &Sources, draft: &Sources) -> Patch {
        let (mut patch, paths) = (Patch::default(), self.input_files());
        for file in old.ids().filter(|&file| read::is_mas(old.path(file))) {
            // A report's path is only for show, and may have lost bytes that are no letters.
            let path = paths.iter().map(PathBuf::as_path).find(|path| path.to_string_lossy() == old.path(file));
            patch.add(path.unwrap_or(old.path(file).as_ref()), old.text(file), draft.text(file), self.is_on_disk());
        }
        patch
    }
}

impl FixReport {
    /// The worst verdict of any check, with the patch applied.
    pub fn verdict(&self) -> Verdict {
        self.after.iter().map(|check| check.1).max().unwrap_or(Verdict::Pass)
    }

    /// The edits in words, and how the checks stand with the patch applied.
    pub fn text(&self) -> Text {
        write::repairs_text(&self.repairs, &self.after, self.verdict(), self.is_budget_spent)
    }
}
