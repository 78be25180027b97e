//! New text for some of the user's files, to show as a diff or to write.

use std::path::{Path, PathBuf};

use crate::read;
use crate::source::{Diagnostic, can_save, save};
use crate::write::file_diff;

/// The changes that `fix` or `fmt` would make.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    changes: Vec<Change>,
}

#[derive(Clone, Debug)]
struct Change {
    path: PathBuf,
    old: String,
    new: String,
    /// The byte-order mark that the file starts with, which says how it is encoded. Text in memory has no file.
    mark: Option<&'static [u8]>,
}

const UTF_8: &[u8] = b"\xef\xbb\xbf";
const UTF_16_LE: &[u8] = b"\xff\xfe";
const UTF_16_BE: &[u8] = b"\xfe\xff";

impl Patch {
    /// Adds a file, unless its text stays the same. `is_on_disk` says that `old` was read from `path`.
    pub(super) fn add(&mut self, path: &Path, old: &str, new: &str, is_on_disk: bool) {
        if old != new {
            let mark = is_on_disk.then(|| {
                let bytes = bytes_of(path).unwrap_or_default();
                [UTF_8, UTF_16_LE, UTF_16_BE].into_iter().find(|mark| bytes.starts_with(mark)).unwrap_or_default()
            });
            self.changes.push(Change { path: path.to_owned(), old: old.to_owned(), new: new.to_owned(), mark });
        }
    }

    /// Whether nothing would change.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Each file that changes, with its new text.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.changes.iter().map(|change| (change.path.as_path(), change.new.as_str()))
    }

    /// The changes as a unified diff that `git apply` and `patch -p1` take in the current folder. They do not take
    /// that of a file in UTF-16, which is shown decoded.
    pub fn diff(&self) -> String {
        let here = std::env::current_dir().unwrap_or_default();
        let diff = |Change { path, old, new, mark }: &Change| {
            let mark = if *mark == Some(UTF_8) { "\u{feff}" } else { "" };
            let path = path.strip_prefix(&here).unwrap_or(path).to_string_lossy();
            file_diff(&path, &format!("{mark}{old}"), &format!("{mark}{new}"))
        };
        self.changes.iter().map(diff).collect()
    }

    /// Writes each file in one step, in the encoding that it has.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or has changed since it was read. All are tried before the first is written.
    pub fn write(&self) -> Result<(), Diagnostic> {
        for change in &self.changes {
            if change.mark.is_none() || bytes_of(&change.path) != Some(change.encoded(&change.old)) {
                let message = format!("{} is not the file that was read, so nothing is written", change.path.display());
                return Err(Diagnostic::new(message).help("if it has just been saved, try again".to_owned()));
            }
            can_save(&change.path)?;
        }
        self.changes.iter().try_for_each(|change| save(&change.path, &change.encoded(&change.new)))
    }
}

/// Nothing for a pipe, which cannot be read a second time.
fn bytes_of(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| read::bytes(path).ok()).flatten()
}

impl Change {
    fn encoded(&self, text: &str) -> Vec<u8> {
        let mut bytes = self.mark.unwrap_or_default().to_vec();
        match self.mark {
            Some(UTF_16_LE) => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            Some(UTF_16_BE) => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            _ => bytes.extend(text.bytes()),
        }
        bytes
    }
}
