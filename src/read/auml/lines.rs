//! Cuts AUML text into lines, each a directive and its arguments.

use std::ops::Range;

use crate::read::errors::quote;
use crate::source::{Diagnostic, LINE_ENDS, Span, suggest};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Directive {
    Start,
    Finish,
    /// An agent or a role. The design says which.
    Lifeline,
    Actor,
    Message,
    Action,
    Percept,
    Box,
    Next,
    End,
    Guard,
    Ref,
    Label,
    Goto,
    Stop,
    Drawing,
}

const DIRECTIVES: &[(&str, Directive)] = &[
    ("start", Directive::Start),
    ("finish", Directive::Finish),
    ("agent", Directive::Lifeline),
    ("role", Directive::Lifeline),
    ("actor", Directive::Actor),
    ("message", Directive::Message),
    ("message-sync", Directive::Message),
    ("message-async", Directive::Message),
    ("action", Directive::Action),
    ("percept", Directive::Percept),
    ("box", Directive::Box),
    ("next", Directive::Next),
    ("end", Directive::End),
    ("guard", Directive::Guard),
    ("sub", Directive::Ref),
    ("ref", Directive::Ref),
    ("label", Directive::Label),
    ("goto", Directive::Goto),
    ("stop", Directive::Stop),
    ("invis", Directive::Drawing),
    ("backup", Directive::Drawing),
    ("skip", Directive::Drawing),
    ("agsep", Directive::Drawing),
];

/// What `word` means in `table`, in any letter case.
pub(super) fn look_up<T: Copy>(word: &str, table: &[(&str, T)]) -> Option<T> {
    table.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|&(_, meaning)| meaning)
}

/// A piece of a line, with no white space at either end.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    offset: usize,
    place: &'a dyn Fn(Range<usize>) -> Span,
}

impl Piece<'_> {
    pub fn span(self) -> Span {
        (self.place)(self.offset..self.offset + self.text.len())
    }

    /// The first word and the rest. Either may be empty.
    pub fn split_word(self) -> (Self, Self) {
        let end = self.text.find(is_blank).unwrap_or(self.text.len());
        (self.part(0..end), self.part(end..self.text.len()))
    }

    fn part(self, range: Range<usize>) -> Self {
        let text = self.text[range.clone()].trim_start_matches(is_blank);
        Self { text: text.trim_end_matches(is_blank), offset: self.offset + range.end - text.len(), ..self }
    }
}

/// Files that were joined end to end have a byte-order mark in the middle.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

pub(super) struct Line<'a> {
    /// What the keyword means, if anything.
    pub directive: Option<Directive>,
    pub keyword: Piece<'a>,
    pub rest: Piece<'a>,
    pub span: Span,
}

impl<'a> Line<'a> {
    /// Exactly the arguments that `usage` names. The last one takes the rest of the line.
    pub fn arguments<const N: usize>(&self, usage: [&str; N]) -> Result<[Piece<'a>; N], Diagnostic> {
        let mut arguments = [self.rest; N];
        for next in 1..N {
            (arguments[next - 1], arguments[next]) = arguments[next - 1].split_word();
        }
        let Some(missing) = arguments.iter().position(|argument| argument.text.is_empty()) else {
            return Ok(arguments);
        };
        let keyword = self.keyword.text;
        let error = Diagnostic::new(format!("this `{keyword}` lacks its {}", usage[missing])).at(self.span, "");
        Err(error.help(format!("write `{keyword} {}`", usage.join(" "))))
    }

    pub fn no_directive(&self) -> Diagnostic {
        let word = self.keyword.text;
        Diagnostic::new(format!("{} is not an AUML directive", quote(word)))
            .at(self.keyword.span(), "")
            .help(suggest(word, DIRECTIVES.iter().map(|&(keyword, _)| keyword)))
    }
}

/// The lines that mean something: not blank ones, comments or drawing directives.
pub(super) fn split<'a>(text: &'a str, place: &'a dyn Fn(Range<usize>) -> Span) -> impl Iterator<Item = Line<'a>> {
    let all = Piece { text, offset: 0, place };
    let mut start = 0;
    text.split_inclusive(LINE_ENDS).filter_map(move |raw| {
        let line = all.part(start..start + comment_start(raw).unwrap_or(raw.len()));
        start += raw.len();
        let (keyword, rest) = line.split_word();
        let directive = look_up(keyword.text, DIRECTIVES);
        let drawing = directive == Some(Directive::Drawing) || adjusts_drawing(line.text);
        (!line.text.is_empty() && !drawing).then(|| Line { directive, keyword, rest, span: line.span() })
    })
}

/// A comment starts a word, so that `C#` and `pre--check` can be names. So can `Order #1`.
fn comment_start(line: &str) -> Option<usize> {
    let indent = line.len() - line.trim_start_matches(is_blank).len();
    line.match_indices(['#', '-']).map(|(at, _)| at).find(|&at| {
        let (before, marker) = line.split_at(at);
        let is_number = marker.starts_with('#') && marker[1..].starts_with(|c: char| c.is_ascii_digit());
        (marker.starts_with('#') || marker.starts_with("--"))
            && (at == indent || before.ends_with(is_blank) && !is_number)
    })
}

/// Whether the line sets a size in the drawing, as `agsep+ 20` does.
fn adjusts_drawing(line: &str) -> bool {
    let after_word = line.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let amount = after_word.strip_prefix(['+', '-', '=']).filter(|_| after_word.len() < line.len());
    amount.is_some_and(|amount| amount.chars().all(|c| c.is_ascii_digit() || " \t.-".contains(c)))
}
