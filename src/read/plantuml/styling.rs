//! Passes the statements that only change the picture. Some of them take several lines.

use std::slice::Iter;

use super::cursor::{Cursor, is_word};
use super::kind::Signs;
use super::lines::Line;
use crate::source::{Diagnostic, Span};

const OF_SEQUENCE: &[&str] = &["autonumber", "box", "destroy", "autonewpage", "ignore", "ignorenewpage", "footbox"];
const OF_ANY_KIND: &[&str] =
    &["hide", "show", "skin", "scale", "newpage", "mainframe", "url", "rotate", "minwidth", "page", "assume", "set"];
/// Each is followed by its text, or else by lines of text up to its own `end`.
const TEXTS: &[&str] = &["header", "footer", "caption", "legend"];
const ALIGNMENTS: &[&str] = &["top", "bottom", "left", "right", "center"];
const NOTES: &[&str] = &["note", "hnote", "rnote"];

/// Whether the statement at `cursor` is such a one. If so, its further lines are taken from `lines`.
pub(super) fn pass(
    mut cursor: Cursor,
    span: Span,
    lines: &mut Iter<Line>,
    signs: &mut Signs,
) -> Result<bool, Diagnostic> {
    let line = cursor.0;
    let is_divider = line.starts_with("==") && line.ends_with("==");
    let is_gap = line.starts_with("||") && line.ends_with('|') || line.starts_with("...") || line.starts_with('…');
    if is_divider || is_gap || line.starts_with('{') && line.contains("<->") {
        return Ok(true);
    }
    if cursor.eat("<style") {
        return if cursor.0.starts_with(' ') || closes(line, "</style>") {
            Ok(true)
        } else {
            skip(lines, "</style>", span)
        };
    }
    if line == "---" {
        return skip(lines, line, span);
    }
    cursor.eat_any(&["/", "@"]);
    ALIGNMENTS.iter().any(|alignment| cursor.keyword(alignment));
    cursor.skip_spaces();
    let word = &cursor.take_while(is_word).to_ascii_lowercase()[..];
    cursor.skip_spaces();
    signs.add_sequence(OF_SEQUENCE.contains(&word));
    match word {
        // A broken arrow must not be lost for being from a lifeline called `Box` or `Page`.
        _ if !TEXTS.contains(&word) && ["->", "-->", "<-"].iter().any(|arrow| cursor.0.starts_with(arrow)) => Ok(false),
        "skinparam" | "skinparamlocked" | "sprite" if line.contains("<svg") && !line.ends_with("</svg>") => {
            skip(lines, "</svg>", span)
        }
        "skinparam" | "skinparamlocked" | "sprite" => braces(line, lines, span),
        _ if NOTES.contains(&word) && (cursor.0.starts_with('"') || cursor.keyword("on")) => Ok(false),
        _ if NOTES.contains(&word) && after_colon(cursor.0).is_none() => {
            text_until_end(lines, NOTES, span).map(|_| true)
        }
        _ if TEXTS.contains(&word) && is_alignment(cursor.0, word) => {
            text_until_end(lines, &[word], span).map(|_| true)
        }
        _ => Ok([OF_SEQUENCE, OF_ANY_KIND, TEXTS, NOTES].iter().any(|words| words.contains(&word))),
    }
}

fn is_alignment(rest: &str, keyword: &str) -> bool {
    rest.split_whitespace().all(|it| keyword == "legend" && ALIGNMENTS.contains(&&*it.to_ascii_lowercase()))
}

/// The text of a note or a `ref` of one line. A colon in a quoted name or a link does not begin it.
pub(super) fn after_colon(text: &str) -> Option<&str> {
    let mut cursor = Cursor(text);
    while !cursor.eat(":") {
        if cursor.quoted().or_else(|| cursor.between("[[", "]]")).is_none() {
            let first = cursor.0.chars().next()?;
            cursor.take(first.len_utf8());
            cursor.take_while(|it| it == first && it != ':');
        }
    }
    Some(cursor.0)
}

/// The lines before `end` and one of `keywords`, as one text.
pub(super) fn text_until_end(lines: &mut Iter<Line>, keywords: &[&str], opening: Span) -> Result<String, Diagnostic> {
    // A diagram in `{{` and `}}` may have notes of its own.
    let mut depth = 0;
    let is_end = |line: &str| {
        depth += i32::from(line.starts_with("{{") && !line.contains("}}")) - i32::from(depth > 0 && line == "}}");
        let mut cursor = Cursor(line);
        depth == 0
            && cursor.eat("end")
            && keywords.iter().any(|keyword| cursor.0.trim_start().eq_ignore_ascii_case(keyword))
    };
    until(lines, is_end, &format!("end {}", keywords[0]), opening)
}

/// Takes the lines up to the one that closes what was opened at `opening`, and gives those before it as one text.
pub(super) fn until(
    lines: &mut Iter<Line>,
    mut is_end: impl FnMut(&str) -> bool,
    end: &str,
    opening: Span,
) -> Result<String, Diagnostic> {
    let mut text = String::new();
    for line in lines {
        if is_end(&line.text) {
            return Ok(text);
        }
        text.extend([&line.text, " "]);
    }
    Err(Diagnostic::new(format!("this has no `{end}`")).at(opening, ""))
}

fn skip(lines: &mut Iter<Line>, end: &str, opening: Span) -> Result<bool, Diagnostic> {
    until(lines, |line| closes(line, end), end, opening).map(|_| true)
}

fn closes(line: &str, end: &str) -> bool {
    line.to_ascii_lowercase().ends_with(end)
}

/// Passes the block that `first` opens, if it opens one. The `{` may stand on the next line.
fn braces(first: &str, lines: &mut Iter<Line>, opening: Span) -> Result<bool, Diagnostic> {
    let mut depth = usize::from(first.ends_with('{'));
    if depth == 0 && lines.as_slice().first().is_none_or(|next| next.text != "{") {
        return Ok(true);
    }
    let is_end = |line: &str| {
        depth = (depth + usize::from(line.ends_with('{'))).saturating_sub(usize::from(line.starts_with('}')));
        depth == 0
    };
    until(lines, is_end, "}", opening).map(|_| true)
}
