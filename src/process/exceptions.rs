//! What a step does once a substep has terminated, and all the others have ended.

use std::ops::Range;

use super::layout::Phase;
use super::moves::{Deed, Place};
use super::rules::Rules;
use crate::model::{Continuation, Sequencing};

impl Rules<'_> {
    pub fn after_handler(&mut self) {
        let tree = &mut *self.tree;
        let handler = tree.children(self.node).last().expect("it has a handler's record");
        let (node, handler, rethrown) = (&tree.nodes[self.node], &tree.nodes[handler], tree.exceptions.len());
        let (position, catch) = (node.catch, &self.step.catches[node.catch]);
        match handler.phase {
            Phase::Terminated => tree.exceptions.extend_from_within(handler.exceptions.clone()),
            Phase::Completed => tree.exceptions.extend((catch.how == Continuation::Rethrow).then_some(catch.exception)),
            _ => return,
        }
        tree.exceptions.extend_from_within(node.exceptions.clone());
        self.handle(position + 1, rethrown);
    }

    /// Goes on from the catch at `first`. The tree's exceptions from `rethrown` on are those to be rethrown so far.
    pub fn handle(&mut self, first: usize, rethrown: usize) {
        let (step, earlier) = (self.step, rethrown..self.tree.exceptions.len());
        let gathered = self.gather();
        self.tree.exceptions.extend_from_within(earlier);
        let mut how = Continuation::Continue;
        for (position, catch) in step.catches.iter().enumerate() {
            if self.tree.exceptions[gathered.clone()].binary_search(&catch.exception).is_err() {
                continue;
            }
            how = how.max(catch.how);
            if position < first {
                continue;
            }
            self.out.note(self.enactment.facts.handled(catch.handler));
            if catch.step.is_some() {
                let rethrown = self.as_set(gathered.end);
                return self.add_with(Deed::Post(Place::Handler(position)), rethrown);
            }
            self.tree.exceptions.extend((catch.how == Continuation::Rethrow).then_some(catch.exception));
        }
        for at in gathered.clone().filter(|_| !step.is(Sequencing::Try)) {
            let exception = self.tree.exceptions[at];
            self.tree.exceptions.extend(step.catches.iter().all(|it| it.exception != exception).then_some(exception));
        }
        let rethrown = self.as_set(gathered.end);
        match if rethrown.is_empty() { how } else { Continuation::Rethrow } {
            Continuation::Rethrow => self.add_with(Deed::Terminate, rethrown),
            Continuation::Restart => self.add(Deed::Restart),
            Continuation::Complete => self.work_done(),
            Continuation::Continue => self.resume(),
        }
    }

    fn resume(&mut self) {
        let node = &self.tree.nodes[self.node];
        match self.first_substep_in(Phase::Retracted) {
            _ if !self.step.is_wide() => self.turn(node.position + 1),
            Some(retracted) => self.turn(retracted),
            None if node.below.has(Phase::Open) => self.add(Deed::GoOn),
            None => self.none_left(),
        }
    }

    /// The exceptions of the substeps. They are the last of the tree's.
    fn gather(&mut self) -> Range<usize> {
        let start = self.tree.exceptions.len();
        let mut child = self.node + 1;
        while child < self.tree.nodes[self.node].next {
            let node = &self.tree.nodes[child];
            if node.slot.is_some() {
                self.tree.exceptions.extend_from_within(node.exceptions.clone());
            }
            child = node.next;
        }
        self.as_set(start)
    }

    /// Makes a set of the tree's exceptions from `start` on.
    fn as_set(&mut self, start: usize) -> Range<usize> {
        let exceptions = &mut self.tree.exceptions;
        exceptions[start..].sort_unstable();
        let mut end = start;
        for at in start..exceptions.len() {
            if at == start || exceptions[at] != exceptions[end - 1] {
                exceptions[end] = exceptions[at];
                end += 1;
            }
        }
        exceptions.truncate(end);
        start..end
    }
}
