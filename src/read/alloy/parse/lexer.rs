//! Cuts a file into tokens, by Alloy's lexical rules.

use crate::read::alloy::outside;
use crate::read::errors::quote;
use crate::read::limits;
use crate::source::{Diagnostic, FileId, LINE_ENDS, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number(i64),
    /// In quotes. Only a fact or an assertion may be called so.
    Quoted,
    /// A keyword or a sign. Of two that mean the same, the token's text is always the same one.
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub span: Span,
}

const KEYWORDS: &str = "abstract all and as assert but check disj else enum exactly expect extends fact for fun iden iff \
    implies in Int int let lone module no none not one open or pred private run set sig some sum this univ";

const TEMPORAL: &str =
    "after always before eventually historically once releases since steps triggered until var ; ' ‘ ’";

/// A sign comes before any that it begins with.
const SIGNS: &str =
    "<=> >>> && || ++ -> :: :> <: <= =< >= => << >> ! # & ( ) * + , - . / : < = > @ [ ] ^ { | } ~ ; ' ‘ ’";

const SYNONYMS: &[(&str, &str)] = &[
    ("!", "not"),
    ("&&", "and"),
    ("||", "or"),
    ("=>", "implies"),
    ("<=>", "iff"),
    ("<=", "=<"),
    ("::", "."),
    ("disjoint", "disj"),
];

/// The last token is the end.
pub(super) fn tokens(file: FileId, text: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        let span = |length| Span::new(file, start..start + length);
        let length = if rest.starts_with("//") || rest.starts_with("--") {
            rest.find(LINE_ENDS).unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").ok_or_else(|| Diagnostic::new("this comment is never closed").at(span(2), ""))? + 4
        } else {
            let length = extent(rest);
            tokens.push(token(&rest[..length], span(length))?);
            length
        };
        rest = rest[length..].trim_start();
    }
    let end = text.trim_end().len();
    tokens.push(Token { kind: Kind::End, text: "", span: Span::new(file, end..end) });
    Ok(tokens)
}

fn starts_name(character: char) -> bool {
    unicode_ident::is_xid_start(character) || matches!(character, '_' | '$')
}

/// The length of the token that `rest` begins with.
fn extent(rest: &str) -> usize {
    let first = rest.chars().next().expect("something is left");
    let is_word = |it: char| unicode_ident::is_xid_continue(it) || matches!(it, '$' | '\'' | '"');
    if starts_name(first) || first.is_ascii_digit() {
        rest.find(|it| !is_word(it)).unwrap_or(rest.len())
    } else if first == '"' {
        rest[1..].find(['"', '\n', '\r']).map_or(rest.len(), |end| end + 2)
    } else {
        SIGNS.split(' ').find(|&sign| rest.starts_with(sign)).map_or(first.len_utf8(), str::len)
    }
}

fn token(written: &str, span: Span) -> Result<Token<'_>, Diagnostic> {
    let text = SYNONYMS.iter().find(|(other, _)| *other == written).map_or(written, |(_, usual)| usual);
    let is_among = |words: &str| words.split(' ').any(|word| word == text);
    let wrong = |message: String| Err(Diagnostic::new(message).at(span, ""));
    let kind = match text {
        _ if is_among(TEMPORAL) => return Err(outside(&format!("`{text}`, which speaks of time,"), span)),
        "seq" | "String" | "<<" | ">>" | ">>>" => return Err(outside(&format!("`{text}`"), span)),
        _ if is_among(KEYWORDS) || is_among(SIGNS) => Kind::Symbol,
        _ if text.starts_with('"') => Kind::Quoted,
        _ if text.chars().nth(limits::NAME_LENGTH).is_some() => {
            return wrong(format!("this word is longer than the limit of {} characters", limits::NAME_LENGTH));
        }
        _ if text.starts_with(starts_name) => Kind::Name,
        _ if text.starts_with(|it: char| it.is_ascii_digit()) => match number(text) {
            Some(number) => Kind::Number(number.into()),
            None => return wrong(format!("{} is not a number of 32 bits", quote(text))),
        },
        _ => return wrong(format!("{} has no meaning here", quote(text))),
    };
    Ok(Token { kind, text, span })
}

fn number(text: &str) -> Option<i32> {
    let digits = text.replace('_', "");
    match digits.split_at_checked(2) {
        Some(("0x", digits)) => i32::from_str_radix(digits, 16).ok(),
        Some(("0b", digits)) => i32::from_str_radix(digits, 2).ok(),
        _ => digits.parse().ok(),
    }
}
