//! The grammar of linear temporal logic.

use super::parser::{Parsed, Parser};
use super::trees::Tree;
use crate::model::Formula;
use crate::source::did_you_mean;

struct Infix {
    keyword: &'static str,
    groups_right: bool,
    build: fn(Box<[Formula; 2]>) -> Formula,
}

/// Loosest first.
const INFIXES: [Infix; 4] = [
    Infix { keyword: "implies", groups_right: true, build: Formula::Implies },
    Infix { keyword: "or", groups_right: false, build: Formula::Or },
    Infix { keyword: "and", groups_right: false, build: Formula::And },
    Infix { keyword: "until", groups_right: true, build: Formula::Until },
];

/// They bind tighter than any infix.
const PREFIXES: [&str; 4] = ["not", "always", "eventually", "next"];

impl Parser<'_> {
    pub fn formula(&mut self) -> Parsed<Formula> {
        Ok(self.infixed(0)?.root)
    }

    /// Formulas with infixes between them, of the level `loosest` or tighter.
    fn infixed(&mut self, loosest: usize) -> Parsed<Tree<Formula>> {
        let start = self.current.span;
        let mut left = self.nested(Self::prefixed)?;
        while let Some(level) = (loosest..INFIXES.len()).find(|&level| self.at(INFIXES[level].keyword)) {
            let Infix { groups_right, build, .. } = INFIXES[level];
            self.advance_over_operator();
            let right = self.nested(|parser| parser.infixed(if groups_right { level } else { level + 1 }))?;
            left = left.beside(right).map(build).raised(self.since(start))?;
        }
        let meant = match self.current.text {
            "&&" => "and",
            "||" => "or",
            "->" => "implies",
            "U" => "until",
            _ => return Ok(left),
        };
        Err(self.expected("an operator", &[]).help(did_you_mean(meant)))
    }

    fn prefixed(&mut self) -> Parsed<Tree<Formula>> {
        let start = self.current.span;
        let build: fn(Box<Formula>) -> Formula = match self.current.text {
            "not" => Formula::Not,
            "always" => Formula::Always,
            "eventually" => Formula::Eventually,
            "next" => Formula::Next,
            "(" => return self.enclosed("(", ")", |parser| parser.infixed(0)),
            _ => return Tree::leaf(self.atom()?).raised(start),
        };
        self.advance();
        self.nested(Self::prefixed)?.map(|inner| build(inner.into())).raised(self.since(start))
    }

    fn atom(&mut self) -> Parsed<Formula> {
        if self.at("{") {
            return Ok(Formula::Condition(self.enclosed("{", "}", Self::expression)?));
        }
        let (start, word) = (self.current.span, self.current.text);
        self.event("an event or a `{condition}`", &PREFIXES).map(Formula::Event).map_err(|error| match word {
            _ if error.help.is_some() || error.span() != Some(start) => error,
            "!" => error.help(did_you_mean("not")),
            "[" => error.help(did_you_mean("always")),
            "<" => error.help(did_you_mean("eventually")),
            _ => error.help("an event is like `send M` or `started S`, and a condition like `{x > 0}`".to_owned()),
        })
    }
}
