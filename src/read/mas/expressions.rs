//! The grammar of expressions.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::syntax::Joint;
use super::trees::Tree;
use crate::model::{Expression, Form, Indexed, Operator};
use crate::read::errors::quote;
use crate::source::{Diagnostic, Span, did_you_mean};

/// The operators that take two operands, loosest first. All group to the left.
const LEVELS: [&[Operator]; 5] = {
    use Operator::*;
    [
        &[Or],
        &[And],
        &[Equal, Unequal, Less, AtMost, Greater, AtLeast, In],
        &[Plus, Minus],
        &[Times, Quotient, Remainder],
    ]
};

/// The loosest level that `not` reaches over.
const COMPARISON: usize = 2;

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expression> {
        Ok(self.whole()?.root)
    }

    /// An expression that `=` may follow.
    pub fn bound(&mut self) -> Parsed<Expression> {
        Ok(self.operation(0)?.root)
    }

    /// `NAME` or `NAME[EXPRESSION]`
    pub fn indexed(&mut self, what: &str) -> Parsed<Indexed> {
        Ok(self.segment(what)?.root)
    }

    fn whole(&mut self) -> Parsed<Tree<Expression>> {
        let expression = self.operation(0)?;
        let help = match (self.current.text, self.next.text) {
            ("=", ">") => return Ok(expression),
            ("=", "<") => did_you_mean("<="),
            ("=", _) => "to compare, write `==`".to_owned(),
            ("<", ">") | ("≠", _) => did_you_mean("!="),
            ("&&" | "&", _) => did_you_mean("and"),
            ("||" | "|", _) => did_you_mean("or"),
            ("not", "in") => "write `not x in s`".to_owned(),
            _ => return Ok(expression),
        };
        Err(self.expected("an operator", &[]).help(help))
    }

    /// Operands with operators between them, of the level `loosest` or tighter.
    fn operation(&mut self, loosest: usize) -> Parsed<Tree<Expression>> {
        let start = self.current.span;
        let mut left = self.nested(Self::operand)?;
        while let Some((level, operator)) = self.operator().filter(|&(level, _)| level >= loosest) {
            self.advance_over_operator();
            let right = self.operation(level + 1)?;
            let form = left.beside(right).map(|operands| Form::Binary(operator, operands));
            left = self.finish(form, start)?;
        }
        Ok(left)
    }

    fn operator(&self) -> Option<(usize, Operator)> {
        let mut all = LEVELS.iter().enumerate().flat_map(|(level, row)| row.iter().map(move |&it| (level, it)));
        all.find(|(_, operator)| self.at(operator.symbol()) && (self.current.text, self.next.text) != ("<", ">"))
    }

    fn operand(&mut self) -> Parsed<Tree<Expression>> {
        let start = self.current.span;
        let form = if self.at("(") {
            return self.enclosed("(", ")", Self::whole);
        } else if self.at("{") {
            self.set()?
        } else if self.eat("not") {
            self.operation(COMPARISON)?.map(|condition| Form::Not(condition.into()))
        } else if self.eat("-") {
            self.mark(Joint::Tight);
            self.nested(Self::operand)?.map(|number| Form::Negative(number.into()))
        } else if self.next.text == "(" && self.eat("size") {
            self.mark(Joint::Tight);
            self.enclosed("(", ")", Self::whole)?.map(|set| Form::Size(set.into()))
        } else if let Some(form) = self.literal()? {
            Tree::leaf(form)
        } else {
            self.path()?
        };
        self.finish(form, start)
    }

    fn finish(&self, form: Tree<Form>, start: Span) -> Parsed<Tree<Expression>> {
        let span = self.since(start);
        form.map(|form| Expression { form, span }).raised(span)
    }

    fn literal(&mut self) -> Parsed<Option<Form>> {
        let form = match self.current.text {
            "true" => Form::Truth(true),
            "false" => Form::Truth(false),
            "any" => Form::Any,
            "none" => Form::Nobody,
            "self" => Form::Own,
            "sender" => Form::Sender,
            "all" => {
                self.advance();
                return Ok(Some(Form::All(self.name("an agent type")?)));
            }
            digits if is_number(digits) => Form::Number(self.number()?),
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(form))
    }

    fn number(&self) -> Parsed<i64> {
        let error = |message: String| Diagnostic::new(message).at(self.current.span, "");
        if self.next.text == "." {
            return Err(error("a number must be whole".into()).help("a range is written `LOW..HIGH`".to_owned()));
        }
        self.current.text.parse().map_err(|_| error(format!("this number is larger than the limit of {}", i64::MAX)))
    }

    /// `{}` or `{a, b}`
    fn set(&mut self) -> Parsed<Tree<Form>> {
        let members = self.list("{", "}", Self::whole)?;
        // A set is built by adding one member after another, so each counts as an operator.
        let height = members.len() + members.iter().map(|member| member.height).max().unwrap_or(0);
        Ok(Tree { root: Form::Set(members.into_iter().map(|member| member.root).collect()), height })
    }

    fn path(&mut self) -> Parsed<Tree<Form>> {
        let text = self.current.text;
        if !matches!(self.current.kind, Kind::Word | Kind::Quoted) {
            let error = self.expected("an expression", &[]);
            return Err(if text == "!" { error.help(did_you_mean("not")) } else { error });
        }
        if self.looks_like_subtraction(text) {
            let (spaced, joined) = (quote(&text.replace('-', " - ")), quote(&text.replace('-', "_")));
            return Err(Diagnostic::new("a subtraction needs spaces round its `-`")
                .at(self.current.span, "this is read as one name")
                .help(format!("write {spaced} to subtract, or {joined} for the name")));
        }
        let (mut path, mut height) = (Vec::new(), 0);
        loop {
            let segment = self.segment("a variable")?;
            height = height.max(segment.height);
            path.push(segment.root);
            if !self.eat_tight(".") {
                return Ok(Tree { root: Form::Path(path), height });
            }
        }
    }

    /// A `-` does not count in a name, so `n-1` would otherwise be taken for `n1` without a word.
    fn looks_like_subtraction(&self, word: &str) -> bool {
        let is_operand = |part| is_number(part) || self.builder.names().get(part).is_some();
        word.split('-').any(is_number) && word.split('-').all(is_operand)
    }

    fn segment(&mut self, what: &str) -> Parsed<Tree<Indexed>> {
        let name = self.name(what)?;
        if !self.at("[") {
            return Ok(Tree::leaf(Indexed { name, index: None }));
        }
        self.mark(Joint::Tight);
        Ok(self.enclosed("[", "]", Self::whole)?.map(|index| Indexed { name, index: Some(index) }))
    }
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
