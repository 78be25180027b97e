//! The grammar of what a task's state holds: its entry and its transitions.

use super::declarations::FILE;
use super::parser::{Parsed, Parser, Scope};
use super::syntax::Joint;
use super::systems::{SYSTEM, TASK};
use crate::model::{Action, Deed, Ident, Pick, Sender, TaskState, Transition, Trigger};
use crate::source::Diagnostic;

pub(super) const STATE: Scope = Scope {
    item: "a transition",
    keywords: &["receive", "on", "timeout", "stalled", "pick", "if", "send", "post", "set", "assert", "do", "->"],
    outer: &[FILE.keywords, SYSTEM.keywords, TASK.keywords],
};

const ENTRY: Scope = Scope {
    item: "`set` or `assert`",
    keywords: &["set", "assert"],
    outer: &[FILE.keywords, SYSTEM.keywords, TASK.keywords],
};

const ORDER: &str = "a transition is `[TRIGGER] [pick x in SET] [if CONDITION] ACTION... -> STATE`";

impl Parser<'_> {
    pub fn state_member(&mut self, state: &mut TaskState) -> Parsed<()> {
        if !STATE.keywords.contains(&self.current.text) {
            return Err(self.no_item(&STATE));
        } else if !self.at("do") {
            state.transitions.push(self.transition()?);
            return Ok(());
        } else if !state.transitions.is_empty() {
            return Err(Diagnostic::new("`do` must come before the state's transitions").at(self.current.span, ""));
        }
        self.advance();
        self.braces(&ENTRY, |parser| {
            if parser.at("send") || parser.at("post") {
                return Err(parser.no_item(&ENTRY).help("only a transition can send or post".to_owned()));
            }
            state.entry.push(parser.action()?.ok_or_else(|| parser.no_item(&ENTRY))?);
            Ok(())
        })
    }

    fn transition(&mut self) -> Parsed<Transition> {
        let start = self.current.span;
        let trigger = self.trigger()?;
        let (mut picks, mut actions) = (Vec::new(), Vec::new());
        while self.next_part().eat("pick") {
            picks.push(self.pick()?);
        }
        let condition = if self.eat("if") { Some(self.expression()?) } else { None };
        while let Some(action) = self.next_part().action()? {
            actions.push(action);
        }
        if !self.eat("->") {
            return Err(self.no_arrow());
        }
        let target = self.name("a state")?;
        Ok(Transition { span: self.since(start), trigger, picks, condition, actions, target })
    }

    /// Goes on to the next part of a transition, which may have a line of its own.
    fn next_part(&mut self) -> &mut Self {
        while self.eat(";") {}
        self.mark(Joint::Loose);
        self
    }

    fn no_arrow(&self) -> Diagnostic {
        if self.at("}") || self.current.starts_line && STATE.keywords.contains(&self.current.text) {
            return Diagnostic::new("this transition leads to no state")
                .at(self.previous.span, "expected `-> STATE` after this")
                .help(ORDER.to_owned());
        }
        let error = self.no_item(&Scope { item: "`->`", ..STATE });
        if error.help.is_none() || STATE.keywords.contains(&self.current.text) {
            error.help(ORDER.to_owned())
        } else {
            error
        }
    }

    fn trigger(&mut self) -> Parsed<Option<Trigger>> {
        Ok(Some(if self.eat("receive") {
            let (message, parameters) = (self.name("a message")?, self.parameters()?);
            self.expect("from")?;
            Trigger::Receive { message, parameters, sender: self.sender()? }
        } else if self.eat("on") {
            Trigger::On { event: self.name("an event")?, parameters: self.parameters()? }
        } else if self.eat("timeout") {
            Trigger::Timeout
        } else if self.eat("stalled") {
            Trigger::Stalled
        } else {
            return Ok(None);
        }))
    }

    fn parameters(&mut self) -> Parsed<Vec<Ident>> {
        self.arguments(|parser| parser.name("a parameter"))
    }

    /// `(A, B)` after a name, or nothing.
    fn arguments<T>(&mut self, argument: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.at("(") {
            return Ok(Vec::new());
        }
        self.mark(Joint::Tight);
        self.list("(", ")", argument)
    }

    fn sender(&mut self) -> Parsed<Sender> {
        if self.next.text != ":" {
            return Ok(Sender::One(self.expression()?));
        }
        let name = self.name("the sender")?;
        self.advance();
        Ok(Sender::Any { name, agent: self.name("an agent type")? })
    }

    /// `NAME in SET` or `NAME in LOW..HIGH`
    fn pick(&mut self) -> Parsed<Pick> {
        let name = self.name("what is picked")?;
        self.expect("in")?;
        let from = self.expression()?;
        Ok(Pick { name, from, to: if self.eat_tight("..") { Some(self.expression()?) } else { None } })
    }

    fn action(&mut self) -> Parsed<Option<Action>> {
        let start = self.current.span;
        let deed = if self.eat("send") {
            let (message, arguments) = (self.name("a message")?, self.arguments(Self::expression)?);
            self.expect("to")?;
            Deed::Send { message, arguments, to: self.expression()? }
        } else if self.eat("post") {
            let (event, arguments) = (self.name("an event")?, self.arguments(Self::expression)?);
            self.expect("to")?;
            Deed::Post { event, arguments, to: self.name("a task")? }
        } else if self.at("set") {
            Deed::Set(self.assignment()?)
        } else if self.eat("assert") {
            Deed::Assert(self.expression()?)
        } else {
            return Ok(None);
        };
        Ok(Some(Action { deed, span: self.since(start) }))
    }
}
