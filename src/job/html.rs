//! The report as a web page, which unlike the others draws the design as well as the outcomes.

use std::num::NonZeroUsize;

use ahash::AHashMap;

use super::checks::Check;
use super::{Report, pool};
use crate::conformance::Checker;
use crate::outcome::Outcome;
use crate::picture::Stage;
use crate::write;

impl Report {
    /// The results as one web page with pictures. It has no script, and loads nothing.
    ///
    /// ```
    /// let page = plancheck::Job::files(["datasets/netbill.mas"]).run()?.html();
    /// assert!(page.starts_with("<!DOCTYPE html>") && page.contains("BrowseQuote"));
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    pub fn html(&self) -> String {
        // A pool's thread has the stack for the deepest design, and the caller's may not.
        let stages = match pool::start(Some(NonZeroUsize::MIN)) {
            Ok(pool) => pool.install(|| self.stages()),
            Err(_) => self.stages(),
        };
        write::html(&self.sources, &self.outcomes, &self.overall, &stages, &self.notes)
    }

    /// One for each outcome.
    fn stages(&self) -> Vec<Option<Stage>> {
        let Self { sources, design, settings, outcomes, .. } = self;
        let checker = Checker::new(design, settings);
        let key = |check: &Check| (&design.names[check.name().name], check.name().span);
        let checks = AHashMap::from_iter(Check::all(design).into_iter().map(|check| (key(&check), check)));
        let by_check = outcomes.chunk_by(|one, next| (&one.name, one.span) == (&next.name, next.span));
        let stages = by_check.flat_map(|outcomes| match checks.get(&(outcomes[0].name.as_str(), outcomes[0].span)) {
            Some(Check::Reference(reference)) => Vec::from_iter(
                checker.backdrops(sources, reference, outcomes).into_iter().map(|it| it.map(Stage::Plans)),
            ),
            Some(Check::Command(..)) => vec![None],
            check => {
                let portrait = |it: &Outcome| Some(check.filter(|_| it.errors.is_empty())?.portrait(sources, design));
                outcomes.iter().map(|outcome| portrait(outcome).map(Stage::Subject)).collect()
            }
        });
        stages.collect()
    }
}
