//! A change to the text of a file.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::{FileId, Sources, Span};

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
        let (old, new) = (Vec::from_iter(old.split_inclusive('\n')), Vec::from_iter(new.split_inclusive('\n')));
        let offset = |line: usize| old[..line].iter().map(|line| line.len()).sum();
        let changes =
            capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().filter(|it| it.tag() != DiffTag::Equal);
        let edit = |change: DiffOp| Self {
            span: Span::new(file, offset(change.old_range().start)..offset(change.old_range().end)),
            text: new[change.new_range()].concat(),
        };
        changes.map(edit).collect()
    }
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
