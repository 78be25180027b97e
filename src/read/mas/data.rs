//! The grammar of constants, variables, types and assignments.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::model::{Assignment, Constant, Domain, Form, Indexed, Variable};
use crate::source::Diagnostic;

const TYPES: &str = "a type is `bool`, `LOW..HIGH`, `{A, B}`, an agent type, or `set of` one of the last two";

impl Parser<'_> {
    /// `const NAME = EXPRESSION`
    pub fn constant(&mut self) -> Parsed<Constant> {
        self.advance();
        let name = self.name("a constant")?;
        self.expect("=")?;
        Ok(Constant { name, value: self.expression()? })
    }

    /// `var NAME: [set of] DOMAIN [= EXPRESSION]`
    pub fn variable(&mut self) -> Parsed<Variable> {
        self.advance();
        let name = self.name("a variable")?;
        self.expect(":").map_err(|error| error.help("a variable is declared as `var NAME: TYPE`".to_owned()))?;
        let is_set = self.next.text == "of" && self.eat("set") && self.eat("of");
        let domain = self.domain()?;
        let initial = if self.eat("=") { Some(self.expression()?) } else { None };
        Ok(Variable { name, domain, is_set, initial })
    }

    /// `set NAME = EXPRESSION`
    pub fn assignment(&mut self) -> Parsed<Assignment> {
        self.advance();
        let variable = self.name("a variable")?;
        self.expect("=").map_err(|error| error.help("an assignment is written `set NAME = VALUE`".to_owned()))?;
        Ok(Assignment { variable, value: self.expression()? })
    }

    fn domain(&mut self) -> Parsed<Domain> {
        let start = self.current.span;
        if self.next.text != ".." && self.eat("bool") {
            return Ok(Domain::Truth);
        }
        if self.at("{") {
            let values = self.enclosed("{", "}", |parser| parser.names("a value"))?;
            return Ok(Domain::Enumeration(values));
        }
        if !matches!(self.current.kind, Kind::Word | Kind::Quoted) && !self.at("-") && !self.at("(") {
            return Err(self.expected("a type", &[]).help(TYPES.to_owned()));
        }
        let low = self.bound()?;
        if self.eat_tight("..") {
            return Ok(Domain::Range(low, self.bound()?));
        }
        if let Form::Path(path) = &low.form
            && let [Indexed { name, index: None }] = path[..]
        {
            return Ok(Domain::Agent(name));
        }
        Err(Diagnostic::new("this is not a type").at(self.since(start), "").help(TYPES.to_owned()))
    }
}
