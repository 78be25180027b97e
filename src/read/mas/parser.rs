//! The parser's place in the text, names and lists, and how it reports an error and finds its feet again.

use super::lexer::{Kind, Lexer, Token, unquote};
use super::syntax::{Joint, Layout};
use crate::model::Ident;
use crate::read::builder::Builder;
use crate::read::errors::{quote, too_deep};
use crate::read::limits;
use crate::source::{Diagnostic, FileId, Span, did_you_mean, suggest};

/// Words that are names only in quotes, because they may come to stand where a name can.
pub(super) const RESERVED: &[&str] = &["sender", "self", "all", "any", "none", "until", "failed"];

/// Words that go on with an item, so that after an error their line is no place to start again.
const CONTINUING: &[&str] = &["and", "or", "else", "to", "by", "on", "realises", "posts", "after", "until", "implies"];

pub(super) type Parsed<T> = Result<T, Diagnostic>;

/// A part of the grammar that is a run of items: a file, or what stands between braces.
pub(super) struct Scope {
    /// What an item is, for "expected ...".
    pub item: &'static str,
    /// The words that start an item.
    pub keywords: &'static [&'static str],
    /// The words that start an item of a scope around this one, and so give away a missing `}`.
    pub outer: &'static [&'static [&'static str]],
}

pub(super) struct Parser<'a> {
    lexer: Lexer<'a>,
    pub builder: &'a mut Builder,
    pub previous: Token<'a>,
    pub current: Token<'a>,
    pub next: Token<'a>,
    /// The last name read, in case it was meant as a keyword.
    last_name: Option<Span>,
    depth: usize,
    /// The `{` of a block that was closed by a `}` further left: the best guess at where a `}` is missing.
    misaligned: Option<Span>,
    /// Whether an unclosed string has swallowed a brace, after which no error in this file could be trusted.
    abandoned: bool,
    /// How many parts of an expression or a formula are being read, one inside another.
    pub nesting: usize,
    /// How many `{` of the item being read are open, that start no block.
    pub open_sets: usize,
    /// How the text is built, if that is wanted.
    pub layout: Option<Layout>,
}

impl<'a> Parser<'a> {
    pub fn new(file: FileId, text: &'a str, builder: &'a mut Builder) -> Self {
        let mut lexer = Lexer::new(file, text);
        let (current, next) = (lexer.token(), lexer.token());
        Self {
            lexer,
            builder,
            previous: current,
            current,
            next,
            last_name: None,
            depth: 0,
            misaligned: None,
            abandoned: false,
            nesting: 0,
            open_sets: 0,
            layout: None,
        }
    }

