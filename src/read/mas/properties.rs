//! The grammar of a property, but for its formula.

use super::declarations::FILE;
use super::parser::{Parsed, Parser, Scope};
use super::syntax::Joint;
use crate::model::{Claim, ClaimState, EventPattern, Events, Property, Verb};
use crate::source::{Diagnostic, Span};

const VERBS: [Verb; 13] = {
    use Verb::*;
    [Send, Receive, Post, Enter, Posted, Started, Completed, Terminated, Retracted, Ended, Thrown, Act, Failed]
};

const PROPERTY: Scope = Scope {
    item: "an event, `never`, `possible`, `invariant`, `ltl` or `state`",
    keywords: &["never", "possible", "invariant", "ltl", "state", "accept"],
    outer: &[FILE.keywords],
};

const STATE: Scope = Scope { item: "an event", keywords: &[], outer: &[FILE.keywords, &["state", "accept"]] };

impl Parser<'_> {
    /// `property NAME of NAME { CLAIM }`. There is none if its claim had an error, which has then been reported.
    pub fn property(&mut self) -> Parsed<Option<Property>> {
        self.advance();
        let name = self.name("a property")?;
        self.expect("of")?;
        let subject = self.name("a system, a process, a protocol or a scenario")?;
        let (mut claim, mut is_empty) = (None, true);
        self.braces(&PROPERTY, |parser| {
            is_empty = false;
            parser.property_member(&mut claim)
        })?;
        if is_empty {
            let help = "write a claim such as `never send M` or `invariant x < 3`".to_owned();
            self.builder.errors.push(Diagnostic::new("this property says nothing").at(name.span, "").help(help));
        }
        Ok(claim.map(|(claim, span)| Property { name, subject, claim, span }))
    }

    fn property_member(&mut self, so_far: &mut Option<(Claim, Span)>) -> Parsed<()> {
        let start = self.current.span;
        match so_far {
            None => *so_far = Some((self.claim()?, self.since(start))),
            Some((Claim::Automaton(states), span)) => {
                states.push(self.claim_state()?);
                *span = self.since(*span);
            }
            Some((_, first)) if self.at_event() || PROPERTY.keywords.contains(&self.current.text) => {
                let help = "give each claim a property of its own".to_owned();
                return Err(Diagnostic::new("a property makes one claim")
                    .at(start, "")
                    .at(*first, "the first")
                    .help(help));
            }
            Some(_) => {
                let keywords = &["by", "after", "until", "and", "or", "implies"];
                return Err(self.no_item(&Scope { item: "`}`", keywords, ..PROPERTY }));
            }
        }
        Ok(())
    }

    fn claim(&mut self) -> Parsed<Claim> {
        Ok(if self.eat("never") {
            let mut sequence = vec![self.events()?];
            while self.eat_loose("after") {
                sequence.push(self.events()?);
            }
            sequence.reverse();
            Claim::Never { sequence, until: if self.eat_loose("until") { Some(self.events()?) } else { None } }
        } else if self.eat("possible") {
            Claim::Possible(self.events()?)
        } else if self.eat("invariant") {
            Claim::Invariant(self.expression()?)
        } else if self.eat("ltl") {
            Claim::Ltl(self.formula()?)
        } else if self.at("state") || self.at("accept") {
            Claim::Automaton(vec![self.claim_state()?])
        } else if self.at_event() || self.at("(") {
            self.order()?
        } else {
            let error = self.no_event(PROPERTY.item, PROPERTY.keywords);
            let is_formula = ["always", "eventually", "next", "not"].contains(&self.current.text);
            return Err(if is_formula { error.help("a formula starts with `ltl`".to_owned()) } else { error });
        })
    }

    /// `A precedes B` or `A leads to B`
    fn order(&mut self) -> Parsed<Claim> {
        let first = self.events()?;
        if self.eat_loose("precedes") {
            Ok(Claim::Precedes(first, self.events()?))
        } else if self.eat_loose("leads") {
            self.expect("to")?;
            Ok(Claim::LeadsTo(first, self.events()?))
        } else {
            Err(self.expected("`precedes` or `leads to`", &["precedes", "leads", "leads to"]))
        }
    }

    /// `[accept] state NAME [{ EVENTS -> NAME ... }]`
    fn claim_state(&mut self) -> Parsed<ClaimState> {
        let accepts = self.eat("accept");
        if !self.eat("state") {
            return Err(self.expected("`state`", &["state", "accept"]));
        }
        let mut state = ClaimState { name: self.name("a state")?, accepts, transitions: Vec::new() };
        self.optional_braces(&STATE, |parser| {
            let events = parser.events()?;
            parser.expect("->")?;
            state.transitions.push((events, parser.name("a state")?));
            Ok(())
        })?;
        Ok(state)
    }

    /// Events with `or` between them, in brackets or not.
    fn events(&mut self) -> Parsed<Events> {
        let mut events = Vec::new();
        loop {
            if self.at("(") {
                events.extend(self.nested(|parser| parser.enclosed("(", ")", Self::events))?);
            } else {
                events.push(self.event("an event such as `send M` or `started S`", &[])?);
            }
            if !self.eat_loose("or") {
                return Ok(events);
            }
        }
    }

    fn at_event(&self) -> bool {
        VERBS.iter().any(|verb| self.at(verb.keyword()))
    }

    fn no_event(&self, what: &str, keywords: &[&str]) -> Diagnostic {
        self.expected(what, &[keywords, &VERBS.map(Verb::keyword)].concat())
    }

    /// `VERB [TASK.]NAME [by AGENT]`. If none stands here, the error asks for `what`, and may suggest one of `keywords`.
    pub fn event(&mut self, what: &str, keywords: &[&str]) -> Parsed<EventPattern> {
        let start = self.current.span;
        let verb =
            VERBS.into_iter().find(|verb| self.eat(verb.keyword())).ok_or_else(|| self.no_event(what, keywords))?;
        let (mut task, mut name) = (None, self.name(object_of(verb))?);
        if verb == Verb::Enter && self.at("[") {
            let help = "for one instance, write `enter Task.State by Agent[1]`".to_owned();
            return Err(self.expected("`.`", &[]).help(help));
        } else if verb == Verb::Enter && self.eat_tight(".") {
            (task, name) = (Some(name), self.name("a state")?);
        }
        let by = if self.eat("by") { Some(self.indexed("an agent")?) } else { None };
        Ok(EventPattern { verb, task, name, by, span: self.since(start) })
    }

    /// Passes a keyword before which the author may break the line, if it stands here.
    pub fn eat_loose(&mut self, keyword: &str) -> bool {
        if self.at(keyword) {
            self.mark(Joint::Loose);
        }
        self.eat(keyword)
    }
}

fn object_of(verb: Verb) -> &'static str {
    match verb {
        Verb::Send | Verb::Receive => "a message",
        Verb::Post => "an event",
        Verb::Enter => "a task",
        Verb::Thrown => "an exception",
        Verb::Act => "an action",
        Verb::Failed => "a plan",
        Verb::Started | Verb::Completed => "a step or a plan",
        _ => "a step",
    }
}
