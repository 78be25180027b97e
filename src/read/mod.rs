//! One module for each file format, each giving a [`Design`], or for PNML a [net](net()).
//!
//! A format's reader only translates. It hands declarations to one builder, which merges those of all files, and the
//! whole is then validated once, whatever the formats were.
//!
//! ```
//! let input = plancheck::read::text("shop.mas", "agent Seller { plan Offer on Request { act Quote } }")?;
//! let design = input.design;
//! assert_eq!(&design.names[design.agents[0].plans[0].name.name], "Offer");
//!
//! let bad = plancheck::read::text("shop.mas", "agent Seller { start { send Quote to Buyer } }").unwrap_err();
//! assert_eq!(bad.to_string(), "shop.mas:1:38: `Buyer` is not an agent or a role");
//! # Ok::<(), plancheck::read::BadInput>(())
//! ```

mod alloy;
mod auml;
mod blocks;
mod builder;
mod decode;
mod disk;
mod editing;
mod errors;
mod format;
mod found;
mod includes;
mod jason;
pub mod limits;
mod markdown;
mod mas;
mod mermaid;
mod pdt;
mod plantuml;
mod pnml;
mod record;
mod sequence;
mod settle;
mod validate;
mod xml;

use std::fmt;
use std::path::{Path, PathBuf};

use crate::model::Design;
use crate::source::{Diagnostic, FileId, Sources};
use builder::Builder;
pub(crate) use disk::read as bytes;
pub(crate) use editing::{is_mas, is_program, mas_files, mas_onto};
use format::Format;
pub(crate) use format::is_net;
use found::Found;
use includes::Files;
pub(crate) use mas::syntax;
pub use pnml::{NetInput, net, net_text};
pub(crate) use record::record;
pub use settle::Suggestion;
pub(crate) use settle::suggestions;

/// A design, and the files that it was read from.
#[derive(Clone, Debug)]
pub struct Input {
    /// The text that the design's spans point into.
    pub sources: Sources,
    /// The declarations of all files, merged.
    pub design: Design,
    /// What the readers assumed or skipped.
    pub notes: Vec<Diagnostic>,
}

/// Why the files make no design, or no net. It displays as one `file:line:column: message` line for each error.
#[derive(Debug)]
pub struct BadInput {
    /// The text that the errors point into.
    pub sources: Sources,
    /// At least one error.
    pub errors: Vec<Diagnostic>,
}

impl fmt::Display for BadInput {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, error) in self.errors.iter().enumerate() {
            if index > 0 {
                writeln!(out)?;
            }
            if let Some(at) = error.span().map(|span| self.sources.locate(span)) {
                write!(out, "{}:{}:{}: ", at.file, at.line, at.column)?;
            }
            out.write_str(&error.message)?;
        }
        Ok(())
    }
}

impl std::error::Error for BadInput {}

/// Reads files of any mix of formats as one design.
///
/// A folder stands for the files of known formats below it, in order of name, without hidden ones. A file that is
/// given twice is read once. Diagrams in a folder of designs are read only if there is nothing else to check.
pub fn files(paths: &[impl AsRef<Path>]) -> Result<Input, BadInput> {
    files_with(paths, &[])
}

/// The same, where includes may also come from `libraries`.
pub(crate) fn files_with(paths: &[impl AsRef<Path>], libraries: &[PathBuf]) -> Result<Input, BadInput> {
    let mut reading = Reading::new(paths, libraries);
    let (mut files, models) = disk::find_and_pass_by(paths, &mut reading.builder.errors);
    let found = Found::take(&mut files, paths);
    files.iter().for_each(|path| reading.add_file(path));
    let (diagrams, note) = found.choose(reading.builder.has_checks());
    diagrams.iter().for_each(|path| reading.add_file(path));
    note.into_iter().chain(found::passed_by("relational model", &models)).for_each(|note| reading.builder.note(note));
    reading.finish()
}

/// The paths at which [`files_with`] would look for includes.
pub(crate) fn included(paths: &[PathBuf], libraries: &[PathBuf]) -> Vec<PathBuf> {
    let mut reading = Reading::new(paths, libraries);
    for path in disk::find(paths, &mut reading.builder.errors) {
        if path.is_file() && Format::of(&path).is_ok_and(Format::has_includes) {
            reading.add_file(&path);
        }
    }
    jason::read(&reading.given, &mut reading.files, &mut reading.builder);
    let mut sought = reading.files.sought;
    sought.sort();
    sought.dedup();
    sought
}

/// The files that [`files`] would read for `path`. It says nothing of those that cannot be listed.
pub(crate) fn files_at(path: &Path) -> Vec<PathBuf> {
    disk::find(&[path], &mut errors::Errors::default())
}

/// Reads a design from memory. The extension of `path` picks the format, and messages call the text by that path.
pub fn text(path: &str, text: &str) -> Result<Input, BadInput> {
    text_with(path, text, &[])
}

/// The same, where includes may come from `libraries`. Text in memory has no folder of its own.
pub(crate) fn text_with(path: &str, text: &str, libraries: &[PathBuf]) -> Result<Input, BadInput> {
    let mut reading = Reading::new(libraries, libraries);
    reading.add(Path::new(path), |files, format| {
        decode::add(&mut files.sources, path, text.as_bytes(), format.bad_bytes())
    });
    reading.finish()
}

/// The files read so far, and what they declare.
struct Reading {
    /// The paths that the user gave.
    given: Vec<PathBuf>,
    files: Files,
    builder: Builder,
}

impl Reading {
    fn new(paths: &[impl AsRef<Path>], libraries: &[PathBuf]) -> Self {
        let mut builder = Builder::default();
        let no_folder = |path: &PathBuf| Diagnostic::new(format!("`--include-dir`: {} is no folder", path.display()));
        builder.errors.extend(libraries.iter().filter(|path| !path.is_dir()).map(no_folder));
        let given = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        Self { given, files: Files::new(paths, libraries), builder }
    }

    fn add_file(&mut self, path: &Path) {
        self.add(path, |files, format| files.load(path, format.bad_bytes()));
    }

    /// Reads the file that `load` gives, in the format of `path`.
    fn add(
        &mut self,
        path: &Path,
        load: impl FnOnce(&mut Files, Format) -> Result<(FileId, Option<Diagnostic>), Diagnostic>,
    ) {
        match Format::of(path).and_then(|format| Ok((format, load(&mut self.files, format)?))) {
            Ok((format, (file, note))) => {
                note.into_iter().for_each(|note| self.builder.note(note));
                format.read(&mut self.files, file, &mut self.builder);
            }
            Err(error) => self.builder.errors.push(error),
        }
    }

    fn finish(mut self) -> Result<Input, BadInput> {
        jason::read(&self.given, &mut self.files, &mut self.builder);
        let Self { files: Files { sources, .. }, builder, .. } = self;
        match builder.finish() {
            Ok((design, notes)) => Ok(Input { sources, design, notes }),
            Err(errors) => Err(BadInput { sources, errors }),
        }
    }
}
