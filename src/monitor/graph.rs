//! A pattern as a graph of nodes, on which threads rest.

use ahash::AHashMap;

use super::{OuterPar, Pattern};
use crate::engine::Label;
use crate::source::Span;

pub(super) type NodeId = u32;

/// The value of a thread that is not running.
pub(super) const IDLE: NodeId = 0;
pub(super) const ROOT: usize = 0;

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Token {
        label: Label,
        span: Span,
        next: NodeId,
    },
    Choice(Vec<NodeId>),
    /// Starts the regions, and goes to its `Join`.
    Fork {
        join: NodeId,
    },
    /// Where a thread rests while its regions run. Each region is given by its first node.
    Join {
        regions: Vec<NodeId>,
        next: NodeId,
    },
    /// The end of the `region`th region of a join, or with no join of the whole pattern.
    End {
        join: Option<NodeId>,
        region: usize,
    },
    /// Puts the thread of `then` there, and ends the threads of its regions.
    Stop {
        then: NodeId,
    },
    /// The end of a round: a stop after it belongs to the next round.
    Boundary {
        next: NodeId,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub kind: Kind,
    pub thread: usize,
    /// The end of the region that it is in.
    pub end: NodeId,
    pub is_in_loop: bool,
    pub opens: Opens,
}

/// What a thread that has just arrived at a node can reach without a label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Opens {
    pub token: bool,
    pub end: bool,
    /// Where the round's thread goes if a stop is reached.
    pub stop: Option<NodeId>,
}

impl Opens {
    /// Whether the thread can do anything but stop.
    pub fn goes_on(self) -> bool {
        self.token || self.end
    }

    fn or(self, other: Opens) -> Opens {
        Opens { token: self.token || other.token, end: self.end || other.end, stop: self.stop.or(other.stop) }
    }
}

/// An automaton that follows a [`Pattern`].
#[derive(Debug)]
pub struct Monitor {
    pub(super) nodes: Vec<Node>,
    pub(super) entry: NodeId,
    /// Regions at the same position in `par`s that follow each other share a thread.
    pub(super) threads: usize,
    pub(super) has_stop: bool,
    pub(super) outer_pars: Vec<OuterPar>,
    /// The regions of the whole pattern that must take a label, although they match the empty sequence.
    pub(super) required: Vec<usize>,
}

impl Monitor {
    /// Builds the monitor, in time linear in the pattern's size.
    pub fn new(pattern: &Pattern) -> Self {
        let idle = Node {
            kind: Kind::Choice(Vec::new()),
            thread: ROOT,
            end: IDLE,
            is_in_loop: false,
            opens: Opens::default(),
        };
        let mut builder = Builder { nodes: vec![idle], threads: AHashMap::new(), loops: 0, outer_pars: Vec::new() };
        let end = builder.end(ROOT, None, 0);
        let entry = builder.lower(pattern, end, end);
        let has_stop = builder.nodes.iter().any(|node| matches!(node.kind, Kind::Stop { .. }));
        let mut monitor = Self {
            nodes: builder.nodes,
            entry,
            threads: builder.threads.len() + 1,
            has_stop,
            outer_pars: builder.outer_pars,
            required: Vec::new(),
        };
        // Nodes are made after those that follow them, so only a loop's way back needs another sweep.
        while monitor.sweep_opens() {}
        monitor
    }

    /// Where the whole pattern is a `par`, a monitor that accepts only once each of these regions has taken a label.
    pub fn requiring(self, regions: &[usize]) -> Self {
        Self { required: regions.to_vec(), ..self }
    }

    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// The first nodes of a join's regions, and what follows it.
    pub(super) fn join(&self, id: NodeId) -> Option<(&[NodeId], NodeId)> {
        if let Kind::Join { regions, next } = &self.node(id).kind { Some((regions, *next)) } else { None }
    }

