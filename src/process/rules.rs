//! Which moves a state has. This and `exceptions` are the meaning of a process.

use std::ops::Range;

use super::Enactment;
use super::layout::Phase;
use super::moves::{Deed, Move, Place};
use super::program::{Claim, DEADLINE_EXPIRED, Exception, NO_MORE_ALTERNATIVES, Step};
use super::tree::Tree;
use crate::machine::Steps;
use crate::model::Sequencing;

/// Finds the moves of one node.
pub struct Rules<'a> {
    pub enactment: &'a Enactment<'a>,
    pub tree: &'a mut Tree,
    pub out: &'a mut Steps,
    moves: &'a mut Vec<Move>,
    pub node: usize,
    pub step: &'a Step,
}

/// Lists the moves of `tree` in the order of their nodes, and notes the handlers that they use.
pub fn find_moves(enactment: &Enactment, tree: &mut Tree, moves: &mut Vec<Move>, out: &mut Steps) {
    moves.clear();
    for node in 0..tree.nodes.len() {
        let step = &enactment.program.steps[tree.nodes[node].used.step];
        Rules { enactment, tree, out, moves, node, step }.apply();
    }
}

/// The first claim of `step` for which no unit is free.
pub fn unmet_claim<'s>(enactment: &Enactment, tree: &Tree, step: &'s Step) -> Option<&'s Claim> {
    let units = |claim: &Claim| enactment.program.resources[claim.resource].units;
    step.claims.iter().find(|claim| tree.taken[claim.resource] + claim.units > units(claim))
}

impl Rules<'_> {
    #[inline]
    fn apply(&mut self) {
        let node = &self.tree.nodes[self.node];
        let position = node.position;
        match node.phase {
            Phase::Due | Phase::Retracted | Phase::Dropped | Phase::Completed | Phase::Terminated => {}
            Phase::Open | Phase::Posted => self.waiting(),
            Phase::Refused | Phase::Failed => self.add_with(Deed::Terminate, node.exceptions.clone()),
            Phase::Started => self.prerequisite(0),
            Phase::Pre => self.after_requisite(|it| it.prerequisite(position + 1)),
            Phase::Body => self.body(),
            Phase::Handling => self.after_handler(),
            Phase::Worked => self.work_done(),
            Phase::Post => self.after_requisite(|it| it.postrequisite(position + 1)),
        }
    }

    pub fn add(&mut self, deed: Deed) {
        self.add_with(deed, 0..0);
    }

    pub fn add_with(&mut self, deed: Deed, exceptions: Range<usize>) {
        self.moves.push(Move { node: self.node, deed, exceptions });
    }

    fn add_with_one(&mut self, deed: Deed, exception: Exception) {
        self.tree.exceptions.push(exception);
        self.add_with(deed, self.tree.exceptions.len() - 1..self.tree.exceptions.len());
    }

    fn waiting(&mut self) {
        let node = &self.tree.nodes[self.node];
        let siblings = node.slot.map(|_| self.tree.nodes[node.parent].below).unwrap_or_default();
        match (node.phase, siblings.has(Phase::Terminated)) {
            _ if siblings.has(Phase::Due) => {}
            (Phase::Open, true) => {}
            (Phase::Open, false) => [Deed::Repeat, Deed::Close].into_iter().for_each(|deed| self.add(deed)),
            (_, true) => self.add(Deed::Retract),
            (_, false) => match unmet_claim(self.enactment, self.tree, self.step).map(|claim| claim.otherwise) {
                None => self.add(Deed::Start),
                Some(Some(exception)) => self.add_with_one(Deed::Start, exception),
                Some(None) => {}
            },
        }
    }

    fn after_requisite(&mut self, go_on: impl FnOnce(&mut Self)) {
        let requisite = &self.tree.nodes[self.node + 1];
        match requisite.phase {
            Phase::Completed => go_on(self),
            Phase::Terminated => self.add_with(Deed::Terminate, requisite.exceptions.clone()),
            _ => {}
        }
    }

    fn prerequisite(&mut self, position: usize) {
        let step = self.step;
        if position < step.pre.len() {
            return self.add(Deed::Post(Place::Pre(position)));
        }
        match step.sequencing {
            Some(Sequencing::Parallel) if step.substeps.is_empty() => self.work_done(),
            Some(Sequencing::Parallel) => {
                let first = step.substeps.iter().position(|substep| !substep.is_optional);
                self.add(first.map_or(Deed::GoOn, |first| Deed::Post(Place::Substep(first))));
            }
            Some(_) => self.turn(0),
            None if step.actions.is_empty() => self.work_done(),
            None => self.add(Deed::Work),
        }
        step.throws.iter().for_each(|&exception| self.add_with_one(Deed::Terminate, exception));
    }

    /// The turn of the substep at `position` has come, or there is none left.
    pub fn turn(&mut self, position: usize) {
        match self.step.substeps.get(position) {
            Some(substep) => {
                self.add(Deed::Post(Place::Substep(position)));
                // In a `parallel` an optional substep has an open place, and its agent decides there.
                if substep.is_optional && !self.step.is(Sequencing::Parallel) {
                    self.add(Deed::Skip(position));
                }
            }
            None => self.none_left(),
        }
    }

    pub fn none_left(&mut self) {
        match self.step.sequencing {
            Some(Sequencing::Choice | Sequencing::Try) => self.add_with_one(Deed::Terminate, NO_MORE_ALTERNATIVES),
            _ => self.work_done(),
        }
    }

    pub fn first_substep_in(&self, phase: Phase) -> Option<usize> {
        self.tree.substeps(self.node).position(|child| self.tree.nodes[child].phase == phase)
    }

    fn body(&mut self) {
        let node = &self.tree.nodes[self.node];
        let below = node.below;
        if below.has(Phase::Due) {
            self.first_substep_in(Phase::Due).into_iter().for_each(|due| self.turn(due));
        } else if below.is_busy() {
        } else if below.has(Phase::Terminated) {
            self.handle(0, self.tree.exceptions.len());
        } else if !below.has(Phase::Open) {
            match self.step.sequencing {
                Some(Sequencing::Choice | Sequencing::Try) if below.has(Phase::Completed) => self.work_done(),
                Some(Sequencing::Sequential | Sequencing::Try) => self.turn(node.position + 1),
                _ => self.none_left(),
            }
        }
    }

    pub fn work_done(&mut self) {
        self.postrequisite(0);
        if self.step.has_deadline {
            self.add_with_one(Deed::Terminate, DEADLINE_EXPIRED);
        }
    }

    fn postrequisite(&mut self, position: usize) {
        self.add(if position < self.step.post.len() { Deed::Post(Place::Post(position)) } else { Deed::Complete });
    }
}
