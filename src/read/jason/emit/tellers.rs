//! Remembering who has told a belief, so that a receiver taken from its source is one of those.
//!
//! Variables do that in any design. Where the belief comes only so many times, a kept delivery for each does it too,
//! and is searched far faster: Jason's contract net takes 0.2 s in place of over 13 s.

use ahash::AHashSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::Dfs;

use super::blocks::{leaf, quantified};
use super::expressions::{binary, expression, named, set};
use super::{Emitter, Kept};
use crate::model::{Block, Construct, Expression, Form, Operator, Shape, Statement, steps};
use crate::read::blocks::one_of;
use crate::read::jason::cast::{AgentId, Instance};
use crate::read::jason::follow::{Facts, Variant};
use crate::read::jason::moves::{EventId, Move, Moves, every};
use crate::read::jason::syntax::{Key, Sort};
use crate::source::{Name, Span};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node<'f> {
    Event(EventId),
    Message(&'f str),
    /// It leads to what loops, cycles and percepts bring again and again.
    Again,
}

/// The messages that may be sent any number of times.
pub(super) fn recurring_messages(facts: &Facts) -> AHashSet<&str> {
    let mut graph = DiGraphMap::<Node, (), ahash::RandomState>::default();
    graph.add_node(Node::Again);
    let names = Vec::from_iter(facts.arrivals.iter().map(|it| (Node::Message(&it.key.0), &it.moves)));
    let plans =
        facts.events.iter().enumerate().flat_map(|(id, it)| {
            it.choices.iter().chain(&it.handlers).map(move |choice| (Node::Event(id), &choice.moves))
        });
    for (node, moves) in plans.chain(names) {
        let loops = steps(moves).filter(|it| matches!(it.shape, Shape::Loop(_))).flat_map(|it| it.shape.regions());
        let whiles =
            every(moves).into_iter().filter_map(|it| if let Move::While(_, body) = it { Some(body) } else { None });
        graph.extend(loops.chain(whiles).flat_map(targets).map(|target| (Node::Again, target)));
        graph.extend(targets(moves).map(|target| (node, target)));
    }
    let percepts =
        facts.events.iter().enumerate().filter(|(_, it)| it.variant == Variant::Outside && it.sort != Sort::Goal);
    let cycles = kosaraju_scc(&graph).into_iter().filter(|it| it.len() > 1 || graph.contains_edge(it[0], it[0]));
    let roots = Vec::from_iter(cycles.map(|it| it[0]).chain(percepts.map(|(id, _)| Node::Event(id))));
    graph.extend(roots.into_iter().map(|root| (Node::Again, root)));
    let mut search = Dfs::new(&graph, Node::Again);
    std::iter::from_fn(|| search.next(&graph))
        .filter_map(|it| if let Node::Message(name) = it { Some(name) } else { None })
        .collect()
}

fn targets(moves: &Moves) -> impl Iterator<Item = Node<'_>> {
    every(moves).into_iter().filter_map(|it| match it {
        &Move::Raise { event, .. } => Some(Node::Event(event)),
        Move::Send { message, .. } => Some(Node::Message(message)),
        _ => None,
    })
}

fn until(condition: Expression) -> Block<Statement> {
    let span = condition.span;
    leaf(Statement::WaitUntil(condition.into()), span)
}

impl Emitter<'_, '_> {
    fn has_receipts(&self, key: &Key, teller: AgentId) -> bool {
        self.outline.kept[self.id].contains_key(&Kept::Receipts(key.clone(), teller))
    }

    fn receipt(&mut self, key: &Key, (agent, number): Instance, span: Span) -> Name {
        self.naming.ident(&format!("{} (from {})", key.0, self.cast.agents[agent].name_of(number)), span).name
    }

    /// A plan is typed once for each sender, so `sender` cannot simply be put into the set of one type.
    pub(super) fn note_teller(&mut self, key: &Key, span: Span) -> Block<Statement> {
        let tellers = &self.facts.beliefs[&(self.id, key.clone())].tellers;
        let variable = |it: &Self, teller| it.variables.get(&Kept::Tellers(key.clone(), teller)).copied();
        if tellers.iter().all(|&teller| variable(self, teller).is_none() && !self.has_receipts(key, teller)) {
            return Vec::new();
        }
        let is_sender = |one| until(binary(expression(Form::Sender, span), Operator::Equal, one));
        let mut regions = Vec::new();
        for &teller in tellers {
            match variable(self, teller) {
                None if self.has_receipts(key, teller) => regions.extend(self.cast.instances([teller]).map(|it| {
                    [is_sender(self.instance(it, span)), leaf(Statement::Post(self.receipt(key, it, span)), span)]
                        .concat()
                })),
                Some(variable) if self.has_instances(teller) => {
                    let (one, all) = (self.naming.ident("one", span), expression(Form::All(self.agents[teller]), span));
                    let add = set(variable, binary(named(variable, span), Operator::Plus, named(one, span)));
                    regions.push(quantified(
                        Construct::Some,
                        one,
                        all,
                        None,
                        [is_sender(named(one, span)), add].concat(),
                    ));
                }
                variable => {
                    let note = variable.map(|it| set(it, expression(Form::Truth(true), span)));
                    regions.push([until(self.sender_is_a(teller, span)), note.unwrap_or_default()].concat());
                }
            }
        }
        one_of(regions, span)
    }

    /// A region for each way in which an instance of `teller` can have told a belief, with `body` for that instance.
    /// Nothing, if that is not remembered.
    pub(super) fn for_a_teller(
        &mut self,
        key: &Key,
        teller: AgentId,
        span: Span,
        body: impl Fn(Expression) -> Block<Statement>,
    ) -> Option<Vec<Block<Statement>>> {
        if self.has_receipts(key, teller) {
            let regions = self.cast.instances([teller]).map(|it| {
                let receipt = self.receipt(key, it, span);
                [
                    leaf(Statement::Wait(receipt), span),
                    leaf(Statement::Post(receipt), span),
                    body(self.instance(it, span)),
                ]
                .concat()
            });
            return Some(regions.collect());
        }
        let variable = named(*self.variables.get(&Kept::Tellers(key.clone(), teller))?, span);
        if !self.has_instances(teller) {
            return Some(vec![[until(variable), body(self.instance((teller, 1), span))].concat()]);
        }
        // A `some` over the set itself could fail, and so would bring in the retries of all plans above it.
        let (one, all) = (self.naming.ident("one", span), expression(Form::All(self.agents[teller]), span));
        let body = [until(binary(named(one, span), Operator::In, variable)), body(named(one, span))].concat();
        Some(vec![quantified(Construct::Some, one, all, None, body)])
    }
}
