//! How a monitor moves.

use ahash::AHashSet;
use smallvec::{SmallVec, smallvec};

use super::graph::{IDLE, Kind, Monitor, NodeId, Opens, ROOT};
use super::packed::leads_to_watched;
use crate::engine::Label;
use crate::source::Span;

/// The node of each thread. A sequence that a pattern can match in several ways leads to several positions.
pub type Position = SmallVec<[u32; 16]>;

/// One way to take a label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    /// The label.
    pub label: Label,
    /// Where it leads.
    pub to: Position,
    /// Where the label is written.
    pub span: Span,
}

/// What a monitor allows next.
#[derive(Clone, Debug, Default)]
pub struct Outlook {
    /// In order of label, then of position.
    pub moves: Vec<Move>,
    /// Whether the sequence so far matches the pattern.
    pub accepts: bool,
}

impl Outlook {
    /// The first move of each label that is allowed.
    pub fn allowed(&self) -> impl Iterator<Item = &Move> {
        self.moves.chunk_by(|a, b| a.label == b.label).map(|same| &same[0])
    }

    /// The moves that take `label`.
    pub fn taking(&self, label: Label) -> &[Move] {
        let from = self.moves.partition_point(|it| it.label < label);
        &self.moves[from..from + self.moves[from..].partition_point(|it| it.label == label)]
    }

    /// The positions after `label`, in order. There are none if it is not allowed.
    pub fn after(&self, label: Label) -> Vec<Position> {
        self.taking(label).iter().map(|it| it.to.clone()).collect()
    }
}

impl Monitor {
    /// The positions before any label, in order.
    pub fn initial(&self) -> Vec<Position> {
        self.positions_at(self.entry)
    }

