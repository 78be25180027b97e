//! The report as a web page, which unlike the others draws the design as well as the outcomes.

use std::num::NonZeroUsize;

use ahash::AHashMap;

use super::{Report, pool};
use crate::conformance::Checker;
use crate::picture::Backdrop;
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
        let backdrops = match pool::start(Some(NonZeroUsize::MIN)) {
            Ok(pool) => pool.install(|| self.backdrops()),
            Err(_) => self.backdrops(),
        };
        write::html(&self.sources, &self.outcomes, &backdrops, &self.notes)
    }

    /// One for each outcome.
    fn backdrops(&self) -> Vec<Option<Backdrop>> {
        let Self { design, settings, outcomes, .. } = self;
        let checker = Checker::new(design, settings);
        let references = AHashMap::from_iter(design.references.iter().map(|it| (&design.names[it.name.name], it)));
        let by_reference = outcomes.chunk_by(|one, next| one.name == next.name);
        let backdrops = by_reference.flat_map(|outcomes| match references.get(outcomes[0].name.as_str()) {
            Some(reference) => checker.backdrops(reference, outcomes),
            None => outcomes.iter().map(|_| None).collect(),
        });
        backdrops.collect()
    }
}
