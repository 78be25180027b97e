//! The grammar of the blocks that plans, protocols and scenarios share.

use super::parser::{Parsed, Parser, Scope};
use crate::model::{Block, Construct, Expression, Form, Quantifier, Shape, Step};

/// One of the languages that fill a block.
pub(super) trait Steps {
    type Leaf;
    /// Its keywords say which kinds of block it has.
    const SCOPE: Scope;

    /// Reads a step that is no block.
    fn step(parser: &mut Parser) -> Parsed<Step<Self::Leaf>>;
}

impl Parser<'_> {
    pub fn block<S: Steps>(&mut self) -> Parsed<Block<S::Leaf>> {
        let mut block = Vec::new();
        self.braces(&S::SCOPE, |parser| parser.step::<S>().map(|step| block.push(step)))?;
        Ok(block)
    }

    fn step<S: Steps>(&mut self) -> Parsed<Step<S::Leaf>> {
        let span = self.current.span;
        let shape = match self.keyword(&S::SCOPE) {
            Some("par") => Shape::Par(self.regions::<S>("and", "or")?),
            Some("alt") => Shape::Alt(self.regions::<S>("or", "and")?),
            Some("opt") => Shape::Opt(self.region::<S>()?),
            Some("loop") if self.next.text == "{" || self.next.starts_line => Shape::Loop(self.region::<S>()?),
            Some("loop") => self.derived::<S>(Self::times)?,
            Some("each") => self.derived::<S>(|parser| parser.quantifier::<S>().map(Construct::Each))?,
            Some("some") => self.derived::<S>(|parser| parser.quantifier::<S>().map(Construct::Some))?,
            Some("if") => self.conditional::<S>()?,
            Some("forever") => Shape::Forever(self.region::<S>()?),
            _ => return S::step(self),
        };
        Ok(Step { shape, span })
    }

    /// The current word, if it is a keyword of `scope`. Before an arrow it is a participant's name.
    pub fn keyword(&self, scope: &Scope) -> Option<&'static str> {
        scope.keywords.iter().copied().find(|&keyword| self.at_keyword(keyword))
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.at(keyword) && self.next.text != "->"
    }

    /// A keyword, what `head` reads, and a block.
    fn derived<S: Steps>(&mut self, head: impl FnOnce(&mut Self) -> Parsed<Construct>) -> Parsed<Shape<S::Leaf>> {
        self.advance();
        Ok(Shape::Derived(head(self)?.into(), vec![self.block::<S>()?]))
    }

    /// `LEAST..MOST`
    fn times(&mut self) -> Parsed<Construct> {
        let least = self.expression()?;
        if !self.eat_tight("..") {
            return Err(self
                .expected("`..`", &[])
                .help("write `loop { ... }`, or with bounds `loop 1..3 { ... }`".to_owned()));
        }
        Ok(Construct::Times(least, self.expression()?))
    }

    /// `NAME: TYPE [except AGENTS]`, or where there are variables `NAME in SET [except AGENTS]`
    fn quantifier<S: Steps>(&mut self) -> Parsed<Quantifier> {
        let name = self.name("an instance")?;
        let among = if S::SCOPE.keywords.contains(&"set") && self.eat("in") {
            self.expression()?
        } else {
            self.expect(":")?;
            let agent = self.name("an agent type")?;
            Expression { form: Form::All(agent), span: agent.span }
        };
        let mut except = Vec::new();
        while self.eat(if except.is_empty() { "except" } else { "," }) {
            except.push(self.expression()?);
        }
        self.end_of_head(&["except"])?;
        Ok(Quantifier { name, among, except })
    }

    /// `if CONDITION BLOCK [else BLOCK]`, or `else if ...`
    fn conditional<S: Steps>(&mut self) -> Parsed<Shape<S::Leaf>> {
        self.advance();
        let (condition, then) = (self.expression()?, self.block::<S>()?);
        let otherwise = match self.eat("else") {
            true if self.at("if") => vec![self.deeper(Self::step::<S>)?],
            true => self.block::<S>()?,
            false => Vec::new(),
        };
        Ok(Shape::Derived(Construct::If(condition).into(), vec![then, otherwise]))
    }

    /// A keyword and its block.
    fn region<S: Steps>(&mut self) -> Parsed<Block<S::Leaf>> {
        self.advance();
        self.block::<S>()
    }

    fn regions<S: Steps>(&mut self, separator: &str, mistaken: &str) -> Parsed<Vec<Block<S::Leaf>>> {
        let keyword = self.current.text;
        let mut regions = vec![self.region::<S>()?];
        while self.at_keyword(separator) {
            regions.push(self.region::<S>()?);
        }
        if self.at_keyword(mistaken) || self.at_keyword("else") {
            let help = format!("the regions of `{keyword}` are joined by `{separator}`");
            return Err(self.expected(&format!("`{separator}`"), &[]).help(help));
        }
        Ok(regions)
    }
}
