//! The tokens that AgentSpeak and both kinds of project file share.

use unicode_ident::is_xid_continue;

use crate::source::{Diagnostic, FileId, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::read::jason) enum Kind {
    Atom,
    Variable,
    Number,
    Text,
    Symbol,
    End,
}

#[derive(Clone, Copy)]
pub(in crate::read::jason) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

const LONG_SYMBOLS: &[&str] = &["|&|", "|||", "\\==", "=..", "<-", "<:", ":-", "::", "!!", "<=", ">=", "==", "**"];

/// The tokens of `text`, which stands at `offset` in `file`. The last is [`Kind::End`].
pub(in crate::read::jason) fn tokens(file: FileId, text: &str, offset: usize) -> Result<Vec<Token<'_>>, Diagnostic> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let start = offset + text.len() - rest.len();
        let span = |length| Span::new(file, start..start + length);
        let unclosed = |what: &str| Diagnostic::new(format!("this {what} is never closed")).at(span(1), "");
        if rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| c != '\n' && c != '\r');
            continue;
        }
        if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").ok_or_else(|| unclosed("comment"))?.1;
            continue;
        }
        let (kind, length) = match rest.chars().next() {
            None => (Kind::End, 0),
            Some('"') => (Kind::Text, quoted_length(rest, '"').ok_or_else(|| unclosed("string"))?),
            Some('\'') => (Kind::Atom, quoted_length(rest, '\'').ok_or_else(|| unclosed("quotation"))?),
            Some(_) if number_length(rest) > 0 => (Kind::Number, number_length(rest)),
            Some(first) if first == '_' || first.is_uppercase() && is_xid_continue(first) => {
                (Kind::Variable, word_length(rest))
            }
            Some(_) if atom_length(rest) > 0 => (Kind::Atom, atom_length(rest)),
            Some(first) => {
                let long = LONG_SYMBOLS.iter().find(|&symbol| rest.starts_with(symbol));
                (Kind::Symbol, long.map_or(first.len_utf8(), |symbol| symbol.len()))
            }
        };
        let end = tokens.last().map_or(offset, |last: &Token| last.span.range().end);
        let starts_line = text[end - offset..start - offset].contains(['\n', '\r']);
        tokens.push(Token { kind, text: &rest[..length], span: span(length), starts_line });
        if kind == Kind::End {
            return Ok(tokens);
        }
        rest = &rest[length..];
    }
}

fn word_length(text: &str) -> usize {
    text.find(|c| !is_xid_continue(c)).unwrap_or(text.len())
}

/// An atom may hold dots, each with a letter after it, as `.send` and `math.floor` do.
fn atom_length(text: &str) -> usize {
    let mut length = word_length(text);
    while let Some(more @ 1..) = text[length..].strip_prefix('.').map(word_length) {
        length += 1 + more;
    }
    length
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut length = digits(0);
    if text[length..].starts_with('.') && digits(length + 1) > 0 {
        length += 1 + digits(length + 1);
    }
    if length > 0 && text[length..].starts_with(['e', 'E']) {
        let exponent = length + 1 + usize::from(text[length + 1..].starts_with(['+', '-']));
        length = if digits(exponent) > 0 { exponent + digits(exponent) } else { length };
    }
    length
}

/// Nothing, if the line ends first.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (at, end) if end == quote => return Some(at + 1),
            (_, '\n' | '\r') => return None,
            (_, '\\') if quote == '"' => _ = characters.next(),
            _ => {}
        }
    }
}
