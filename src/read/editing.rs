//! Reading for those who change text: files as they are written, and designs from text that has been edited.

use std::path::{Path, PathBuf};

use super::builder::Builder;
use super::errors::Errors;
use super::format::Format;
use super::{BadInput, decode, disk, mas};
use crate::model::Design;
use crate::source::{Diagnostic, Sources};

pub(crate) fn is_mas(path: impl AsRef<Path>) -> bool {
    Format::of(path.as_ref()) == Ok(Format::Mas)
}

/// Whether it is code, of which the design is only an abstraction.
pub(crate) fn is_program(path: impl AsRef<Path>) -> bool {
    Format::of(path.as_ref()) == Ok(Format::Jason)
}

/// `design` with what `sources` declare, all read as `.mas`, unless that is wrong.
pub(crate) fn mas_onto(design: Design, sources: &Sources) -> Option<Design> {
    let mut builder = Builder::extending(design);
    sources.ids().for_each(|file| mas::read(file, sources.text(file), &mut builder));
    builder.finish().ok().map(|(design, _)| design)
}

/// The `.mas` files that `paths` stand for, and their text. Files of other kinds are passed over only in a folder.
pub(crate) fn mas_files(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Sources), BadInput> {
    let (mut sources, mut errors) = (Sources::default(), Errors::default());
    let (files, others): (Vec<_>, Vec<_>) = disk::find(paths, &mut errors).into_iter().partition(|file| is_mas(file));
    for other in others.iter().filter(|other| paths.contains(other) || files.is_empty()) {
        errors.push(Diagnostic::new(format!("{} is not a .mas file", other.display())));
    }
    for file in &files {
        let add = |bytes: Vec<u8>| decode::add(&mut sources, &file.to_string_lossy(), &bytes, Format::Mas.bad_bytes());
        errors.extend(disk::read(file).and_then(add).err());
    }
    if errors.is_empty() { Ok((files, sources)) } else { Err(BadInput { sources, errors: errors.into_vec() }) }
}