    pub fn advance(&mut self) -> Token<'a> {
        (self.previous, self.current, self.next) = (self.current, self.next, self.lexer.token());
        self.previous
    }

    /// Whether the current token is this keyword or symbol. A string never is, as its text has its quotes.
    pub fn at(&self, text: &str) -> bool {
        self.current.text == text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"), &[text])) }
    }

    /// Reads the keyword of one of `choices`.
    pub fn one_of<T: Copy>(&mut self, choices: &[T], keyword: fn(T) -> &'static str) -> Parsed<T> {
        choices.iter().copied().find(|&choice| self.eat(keyword(choice))).ok_or_else(|| {
            let keywords: Vec<_> = choices.iter().copied().map(keyword).collect();
            let (last, others) = keywords.split_last().expect("there is a choice");
            self.expected(&format!("`{}` or `{last}`", others.join("`, `")), &keywords)
        })
    }

    /// Says how the current token is joined to the one before.
    pub fn mark(&mut self, joint: Joint) {
        if let Some(layout) = &mut self.layout {
            layout.joints.insert(self.current.span.range().start, joint);
        }
    }

    /// From `start` to the end of the last token read.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous.span)
    }

    /// Reads a name. `what` says what it is the name of, as in "an event".
    pub fn name(&mut self, what: &str) -> Parsed<Ident> {
        let token = self.current;
        let ident = match token.kind {
            Kind::Word if RESERVED.contains(&token.text) => {
                let help = format!("to use it as a name, write \"{}\" with the quotes", token.text);
                Err(Diagnostic::new(format!("`{}` is a reserved word", token.text)).at(token.span, "").help(help))
            }
            Kind::Word => self.builder.ident(token.text, token.span),
            Kind::Quoted => match unquote(token) {
                Ok(spelling) => self.builder.ident(&spelling, token.span),
                Err(escape) => Err(Diagnostic::new("a `\\` in a name must be followed by `\"` or `\\`").at(escape, "")),
            },
            _ => Err(self.expected(&format!("the name of {what}"), &[])),
        }?;
        self.last_name = Some(self.advance().span);
        Ok(ident)
    }

    /// One or more names, with commas between them.
    pub fn names(&mut self, what: &str) -> Parsed<Vec<Ident>> {
        self.commas(|parser| parser.name(what))
    }

    /// One or more parts, with commas between them.
    pub fn commas<T>(&mut self, mut part: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut parts = vec![part(self)?];
        while self.eat(",") {
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    /// The name after `keyword`, if that stands here.
    pub fn name_after(&mut self, keyword: &str, what: &str) -> Parsed<Option<Ident>> {
        self.eat(keyword).then(|| self.name(what)).transpose()
    }

    /// The names after `keyword`, or none if it does not stand here.
    pub fn names_after(&mut self, keyword: &str, what: &str) -> Parsed<Vec<Ident>> {
        if self.eat(keyword) { self.names(what) } else { Ok(Vec::new()) }
    }

    /// The error for a current token that is not `what`. It may be a misspelling of one of `keywords`.
    pub fn expected(&self, what: &str, keywords: &[&str]) -> Diagnostic {
        let Token { kind, text, span, .. } = self.current;
        let found = |found: &str| Diagnostic::new(format!("expected {what}, found {found}"));
        match kind {
            Kind::End => found("the end of the file").at(self.previous.span, "nothing follows this"),
            Kind::Unclosed => Diagnostic::new("this string is not closed").at(span, "its line ends without a `\"`"),
            Kind::Word => found(&quote(text)).at(span, "").help(suggest(text, keywords.iter().copied())),
            Kind::Quoted => found(&quote(text)).at(span, ""),
            Kind::Symbol => found(&quote(text)).at(span, "").help(match text {
                "“" | "”" | "„" | "'" | "‘" | "’" => Some("a name is quoted with plain `\"`".to_owned()),
                "<" if what == "`->`" => Some("an arrow points to the right, so write its sender first".to_owned()),
                "(" if self.last_name == Some(self.previous.span) => {
                    Some("a name takes no arguments; leave them out, or put the whole name in quotes".to_owned())
                }
                "-" | "=" | ">" | "→" | "–" | "—" if what == "`->`" => Some(did_you_mean("->")),
                "/" => Some("a comment starts with `#` or `//`".to_owned()),
                _ => None,
            }),
        }
    }

    /// The error for a current token that starts no item of `scope`.
    pub fn no_item(&self, scope: &Scope) -> Diagnostic {
        let error = self.expected(scope.item, scope.keywords);
        if self.at_misplaced_constant() {
            return error.help("a constant is declared outside all braces".to_owned());
        }
        if self.last_name != Some(self.previous.span) || self.current.starts_line || self.current.kind != Kind::Word {
            return error;
        }
        let name = self.previous.text;
        if name == "to" || scope.keywords.contains(&name) {
            return error.help(format!("`{name}` was read as a name; is a name missing before it?"));
        }
        let joined = "a name with spaces needs quotes, and a list needs commas".to_owned();
        let help = error.help.clone().unwrap_or(joined);
        error.help(help)
    }

    /// Reads the items of a whole file.
    pub fn file(&mut self, scope: &Scope, mut item: impl FnMut(&mut Self) -> Parsed<()>) {
        while !self.is_finished() {
            self.misaligned = None;
            self.item(scope, &mut item);
        }
    }

    /// Reads `{`, items and `}`. Past the `{`, errors are reported here and do not reach the caller.
    pub fn braces(&mut self, scope: &Scope, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let open = if self.at("{") { self.current } else { self.previous };
        if self.depth == limits::BLOCK_DEPTH {
            return Err(too_deep(open.span));
        }
        self.mark(Joint::Block);
        if let Err(error) = self.expect("{") {
            // If an indented line follows, only the `{` is missing, and its `}` must not close an outer block.
            if !self.current.starts_line || self.current.indent <= open.indent {
                return Err(error);
            }
            self.builder.errors.push(error);
        }
        self.depth += 1;
        while !self.at("}") && !self.is_finished() && !self.at_outer_item(scope) {
            self.item(scope, &mut item);
        }
        self.depth -= 1;
        if !self.eat("}") {
            self.report_unclosed(open.span);
        } else if self.previous.starts_line && self.previous.indent < open.indent {
            self.misaligned.get_or_insert(open.span);
        }
        Ok(())
    }

    /// Like [`Self::braces`], where empty ones may be left out.
    pub fn optional_braces(&mut self, scope: &Scope, item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let is_indented = self.current.starts_line && self.current.indent > self.previous.indent;
        let lacks_brace = is_indented && !self.at("}") && !self.at(";") && !self.at_outer_item(scope);
        if self.at("{") || lacks_brace { self.braces(scope, item) } else { Ok(()) }
    }

    /// Reads a part that lies one block deeper, although it has no braces of its own.
    pub fn deeper<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == limits::BLOCK_DEPTH {
            return Err(too_deep(self.current.span));
        }
        self.depth += 1;
        let read = part(self);
        self.depth -= 1;
        read
    }

    /// The name that is spelled as the text from `start` on.
    pub fn ident_since(&mut self, start: Span) -> Parsed<Ident> {
        let span = self.since(start);
        self.builder.ident(&self.lexer.text[span.range()], span)
    }

    fn is_finished(&self) -> bool {
        self.current.kind == Kind::End || self.abandoned || self.builder.errors.is_full()
    }

    fn at_outer_item(&self, scope: &Scope) -> bool {
        let word = &self.current.text;
        scope.outer.iter().any(|keywords| keywords.contains(word))
            && !scope.keywords.contains(word)
            && !self.at_misplaced_constant()
            && self.next.text != "->"
    }

    /// One that is indented was meant to stand in the block.
    fn at_misplaced_constant(&self) -> bool {
        self.depth > 0 && self.at("const") && (self.current.indent > 0 || !self.current.starts_line)
    }

    fn report_unclosed(&mut self, open: Span) {
        if self.abandoned {
            return;
        }
        let open = *self.misaligned.get_or_insert(open);
        let misplaced = ["const", "property"].contains(&self.current.text) && self.current.indent > 0;
        let misplaced = misplaced.then(|| format!("a `{}` stands outside all braces", self.current.text));
        let error = Diagnostic::new("this `{` is not closed").at(open, "");
        self.builder.errors.push(match self.current.kind {
            Kind::End => error,
            _ => error.at(self.current.span, "a `}` is missing before this").help(misplaced),
        });
    }

    fn item(&mut self, scope: &Scope, item: &mut impl FnMut(&mut Self) -> Parsed<()>) {
        let start = self.current.span;
        if !self.eat(";")
            && let Err(error) = item(self)
        {
            self.builder.errors.push(error);
            self.skip_rest_of_item(scope, start);
        }
        if let Some(layout) = &mut self.layout {
            layout.ends.insert(start.range().start, self.previous.span.range().end);
        }
    }

    /// Skips whole blocks, so that one mistake makes one error, and at least one token, so that parsing ends.
    fn skip_rest_of_item(&mut self, scope: &Scope, start: Span) {
        while self.open_sets > 0 && !self.current.starts_line && !self.is_finished() {
            match self.advance().text {
                "{" => self.open_sets += 1,
                "}" => self.open_sets -= 1,
                _ => {}
            }
        }
        self.open_sets = 0;
        let mut open_blocks = 0_usize;
        while !self.is_finished() && (open_blocks > 0 || self.current.span == start || !self.can_resume(scope)) {
            let skipped = self.advance();
            if skipped.kind == Kind::Unclosed && skipped.text.contains(['{', '}']) {
                self.abandoned = true;
            }
            match skipped.text {
                "{" => open_blocks += 1,
                "}" => open_blocks = open_blocks.saturating_sub(1),
                _ => {}
            }
        }
    }

    fn can_resume(&self, scope: &Scope) -> bool {
        let at_boundary = self.current.starts_line || [";", "}"].contains(&self.previous.text);
        let at_item = scope.keywords.contains(&self.current.text) || self.at_outer_item(scope);
        let inside_block = self.depth > 0;
        let at_fresh_line =
            at_boundary && self.current.kind != Kind::Symbol && !CONTINUING.contains(&self.current.text);
        (inside_block && (self.at("}") || at_fresh_line)) || (at_boundary && at_item)
    }
}
