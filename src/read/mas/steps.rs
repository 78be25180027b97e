//! The grammar of the statements of a plan, and of the steps of a protocol and of a scenario.

use super::blocks::Steps;
use super::declarations::{AGENT, FILE};
use super::lexer::Kind;
use super::parser::{Parsed, Parser, Scope};
use crate::model::{Entry, Ident, Occurrence, Shape, Statement, Step};
use crate::read::builder::any_order;
use crate::source::{Name, Span};

impl Steps for Statement {
    type Leaf = Statement;
    const SCOPE: Scope = Scope {
        item: "a statement",
        keywords: &["post", "send", "act", "achieve", "wait", "write", "par", "alt", "opt", "loop", "forever"],
        outer: &[FILE.keywords, AGENT.keywords],
    };

    fn step(parser: &mut Parser) -> Parsed<Step<Statement>> {
        let (what, statement): (_, fn(Name) -> Statement) = match parser.current.text {
            "send" => return parser.send(),
            "post" => ("an event", Statement::Post),
            "act" => ("an action", Statement::Act),
            "achieve" => ("a goal", Statement::Achieve),
            "wait" => ("an event", Statement::Wait),
            "write" => ("a belief", Statement::Write),
            "action" => return Err(parser.no_item(&Self::SCOPE).help("in a plan, write `act`".to_owned())),
            _ => return Err(parser.no_item(&Self::SCOPE)),
        };
        let start = parser.advance().span;
        let names = parser.names(what)?;
        Ok(list(&names, parser.since(start), statement))
    }
}

pub(super) struct ProtocolStep;

impl Steps for ProtocolStep {
    type Leaf = Entry;
    const SCOPE: Scope = Scope {
        item: "a step such as `A -> B: Message`",
        keywords: &["ref", "stop", "par", "alt", "opt", "loop"],
        outer: &[FILE.keywords],
    };

    fn step(parser: &mut Parser) -> Parsed<Step<Entry>> {
        if let Some(step) = parser.ref_or_stop(&Self::SCOPE)? {
            return Ok(step);
        }
        if parser.current.kind == Kind::Symbol || ["{", "}"].contains(&parser.next.text) {
            return Err(parser.no_item(&Self::SCOPE));
        }
        let from = parser.name("a participant")?;
        parser.expect("->")?;
        let to = parser.name("a participant")?;
        parser.expect(":")?;
        let names = parser.names("a message")?;
        Ok(list(&names, parser.since(from.span), |name| Entry::Arrow { from, to, name }))
    }
}

pub(super) struct ScenarioStep;

impl Steps for ScenarioStep {
    type Leaf = Entry;
    const SCOPE: Scope = Scope {
        item: "a step such as `percept`, `goal` or `action`",
        keywords: &["percept", "goal", "action", "ref", "stop", "par", "alt", "opt", "loop"],
        outer: &[FILE.keywords],
    };

    fn step(parser: &mut Parser) -> Parsed<Step<Entry>> {
        let (what, kind) = match parser.current.text {
            "percept" => ("a percept", Occurrence::Percept),
            "goal" => ("a goal", Occurrence::Goal),
            "action" => ("an action", Occurrence::Action),
            "act" => return Err(parser.no_item(&Self::SCOPE).help("in a scenario, write `action`".to_owned())),
            _ => return parser.ref_or_stop(&Self::SCOPE)?.ok_or_else(|| parser.no_item(&Self::SCOPE)),
        };
        let start = parser.advance().span;
        let names = parser.names(what)?;
        let by = parser.name_after("by", "a role")?;
        Ok(list(&names, parser.since(start), |name| Entry::Occurs { kind, name, by }))
    }
}

impl Parser<'_> {
    /// `send NAMES [to NAMES]`
    fn send(&mut self) -> Parsed<Step<Statement>> {
        let start = self.advance().span;
        let messages = self.names("a message")?;
        let receivers = self.names_after("to", "an agent or a role")?;
        let span = self.since(start);
        if receivers.len() <= 1 {
            return Ok(list(&messages, span, |message| Statement::Send { message, to: receivers.first().copied() }));
        }
        self.builder.reserve_copies((messages.len() - 1).saturating_mul(receivers.len()), span)?;
        let pairs = messages.iter().flat_map(|message| receivers.iter().map(move |&to| (message, to)));
        let sends = pairs.map(|(message, to)| {
            let telling_part = if messages.len() == 1 { to.span } else { message.span };
            (Statement::Send { message: message.name, to: Some(to) }, telling_part)
        });
        Ok(any_order(sends, span))
    }

    /// `ref NAME` or `stop`, if one stands here.
    fn ref_or_stop(&mut self, scope: &Scope) -> Parsed<Option<Step<Entry>>> {
        let start = self.current.span;
        let Some(keyword @ ("ref" | "stop")) = self.keyword(scope) else { return Ok(None) };
        self.advance();
        let entry = if keyword == "ref" { Entry::Ref(self.name("a protocol or a scenario")?) } else { Entry::Stop };
        Ok(Some(Step { shape: Shape::Leaf(entry), span: self.since(start) }))
    }
}

/// The step at `span` that does the same to each of `names`, in any order.
fn list<L>(names: &[Ident], span: Span, leaf: impl Fn(Name) -> L) -> Step<L> {
    match names {
        [only] => Step { shape: Shape::Leaf(leaf(only.name)), span },
        _ => any_order(names.iter().map(|it| (leaf(it.name), it.span)), span),
    }
}
