//! Cuts text into tokens, one at a time.

use unicode_ident::is_xid_continue;

use crate::source::{FileId, LINE_ENDS, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// An identifier or a keyword.
    Word,
    /// A string, with its quotes and escapes.
    Quoted,
    /// A string that its line ends in.
    Unclosed,
    /// Punctuation, or any other character: it is for the parser to say that it expected none.
    Symbol,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    /// Layout means nothing in a correct file, but in a wrong one it tells what the author meant.
    pub starts_line: bool,
    /// The bytes of white space that its line starts with.
    pub indent: usize,
}

/// The symbols of more than one character.
const LONG_SYMBOLS: &[&str] = &["->", "==", "!=", "<=", ">=", "..", "&&", "||"];

pub(super) struct Lexer<'a> {
    file: FileId,
    pub text: &'a str,
    offset: usize,
    indent: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        Self { file, text, offset: 0, indent: 0 }
    }

    /// The next token, and then [`Kind::End`] for ever.
    pub fn token(&mut self) -> Token<'a> {
        let gap_start = self.offset;
        let rest = skip_blanks_and_comments(&self.text[gap_start..]);
        let start = self.text.len() - rest.len();
        let gap = &self.text[gap_start..start];
        let line_start = gap.rfind(LINE_ENDS).map(|at| at + 1).or((gap_start == 0).then_some(0));
        if let Some(line_start) = line_start {
            self.indent = gap.len() - line_start;
        }
        let (kind, length) = match rest.chars().next() {
            None => (Kind::End, 0),
            Some('"') => string(rest),
            Some(first) if is_xid_continue(first) => (Kind::Word, word_length(rest)),
            Some(first) => {
                let long = LONG_SYMBOLS.iter().find(|&symbol| rest.starts_with(symbol));
                (Kind::Symbol, long.map_or(first.len_utf8(), |symbol| symbol.len()))
            }
        };
        self.offset = start + length;
        let span = Span::new(self.file, start..self.offset);
        Token { kind, text: &rest[..length], span, starts_line: line_start.is_some(), indent: self.indent }
    }
}

fn skip_blanks_and_comments(mut text: &str) -> &str {
    loop {
        // Files that were joined end to end have a byte-order mark in the middle.
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if !text.starts_with('#') && !text.starts_with("//") {
            return text;
        }
        text = text.trim_start_matches(|c| !LINE_ENDS.contains(&c));
    }
}

/// Whether all of `text` is one [`Kind::Word`].
pub(super) fn is_word(text: &str) -> bool {
    text.starts_with(is_xid_continue) && word_length(text) == text.len()
}

/// A `-` belongs to a word only if more of the word follows, so `A->B` is three tokens.
fn word_length(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(is_xid_continue);
        let after_hyphens = rest.trim_start_matches('-');
        if !after_hyphens.starts_with(is_xid_continue) {
            return text.len() - rest.len();
        }
        rest = after_hyphens;
    }
}

fn string(text: &str) -> (Kind, usize) {
    let mut escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        match character {
            '"' if !escaped => return (Kind::Quoted, at + 1),
            _ if LINE_ENDS.contains(&character) => return (Kind::Unclosed, at),
            _ => escaped = character == '\\' && !escaped,
        }
    }
    (Kind::Unclosed, text.len())
}

/// What a [`Kind::Quoted`] token says, or the span of an escape that means nothing.
pub(super) fn unquote(token: Token) -> Result<String, Span> {
    let mut spelling = String::new();
    let mut characters = token.text[..token.text.len() - 1].char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character != '\\' {
            spelling.push(character);
        } else if let Some((_, escaped @ ('"' | '\\'))) = characters.next() {
            spelling.push(escaped);
        } else {
            let start = token.span.range().start + at;
            return Err(Span::new(token.span.file, start..start + 1));
        }
    }
    Ok(spelling)
}
