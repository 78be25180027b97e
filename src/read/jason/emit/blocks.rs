//! The statements for a plan's moves.

use std::collections::BTreeSet;

use super::Emitter;
use super::expressions::{expression, named};
use crate::model::{Block, Construct, Expression, Form, Ident, Quantifier, Shape, Statement, Step};
use crate::read::blocks::{maybe, one_of, repeated, rounds, side_by_side};
use crate::read::jason::cast::{AgentId, Instance};
use crate::read::jason::formula::Formula;
use crate::read::jason::moves::{Answer, Move, Moves, Party};
use crate::read::jason::syntax::Key;
use crate::source::{Name, Span};

pub(super) fn leaf(statement: Statement, span: Span) -> Block<Statement> {
    vec![Step { shape: Shape::Leaf(statement), span }]
}

pub(super) fn quantified(
    construct: fn(Quantifier) -> Construct,
    name: Ident,
    among: Expression,
    except: Option<Expression>,
    body: Block<Statement>,
) -> Block<Statement> {
    let construct = construct(Quantifier { name, among, except: except.into_iter().collect() });
    vec![Step { shape: Shape::Derived(construct.into(), vec![body]), span: name.span }]
}

/// One message, to whomever.
#[derive(Clone, Copy)]
struct Letter {
    message: Name,
    answer: Answer,
    span: Span,
}

