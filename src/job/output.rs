//! Where a job's results may be saved.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::{Job, Origin, pool};
use crate::read;
use crate::source::{Diagnostic, can_save};

impl Job {
    /// Makes sure, before the work is done, that a result can be [saved](crate::source::save) at `path`.
    ///
    /// # Errors
    ///
    /// If it cannot be written, or if it is one of the job's own files under any name.
    pub fn admit_output(&self, path: &Path) -> Result<(), Diagnostic> {
        // Comparing opens both files, and opening a pipe would wait for its other end.
        let is_same = |input: &&PathBuf| {
            path.is_file() && input.is_file() && same_file::is_same_file(input, path).unwrap_or(false)
        };
        match [self.input_files(), self.included_files()].concat().iter().find(is_same) {
            Some(input) => Err(Diagnostic::new(format!(
                "cannot write {}: it is the design's own file {}",
                path.display(),
                input.display()
            ))),
            None => can_save(path),
        }
    }

    pub(super) fn is_on_disk(&self) -> bool {
        matches!(self.origin, Origin::Files(_))
    }

    /// Where the job would now look for includes. To tell, it reads the files that can have any.
    pub(super) fn included_files(&self) -> Vec<PathBuf> {
        let Origin::Files(paths) = &self.origin else { return Vec::new() };
        // Reading recurses, and the pool's thread has the stack for it.
        let pool = pool::start(Some(NonZeroUsize::MIN));
        pool.map(|pool| pool.install(|| read::included(paths, &self.libraries))).unwrap_or_default()
    }

    /// The files that the job would read now, but for those that they include.
    pub(super) fn input_files(&self) -> Vec<PathBuf> {
        match &self.origin {
            Origin::Files(paths) => {
                paths.iter().flat_map(|path| read::files_at(path)).chain(self.record.clone()).collect()
            }
            Origin::Text { .. } => Vec::new(),
        }
    }
}
