//! From text to syntax. It stops at a file's first mistake.

mod commands;
mod expressions;
mod lexer;
mod operands;
mod paragraphs;

use super::syntax::{File, Form, Node, Word};
use super::{Attempt, outside};
use crate::read::errors::quote;
use crate::read::limits::EXPRESSION_DEPTH;
use crate::source::{Diagnostic, FileId, Span};
use lexer::{Kind, Token};

pub(super) fn parse(file: FileId, text: &str) -> Attempt<File> {
    Parser { tokens: lexer::tokens(file, text)?, at: 0, nesting: 0 }.file()
}

struct Parser<'t> {
    tokens: Vec<Token<'t>>,
    at: usize,
    nesting: usize,
}

impl<'t> Parser<'t> {
    fn ahead(&self, tokens: usize) -> Token<'t> {
        self.tokens[(self.at + tokens).min(self.tokens.len() - 1)]
    }

    fn sees(&self, symbol: &str) -> bool {
        self.ahead(0).text == symbol
    }

    fn take(&mut self) -> Token<'t> {
        let token = self.ahead(0);
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_there = self.sees(symbol);
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, symbol: &str) -> Attempt<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let Token { kind, text, span } = self.ahead(0);
        let found = match kind {
            Kind::Quoted => return outside("a `String` in quotes", span),
            Kind::End => "the end of the file".to_owned(),
            _ => quote(text),
        };
        Diagnostic::new(format!("expected {what}, found {found}")).at(span, "")
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at - 1].span)
    }

    /// A name that is being declared.
    fn new_name(&mut self) -> Attempt<Word> {
        let Token { kind, text, span } = self.ahead(0);
        match kind {
            Kind::Name if text.contains('$') => Err(Diagnostic::new("a name cannot hold `$`").at(span, "")),
            Kind::Name => Ok(Word { text: self.take().text.to_owned(), span }),
            _ => Err(self.expected("a name")),
        }
    }

    /// A name, with any modules before it.
    fn path(&mut self) -> Attempt<Word> {
        let (start, mut text) = (self.ahead(0).span, String::new());
        while self.ahead(0).kind == Kind::Name || text.is_empty() && self.sees("this") && self.ahead(1).text == "/" {
            text += self.take().text;
            if !self.eat("/") {
                return Ok(Word { text, span: self.since(start) });
            }
            text.push('/');
        }
        Err(self.expected("a name"))
    }

    fn signature_name(&mut self) -> Attempt<Word> {
        match self.ahead(0) {
            Token { text: "univ" | "Int", span, .. } => Ok(Word { text: self.take().text.to_owned(), span }),
            _ => self.path(),
        }
    }

    /// At least one.
    fn separated<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> Attempt<T>) -> Attempt<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number, with commas between, and then `closing`.
    fn list_until<T>(&mut self, closing: &str, item: impl FnMut(&mut Self) -> Attempt<T>) -> Attempt<Vec<T>> {
        let items = if self.sees(closing) { Vec::new() } else { self.separated(",", item)? };
        self.expect(closing).map(|()| items)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Attempt<Node>) -> Attempt<Node> {
        self.nesting += 1;
        let node = if self.nesting > EXPRESSION_DEPTH { Err(too_deep(self.ahead(0).span)) } else { parse(self) };
        self.nesting -= 1;
        node
    }

    /// The node that reaches from `start` to here.
    fn node(&self, start: Span, form: Form) -> Attempt<Node> {
        let below = match &form {
            Form::Name(_) | Form::Number(_) => None,
            Form::Apply(_, operands) => operands.iter().map(|it| it.depth).max(),
            Form::Let(_, value, body) => Some(value.depth.max(body.depth)),
            Form::Bind(_, declarations, body) => declarations.iter().map(|it| it.bound.depth).chain([body.depth]).max(),
        };
        let (span, depth) = (self.since(start), below.map_or(0, |depth| depth + 1));
        if depth > EXPRESSION_DEPTH { Err(too_deep(span)) } else { Ok(Node { form, span, depth }) }
    }
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(format!("this expression is nested deeper than the limit of {EXPRESSION_DEPTH}")).at(span, "")
}
