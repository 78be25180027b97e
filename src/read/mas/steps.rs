//! The grammar of the statements of a plan, and of the steps of a protocol and of a scenario.

use super::blocks::Steps;
use super::declarations::{AGENT, FILE};
use super::lexer::Kind;
use super::parser::{Parsed, Parser, Scope};
use crate::model::{Construct, Entry, Expression, Form, Ident, Occurrence, Shape, Statement, Step};
use crate::read::blocks::any_order;
use crate::source::{Diagnostic, Name, Span};

impl Steps for Statement {
    type Leaf = Statement;
    const SCOPE: Scope = Scope {
        item: "a statement",
        keywords: &[
            "post", "send", "act", "achieve", "wait", "write", "set", "fail", "par", "alt", "opt", "loop", "forever",
            "each", "some", "if",
        ],
        outer: &[FILE.keywords, AGENT.keywords],
    };

    fn step(parser: &mut Parser) -> Parsed<Step<Statement>> {
        let (what, statement): (_, fn(Name) -> Statement) = match parser.current.text {
            "send" => return parser.send(),
            "wait" => return parser.wait(),
            "set" | "fail" => return parser.set_or_fail(),
            "post" => ("an event", Statement::Post),
            "act" => ("an action", Statement::Act),
            "achieve" => ("a goal", Statement::Achieve),
            "write" => ("a belief", Statement::Write),
            _ => return Err(parser.no_statement()),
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
        keywords: &["ref", "stop", "par", "alt", "opt", "loop", "each", "some"],
        outer: &[FILE.keywords],
    };

    fn step(parser: &mut Parser) -> Parsed<Step<Entry>> {
        if let Some(step) = parser.ref_or_stop(&Self::SCOPE)? {
            return Ok(step);
        }
        if parser.current.kind == Kind::Symbol || ["{", "}"].contains(&parser.next.text) {
            return Err(parser.no_item(&Self::SCOPE));
        }
        let mut instances = Vec::new();
        let from = parser.participant("a participant", &mut instances)?;
        parser.expect("->")?;
        let to = parser.participant("a participant", &mut instances)?;
        parser.expect(":")?;
        let names = parser.names("a message")?;
        Ok(with_instances(list(&names, parser.since(from.span), |name| Entry::Arrow { from, to, name }), instances))
    }
}

pub(super) struct ScenarioStep;

impl Steps for ScenarioStep {
    type Leaf = Entry;
    const SCOPE: Scope = Scope {
        item: "a step such as `percept`, `goal` or `action`",
        keywords: &["percept", "goal", "action", "ref", "stop", "par", "alt", "opt", "loop", "each", "some"],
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
        let mut instances = Vec::new();
        let by = parser.eat("by").then(|| parser.participant("a role", &mut instances)).transpose()?;
        Ok(with_instances(list(&names, parser.since(start), |name| Entry::Occurs { kind, name, by }), instances))
    }
}

impl Parser<'_> {
    /// The error for what starts no statement. It may be how another language says one.
    fn no_statement(&self) -> Diagnostic {
        let error = self.no_item(&Statement::SCOPE);
        let help = match (self.current.text, self.next.text) {
            (_, "=") => "to change a variable, write `set NAME = VALUE`",
            (_, "->") => "an arrow belongs in a protocol; in a plan, write `send MESSAGE to AGENT`",
            ("action", _) => "in a plan, write `act`",
            ("receive" | "await", _) => "in a plan, write `wait`",
            ("while" | "repeat" | "for", _) => "a plan repeats with `loop`, `loop A..B`, `forever` or `each`",
            _ => return error,
        };
        error.help(help.to_owned())
    }

    /// `send NAMES [to AGENTS]`
    fn send(&mut self) -> Parsed<Step<Statement>> {
        let start = self.advance().span;
        let messages = self.names("a message")?;
        let mut receivers = Vec::new();
        while self.eat(if receivers.is_empty() { "to" } else { "," }) {
            receivers.push(self.agent_given()?);
        }
        let send = |message: Name, to: Option<&Expression>| match to {
            Some(to) if to.name().is_none() => Statement::SendTo(message, to.clone().into()),
            _ => Statement::Send { message, to: to.and_then(Expression::name) },
        };
        let span = self.since(start);
        if receivers.len() <= 1 {
            return Ok(list(&messages, span, |message| send(message, receivers.first())));
        }
        self.builder.reserve_copies((messages.len() - 1).saturating_mul(receivers.len()), span)?;
        let pairs = messages.iter().flat_map(|message| receivers.iter().map(move |to| (message, to)));
        let sends = pairs.map(|(message, to)| {
            let telling_part = if messages.len() == 1 { to.span } else { message.span };
            (send(message.name, Some(to)), telling_part)
        });
        Ok(any_order(sends, span))
    }

    /// `wait NAMES [from AGENT]` or `wait until CONDITION`
    fn wait(&mut self) -> Parsed<Step<Statement>> {
        let start = self.advance().span;
        if self.eat("until") {
            let statement = Statement::WaitUntil(self.expression()?.into());
            return Ok(Step { shape: Shape::Leaf(statement), span: self.since(start) });
        }
        let events = self.names("an event")?;
        let from = self.eat("from").then(|| self.agent_given()).transpose()?;
        let wait = |event| from.clone().map_or(Statement::Wait(event), |from| Statement::WaitFrom(event, from.into()));
        Ok(list(&events, self.since(start), wait))
    }

    fn set_or_fail(&mut self) -> Parsed<Step<Statement>> {
        let start = self.current.span;
        let statement = if self.eat("fail") { Statement::Fail } else { Statement::Set(self.assignment()?.into()) };
        Ok(Step { shape: Shape::Leaf(statement), span: self.since(start) })
    }

    /// `sender`, `self`, `NAME` or `NAME[INDEX]`
    fn agent_given(&mut self) -> Parsed<Expression> {
        let start = self.current.span;
        if self.at("all") && self.next.kind == Kind::Word && !self.next.starts_line {
            let help = format!("to reach every instance, write `each x: {} {{ ... }}`", self.next.text);
            return Err(self.expected("one agent", &[]).help(help));
        }
        let form = match self.current.text {
            "sender" => (self.advance(), Form::Sender).1,
            "self" => (self.advance(), Form::Own).1,
            _ => Form::Path(vec![self.indexed("an agent or a role")?]),
        };
        Ok(Expression { form, span: self.since(start) })
    }

    /// `NAME`, or `NAME[INDEX]`, whose whole text then names the instance that it adds to `instances`.
    pub fn participant(&mut self, what: &str, instances: &mut Vec<Construct>) -> Parsed<Ident> {
        let written = self.indexed(what)?;
        if written.index.is_none() {
            return Ok(written.name);
        }
        let name = self.ident_since(written.name.span)?;
        instances.push(Construct::Let(name, Expression { span: name.span, ..written.into() }));
        Ok(name)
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

/// `step` inside the `Let`s that give its participants their meaning.
pub(in crate::read) fn with_instances(step: Step<Entry>, instances: Vec<Construct>) -> Step<Entry> {
    instances
        .into_iter()
        .fold(step, |step, it| Step { span: step.span, shape: Shape::Derived(it.into(), vec![vec![step]]) })
}

/// The step at `span` that does the same to each of `names`, in any order.
fn list<L>(names: &[Ident], span: Span, leaf: impl Fn(Name) -> L) -> Step<L> {
    match names {
        [only] => Step { shape: Shape::Leaf(leaf(only.name)), span },
        _ => any_order(names.iter().map(|it| (leaf(it.name), it.span)), span),
    }
}
