//! `run` and `check`, with their scopes.

use super::Parser;
use super::lexer::Kind;
use crate::read::alloy::syntax::{Command, Scope, Target, Word};
use crate::read::alloy::{Attempt, outside};

impl Parser<'_> {
    pub(super) fn sees_command(&self) -> bool {
        let has_label = self.ahead(0).kind == Kind::Name && self.ahead(1).text == ":";
        matches!(self.ahead(if has_label { 2 } else { 0 }).text, "run" | "check")
    }

    /// A name that is not the label of the next command.
    fn sees_name(&self, ahead: usize) -> bool {
        (self.ahead(ahead).kind == Kind::Name || self.ahead(ahead).text == "this") && self.ahead(ahead + 1).text != ":"
    }

    pub(super) fn command(&mut self) -> Attempt<Command> {
        let (start, mut label) = (self.ahead(0).span, None);
        if self.ahead(0).kind == Kind::Name {
            label = Some(self.new_name()?);
            self.take();
        }
        let is_check = self.take().text == "check";
        let mut name = (!self.sees("{")).then(|| self.path()).transpose()?;
        if label.is_none() && (self.sees("{") || self.sees_name(0)) {
            label = name.take();
            name = self.sees_name(0).then(|| self.path()).transpose()?;
        }
        let span = self.since(start);
        let target = name.map_or_else(|| self.block().map(Target::Block), |name| Ok(Target::Named(name)))?;
        let (overall, scopes) = if self.eat("for") { self.scopes()? } else { (None, Vec::new()) };
        let expects_instance = self.eat("expect").then(|| self.number()).transpose()?.map(|instances| instances > 0);
        if self.sees("implies") {
            return Err(outside("a command that follows from another", self.ahead(0).span));
        }
        Ok(Command { span, label, is_check, target, overall, scopes, expects_instance })
    }

    fn scopes(&mut self) -> Attempt<(Option<usize>, Vec<Scope>)> {
        let is_list = self.sees("exactly") || self.sees_name(1) || matches!(self.ahead(1).text, "Int" | "int" | "univ");
        let overall = (!is_list).then(|| self.number()).transpose()?;
        Ok((overall, if is_list || self.eat("but") { self.separated(",", Self::scope)? } else { Vec::new() }))
    }

    fn scope(&mut self) -> Attempt<Scope> {
        let (is_exact, atoms, span) = (self.eat("exactly"), self.number()?, self.ahead(0).span);
        let signature = if self.eat("int") { Word { text: "Int".to_owned(), span } } else { self.signature_name()? };
        Ok(Scope { signature, atoms, is_exact })
    }

    fn number(&mut self) -> Attempt<usize> {
        let Kind::Number(number) = self.ahead(0).kind else { return Err(self.expected("a number")) };
        let span = self.take().span;
        if self.sees(".") || self.sees(":") { Err(outside("a scope that grows", span)) } else { Ok(number as usize) }
    }
}
