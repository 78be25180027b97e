//! The files of one reading: those that the user gave, and those that they include.
//!
//! An include is a regular file below the project's folders, once links and `..` are resolved. Nothing is fetched.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ahash::AHashMap;

use super::decode::{self, BadBytes};
use super::errors::quote;
use super::{disk, limits};
use crate::source::{Diagnostic, FileId, Sources, Span};

#[derive(Default)]
pub(super) struct Files {
    pub sources: Sources,
    /// Every path at which an include was looked for. A change at any of them may change the design.
    pub sought: Vec<PathBuf>,
    /// The folders that the user named for includes, as spelt.
    libraries: Vec<PathBuf>,
    /// Those and the project's own folders, resolved.
    allowed: Vec<PathBuf>,
    /// The files that were read, by resolved path.
    known: AHashMap<PathBuf, FileId>,
}

/// Why a file was not included.
pub(super) struct Refusal {
    pub cause: Cause,
    pub error: Diagnostic,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// It is a URL.
    Remote,
    Missing,
    Outside,
    Unreadable,
}

impl Files {
    /// The project's folders are those among `paths`, and those that hold the files among them.
    pub fn new(paths: &[impl AsRef<Path>], libraries: &[PathBuf]) -> Self {
        let own = paths.iter().map(AsRef::as_ref).map(|path| if path.is_dir() { path } else { folder_of(path) });
        let folders = own.chain(libraries.iter().map(PathBuf::as_path));
        let allowed = folders.filter_map(|folder| Path::new(".").join(folder).canonicalize().ok()).collect();
        Self { libraries: libraries.to_vec(), allowed, ..Self::default() }
    }

    /// Makes this a folder of the project too.
    pub fn allow(&mut self, folder: &Path) {
        self.allowed.extend(folder.canonicalize());
    }

    /// The file's text, which can be kept while more files are added.
    pub fn text(&self, file: FileId) -> Arc<str> {
        self.sources.shared_text(file)
    }

    /// Adds the file at `path`, unless it is there already. There is a note if any of its bytes were replaced.
    pub fn load(&mut self, path: &Path, bad_bytes: BadBytes) -> Result<(FileId, Option<Diagnostic>), Diagnostic> {
        let resolved = disk::resolved(path);
        if let Some(&file) = self.known.get(&resolved) {
            return Ok((file, None));
        }
        let (file, note) = decode::add(&mut self.sources, &path.to_string_lossy(), &disk::read(path)?, bad_bytes)?;
        self.known.insert(resolved, file);
        Ok((file, note))
    }

    /// The file that the text at `at` calls `written`. It is looked for beside that text's file, then in `also_in`,
    /// then in the folders that the user named. Bytes that are not UTF-8 are replaced, as they mostly stand in comments.
    pub fn include(&mut self, written: &str, at: Span, also_in: &[PathBuf]) -> Result<FileId, Refusal> {
        let refuse = |cause, why: &str, help: &str| {
            let error = Diagnostic::new(format!("cannot include {}: {why}", quote(written)));
            Refusal { cause, error: error.at(at, "").help(help.to_owned()) }
        };
        if written.contains("://") {
            return Err(refuse(Cause::Remote, "nothing is fetched", "save a copy in the project, and include that"));
        }
        let beside = folder_of(Path::new(self.sources.path(at.file))).to_owned();
        let folders = [&beside].into_iter().chain(also_in).chain(&self.libraries);
        let paths = Vec::from_iter(folders.map(|folder| PathBuf::from_iter(folder.join(written).components())));
        let mut is_outside = false;
        for path in paths {
            self.sought.push(path.clone());
            let Some(resolved) = path.canonicalize().ok().filter(|it| it.is_file()) else { continue };
            if self.allowed.iter().any(|folder| resolved.starts_with(folder)) {
                let loaded = self.load(&path, BadBytes::Replace).map(|(file, _)| file);
                return loaded.map_err(|error| Refusal { cause: Cause::Unreadable, error: error.at(at, "") });
            }
            is_outside = true;
        }
        let help = "`--include-dir DIR` names a further folder for includes";
        Err(match is_outside {
            true => refuse(Cause::Outside, "it is outside the project's folder", help),
            false => refuse(Cause::Missing, "there is no such file", help),
        })
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The files that are being read, each included by the one before.
pub(super) struct Chain {
    open: Vec<FileId>,
    includes: usize,
    bytes: usize,
}

impl Chain {
    pub fn new(first: FileId) -> Self {
        Self { open: vec![first], includes: 0, bytes: 0 }
    }

    /// Goes into `file`, which the text at `at` includes, unless that makes a cycle or passes a limit.
    pub fn enter(&mut self, file: FileId, at: Span, files: &Files) -> Result<(), Diagnostic> {
        self.includes += 1;
        self.bytes += files.sources.text(file).len();
        let problem = if let Some(first) = self.open.iter().position(|&open| open == file) {
            let cycle = Vec::from_iter(self.open[first..].iter().chain([&file]).map(|&it| files.sources.path(it)));
            format!("the includes make a cycle: {}", cycle.join(" -> "))
        } else if self.open.len() > limits::INCLUDE_DEPTH {
            format!("includes are nested deeper than the limit of {}", limits::INCLUDE_DEPTH)
        } else if self.includes > limits::INCLUDES || self.bytes > limits::FILE_BYTES {
            format!("the includes pass the limit of {} files or {} MiB", limits::INCLUDES, limits::FILE_BYTES >> 20)
        } else {
            self.open.push(file);
            return Ok(());
        };
        Err(Diagnostic::new(problem).at(at, ""))
    }

    /// Comes back from the file that was entered last.
    pub fn leave(&mut self) {
        self.open.pop();
    }
}
