//! The moves of instances, before they are made.

use std::ops::Range;

use super::Enactment;
use super::program::{Exception, Program, Step};
use super::tree::Tree;
use crate::model::{Sequencing, Verb};

/// What a node of a [`Tree`] does next.
#[derive(Clone)]
pub struct Move {
    pub node: usize,
    pub deed: Deed,
    /// Among the tree's exceptions, those that it terminates with, is refused with, or has to rethrow later.
    pub exceptions: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deed {
    /// It posts a child.
    Post(Place),
    /// It passes over the optional substep at this position.
    Skip(usize),
    /// It is a `parallel` that has nothing to post, but has open places.
    GoOn,
    /// It is an open place, and is posted.
    Repeat,
    /// It is an open place, and is not.
    Close,
    Restart,
    Retract,
    Start,
    /// It does its actions, which may have several results.
    Work,
    Complete,
    Terminate,
}

/// Where a child stands in its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Pre(usize),
    Substep(usize),
    Handler(usize),
    Post(usize),
}

impl Place {
    pub fn child(self, of: &Step) -> usize {
        match self {
            Place::Pre(at) => of.pre[at],
            Place::Substep(at) => of.substeps[at].step,
            Place::Handler(at) => of.catches[at].step.expect("only a catch with a step posts one"),
            Place::Post(at) => of.post[at],
        }
    }

    /// Its position among all children that the parent can have, in the order in which they can run.
    pub fn rank(self, of: &Step) -> usize {
        match self {
            Place::Pre(at) => at,
            Place::Substep(at) => of.pre.len() + at,
            Place::Handler(at) => of.pre.len() + of.substeps.len() + at,
            Place::Post(at) => of.pre.len() + of.substeps.len() + of.catches.len() + at,
        }
    }
}

/// What happens to an instance.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub verb: Verb,
    /// The step, or for `thrown`, the exception.
    pub subject: usize,
    /// As in a node.
    pub agent: usize,
}

impl Move {
    /// The place of the child that it is about, if it is about one.
    pub fn place(&self) -> Option<Place> {
        match self.deed {
            Deed::Post(place) => Some(place),
            Deed::Skip(at) => Some(Place::Substep(at)),
            _ => None,
        }
    }

    /// The step that it is about, and that step's agent.
    #[inline]
    pub fn subject(&self, program: &Program, tree: &Tree) -> (usize, usize) {
        let node = &tree.nodes[self.node];
        let Some(place) = self.place() else { return (node.used.step, node.agent) };
        let child = place.child(&program.steps[node.used.step]);
        (child, program.steps[child].agent.map_or(node.agent, |agent| agent + 1))
    }

    pub fn exceptions<'t>(&self, tree: &'t Tree) -> &'t [Exception] {
        &tree.exceptions[self.exceptions.clone()]
    }

    /// The `choice` whose alternative it starts, if it does.
    #[inline]
    pub fn decided_choice(&self, program: &Program, tree: &Tree) -> Option<usize> {
        let node = &tree.nodes[self.node];
        let parent = tree.nodes[node.parent].used.step;
        (self.deed == Deed::Start && node.slot.is_some() && program.steps[parent].is(Sequencing::Choice))
            .then_some(node.parent)
    }

    /// The step that it posts, if that passes the bound.
    #[inline]
    pub fn cut_step(&self, Enactment { program, bound, .. }: &Enactment, tree: &Tree) -> Option<usize> {
        let Deed::Post(place) = self.deed else { return None };
        let step = place.child(&program.steps[tree.nodes[self.node].used.step]);
        let nested = || tree.ancestry(self.node).filter(|&it| tree.nodes[it].used.step == step).count();
        (program.steps[step].is_recursive && nested() >= (*bound).max(1) as usize).then_some(step)
    }

    /// Calls `occur` with its events, in order.
    #[inline]
    pub fn events(&self, program: &Program, tree: &Tree, mut occur: impl FnMut(Occurrence)) {
        let verb = match self.deed {
            Deed::Post(_) | Deed::Repeat | Deed::Restart => Verb::Posted,
            Deed::Retract => Verb::Retracted,
            Deed::Start => Verb::Started,
            Deed::Complete => Verb::Completed,
            Deed::Terminate => Verb::Terminated,
            Deed::Skip(_) | Deed::GoOn | Deed::Close | Deed::Work => return,
        };
        let (subject, agent) = self.subject(program, tree);
        occur(Occurrence { verb, subject, agent });
        if self.deed == Deed::Terminate {
            for &exception in self.exceptions(tree) {
                occur(Occurrence { verb: Verb::Thrown, subject: exception as usize, agent });
            }
        } else if let Some(choice) = self.decided_choice(program, tree) {
            for other in tree.posted_substeps(choice).filter(|&other| other != self.node) {
                let other = &tree.nodes[other];
                occur(Occurrence { verb: Verb::Retracted, subject: other.used.step, agent: other.agent });
            }
        }
    }
}
