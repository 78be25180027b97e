//! The text of the input files, and positions in it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{LINE_ENDS, lines};

/// One file of a [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(u32);

/// A range of bytes in the decoded text of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    /// The file that holds the range.
    pub file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    /// The bytes `range` of `file`. The readers' limit on file size keeps offsets within 32 bits.
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        let offset = |at| u32::try_from(at).unwrap_or(u32::MAX);
        Self { file, start: offset(range.start), end: offset(range.end) }
    }

    /// The byte offsets.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of a later one in the same file.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// Where a span starts, as an editor counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The file's path, as the user gave it.
    pub file: &'a str,
    /// The line, from 1.
    pub line: usize,
    /// The character in the line, from 1.
    pub column: usize,
}

#[derive(Clone, Debug)]
struct File {
    path: String,
    text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
}

impl File {
    /// A line starts after each ending, even the last.
    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            for line in lines(&self.text).filter(|line| line.ends_with(LINE_ENDS)) {
                starts.push(starts[starts.len() - 1] + line.len());
            }
            starts
        })
    }
}

/// The files that a design was read from.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    /// Keeps a file's text, so that spans can point into it.
    pub fn add(&mut self, path: impl Into<String>, text: impl Into<String>) -> FileId {
        self.files.push(File { path: path.into(), text: text.into().into(), line_starts: OnceLock::new() });
        FileId(self.files.len() as u32 - 1)
    }

    /// Every file, in the order in which they were added.
    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// The file's path, as the user gave it.
    pub fn path(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].path
    }

    /// The file's text.
    pub fn text(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].text
    }

    /// The file's text, to keep while the list changes.
    pub(crate) fn shared_text(&self, file: FileId) -> Arc<str> {
        self.files[file.0 as usize].text.clone()
    }

    /// The texts of all files, in the order in which they were read.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| &file.text[..])
    }

    /// The file, line and column at which `span` starts.
    pub fn locate(&self, span: Span) -> Location<'_> {
        let file = &self.files[span.file.0 as usize];
        let starts = file.line_starts();
        let offset = file.text.floor_char_boundary(span.range().start);
        let line = starts.partition_point(|&start| start <= offset);
        Location { file: &file.path, line, column: file.text[starts[line - 1]..offset].chars().count() + 1 }
    }

    /// The bytes of the line with this `number`, from 1, without its ending. Nothing, if the file has no such line.
    pub(crate) fn line(&self, file: FileId, number: usize) -> Option<Range<usize>> {
        let file = &self.files[file.0 as usize];
        let start = *file.line_starts().get(number.checked_sub(1)?)?;
        let end = file.line_starts().get(number).copied().unwrap_or(file.text.len());
        Some(start..start + file.text[start..end].trim_end_matches(LINE_ENDS).len())
    }
}