impl Letter {
    fn to(self, receiver: Expression) -> Block<Statement> {
        let Self { message, answer, span } = self;
        let wait = leaf(Statement::WaitFrom(message, receiver.clone().into()), span);
        let send = receiver
            .name()
            .map_or(Statement::SendTo(message, receiver.into()), |to| Statement::Send { message, to: Some(to) });
        match answer {
            Answer::Ignored => leaf(send, span),
            Answer::Awaited => [leaf(send, span), wait].concat(),
            Answer::AwaitedForATime => [leaf(send, span), maybe(wait, span)].concat(),
        }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn block(&mut self, moves: &Moves) -> Block<Statement> {
        let mut block = Vec::new();
        for &Step { ref shape, span } in moves {
            let mut regions = Vec::from_iter(shape.regions().iter().map(|region| self.block(region)));
            block.extend(match shape {
                Shape::Leaf(it) => self.statements(it, span),
                Shape::Par(_) => side_by_side(regions, span),
                Shape::Alt(_) => one_of(regions, span),
                Shape::Opt(_) => maybe(regions.remove(0), span),
                _ => repeated(regions.remove(0), span),
            });
        }
        block
    }

    fn statements(&mut self, it: &Move, span: Span) -> Block<Statement> {
        match it {
            &Move::Raise { event, waits } => {
                let name = self.events[event].expect("what is raised is in the design");
                // Posting allows all that waiting does, unless the plan keeps its caller from going on.
                let waits =
                    waits && !(self.facts.events[event].sort.is_of_belief() && self.outline.always_succeeds(event));
                match self.turns.get(&event) {
                    Some(&turn) => [Statement::Wait(turn), Statement::Achieve(name), Statement::Post(turn)]
                        .map(|it| leaf(it, span))
                        .concat(),
                    None => leaf(if waits { Statement::Achieve(name) } else { Statement::Post(name) }, span),
                }
            }
            Move::Send { message, to, answer } => {
                let letter = Letter { message: self.naming.ident(message, span).name, answer: *answer, span };
                self.send(letter, to)
            }
            Move::Act(action) => leaf(Statement::Act(self.naming.ident(action, span).name), span),
            Move::Perceive(percept) => {
                let percept = self.naming.ident(percept, span);
                self.naming.builder.percept(percept);
                leaf(Statement::Wait(percept.name), span)
            }
            Move::Until(formula) => self.until(formula, span),
            Move::Change(key, change) => self.change(key, *change, span),
            Move::Fail => leaf(Statement::Fail, span),
            Move::If(formula, then, otherwise) => {
                let (must, may) = (self.bound(formula, false), self.bound(formula, true));
                let regions = vec![self.block(then), self.block(otherwise)];
                match (&must, &may) {
                    _ if regions.iter().all(Vec::is_empty) => Vec::new(),
                    (Formula::Known(false), Formula::Known(true)) => one_of(regions, span),
                    (Formula::Known(true), _) if regions[1].is_empty() => regions.concat(),
                    (_, Formula::Known(false)) if regions[0].is_empty() => regions.concat(),
                    _ => vec![Step {
                        shape: Shape::Derived(Construct::If(self.between(&must, &may, span)).into(), regions),
                        span,
                    }],
                }
            }
            Move::While(formula, body) => {
                let (enter, leave) = (self.until(formula, span), self.until(&formula.clone().negated(), span));
                let round = [enter.clone(), self.block(body)].concat();
                match formula {
                    Formula::Known(true) => vec![Step { shape: Shape::Forever(round), span }],
                    _ if enter.is_empty() && leave.is_empty() => rounds(round, span),
                    _ => one_of(vec![leave.clone(), [repeated(round, span), leave].concat()], span),
                }
            }
        }
    }

    /// Passes once `formula` may hold.
    pub(super) fn until(&self, formula: &Formula, span: Span) -> Block<Statement> {
        match self.bound(formula, true) {
            Formula::Known(true) => Vec::new(),
            may => leaf(Statement::WaitUntil(self.exactly(&may, span).into()), span),
        }
    }

    fn send(&mut self, letter: Letter, to: &Party) -> Block<Statement> {
        let span = letter.span;
        let agents = |instances: &BTreeSet<Instance>| BTreeSet::from_iter(instances.iter().map(|it| it.0));
        match to {
            Party::Sender => letter.to(expression(Form::Sender, span)),
            Party::Own => letter.to(expression(Form::Own, span)),
            Party::Others => {
                let others =
                    Vec::from_iter((0..self.agents.len()).filter(|&it| it != self.id || self.has_instances(it)));
                let regions =
                    others.into_iter().map(|agent| self.send_to_all(Construct::Each, letter, agent, agent == self.id));
                side_by_side(regions.collect(), span)
            }
            Party::EachOf(all) => {
                let regions = agents(all).into_iter().flat_map(|agent| match self.some_of(agent, all) {
                    None => vec![self.send_to_all(Construct::Each, letter, agent, false)],
                    Some(some) => some.into_iter().map(|it| letter.to(self.instance(it, span))).collect(),
                });
                side_by_side(regions.collect(), span)
            }
            Party::OneOf(all, told) => {
                let regions =
                    agents(all).into_iter().flat_map(|agent| self.send_to_one(letter, agent, all, told.as_ref()));
                one_of(regions.collect(), span)
            }
        }
    }

    /// The instances of `agent` among `all`, unless those are all that it has.
    fn some_of(&self, agent: AgentId, all: &BTreeSet<Instance>) -> Option<Vec<Instance>> {
        Some(Vec::from_iter(all.range((agent, 0)..(agent + 1, 0)).copied()))
            .filter(|it| it.len() < self.cast.agents[agent].instances)
    }

    fn send_to_all(
        &mut self,
        construct: fn(Quantifier) -> Construct,
        letter: Letter,
        agent: AgentId,
        but_self: bool,
    ) -> Block<Statement> {
        let span = letter.span;
        if !self.has_instances(agent) {
            return letter.to(self.instance((agent, 1), span));
        }
        let (one, all) = (self.naming.ident("one", span), expression(Form::All(self.agents[agent]), span));
        quantified(construct, one, all, but_self.then(|| expression(Form::Own, span)), letter.to(named(one, span)))
    }

    /// The regions that send to an instance of `agent`, once that has `told` a belief.
    fn send_to_one(
        &mut self,
        letter: Letter,
        agent: AgentId,
        all: &BTreeSet<Instance>,
        told: Option<&Key>,
    ) -> Vec<Block<Statement>> {
        let span = letter.span;
        let guarded = told.and_then(|key| self.for_a_teller(key, agent, span, |one| letter.to(one)));
        guarded.unwrap_or_else(|| match self.some_of(agent, all) {
            Some(some) => some.into_iter().map(|it| letter.to(self.instance(it, span))).collect(),
            None => vec![self.send_to_all(Construct::Some, letter, agent, false)],
        })
    }
}
