//! Divides a text into diagrams, and those into lines without comments.

use std::ops::Range;

use crate::read::sequence::{Excerpt, lines};
use crate::source::Span;

/// A line without the white space round it.
#[derive(Clone)]
pub(super) struct Line {
    pub text: String,
    pub span: Span,
    /// Whether `text` is what stands at `span`.
    pub is_verbatim: bool,
}

impl Line {
    /// Where `part`, a slice of the text, was written. If the line was rewritten, that is all of it.
    pub fn place(&self, part: &str) -> Span {
        let start = self.span.range().start + (part.as_ptr().addr() - self.text.as_ptr().addr());
        if self.is_verbatim { Span::new(self.span.file, start..start + part.len()) } else { self.span }
    }
}

pub(super) struct Diagram<'a> {
    pub start: Span,
    /// What follows `@startuml`.
    pub name: &'a str,
    /// False for `@startmindmap` and the like.
    pub is_uml: bool,
    pub has_end: bool,
    pub lines: Vec<Line>,
}

/// What stands between each `@start` and its `@end`, or all of a text that has neither.
pub(super) fn diagrams(excerpt: &Excerpt) -> Vec<Diagram<'_>> {
    let all = Vec::from_iter(lines(&excerpt.text));
    let is_start = |(line, _): &(&str, _)| line.starts_with("@start");
    let Some(first) = all.iter().position(is_start) else {
        let lines = clean(&all, excerpt);
        let start = lines.first().map(|line| line.span);
        return Vec::from_iter(start.map(|start| Diagram { start, name: "", is_uml: true, has_end: true, lines }));
    };
    let diagram = |chunk: &[(&'_ str, Range<usize>)]| {
        let end = chunk.iter().position(|(line, _)| line.starts_with("@end"));
        let opening = chunk[0].1.clone();
        let name = excerpt.text[opening.clone()].strip_prefix("@startuml");
        Diagram {
            start: excerpt.span(opening),
            name: name.unwrap_or_default().trim_start_matches("(id=").trim_matches([' ', '\t', '"', '(', ')']),
            is_uml: name.is_some(),
            has_end: end.is_some(),
            lines: clean(&chunk[1..end.unwrap_or(chunk.len())], excerpt),
        }
    };
    all[first..]
        .chunk_by(|_, next| !is_start(next))
        .map(diagram)
        .filter(|it| it.has_end || !it.lines.is_empty())
        .collect()
}

/// Joins each line that ends in `\` to the next, and drops comments and blank lines.
fn clean(written: &[(&str, Range<usize>)], excerpt: &Excerpt) -> Vec<Line> {
    let goes_on = |line: &str| line.ends_with('\\') && !line.ends_with("\\\\");
    let (mut lines, mut is_in_comment) = (Vec::new(), false);
    let written =
        Vec::from_iter(written.iter().filter(|(line, _)| !line.starts_with('\'') || line.ends_with("'/")).cloned());
    for parts in written.chunk_by(|(line, _), _| goes_on(line)) {
        let unbroken = |(part, range): &(&str, Range<usize>)| {
            let indent = if range.start > parts[0].1.start && is_indented(excerpt, range) { " " } else { "" };
            format!("{indent}{}", &part[..part.len() - usize::from(goes_on(part))])
        };
        let text = String::from_iter(parts.iter().map(unbroken));
        if is_in_comment || text.starts_with("/'") && !text[1..].contains("'/") {
            is_in_comment = !text.ends_with("'/");
            continue;
        }
        let text = String::from_iter(text.split("/'''").map(|part| part.split_once("'''/").map_or(part, |it| it.1)));
        let code = without_comments(&text);
        if !code.is_empty() && !code.starts_with('\'') {
            let last = parts.iter().rfind(|(part, _)| !part.is_empty()).unwrap_or(&parts[0]);
            let range = parts[0].1.start..last.1.end;
            let is_verbatim = excerpt.text[range.clone()] == *code;
            lines.push(Line { text: code.to_owned(), span: excerpt.span(range), is_verbatim });
        }
    }
    lines
}

fn is_indented(excerpt: &Excerpt, line: &Range<usize>) -> bool {
    excerpt.text[..line.start].ends_with([' ', '\t'])
}

/// A comment may stand at either end of a line.
fn without_comments(line: &str) -> &str {
    let line = line
        .strip_prefix("/")
        .filter(|it| it.starts_with('\''))
        .and_then(|it| it.split_once("'/"))
        .map_or(line, |it| it.1);
    line.strip_suffix("'/").and_then(|it| it.rsplit_once("/'")).map_or(line, |(code, _)| code).trim()
}
