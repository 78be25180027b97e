//! What expressions and formulas share: brackets, and the limit on their depth.

use super::parser::{Parsed, Parser};
use super::syntax::Joint;
use crate::read::limits;
use crate::source::{Diagnostic, Span};

/// A syntax tree that knows its height. A chain such as `a + b + c` makes a tall tree without any nesting in the text.
pub(super) struct Tree<T> {
    pub root: T,
    pub height: usize,
}

impl<T> Tree<T> {
    pub fn leaf(root: T) -> Self {
        Self { root, height: 0 }
    }

    pub fn map<U>(self, wrap: impl FnOnce(T) -> U) -> Tree<U> {
        Tree { root: wrap(self.root), height: self.height }
    }

    /// The two operands of an operator.
    pub fn beside(self, right: Self) -> Tree<Box<[T; 2]>> {
        Tree { height: self.height.max(right.height), root: Box::new([self.root, right.root]) }
    }

    /// Counts the root, whose text is at `span`, as one more level.
    pub fn raised(self, span: Span) -> Parsed<Self> {
        if self.height >= limits::EXPRESSION_DEPTH {
            let help = "each operator in a row counts as a level; brackets can split a long row".to_owned();
            return Err(too_deep(span).help(help));
        }
        Ok(Self { height: self.height + 1, ..self })
    }
}

fn too_deep(span: Span) -> Diagnostic {
    let message = format!("this expression is deeper than the limit of {} levels", limits::EXPRESSION_DEPTH);
    Diagnostic::new(message).at(span, "")
}

impl Parser<'_> {
    /// Reads a part that may hold another of its kind.
    pub fn nested<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == limits::EXPRESSION_DEPTH {
            return Err(too_deep(self.current.span));
        }
        self.nesting += 1;
        let part = part(self);
        self.nesting -= 1;
        part
    }

    /// Reads a part between brackets.
    pub fn enclosed<T>(&mut self, open: &str, close: &str, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (start, is_brace) = (self.current.span, usize::from(open == "{"));
        self.expect(open)?;
        self.mark(Joint::Tight);
        self.open_sets += is_brace;
        let part = part(self)?;
        self.mark(Joint::Tight);
        self.expect(close).map_err(|error| error.at(start, format!("this `{open}` is still open")))?;
        self.open_sets -= is_brace;
        Ok(part)
    }

    /// Reads any number of parts between brackets, with commas between them.
    pub fn list<T>(&mut self, open: &str, close: &str, part: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.enclosed(open, close, |parser| if parser.at(close) { Ok(Vec::new()) } else { parser.commas(part) })
    }

    /// Passes an operator, on either side of which the author may break the line.
    pub fn advance_over_operator(&mut self) {
        self.mark(Joint::Loose);
        self.advance();
        self.mark(Joint::Loose);
    }

    /// Passes a symbol that is written with no space on either side, if it stands here.
    pub fn eat_tight(&mut self, symbol: &str) -> bool {
        let found = self.at(symbol);
        if found {
            self.mark(Joint::Tight);
            self.advance();
            self.mark(Joint::Tight);
        }
        found
    }
}
