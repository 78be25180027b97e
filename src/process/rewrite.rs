//! The state after a move.

use super::Enactment;
use super::layout::Phase;
use super::moves::{Deed, Move, Place};
use super::program::{Exception, Step};
use super::tree::Tree;
use crate::machine::bits::Writer;
use crate::model::Sequencing;

/// Writes a state that differs from `state` in one node's record.
pub struct Rewriter<'a> {
    pub enactment: &'a Enactment<'a>,
    pub tree: &'a Tree,
    pub state: &'a [u64],
    pub writer: Writer<'a>,
}

impl<'a> Rewriter<'a> {
    /// `failure` is the exception that stops the work, if `made` is that. Gives the bits that the state needs.
    #[inline]
    pub fn make(mut self, made: &Move, failure: Option<Exception>) -> usize {
        let choice = made.decided_choice(&self.enactment.program, self.tree);
        let replaced = &self.tree.nodes[choice.unwrap_or(made.node)].bits;
        self.writer.copy(self.state, 0..replaced.start);
        match choice {
            Some(choice) => self.decide(choice, made),
            None => self.record(made, failure),
        }
        self.writer.copy(self.state, replaced.end..self.tree.length());
        self.writer.at
    }

    fn begin(&mut self, step: usize, phase: Phase, position: usize) {
        self.enactment.layout.begin(&mut self.writer, step, phase, position);
    }

    fn step_of(&self, node: usize) -> (usize, &'a Step) {
        let step = self.tree.nodes[node].used.step;
        (step, &self.enactment.program.steps[step])
    }

    fn record(&mut self, made: &Move, failure: Option<Exception>) {
        let (used, exceptions) = (self.tree.nodes[made.node].used, made.exceptions(self.tree));
        let phase = match made.deed {
            Deed::Post(place) => return self.post(made, place),
            Deed::Skip(position) => return self.body(made.node, Some((position, self.skipped(made.node)))),
            Deed::GoOn => return self.body(made.node, None),
            Deed::Repeat | Deed::Restart => Phase::Posted,
            Deed::Retract => Phase::Retracted,
            Deed::Start if exceptions.is_empty() => Phase::Started,
            Deed::Start => Phase::Refused,
            Deed::Work => failure.map_or(Phase::Worked, |_| Phase::Failed),
            Deed::Complete if used.repeats => Phase::Open,
            Deed::Complete | Deed::Close => Phase::Completed,
            Deed::Terminate if self.are_gathered(made.node, exceptions) => Phase::Completed,
            Deed::Terminate => Phase::Terminated,
        };
        self.begin(used.step, phase, 0);
        if phase.has_exceptions() {
            let exceptions = if failure.is_some() { failure.as_slice() } else { exceptions };
            self.enactment.layout.list(&mut self.writer, exceptions);
        }
    }

    /// Whether the siblings of `node` have thrown all these already. It then does not matter who else does.
    fn are_gathered(&self, node: usize, exceptions: &[Exception]) -> bool {
        let (tree, node) = (self.tree, &self.tree.nodes[node]);
        let siblings =
            || tree.substeps(node.parent).map(|it| &tree.nodes[it]).filter(|it| it.phase == Phase::Terminated);
        let is_gathered = |exception| siblings().any(|it| tree.exceptions[it.exceptions.clone()].contains(exception));
        node.slot.is_some()
            && tree.nodes[node.parent].below.has(Phase::Terminated)
            && exceptions.iter().all(is_gathered)
    }

    fn skipped(&self, parent: usize) -> Phase {
        match self.step_of(parent).1.sequencing {
            Some(Sequencing::Choice) => Phase::Retracted,
            Some(Sequencing::Try) => Phase::Dropped,
            _ => Phase::Completed,
        }
    }

    fn post(&mut self, made: &Move, place: Place) {
        let ((number, step), tree, layout) = (self.step_of(made.node), self.tree, &self.enactment.layout);
        match place {
            Place::Substep(position) => return self.body(made.node, Some((position, Phase::Posted))),
            Place::Pre(position) => self.begin(number, Phase::Pre, position),
            Place::Post(position) => self.begin(number, Phase::Post, position),
            Place::Handler(catch) => {
                self.begin(number, Phase::Handling, tree.nodes[made.node].position);
                self.writer.push(catch as u64, layout.steps[number].catch_bits);
                layout.list(&mut self.writer, made.exceptions(tree));
                tree.substeps(made.node).for_each(|it| self.writer.copy(self.state, tree.nodes[it].bits.clone()));
            }
        }
        self.begin(place.child(step), Phase::Posted, 0);
    }

    /// A node whose substeps are not running, with a new phase for the one whose turn it is.
    fn body(&mut self, node: usize, turn: Option<(usize, Phase)>) {
        let ((number, step), tree) = (self.step_of(node), self.tree);
        if let (false, Some((position, phase))) = (step.is_wide(), turn) {
            self.begin(number, Phase::Body, position);
            return self.begin(step.substeps[position].step, phase, 0);
        }
        self.begin(number, Phase::Body, 0);
        let (is_parallel, resumes) = (step.is(Sequencing::Parallel), tree.nodes[node].below.has(Phase::Terminated));
        let mut phases = tree.substeps(node).map(|child| tree.nodes[child].phase);
        for (position, substep) in step.substeps.iter().enumerate() {
            let phase = match (phases.next(), turn) {
                (_, Some((turn, phase))) if turn == position => phase,
                (None, _) if is_parallel && substep.is_optional => Phase::Open,
                (None, _) => Phase::Due,
                (Some(Phase::Retracted), _) if resumes => Phase::Due,
                (Some(Phase::Terminated), _) if is_parallel => Phase::Completed,
                (Some(Phase::Terminated), _) => Phase::Dropped,
                (Some(phase), _) => phase,
            };
            self.begin(substep.step, phase, 0);
        }
    }

    fn decide(&mut self, choice: usize, start: &Move) {
        let tree = self.tree;
        self.begin(self.step_of(choice).0, Phase::Body, 0);
        for child in tree.children(choice) {
            match &tree.nodes[child] {
                _ if child == start.node => self.record(start, None),
                other if other.phase == Phase::Posted => self.begin(other.used.step, Phase::Retracted, 0),
                other => self.begin(other.used.step, other.phase, 0),
            }
        }
    }
}
