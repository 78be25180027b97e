//! Edits that fit the layout around them: its indentation, its line endings, and one line or many.
//!
//! A piece of code is passed about with `\n` between its lines, and indented as if it stood at the margin.

use std::ops::Range;

use crate::read::syntax::{Braces, Item, line_ending};
use crate::source::{Edit, FileId, LINE_ENDS, Span};

/// The text of one file.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub file: FileId,
    pub text: &'a str,
}

/// Puts pieces together, on one line or on several.
pub(super) struct Style<'a> {
    is_inline: bool,
    step: &'a str,
}

impl Style<'_> {
    pub fn sequence(&self, pieces: &[String]) -> String {
        let pieces = Vec::from_iter(pieces.iter().map(String::as_str).filter(|piece| !piece.is_empty()));
        pieces.join(if self.is_inline && !pieces.iter().any(|it| needs_lines(it)) { "; " } else { "\n" })
    }

    pub fn block(&self, keyword: &str, regions: &[String]) -> String {
        let is_inline = self.is_inline && !regions.iter().any(|it| needs_lines(it));
        let braces = |piece: &String| match is_inline {
            _ if piece.is_empty() => "{}".to_owned(),
            true => format!("{{ {piece} }}"),
            false => format!("{{\n{}{}\n}}", self.step, indented(piece, "\n", self.step)),
        };
        let joint = if keyword == "alt" { " or " } else { " and " };
        format!("{keyword} {}", Vec::from_iter(regions.iter().map(braces)).join(joint))
    }

    /// The pieces in any order.
    pub fn together(&self, pieces: &[String]) -> String {
        if let [only] = pieces { only.clone() } else { self.block("par", pieces) }
    }
}

/// Whether nothing can safely follow it on its line.
fn needs_lines(piece: &str) -> bool {
    piece.contains(['\n', '#']) || piece.contains("//")
}

fn indented(piece: &str, line_ending: &str, indent: &str) -> String {
    let line = |(at, line): (usize, &str)| format!("{}{line}", if at == 0 || line.is_empty() { "" } else { indent });
    Vec::from_iter(piece.split('\n').enumerate().map(line)).join(line_ending)
}

impl<'a> Layout<'a> {
    pub fn span(self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    /// For code that takes the place of `range`.
    pub fn style(self, range: &Range<usize>) -> Style<'a> {
        let mut indents = self.text.split(LINE_ENDS).map(|line| &line[..line.len() - line.trim_start().len()]);
        Style { is_inline: !self.has_own_lines(range), step: indents.find(|it| !it.is_empty()).unwrap_or("  ") }
    }

    /// The code in `range`, as a piece.
    pub fn piece(self, range: &Range<usize>) -> String {
        let code = self.text[range.clone()].trim_start();
        let indent = self.indent(range.end - code.len());
        let code = code.trim_end().replace("\r\n", "\n");
        Vec::from_iter(code.split(LINE_ENDS).map(|line| line.strip_prefix(indent).unwrap_or(line))).join("\n")
    }

    /// An item, with the comment that ends its line if it has the line to itself.
    pub fn with_comment(self, item: &Item) -> Range<usize> {
        let Range { start, end } = item.range;
        start..if self.has_own_lines(&item.range) { end + self.rest_of_line(end).trim_end().len() } else { end }
    }

    pub fn replace(self, range: Range<usize>, piece: &str) -> Edit {
        let text = indented(piece, line_ending(self.text), self.indent(range.start));
        Edit { span: self.span(range), text }
    }

    /// Takes the code in `range` out, with its `;`, and with its line if nothing else is on it.
    pub fn remove(self, range: Range<usize>) -> Edit {
        let (before, after) = (self.start_of_line(range.start), self.rest_of_line(range.end));
        let is_filler = |character| matches!(character, ' ' | '\t' | ';');
        let rest = after.trim_start_matches(is_filler);
        let (start, end) = (range.start - before.len(), range.end + after.len() - rest.len());
        let range = if before.trim().is_empty() && rest.is_empty() {
            let ending = ["\r\n", "\n", "\r"].into_iter().find(|it| self.text[end..].starts_with(it));
            start..end + ending.map_or(0, str::len)
        } else if before.trim_end().ends_with('{') && rest.starts_with('}') {
            start + before.trim_end().len()..end
        } else if !before.trim().is_empty() && (rest.is_empty() || rest.starts_with(['}', '#', '/'])) {
            start + before.trim_end_matches(is_filler).len()..range.end
        } else {
            range.start..end
        };
        Edit { span: self.span(range), text: String::new() }
    }

    /// Puts `piece` before the item at `position`, or after the last one.
    pub fn insert(self, block: &Braces, position: usize, piece: &str) -> Edit {
        let at = |offset: usize, indent, piece: String| Edit {
            span: self.span(offset..offset),
            text: indented(&piece, line_ending(self.text), indent),
        };
        let previous = position.checked_sub(1).map(|it| &block.items[it]);
        match (previous, block.items.get(position)) {
            // After the line before, so that a comment above the next item stays with it.
            (Some(it), _) if self.has_own_lines(&it.range) => at(
                it.range.end + self.rest_of_line(it.range.end).len(),
                self.indent(it.range.start),
                format!("\n{piece}"),
            ),
            (_, Some(Item { range, .. })) => {
                let is_own_line = self.has_own_lines(range) || needs_lines(piece);
                let mut edit = at(range.start, self.indent(range.start), piece.to_owned());
                edit.text += &if is_own_line {
                    [line_ending(self.text), self.indent(range.start)].concat()
                } else {
                    "; ".into()
                };
                edit
            }
            (Some(Item { range, .. }), None) => {
                let joint = if self.start_of_line(range.start).trim_end().ends_with('}') { " " } else { "; " };
                at(range.end, self.indent(range.start), format!("{joint}{piece}"))
            }
            (None, None) => self.fill(block, piece),
        }
    }

    fn fill(self, empty: &Braces, piece: &str) -> Edit {
        let Range { start, end } = empty.inside;
        let comments = self.text[start..end].trim_end();
        if self.text[start..end].contains(LINE_ENDS) || piece.starts_with("plan ") {
            let step = self.style(&empty.inside).step;
            let lines = format!("\n{step}{}\n", indented(piece, "\n", step));
            let text = indented(&lines, line_ending(self.text), self.indent(start)) + self.indent(start);
            Edit { span: self.span(start + comments.len()..end), text }
        } else {
            self.replace(start..end, &format!(" {piece} "))
        }
    }

    fn has_own_lines(self, range: &Range<usize>) -> bool {
        let after = self.rest_of_line(range.end).trim_start_matches([' ', '\t', ';']);
        self.start_of_line(range.start).trim().is_empty() && (after.is_empty() || after.starts_with(['#', '/']))
    }

    fn start_of_line(self, offset: usize) -> &'a str {
        self.text[..offset].rsplit(LINE_ENDS).next().unwrap_or_default()
    }

    fn rest_of_line(self, offset: usize) -> &'a str {
        self.text[offset..].split(LINE_ENDS).next().unwrap_or_default()
    }

    fn indent(self, offset: usize) -> &'a str {
        let line = self.start_of_line(offset);
        &line[..line.len() - line.trim_start().len()]
    }
}
