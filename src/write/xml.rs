//! What the XML formats share. They are written as markup, in which all text is escaped.

use maud::Markup;

/// A line break, and the margin of an element that is so deep.
pub(super) fn line(depth: usize) -> String {
    format!("\n{}", "  ".repeat(depth))
}

/// A file with this one element. Its texts must be printable, as XML has no escape for a control character.
pub(super) fn document(root: Markup) -> String {
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", root.0)
}
