//! What an expression can begin with: a name, a prefix, a binding or a bracket. Also declarations.

use super::Parser;
use super::expressions::{Level, multiplicity};
use super::lexer::Kind;
use crate::model::problem::Multiplicity;
use crate::read::alloy::Attempt;
use crate::read::alloy::syntax::{Binder, Declaration, Form, Node, Operation};
use crate::source::{Diagnostic, Span};

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Attempt<Node> {
        let (token, next) = (self.ahead(0), self.ahead(1));
        let start = token.span;
        if let Some(binder) = self.binder() {
            self.take();
            return self.binding(start, binder);
        }
        if token.kind == Kind::Name || (token.text, next.text) == ("this", "/") {
            let name = self.path()?.text;
            return self.node(start, Form::Name(name));
        }
        let form = match (token.text, token.kind, next.kind) {
            (_, Kind::Number(number), _) => (1, Form::Number(number)),
            ("-", _, Kind::Number(number)) => (2, Form::Number(-number)),
            ("this" | "univ" | "Int" | "none" | "iden", ..) => (1, Form::Name(token.text.to_owned())),
            ("@", _, Kind::Name) => (2, Form::Name(format!("@{}", next.text))),
            ("fun", ..) if next.text == "/" => (3, Form::Name(format!("fun/{}", self.ahead(2).text))),
            ("{", ..) if !self.sees_declaration(1) => return self.block(),
            _ => return self.compound(start),
        };
        (0..form.0).for_each(|_| _ = self.take());
        self.node(start, form.1)
    }

    fn compound(&mut self, start: Span) -> Attempt<Node> {
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| Node { span: self.since(start), ..inner });
        }
        if self.eat("{") {
            let comprehension = self.binding(start, Binder::Comprehension)?;
            return self.expect("}").map(|()| Node { span: self.since(start), ..comprehension });
        }
        if self.eat("let") {
            return self.definitions(start);
        }
        let listed = match [0, 1, 2, 3].map(|at| self.ahead(at).text) {
            ["disj", "[", ..] => Some((2, Operation::Disjoint)),
            ["sum" | "int", "[", ..] => Some((2, Operation::Sum)),
            ["pred", "/", "totalOrder", "["] => Some((4, Operation::TotalOrder)),
            _ => None,
        };
        if let Some((tokens, operation)) = listed {
            self.at += tokens;
            let operands = self.list_until("]", Self::expression)?;
            return match (operation, operands.len()) {
                (Operation::Disjoint, 1..) | (Operation::Sum, 1) | (Operation::TotalOrder, 3) => {
                    self.apply(start, operation, operands)
                }
                _ => Err(Diagnostic::new("this has the wrong number of arguments").at(self.since(start), "")),
            };
        }
        let (level, operation) = match self.ahead(0).text {
            "not" => (Level::And, Operation::Not),
            "#" => (Level::Times, Operation::Count),
            "sum" | "int" => (Level::Times, Operation::Sum),
            "~" => (Level::Join, Operation::Transpose),
            "^" => (Level::Join, Operation::Closure),
            "*" => (Level::Join, Operation::ReflexiveClosure),
            word => {
                (Level::Comparison, Operation::Has(multiplicity(word).ok_or_else(|| self.expected("an expression"))?))
            }
        };
        self.take();
        let operand = self.tighter_than(level)?;
        self.apply(start, operation, [operand])
    }

    /// In `f: one A, g: B` the `one` is no quantifier, although names and a colon follow.
    fn binder(&self) -> Option<Binder> {
        let binder = match self.ahead(0).text {
            "all" => return Some(Binder::All),
            "sum" => Binder::Sum,
            word => Binder::Counted(multiplicity(word).filter(|&it| it != Multiplicity::Set)?),
        };
        (!matches!(self.tokens[self.at - 1].text, ":" | "disj") && self.sees_declaration(1)).then_some(binder)
    }

    fn sees_declaration(&self, mut ahead: usize) -> bool {
        ahead += usize::from(self.ahead(ahead).text == "disj");
        while self.ahead(ahead).kind == Kind::Name && self.ahead(ahead + 1).text == "," {
            ahead += 2;
        }
        self.ahead(ahead).kind == Kind::Name && self.ahead(ahead + 1).text == ":"
    }

    fn binding(&mut self, start: Span, binder: Binder) -> Attempt<Node> {
        let declarations = self.separated(",", Self::variables)?;
        let has_no_body = binder == Binder::Comprehension && self.sees("}");
        let body = if has_no_body { self.apply(start, Operation::And, []) } else { self.body() }?;
        self.node(start, Form::Bind(binder, declarations, body.into()))
    }

    /// What follows `let`.
    fn definitions(&mut self, start: Span) -> Attempt<Node> {
        let name = self.new_name()?;
        self.expect("=")?;
        let value = self.expression()?;
        let body = if self.eat(",") { self.nested(|parser| parser.definitions(start)) } else { self.body() }?;
        self.node(start, Form::Let(name, value.into(), body.into()))
    }

    fn body(&mut self) -> Attempt<Node> {
        match () {
            () if self.eat("|") => self.expression(),
            () if self.sees("{") => self.block(),
            () => Err(self.expected("`|` or `{`")),
        }
    }

    /// A block of one may be an expression.
    pub(super) fn block(&mut self) -> Attempt<Node> {
        let (start, mut lines) = (self.ahead(0).span, Vec::new());
        self.expect("{")?;
        while !self.eat("}") {
            if self.ahead(0).kind == Kind::End {
                return Err(self.expected("`}`").at(start, "to close this"));
            }
            lines.push(self.expression()?);
        }
        if lines.len() == 1 { Ok(lines.remove(0)) } else { self.apply(start, Operation::And, lines) }
    }

    /// A declaration that is not of fields.
    pub(super) fn variables(&mut self) -> Attempt<Declaration> {
        let start = self.ahead(0).span;
        match self.fields()? {
            plain @ Declaration { is_private: false, is_injective: false, is_defined: false, .. } => Ok(plain),
            _ => Err(Diagnostic::new("only a field can be declared in this way").at(self.since(start), "")),
        }
    }

    pub(super) fn fields(&mut self) -> Attempt<Declaration> {
        let (is_private, is_disjoint) = (self.eat("private"), self.eat("disj"));
        let names = self.separated(",", Self::new_name)?;
        let is_defined = self.eat("=");
        if !is_defined {
            self.expect(":")?;
        }
        let is_injective = self.eat("disj");
        Ok(Declaration { names, bound: self.expression()?, is_private, is_disjoint, is_injective, is_defined })
    }
}
