//! What Mermaid takes out of a text before its grammar sees it: front matter, directives, comments and entities.
//!
//! Nothing here moves a byte, so the lexer's positions are those of the file.

use std::ops::Range;

use crate::read::sequence::{blank_out, lines};

/// Stand for the `#` and `;` of an entity, which would otherwise begin a comment and end a statement.
const ENTITY_MARKS: [char; 2] = ['\u{1}', '\u{2}'];

/// Leaves only the statements. Gives the title of the front matter, with its place.
pub(super) fn strip(text: &mut String) -> Option<(String, Range<usize>)> {
    let title = front_matter(text);
    let mut from = 0;
    while let Some(start) = text[from..].find("%%{").map(|at| from + at) {
        let Some(length) = text[start..].find("}%%") else { break };
        from = start + length + 3;
        blank_out(text, start..from);
    }
    let comments = Vec::from_iter(lines(text).filter(|(line, _)| line.starts_with("%%")).map(|(_, range)| range));
    comments.into_iter().for_each(|range| blank_out(text, range));
    hide_entities(text);
    title
}

/// A token's text with its entities as they were written.
pub(super) fn restore(token: &str) -> String {
    let text = token.trim();
    let text = ["wrap:", "nowrap:", ":wrap:", ":nowrap:"].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text);
    text.replace(ENTITY_MARKS[0], "#").replace(ENTITY_MARKS[1], ";")
}

/// The value of `key` among `key: value` pairs, which commas or line breaks divide. Either may be quoted.
pub(super) fn setting<'a>(pairs: &'a str, key: &str) -> Option<&'a str> {
    pairs.match_indices(key).find_map(|(at, _)| {
        let value = pairs[at + key.len()..].trim_start_matches(['"', '\'', ' ']).strip_prefix(':')?.trim_start();
        quoted(value).or_else(|| value.split([',', '\n']).next()).map(str::trim)
    })
}

fn quoted(value: &str) -> Option<&str> {
    let quote = value.chars().next().filter(|it| ['"', '\''].contains(it))?;
    value[1..].split_once(quote).map(|(inside, _)| inside)
}

fn front_matter(text: &mut String) -> Option<(String, Range<usize>)> {
    let mut filled = lines(text).filter(|(line, _)| !line.is_empty());
    filled.next().filter(|(line, _)| *line == "---")?;
    let mut title = None;
    let mut margin = None;
    let end = loop {
        let (line, range) = filled.next()?;
        if line == "---" {
            break range.end;
        }
        let indent = text[..range.start].len() - text[..range.start].trim_end_matches([' ', '\t']).len();
        if *margin.get_or_insert(indent) == indent
            && let Some(value) = line.strip_prefix("title:").map(str::trim)
        {
            title = Some((quoted(value).unwrap_or(value).to_owned(), range));
        }
    };
    drop(filled);
    blank_out(text, 0..end);
    title
}

fn hide_entities(text: &mut String) {
    let ends = text.match_indices('#').filter_map(|(start, _)| {
        let rest = &text[start + 1..];
        let length = rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_')?;
        (length > 0 && rest[length..].starts_with(';')).then_some([start, start + 1 + length])
    });
    for (at, mark) in Vec::from_iter(ends.flat_map(|ends| ends.into_iter().zip(ENTITY_MARKS))) {
        text.replace_range(at..at + 1, mark.encode_utf8(&mut [0]));
    }
}
