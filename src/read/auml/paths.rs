//! A graph whose edges are blocks, and the one block that has the same paths (state elimination).

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Block, Entry, Step};
use crate::read::blocks::{Size, maybe, measure, one_of, repeated};
use crate::read::errors::too_deep;
use crate::read::limits;
use crate::source::{Diagnostic, Span};

/// A place where paths part or meet.
pub(super) type Junction = usize;

/// The ways from one junction straight to another.
#[derive(Default)]
struct Edge {
    ways: Vec<Block<Entry>>,
    steps: usize,
}

struct Node {
    span: Span,
    edges: BTreeMap<Junction, Edge>,
    sources: BTreeSet<Junction>,
}

pub(super) struct Paths {
    nodes: Vec<Node>,
    /// The steps on all edges.
    steps: usize,
}

impl Paths {
    pub const ENTRY: Junction = 0;
    pub const EXIT: Junction = 1;

    /// A graph of just an entry and an exit. Errors about the whole of it point at `span`.
    pub fn new(span: Span) -> Self {
        Self { nodes: vec![Node::new(span), Node::new(span)], steps: 0 }
    }

    pub fn junction(&mut self, span: Span) -> Result<Junction, Diagnostic> {
        if self.nodes.len() == limits::JUMP_JUNCTIONS {
            return Err(self.too_tangled(format!("have more than {} junctions", limits::JUMP_JUNCTIONS)));
        }
        self.nodes.push(Node::new(span));
        Ok(self.nodes.len() - 1)
    }

    pub fn add(&mut self, from: Junction, to: Junction, way: Block<Entry>) -> Result<(), Diagnostic> {
        let Size { steps, depth } = measure(&way);
        if depth > limits::BLOCK_DEPTH {
            return Err(too_deep(self.nodes[from].span));
        }
        self.nodes[to].sources.insert(from);
        let edge = self.nodes[from].edges.entry(to).or_default();
        edge.ways.push(way);
        edge.steps += steps;
        self.steps += steps;
        Ok(())
    }

    /// The block whose traces are the paths from the entry to the exit.
    pub fn fold(mut self) -> Result<Block<Entry>, Diagnostic> {
        let mut inner = self.drop_unreachable()?;
        let most_steps = self.steps + limits::JUMP_STEPS;
        // Taking the junction that copies least undoes sequences and choices first, so they keep their written shape.
        while let Some((growth, junction)) = inner.iter().map(|&junction| (self.growth(junction), junction)).min() {
            if self.steps + growth > most_steps {
                return Err(self.too_tangled(format!("add more than {} steps", limits::JUMP_STEPS)));
            }
            inner.remove(&junction);
            self.eliminate(junction)?;
        }
        Ok(choice(self.take(Self::ENTRY, Self::EXIT), self.nodes[Self::ENTRY].span))
    }

    /// Returns the junctions that are left between the entry and the exit.
    fn drop_unreachable(&mut self) -> Result<BTreeSet<Junction>, Diagnostic> {
        let mut reached = reach(Self::ENTRY, |junction| self.nodes[junction].edges.keys());
        let can_finish = reach(Self::EXIT, |junction| self.nodes[junction].sources.iter());
        // A block has no way to allow steps that lead to no end, so folding would silently lose them.
        if let Some(&trap) = reached.difference(&can_finish).last() {
            let error =
                Diagnostic::new("the protocol can never finish once it gets here").at(self.nodes[trap].span, "");
            return Err(error.help("give the jumps a way out: put a `goto` inside `box opt` or `box alt`".to_owned()));
        }
        for junction in (0..self.nodes.len()).filter(|junction| !reached.contains(junction)) {
            for to in self.targets(junction) {
                self.take(junction, to);
            }
        }
        reached.retain(|&junction| junction > Self::EXIT);
        Ok(reached)
    }

    /// About how many steps eliminating the junction would add.
    fn growth(&self, junction: Junction) -> usize {
        let node = &self.nodes[junction];
        let total = |(count, steps), edge: &Edge| (count + 1, steps + edge.steps);
        let sources = node.sources.iter().filter(|&&from| from != junction);
        let (ins, in_steps) = sources.map(|&from| &self.nodes[from].edges[&junction]).fold((0, 0), total);
        let (outs, out_steps) = node.edges.iter().filter(|&(&to, _)| to != junction).map(|it| it.1).fold((0, 0), total);
        let round_steps = node.edges.get(&junction).map_or(0, |edge| edge.steps);
        in_steps * (outs - 1) + out_steps * (ins - 1) + (round_steps + 1) * (ins * outs - 1)
    }

    /// Replaces the junction by an edge for each way through it.
    fn eliminate(&mut self, junction: Junction) -> Result<(), Diagnostic> {
        let span = self.nodes[junction].span;
        let mut rounds = self.take(junction, junction);
        rounds.retain(|round| !round.is_empty());
        let round = choice(rounds, span);
        let targets = self.targets(junction);
        let ways_out: Vec<_> = targets.into_iter().map(|to| (to, choice(self.take(junction, to), span))).collect();
        for from in self.nodes[junction].sources.clone() {
            let way_in = choice(self.take(from, junction), self.nodes[from].span);
            for (to, way_out) in &ways_out {
                self.add(from, *to, through(&way_in, &round, way_out, span))?;
            }
        }
        Ok(())
    }

    fn targets(&self, junction: Junction) -> Vec<Junction> {
        self.nodes[junction].edges.keys().copied().collect()
    }

    /// Removes an edge, and returns its ways.
    fn take(&mut self, from: Junction, to: Junction) -> Vec<Block<Entry>> {
        self.nodes[to].sources.remove(&from);
        let edge = self.nodes[from].edges.remove(&to).unwrap_or_default();
        self.steps -= edge.steps;
        edge.ways
    }

    fn too_tangled(&self, why: String) -> Diagnostic {
        Diagnostic::new(format!("the jumps of this protocol are too tangled: they {why}"))
            .at(self.nodes[Self::ENTRY].span, "")
            .help("write some of them as `box loop` or `box alt`, or move a part to a `sub` protocol".to_owned())
    }
}

impl Node {
    fn new(span: Span) -> Self {
        Self { span, edges: BTreeMap::new(), sources: BTreeSet::new() }
    }
}

fn reach<'a, I: Iterator<Item = &'a Junction>>(start: Junction, next: impl Fn(Junction) -> I) -> BTreeSet<Junction> {
    let (mut reached, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(junction) = pending.pop() {
        pending.extend(next(junction).filter(|&&other| reached.insert(other)));
    }
    reached
}

/// Any one of the ways, in the order of the text.
fn choice(mut ways: Vec<Block<Entry>>, span: Span) -> Block<Entry> {
    ways.sort_by_key(|way| way.first().map(|step| step.span));
    ways.dedup();
    one_of(ways, span)
}

/// `way_in`, then `round` any number of times, then `way_out`.
fn through(way_in: &[Step<Entry>], round: &[Step<Entry>], way_out: &[Step<Entry>], span: Span) -> Block<Entry> {
    if round.is_empty() {
        return [way_in, way_out].concat();
    }
    let rounds = repeated(round.to_vec(), span);
    if let Some(before) = way_in.strip_suffix(round) {
        [before, &rounds, way_out].concat()
    } else if let Some(after) = way_out.strip_prefix(round) {
        [way_in, &rounds, after].concat()
    } else {
        [way_in, &maybe(rounds, span), way_out].concat()
    }
}
