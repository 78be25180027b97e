//! The behaviours and responses of an environment, compiled to one graph. A thread is the node that it stands at.
//!
//! Each `do` and each round of a `repeat` has nodes of its own, so no two threads ever share one, and none has a stack.

mod moves;
mod rules;
mod scene;

use std::ops::Range;

use ahash::AHashMap;

pub(super) use scene::{Scene, Stage};

use super::roster::Roster;
use crate::data::Vocabulary;
use crate::model::purpose::{Link, Operation};
use crate::model::{Block, Shape, Step};
use crate::source::{Diagnostic, Span};
use rules::Rules;

/// The steps of all behaviours and responses, once each `do` and `repeat` is written out.
const MOST_STEPS: usize = 1_000_000;

type NodeId = u32;

/// Where a thread has ended.
const DONE: NodeId = 0;

enum Node {
    Done,
    /// With the stimulus, and what follows.
    Begin(u32, NodeId),
    End(u32, NodeId),
    Tick(NodeId),
    /// With the link, and whether it is made or broken.
    Wire(u32, bool, NodeId),
    Choice(Vec<NodeId>),
    Fork(Vec<NodeId>),
    /// The end of one `region` of a `par`, which goes on once there is a thread at all of its `ends`.
    Join {
        region: Range<NodeId>,
        ends: Range<NodeId>,
        next: NodeId,
    },
}

struct Response {
    first: NodeId,
    nodes: Range<NodeId>,
}

/// What an action sets off.
#[derive(Default)]
struct Effects {
    /// Each link that it can have, with the stimulus.
    links: Vec<(u32, u32)>,
    responses: Vec<Response>,
}

pub(super) struct Plot {
    /// After [`DONE`] come a lone `begin` and a lone `end` for each stimulus, which links start.
    nodes: Vec<Node>,
    behaviours: Vec<NodeId>,
    /// For each action.
    effects: Vec<Effects>,
    /// The links below this number are there at the start.
    first_links: u32,
}

struct Compiler<'a> {
    roster: &'a Roster<'a>,
    rules: Rules<'a>,
    plot: Plot,
    links: AHashMap<(u32, u32), u32>,
    steps: usize,
}

