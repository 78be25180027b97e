//! A change to the text of a file.

use std::collections::BTreeMap;

use gix_imara_diff::{Algorithm, Diff, Hunk, InternedInput};

use super::{FileId, Sources, Span, lines};

/// Text that takes the place of a span. An empty span makes it an insertion, and empty text a deletion.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    /// What goes.
    pub span: Span,
    /// What comes.
    pub text: String,
}

impl Edit {
    /// The edits of whole lines that turn `old`, the text of `file`, into `new`.
    pub(crate) fn between(file: FileId, old: &str, new: &str) -> Vec<Self> {
        let (old, new) = (Vec::from_iter(lines(old)), Vec::from_iter(lines(new)));
        let offset = |line: u32| old[..line as usize].iter().map(|line| line.len()).sum();
        let edit = |Hunk { before, after }| Self {
            span: Span::new(file, offset(before.start)..offset(before.end)),
            text: new[after.start as usize..after.end as usize].concat(),
        };
        compare(&old, &new).0.hunks().map(edit).collect()
    }
}

/// The changes between two lists of lines, and the lines as the changes number them.
pub(crate) fn compare<'a>(old: &[&'a str], new: &[&'a str]) -> (Diff, InternedInput<&'a str>) {
    let mut lines = InternedInput::default();
    lines.update_before(old.iter().copied());
    lines.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &lines);
    diff.postprocess_lines(&lines);
    (diff, lines)
}

impl Sources {
    /// The new text of each file that `edits` change. They must not overlap; insertions at one place keep their order.
    pub fn edited(&self, edits: &[Edit]) -> BTreeMap<FileId, String> {
        let mut edits = Vec::from_iter(edits);
        edits.sort_by_key(|edit| edit.span);
        let by_file = edits.chunk_by(|one, next| one.span.file == next.span.file);
        by_file.map(|edits| (edits[0].span.file, apply(self.text(edits[0].span.file), edits))).collect()
    }
}

fn apply(old: &str, edits: &[&Edit]) -> String {
    let (mut new, mut copied) = (String::with_capacity(old.len()), 0);
    for edit in edits {
        new += &old[copied..edit.span.range().start];
        new += &edit.text;
        copied = edit.span.range().end;
    }
    new + &old[copied..]
}