    /// The positions, in order, when the root has just come to `node`.
    pub(super) fn positions_at(&self, node: NodeId) -> Vec<Position> {
        let mut positions = Vec::new();
        self.arrive(self.root_at(node), node, |position| positions.push(position));
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// What can follow a sequence that leads to `positions`.
    pub fn outlook(&self, positions: &[Position]) -> Outlook {
        self.outlook_for(positions, None)
    }

    /// Whether a sequence that leads to `positions` matches the pattern.
    pub fn accepts(&self, positions: &[Position]) -> bool {
        self.outlook_for(positions, Some(Label::MAX)).accepts
    }

    /// As [`Self::outlook`], with `only` the moves of one label if that is given. In a wide `par` that saves much.
    pub fn outlook_for(&self, positions: &[Position], only: Option<Label>) -> Outlook {
        let mut outlook = Outlook::default();
        for position in positions {
            outlook.accepts |= self.explore(position, ROOT, only, &mut outlook.moves)
                && self.required.iter().all(|&region| self.has_begun(position, region));
        }
        outlook.moves.sort_unstable();
        outlook.moves.dedup_by(|a, b| a.label == b.label && a.to == b.to);
        outlook
    }

    /// Where the whole pattern is a `par`, the labels that its regions allow, but for those that have begun and can end.
    pub fn allowed_by_unfinished_regions(&self, positions: &[Position]) -> Vec<Label> {
        let regions = positions.first().and_then(|it| self.join(it[ROOT])).map_or(&[][..], |(regions, _)| regions);
        let mut labels = Vec::new();
        for &first in regions {
            let (thread, mut moves) = (self.node(first).thread, Vec::new());
            if !positions.iter().any(|it| self.explore(it, thread, None, &mut moves) && it[thread] != first) {
                labels.extend(moves.iter().map(|it| it.label));
            }
        }
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    /// Where the whole pattern is a `par` that has taken a label, whether this region needs no more.
    pub fn region_accepts(&self, positions: &[Position], region: usize) -> bool {
        positions.iter().any(|it| {
            let can_end = |first| self.explore(it, self.node(first).thread, Some(Label::MAX), &mut Vec::new());
            self.first_of(it, region).is_none_or(can_end)
                && (!self.required.contains(&region) || self.has_begun(it, region))
        })
    }

    fn has_begun(&self, position: &Position, region: usize) -> bool {
        self.first_of(position, region).is_some_and(|first| position[self.node(first).thread] != first)
    }

    /// The first node of a region of the `par` that the root is in.
    fn first_of(&self, position: &Position, region: usize) -> Option<NodeId> {
        self.join(position[ROOT]).map(|(regions, _)| regions[region])
    }

    /// A quick test that, after the first label, this one is allowed only where the sequence so far is accepted.
    /// It may say no although that holds.
    pub fn has_again_only_when_complete(&self, label: Label) -> bool {
        let leads = leads_to_watched(self, &[label as usize].into_iter().collect(), false);
        self.nodes.iter().all(|node| match node.kind {
            Kind::Token { label: other, .. } if node.thread != ROOT => other != label,
            Kind::Token { next, .. } | Kind::Join { next, .. } if node.thread == ROOT => {
                !leads[next as usize] || self.node(next).opens.end
            }
            _ => true,
        })
    }

    /// Adds the moves of a thread and its regions, and says whether it can end without a label.
    fn explore(&self, position: &Position, thread: usize, only: Option<Label>, moves: &mut Vec<Move>) -> bool {
        let mut id = position[thread];
        let mut joined;
        let mut position = position;
        if let Some((regions, next)) = self.join(id) {
            if !self.explore_regions(position, regions, only, moves) {
                return false;
            }
            joined = position.clone();
            self.end_regions(&mut joined, id);
            (position, id) = (&joined, next);
        }
        let can_end = self.node(id).opens.end;
        let mut open: SmallVec<[NodeId; 8]> = smallvec![id];
        let mut seen = None;
        while let Some(id) = open.pop() {
            match &self.node(id).kind {
                &Kind::Token { label, .. } if only.is_some_and(|only| only != label) => {}
                &Kind::Token { label, span, next } => {
                    let mut to = position.clone();
                    to[thread] = next;
                    self.arrive(to, next, |to| moves.push(Move { label, to, span }));
                }
                Kind::End { .. } | Kind::Stop { .. } | Kind::Join { .. } => {}
                _ if !seen.get_or_insert_with(AHashSet::new).insert(id) => {}
                Kind::Choice(nexts) => open.extend_from_slice(nexts),
                Kind::Boundary { next } => open.push(*next),
                Kind::Fork { join } => {
                    let Some((regions, next)) = self.join(*join) else { continue };
                    if regions.iter().all(|&first| self.node(first).opens.goes_on()) {
                        let mut forked = position.clone();
                        forked[thread] = *join;
                        regions.iter().for_each(|&first| forked[self.node(first).thread] = first);
                        open.extend(self.explore_regions(&forked, regions, only, moves).then_some(next));
                    }
                }
            }
        }
        can_end
    }

    fn explore_regions(
        &self,
        position: &Position,
        regions: &[NodeId],
        only: Option<Label>,
        moves: &mut Vec<Move>,
    ) -> bool {
        let unfinished = regions.iter().filter(|&&first| !self.explore(position, self.node(first).thread, only, moves));
        // Counting explores every region, where `all` would stop at the first that cannot end.
        unfinished.count() == 0
    }

    fn end_regions(&self, position: &mut Position, join: NodeId) {
        for &first in self.join(join).map_or(&[][..], |(regions, _)| regions) {
            let rested_at = std::mem::replace(&mut position[self.node(first).thread], IDLE);
            self.end_regions(position, rested_at);
        }
    }

    /// Gives the positions that come of a thread's arrival at `node`: a stop that it can reach happens now or never.
    fn arrive(&self, position: Position, mut node: NodeId, mut give: impl FnMut(Position)) {
        if !self.has_stop {
            return give(position);
        }
        let (mut has_token, mut stop) = (false, None);
        let can_go_on = loop {
            let opens = self.node(node).opens;
            (has_token, stop) = (has_token || opens.token, stop.or(opens.stop));
            let Kind::End { join: Some(join), .. } = self.node(self.node(node).end).kind else {
                break has_token || opens.end;
            };
            let Some((regions, next)) = self.join(join).filter(|_| opens.end) else { break has_token };
            let beside = self.regions_open(&position, regions, self.node(node).thread);
            if !beside.end {
                break true;
            }
            (has_token, node) = (has_token || beside.token, next);
        };
        if let Some(then) = stop {
            let (mut stopped, thread) = (position.clone(), self.node(then).thread);
            self.end_regions(&mut stopped, position[thread]);
            stopped[thread] = then;
            give(stopped);
        }
        if can_go_on {
            give(position);
        }
    }

    /// Whether any of the regions, but for the one in thread `except`, can take a label, and whether all can end.
    fn regions_open(&self, position: &Position, regions: &[NodeId], except: usize) -> Opens {
        let mut all = Opens { token: false, end: true, stop: None };
        for thread in regions.iter().map(|&first| self.node(first).thread).filter(|&thread| thread != except) {
            let mut opens = self.node(position[thread]).opens;
            if let Some((inner, next)) = self.join(position[thread]) {
                let (inside, after) = (self.regions_open(position, inner, ROOT), self.node(next).opens);
                opens = Opens {
                    token: inside.token || inside.end && after.token,
                    end: inside.end && after.end,
                    stop: None,
                };
            }
            (all.token, all.end) = (all.token || opens.token, all.end && opens.end);
        }
        all
    }

    fn root_at(&self, node: NodeId) -> Position {
        let mut position = smallvec![IDLE; self.threads];
        position[ROOT] = node;
        position
    }
}
