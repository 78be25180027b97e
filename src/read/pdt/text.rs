//! The text of an XML element, and where each part of it stands in the file.

use std::ops::Range;

use roxmltree::Node;

use crate::source::{FileId, Span};

pub(super) struct Text {
    /// With escapes replaced.
    pub value: String,
    file: FileId,
    /// Offsets in the value and in the file, at each point from which the two run level again.
    anchors: Vec<(usize, usize)>,
}

impl Text {
    pub fn of(element: Node, file: FileId) -> Self {
        let mut text = Self { value: String::new(), file, anchors: vec![(0, element.range().start)] };
        let source = element.document().input_text();
        for piece in element.children().filter(Node::is_text) {
            text.append(piece.text().unwrap_or_default(), source, piece.range().start);
        }
        text
    }

    /// Where a range of the value is written.
    pub fn span(&self, range: Range<usize>) -> Span {
        let in_file = |offset| {
            let (in_value, in_file) = self.anchors[self.anchors.partition_point(|anchor| anchor.0 <= offset) - 1];
            in_file + (offset - in_value)
        };
        Span::new(self.file, in_file(range.start)..in_file(range.end))
    }

    /// Walks `piece` and its spelling in `source` side by side.
    fn append(&mut self, piece: &str, source: &str, start: usize) {
        let mut rest = &source[start..];
        let mut verbatim = false;
        for character in piece.chars() {
            while let Some(after) = rest.strip_prefix(if verbatim { "]]>" } else { "<![CDATA[" }) {
                (rest, verbatim) = (after, !verbatim);
            }
            self.anchor(source.len() - rest.len());
            let written = match rest.chars().next() {
                Some('&') if !verbatim => rest.find(';').map_or(1, |end| end + 1),
                Some('\r') if rest.starts_with("\r\n") => 2,
                other => other.map_or(0, char::len_utf8),
            };
            rest = &rest[written..];
            self.value.push(character);
        }
        self.anchor(source.len() - rest.len());
    }

    /// Records that the end of the value so far is at `offset` in the file.
    fn anchor(&mut self, offset: usize) {
        let end = self.value.len();
        if self.anchors.last().is_none_or(|&(in_value, in_file)| in_file + (end - in_value) != offset) {
            self.anchors.push((end, offset));
        }
    }
}
