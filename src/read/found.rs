//! Diagrams that the user did not name, but that lie in a folder that was named.
//!
//! Many are there only to be looked at, such as one in a README. So those in a folder of designs are read only if
//! there is nothing else to check.

use std::path::{Path, PathBuf};

use ahash::AHashSet;

use super::disk::resolved;
use super::format::Format;
use crate::source::Diagnostic;

pub(super) struct Found {
    /// Each file, and whether its folder has designs.
    files: Vec<(PathBuf, bool)>,
}

impl Found {
    /// Takes them out of `files`, which are all that `paths` stand for.
    pub fn take(files: &mut Vec<PathBuf>, paths: &[impl AsRef<Path>]) -> Self {
        let paths = || paths.iter().map(AsRef::as_ref);
        let named = AHashSet::from_iter(paths().map(resolved));
        let is = |file: &Path, what: fn(Format) -> bool| Format::of(file).is_ok_and(what);
        let has_designs = |folder: &&Path| files.iter().any(|it| it.starts_with(folder) && is(it, Format::is_design));
        let with_designs = Vec::from_iter(paths().filter(|path| path.is_dir()).filter(has_designs));
        let found = files.extract_if(.., |file| is(file, Format::is_drawing) && !named.contains(&resolved(file)));
        let placed = |file: PathBuf| {
            let is_among_designs = with_designs.iter().any(|folder| file.starts_with(folder));
            (file, is_among_designs)
        };
        Self { files: found.map(placed).collect() }
    }

    /// The files to read, and a note on the others.
    pub fn choose(self, has_checks: bool) -> (Vec<PathBuf>, Option<Diagnostic>) {
        let (passed, read): (Vec<_>, Vec<_>) = self.files.into_iter().partition(|it| it.1 && has_checks);
        let note = passed_by("diagram", &Vec::from_iter(passed.into_iter().map(|(file, _)| file)));
        (read.into_iter().map(|(file, _)| file).collect(), note)
    }
}

/// The note on the files of a folder that are not read, if there are any. `what` is one of the things in them.
pub(super) fn passed_by(what: &str, files: &[PathBuf]) -> Option<Diagnostic> {
    let more = if files.len() > 1 { format!(" and {} more files", files.len() - 1) } else { String::new() };
    let message = format!("the {what}s in {}{more} are passed by, as there are other checks", files.first()?.display());
    Some(Diagnostic::new(message).help(format!("to check a {what} as well, name its file")))
}
