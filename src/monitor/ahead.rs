//! What lies ahead of a monitor's positions, and the `par`s through which every thread of it passes.

use ahash::{AHashMap, AHashSet};

use super::graph::{IDLE, Kind, Monitor, NodeId, ROOT};
use super::{Pattern, Position};
use crate::engine::Label;

/// A `par` that is in no other and in no loop.
#[derive(Debug)]
pub struct OuterPar {
    /// Its regions, as a [`Pattern::Par`].
    pub pattern: Pattern,
    pub(super) fork: NodeId,
    pub(super) join: NodeId,
}

/// What a monitor could come to allow.
#[derive(Default)]
pub struct Ahead {
    /// In no order, and perhaps repeated.
    pub labels: Vec<Label>,
    /// Whether it could accept.
    pub accepts: bool,
}

impl Monitor {
    /// Each comes before those that it can follow.
    pub fn outer_pars(&self) -> &[OuterPar] {
        &self.outer_pars
    }

    /// The position among the outer `par`s of the one that is next at `position`, with nothing else to choose.
    pub fn par_before(&self, position: &Position) -> Option<usize> {
        self.outer_pars.binary_search_by_key(&position[ROOT], |par| par.fork).ok()
    }

    /// Likewise of the one that `position` is inside.
    pub fn par_around(&self, position: &Position) -> Option<usize> {
        self.outer_pars.binary_search_by_key(&position[ROOT], |par| par.join).ok()
    }

    /// The labels that can come first at an outer `par`.
    pub fn first_labels(&self, par: &OuterPar) -> Vec<Label> {
        self.ahead(&self.positions_at(par.fork), |_| false).labels
    }

    /// The positions once all regions of an outer `par` have ended.
    pub fn after_par(&self, par: &OuterPar) -> Vec<Position> {
        self.join(par.join).map(|(_, next)| self.positions_at(next)).unwrap_or_default()
    }

    /// At least all that can be allowed after sequences of the labels that `may_come`.
    pub fn ahead(&self, positions: &[Position], may_come: impl Fn(Label) -> bool) -> Ahead {
        let mut open = Vec::from_iter(positions.iter().flatten().copied().filter(|&node| node != IDLE));
        let (mut ahead, mut seen, mut ended) = (Ahead::default(), AHashSet::new(), AHashMap::<NodeId, usize>::new());
        while let Some(id) = open.pop() {
            match self.node(id).kind {
                _ if !seen.insert(id) => {}
                Kind::Token { label, next, .. } => {
                    ahead.labels.push(label);
                    open.extend(may_come(label).then_some(next));
                }
                Kind::Choice(ref nexts) => open.extend(nexts),
                Kind::Boundary { next } | Kind::Stop { then: next } => open.push(next),
                Kind::Fork { join } => open.extend(self.join(join).iter().flat_map(|(regions, _)| *regions)),
                Kind::End { join: Some(join), .. } => {
                    let ended = ended.entry(join).and_modify(|ended| *ended += 1).or_insert(1);
                    open.extend(self.join(join).filter(|(regions, _)| regions.len() == *ended).map(|(_, next)| next));
                }
                Kind::End { join: None, .. } => ahead.accepts = true,
                Kind::Join { .. } => {}
            }
        }
        ahead
    }
}
