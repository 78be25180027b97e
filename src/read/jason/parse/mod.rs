//! From text to syntax, after the JavaCC grammars of Jason 3 and JaCaMo 1. It accepts a little more than they do.

mod agentspeak;
mod jcm;
mod lexer;
mod mas2j;
mod terms;

pub(super) use lexer::{Kind, tokens};

use super::cast::Outside;
use super::syntax::{Literal, Space};
use crate::read::errors::quote;
use crate::read::limits;
use crate::source::{Diagnostic, FileId, Span};
use lexer::Token;

type Parsed<T> = Result<T, Diagnostic>;

/// A name or a path, where it is written.
pub(super) type Word = (String, Span);

/// What a project file says.
#[derive(Default)]
pub(super) struct Project {
    pub agents: Vec<Declaration>,
    /// The project files that it builds on.
    pub uses: Vec<Word>,
    pub source_paths: Vec<String>,
    /// Each agent with a role that it plays.
    pub players: Vec<(String, Word)>,
    pub outside: Outside,
}

#[derive(Clone)]
pub(super) struct Declaration {
    pub name: Word,
    pub source: Option<Word>,
    pub instances: Option<usize>,
    pub beliefs: Vec<Literal>,
    pub goals: Vec<Literal>,
    /// Whether a Java class may choose among its plans in another way than by their order.
    pub has_own_class: bool,
    /// Whether `intBels=newFocus` lets it go on at once after a change of belief.
    pub shifts_focus: bool,
}

impl Declaration {
    pub fn new(name: Word) -> Self {
        let (source, instances, beliefs, goals, has_own_class, shifts_focus) = Default::default();
        Self { name, source, instances, beliefs, goals, has_own_class, shifts_focus }
    }
}

pub(super) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    position: usize,
    depth: usize,
    /// The namespace that the file is loaded into, which `::` and `this_ns` stand for.
    own_space: Space,
    /// That of a literal which names none.
    space: Space,
}

impl<'a> Parser<'a> {
    pub fn new(file: FileId, text: &'a str, space: Space) -> Parsed<Self> {
        Ok(Self { tokens: tokens(file, text, 0)?, position: 0, depth: 0, own_space: space.clone(), space })
    }

    /// A parser of what the string `token` holds.
    fn inside<'b>(&self, token: Token<'b>) -> Parsed<Parser<'b>> {
        let tokens = tokens(token.span.file, &token.text[1..token.text.len() - 1], token.span.range().start + 1)?;
        Ok(Parser {
            tokens,
            position: 0,
            depth: self.depth,
            own_space: self.own_space.clone(),
            space: self.space.clone(),
        })
    }

    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    fn at(&self, text: &str) -> bool {
        self.peek(0).text == text
    }

    fn is_done(&self) -> bool {
        self.peek(0).kind == Kind::End
    }

    fn eat(&mut self, text: &str) -> bool {
        self.at(text).then(|| self.advance()).is_some()
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = if self.is_done() { "the end of the file".to_owned() } else { quote(self.peek(0).text) };
        Diagnostic::new(format!("expected {what}, but found {found}")).at(self.peek(0).span, "")
    }

    /// From `start` to the last token that was read.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    /// One level here may be several in the design.
    fn deeper<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::JASON_DEPTH {
            let message = format!("this is nested deeper than the limit of {}", limits::JASON_DEPTH);
            return Err(Diagnostic::new(message).at(self.peek(0).span, ""));
        }
        self.depth += 1;
        let parsed = part(self);
        self.depth -= 1;
        parsed
    }

    /// One or more, with `separator` between them.
    fn separated<T>(&mut self, separator: &str, mut part: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut parts = vec![part(self)?];
        while self.eat(separator) {
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    /// A string, or else tokens that touch, as those of a path or a class do.
    fn word(&mut self, what: &str) -> Parsed<Word> {
        let is_part = |token: Token| match token.kind {
            Kind::Symbol => ["/", "\\", ".", "-", "$", "*"].contains(&token.text),
            kind => kind != Kind::End && kind != Kind::Text,
        };
        let first = self.peek(0);
        if first.kind == Kind::Text {
            return Ok((unquote(self.advance().text), first.span));
        }
        let mut text = String::new();
        while is_part(self.peek(0)) && self.peek(0).span.range().start == first.span.range().start + text.len() {
            text += self.advance().text;
        }
        if text.is_empty() { Err(self.expected(what)) } else { Ok((text, self.since(first.span))) }
    }

    /// Passes over one token, or over a bracket with all that is in it.
    fn skip(&mut self) -> Parsed<()> {
        let (first, mut depth) = (self.peek(0), 0);
        loop {
            match self.peek(0).text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth > 0 => depth -= 1,
                "" if depth > 0 => return Err(Diagnostic::new("this bracket is never closed").at(first.span, "")),
                "" | ")" | "]" | "}" => return Err(self.expected("more")),
                _ => {}
            }
            self.advance();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// The number of an agent's instances.
    fn instances(&mut self) -> Parsed<usize> {
        let count = self.peek(0).text.parse().ok().filter(|&count| count <= limits::JASON_AGENTS);
        let what = format!("a number of instances, up to the limit of {}", limits::JASON_AGENTS);
        count.ok_or_else(|| self.expected(&what)).inspect(|_| _ = self.advance())
    }

    fn end_of_project(&mut self) -> Parsed<()> {
        self.expect("}")?;
        if self.is_done() { Ok(()) } else { Err(self.expected("the end of the file")) }
    }
}

fn unquote(text: &str) -> String {
    text[1..text.len() - 1].replace("\\\"", "\"")
}
