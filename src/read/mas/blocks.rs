//! The grammar of the blocks that plans, protocols and scenarios share.

use super::parser::{Parsed, Parser, Scope};
use crate::model::{Block, Shape, Step};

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
            Some("loop") => Shape::Loop(self.region::<S>()?),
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