    fn sweep_opens(&mut self) -> bool {
        let mut changed = false;
        for id in 0..self.nodes.len() {
            let of = |id: &NodeId| self.node(*id).opens;
            let none = Opens::default();
            let opens = match &self.nodes[id].kind {
                Kind::Token { .. } => Opens { token: true, ..none },
                Kind::Choice(nexts) => nexts.iter().map(of).fold(none, Opens::or),
                Kind::End { .. } => Opens { end: true, ..none },
                Kind::Stop { then } => Opens { stop: Some(*then), ..none },
                Kind::Boundary { next } => Opens { stop: None, ..of(next) },
                Kind::Join { .. } => none,
                Kind::Fork { join } => self.join(*join).map_or(none, |(firsts, next)| {
                    let regions = || firsts.iter().map(of);
                    let token = regions().any(|it| it.token) && regions().all(Opens::goes_on);
                    // A stop that ends only its own region is none of this thread's business.
                    let stop = firsts.iter().find_map(|first| {
                        of(first).stop.filter(|&then| self.node(then).thread != self.node(*first).thread)
                    });
                    let inside = Opens { token, end: false, stop };
                    if regions().all(|it| it.end) { inside.or(of(&next)) } else { inside }
                }),
            };
            changed |= std::mem::replace(&mut self.nodes[id].opens, opens) != opens;
        }
        changed
    }
}

struct Builder {
    nodes: Vec<Node>,
    /// The thread of each region of each thread.
    threads: AHashMap<(usize, usize), usize>,
    /// How many loops hold what is being built.
    loops: usize,
    outer_pars: Vec<OuterPar>,
}

impl Builder {
    /// Adds a node in the region of `beside`.
    fn add(&mut self, kind: Kind, beside: NodeId) -> NodeId {
        self.nodes.push(Node { kind, is_in_loop: self.loops > 0, ..self.nodes[beside as usize] });
        self.nodes.len() as NodeId - 1
    }

    fn end(&mut self, thread: usize, join: Option<NodeId>, region: usize) -> NodeId {
        let end = self.nodes.len() as NodeId;
        let (kind, is_in_loop) = (Kind::End { join, region }, self.loops > 0);
        self.nodes.push(Node { kind, thread, end, is_in_loop, opens: Opens::default() });
        end
    }

    /// The first node of `pattern`, followed by `next`. A stop leads to `stopped`.
    fn lower(&mut self, pattern: &Pattern, next: NodeId, stopped: NodeId) -> NodeId {
        match pattern {
            &Pattern::Token(label, span) => self.add(Kind::Token { label, span, next }, next),
            Pattern::Seq(parts) => parts.iter().rev().fold(next, |next, part| self.lower(part, next, stopped)),
            Pattern::Par(parts) if parts.len() < 2 => {
                parts.first().map_or(next, |only| self.lower(only, next, stopped))
            }
            Pattern::Par(parts) => {
                let join = self.add(Kind::Choice(Vec::new()), next);
                let parent = self.nodes[next as usize].thread;
                let regions = parts.iter().enumerate().map(|(region, part)| {
                    let new_thread = self.threads.len() + 1;
                    let thread = *self.threads.entry((parent, region)).or_insert(new_thread);
                    let end = self.end(thread, Some(join), region);
                    self.lower(part, end, stopped)
                });
                self.nodes[join as usize].kind = Kind::Join { regions: regions.collect(), next };
                let fork = self.add(Kind::Fork { join }, next);
                if parent == ROOT && self.loops == 0 {
                    self.outer_pars.push(OuterPar { pattern: pattern.clone(), fork, join });
                }
                fork
            }
            Pattern::Alt(parts, _) => {
                let firsts = parts.iter().map(|part| self.lower(part, next, stopped)).collect();
                self.add(Kind::Choice(firsts), next)
            }
            Pattern::Loop(body) => {
                let again = self.add(Kind::Choice(Vec::new()), next);
                self.loops += 1;
                let first = self.lower(body, again, stopped);
                self.loops -= 1;
                self.nodes[again as usize].kind = Kind::Choice(vec![first, next]);
                first
            }
            Pattern::EitherOrBoth(parts) => {
                let second = self.lower(&parts[1], next, stopped);
                let between = self.add(Kind::Choice(vec![second, next]), next);
                let first = self.lower(&parts[0], between, stopped);
                self.add(Kind::Choice(vec![first, second]), next)
            }
            Pattern::Stop => self.add(Kind::Stop { then: stopped }, next),
            Pattern::Round(body) => {
                let boundary = self.add(Kind::Boundary { next }, next);
                self.lower(body, boundary, boundary)
            }
        }
    }
}
