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

mod auml;
mod builder;
mod decode;
mod disk;
mod editing;
mod errors;
mod format;
pub mod limits;
mod mas;
mod pdt;
mod pnml;
mod validate;
mod xml;

use std::fmt;
use std::path::{Path, PathBuf};

use crate::model::Design;
use crate::source::{Diagnostic, Sources};
use builder::Builder;
pub(crate) use disk::read as bytes;
pub(crate) use editing::{is_mas, mas_files, mas_onto};
use format::Format;
pub(crate) use mas::syntax;
pub use pnml::{NetInput, net, net_text};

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
/// given twice is read once.
pub fn files(paths: &[impl AsRef<Path>]) -> Result<Input, BadInput> {
    let mut reading = Reading::default();
    for path in disk::find(paths, &mut reading.builder.errors) {
        if let Err(error) = reading.add_file(&path) {
            reading.builder.errors.push(error);
        }
    }
    reading.finish()
}

/// The files that [`files`] would read for `path`. It says nothing of those that cannot be listed.
pub(crate) fn files_at(path: &Path) -> Vec<PathBuf> {
    disk::find(&[path], &mut errors::Errors::default())
}

/// Reads a design from memory. The extension of `path` picks the format, and messages call the text by that path.
pub fn text(path: &str, text: &str) -> Result<Input, BadInput> {
    let mut reading = Reading::default();
    let added = Format::of(Path::new(path)).and_then(|format| reading.add(path, format, text.as_bytes()));
    if let Err(error) = added {
        reading.builder.errors.push(error);
    }
    reading.finish()
}

/// The files read so far, and what they declare.
#[derive(Default)]
struct Reading {
    sources: Sources,
    builder: Builder,
}

impl Reading {
    fn add_file(&mut self, path: &Path) -> Result<(), Diagnostic> {
        self.add(&path.to_string_lossy(), Format::of(path)?, &disk::read(path)?)
    }

    fn add(&mut self, path: &str, format: Format, bytes: &[u8]) -> Result<(), Diagnostic> {
        let (file, note) = decode::add(&mut self.sources, path, bytes, format.bad_bytes())?;
        note.into_iter().for_each(|note| self.builder.note(note));
        format.read(&self.sources, file, &mut self.builder);
        Ok(())
    }

    fn finish(self) -> Result<Input, BadInput> {
        let Self { sources, builder } = self;
        match builder.finish() {
            Ok((design, notes)) => Ok(Input { sources, design, notes }),
            Err(errors) => Err(BadInput { sources, errors }),
        }
    }
}
