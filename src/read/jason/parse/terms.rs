//! The grammar of terms, literals and conditions.

use super::{Kind, Parsed, Parser, unquote};
use crate::read::jason::syntax::{Literal, Node, Space, Term};

/// The binary operators, those that bind least first.
const LEVELS: &[&[&str]] = &[
    &["|"],
    &["&"],
    &["<", "<=", ">", ">=", "==", "\\==", "=", "=.."],
    &["+", "-"],
    &["*", "/", "div", "mod"],
    &["**"],
];
const COMPARISONS: usize = 2;

impl Parser<'_> {
    pub(super) fn term(&mut self) -> Parsed<Term> {
        self.deeper(|parser| parser.operators(0))
    }

    /// An operand, with the operators after it that are on `level` or bind more.
    fn operators(&mut self, level: usize) -> Parsed<Term> {
        let left = self.operand()?;
        self.operators_after(left, level)
    }

    fn operators_after(&mut self, left: Term, least: usize) -> Parsed<Term> {
        let next = self.peek(0).text;
        let found = (least..LEVELS.len()).find_map(|at| Some((at, *LEVELS[at].iter().find(|&&it| it == next)?)));
        let Some((level, operator)) = found else { return Ok(left) };
        let (start, mut operands) = (left.span, vec![left]);
        while self.eat(operator) {
            operands.push(self.operators(level + 1)?);
        }
        if level == COMPARISONS {
            operands.iter_mut().for_each(|it| self.leave_space(it));
        }
        let joined = Term { node: Node::Operation(operator, operands), span: self.since(start) };
        self.deeper(|parser| parser.operators_after(joined, least))
    }

    /// What is compared is a term, and so in the default namespace.
    fn leave_space(&self, term: &mut Term) {
        if let Node::Literal(literal) = &mut term.node
            && literal.space == self.space
            && literal.name != "this_ns"
        {
            literal.space = Space::Default;
        }
    }

    fn operand(&mut self) -> Parsed<Term> {
        let token = self.peek(0);
        let node = match (token.kind, token.text) {
            (Kind::Number, text) => (self.advance(), Node::Number(text.parse().unwrap_or(f64::NAN))).1,
            (Kind::Text, text) => {
                self.advance();
                let event = text[1..].starts_with(['+', '-']).then(|| self.inside(token).ok()?.trigger().ok());
                Node::Text(unquote(text), event.flatten().map(Box::new))
            }
            (_, "not") => {
                self.advance();
                Node::Operation("not", vec![self.deeper(|parser| parser.operators(COMPARISONS))?])
            }
            (_, sign @ ("+" | "-")) => {
                self.advance();
                let zero = Term { node: Node::Number(0.0), span: token.span };
                Node::Operation(if sign == "+" { "+" } else { "-" }, vec![zero, self.deeper(Self::operand)?])
            }
            (_, "(") => {
                self.advance();
                let inner = self.term()?;
                self.expect(")")?;
                inner.node
            }
            (_, "[") => self.list()?,
            (_, "{") => {
                let opening = self.position;
                self.advance();
                let event = self.deeper(Self::trigger).ok();
                self.position = opening;
                self.skip()?;
                Node::Braces(event.map(Box::new))
            }
            (Kind::Atom | Kind::Variable, _) | (_, "~" | "::") => Node::Literal(self.literal()?),
            _ => return Err(self.expected("a term")),
        };
        Ok(Term { node, span: self.since(token.span) })
    }

    /// `[NAMESPACE ::] [~] NAME [(TERMS)] [LIST]`
    pub(super) fn literal(&mut self) -> Parsed<Literal> {
        let start = self.peek(0);
        let written = match (start.text, self.peek(1).text) {
            ("::", _) => Some(self.own_space.clone()),
            (_, "::") => Some((self.advance(), self.space_called(start.text, start.kind == Kind::Variable)).1),
            _ => None,
        };
        self.eat("::");
        let sign = if self.eat("~") { "~" } else { "" };
        let token = self.peek(0);
        if !matches!(token.kind, Kind::Atom | Kind::Variable) {
            return Err(self.expected("a name"));
        }
        self.advance();
        let (mut name, mut is_variable) =
            (sign.to_owned() + token.text.trim_matches('\''), token.kind == Kind::Variable);
        let mut space = written.unwrap_or_else(|| if is_variable { Space::Default } else { self.space.clone() });
        if name == "this_ns" {
            (name, is_variable) = match &self.own_space {
                Space::Default => ("default".to_owned(), false),
                Space::Named(own) => (own.clone(), false),
                Space::Variable(own) => (own.clone(), true),
            };
            space = Space::Default;
        }
        let outer = std::mem::take(&mut self.space);
        let parts = self.arguments_and_annotations(is_variable);
        self.space = outer;
        let (arguments, annotations) = parts?;
        Ok(Literal { space, name, is_variable, arguments, annotations, span: self.since(start.span) })
    }

    pub(super) fn space_called(&self, name: &str, is_variable: bool) -> Space {
        match name {
            _ if is_variable => Space::Variable(name.to_owned()),
            "default" => Space::Default,
            "this_ns" => self.own_space.clone(),
            _ => Space::Named(name.to_owned()),
        }
    }

    fn arguments_and_annotations(&mut self, is_variable: bool) -> Parsed<(Vec<Term>, Vec<Term>)> {
        let mut arguments = Vec::new();
        if !is_variable && self.eat("(") && !self.eat(")") {
            arguments = self.separated(",", Self::term)?;
            if !self.eat(")") {
                return Err(self.expected("`,` or `)`"));
            }
        }
        match self.at("[").then(|| self.list()).transpose()? {
            Some(Node::List(annotations, _)) => Ok((arguments, annotations)),
            _ => Ok((arguments, Vec::new())),
        }
    }

    /// `[ITEMS | TAIL]`
    pub(super) fn list(&mut self) -> Parsed<Node> {
        self.expect("[")?;
        let outer = std::mem::take(&mut self.space);
        let item = |parser: &mut Self| parser.deeper(|parser| parser.operators(1));
        let items = if self.at("]") || self.at("|") { Vec::new() } else { self.separated(",", item)? };
        let tail = self.eat("|").then(|| item(self)).transpose()?;
        self.space = outer;
        if self.eat("]") { Ok(Node::List(items, tail.map(Box::new))) } else { Err(self.expected("`,` or `]`")) }
    }
}