impl Plot {
    pub fn new(roster: &Roster, vocabulary: &Vocabulary) -> Result<Self, Vec<Diagnostic>> {
        let lone = roster.stimuli.numbers().flat_map(|it| [Node::Begin(it, DONE), Node::End(it, DONE)]);
        let plot = Plot {
            nodes: [Node::Done].into_iter().chain(lone).collect(),
            behaviours: Vec::new(),
            effects: roster.actions.numbers().map(|_| Effects::default()).collect(),
            first_links: 0,
        };
        let rules = Rules::check(roster, vocabulary)?;
        Compiler { roster, rules, plot, links: AHashMap::new(), steps: 0 }.all().map_err(|error| vec![error])
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl Compiler<'_> {
    fn all(mut self) -> Result<Plot, Diagnostic> {
        let environment = self.roster.environment;
        environment.links.iter().try_for_each(|&link| self.link(link).map(drop))?;
        self.plot.first_links = self.links.len() as u32;
        for behaviour in &environment.behaviours {
            let first = self.block(behaviour, DONE)?;
            self.plot.behaviours.push(first);
        }
        for (action, body) in &environment.responses {
            let (start, first) = (self.next_id(), self.block(body, DONE)?);
            let response = Response { first, nodes: start..self.next_id() };
            self.plot.effects[self.roster.action(*action)? as usize].responses.push(response);
        }
        Ok(self.plot)
    }

    /// Each step is compiled after what follows it. This gives the node at which the block begins.
    fn block(&mut self, block: &[Step<Operation>], next: NodeId) -> Result<NodeId, Diagnostic> {
        block.iter().try_rfold(next, |next, step| self.step(step, next))
    }

    fn step(&mut self, step: &Step<Operation>, next: NodeId) -> Result<NodeId, Diagnostic> {
        self.count(step.span)?;
        Ok(match &step.shape {
            &Shape::Leaf(operation) => self.operation(operation, next)?,
            Shape::Par(regions) => self.par(regions, next)?,
            Shape::Alt(regions) => {
                let firsts = regions.iter().map(|region| self.block(region, next)).collect::<Result<_, _>>()?;
                self.choice(firsts)
            }
            Shape::Opt(body) => {
                let first = self.block(body, next)?;
                self.choice(vec![first, next])
            }
            Shape::Loop(body) | Shape::Forever(body) => {
                let again = self.add(Node::Done);
                let first = self.block(body, again)?;
                self.plot.nodes[again as usize] = match step.shape {
                    Shape::Loop(_) => Node::Choice(vec![first, next]),
                    _ => Node::Fork(vec![first]),
                };
                first
            }
            Shape::Derived(construct, blocks) => {
                let ((least, most), mut first) = (self.rules.rounds(construct)?, next);
                for round in (0..most).rev() {
                    self.count(step.span)?;
                    first = self.block(&blocks[0], first)?;
                    first = if round < least { first } else { self.choice(vec![first, next]) };
                }
                first
            }
        })
    }

    fn operation(&mut self, operation: Operation, next: NodeId) -> Result<NodeId, Diagnostic> {
        let node = match operation {
            Operation::Begin(signal) => Node::Begin(self.roster.stimulus(signal)?, next),
            Operation::End(signal) => Node::End(self.roster.stimulus(signal)?, next),
            Operation::Tick => Node::Tick(next),
            Operation::Link(link) => Node::Wire(self.link(link)?, true, next),
            Operation::Unlink(link) => Node::Wire(self.link(link)?, false, next),
            Operation::Do(name) => return self.block(self.rules.body(name)?, next),
            Operation::Stimulate(signal) => {
                let parts = [Operation::Begin(signal), Operation::Tick, Operation::End(signal), Operation::Tick];
                return parts.into_iter().try_rfold(next, |next, part| self.operation(part, next));
            }
        };
        Ok(self.add(node))
    }

    fn par(&mut self, regions: &[Block<Operation>], next: NodeId) -> Result<NodeId, Diagnostic> {
        let ends = self.next_id()..self.next_id() + regions.len() as NodeId;
        self.plot.nodes.extend(regions.iter().map(|_| Node::Done));
        let mut firsts = Vec::new();
        for (body, end) in regions.iter().zip(ends.clone()) {
            let start = self.next_id();
            firsts.push(self.block(body, end)?);
            self.plot.nodes[end as usize] = Node::Join { region: start..self.next_id(), ends: ends.clone(), next };
        }
        Ok(self.add(Node::Fork(firsts)))
    }

    fn choice(&mut self, firsts: Vec<NodeId>) -> NodeId {
        if firsts.iter().all(|&first| first == firsts[0]) { firsts[0] } else { self.add(Node::Choice(firsts)) }
    }

    fn link(&mut self, link: Link) -> Result<u32, Diagnostic> {
        let (action, stimulus, new) =
            (self.roster.action(link.from)?, self.roster.stimulus(link.to)?, self.links.len());
        Ok(*self.links.entry((action, stimulus)).or_insert_with(|| {
            self.plot.effects[action as usize].links.push((new as u32, stimulus));
            new as u32
        }))
    }

    fn count(&mut self, span: Span) -> Result<(), Diagnostic> {
        self.steps += 1;
        if self.steps <= MOST_STEPS {
            return Ok(());
        }
        let message =
            format!("the environment has more than {MOST_STEPS} steps once each `do` and `repeat` is written out");
        Err(Diagnostic::new(message).at(span, "the limit is passed here"))
    }

    fn next_id(&self) -> NodeId {
        self.plot.nodes.len() as NodeId
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.plot.nodes.push(node);
        self.next_id() - 1
    }
}
