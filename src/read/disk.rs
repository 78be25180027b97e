//! Finds the input files and reads their bytes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ahash::AHashSet;
use walkdir::{DirEntry, WalkDir};

use super::errors::Errors;
use super::format::Format;
use super::{limits, markdown};
use crate::source::Diagnostic;

/// The files that `paths` stand for, each once, spelt as the user would.
pub(super) fn find(paths: &[impl AsRef<Path>], errors: &mut Errors) -> Vec<PathBuf> {
    find_and_pass_by(paths, errors).0
}

/// The same, and the relational models that are left out, because one is no part of the design that it lies beside.
pub(super) fn find_and_pass_by(paths: &[impl AsRef<Path>], errors: &mut Errors) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut files, mut models) = (Vec::new(), Vec::new());
    for path in paths.iter().map(AsRef::as_ref) {
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => {
                let mut found = in_folder(path, errors);
                let has_design = found.iter().any(|file| Format::of(file).is_ok_and(Format::is_design));
                models.extend(found.extract_if(.., |file| has_design && Format::of(file) == Ok(Format::Alloy)));
                files.extend(found);
            }
            Ok(_) => files.push(path.to_owned()),
            Err(cause) => errors.push(unreadable(path, &cause)),
        }
    }
    let mut seen = AHashSet::new();
    for list in [&mut files, &mut models] {
        list.retain(|file| seen.insert(resolved(file)));
    }
    (files, models)
}

/// The one spelling that all paths to a file share. A pipe has none, and keeps its own.
pub(super) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Stops one byte past the limit on size, because a device or a pipe may have no end.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| unreadable(path, &cause))?;
    Ok(bytes)
}

fn in_folder(folder: &Path, errors: &mut Errors) -> Vec<PathBuf> {
    let visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible) {
        match entry {
            Ok(entry) if !entry.path().is_dir() && is_input(entry.path()) => files.push(entry.into_path()),
            Ok(_) => {}
            Err(cause) => {
                let path = cause.path().unwrap_or(folder).to_owned();
                errors.extend(cause.io_error().map(|cause| unreadable(&path, cause)));
            }
        }
    }
    if files.is_empty() {
        let message = format!("the folder {} holds no file that plancheck reads", folder.display());
        errors.push(Diagnostic::new(message).help(Format::help()));
    }
    files
}

/// Most pages hold no diagram, and a PlantUML file with no `@startuml` is a part for others to include. One that
/// cannot be read counts, so that it is reported.
fn is_input(file: &Path) -> bool {
    let draws = |bytes: Vec<u8>| {
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        text.contains("sequenceDiagram") || text.contains("@startuml") || markdown::may_have_plantuml(&text)
    };
    Format::of(file).is_ok_and(|format| !format.is_drawing() || file.is_file() && read(file).ok().is_none_or(draws))
}

fn unreadable(path: &Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {cause}", path.display()))
}
