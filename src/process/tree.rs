//! The instances of one state, unpacked.

use std::ops::Range;

use super::Enactment;
use super::layout::Phase;
use super::program::{Exception, ROOT, Use};
use crate::machine::bits;

/// The instances in the order of their records, so each comes just before its descendants. One tree serves for state
/// after state, and keeps its memory.
#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// The sets of exceptions, each in order, one after another.
    pub exceptions: Vec<Exception>,
    /// For each resource, the units that are taken.
    pub taken: Vec<u32>,
}

/// An instance, or the place of a substep that has none just now.
#[derive(Clone, Default)]
pub struct Node {
    pub used: Use,
    pub phase: Phase,
    /// The root is its own parent.
    pub parent: usize,
    /// Its position among its parent's substeps, if it is one.
    pub slot: Option<usize>,
    /// Its own or an inherited one, counted from 1.
    pub agent: usize,
    /// The position of its current requisite or substep, if it has one at a time.
    pub position: usize,
    /// The catch whose step it runs.
    pub catch: usize,
    pub exceptions: Range<usize>,
    /// The phases that its substeps are in.
    pub below: Phases,
    /// Its record, with those of its descendants.
    pub bits: Range<usize>,
    /// The first node that is not its descendant.
    pub next: usize,
    /// The number of its children.
    children: usize,
    unread: usize,
}

/// A set of phases.
#[derive(Clone, Copy, Default)]
pub struct Phases(u16);

impl Phases {
    pub fn has(self, phase: Phase) -> bool {
        self.0 >> phase as u16 & 1 == 1
    }

    /// Whether one of them is that of an instance that is posted or running.
    pub fn is_busy(self) -> bool {
        self.0 >> Phase::Posted as u16 != 0
    }
}

impl Tree {
    pub fn of(enactment: &Enactment, state: &[u64]) -> Self {
        let mut tree = Self::default();
        tree.read(enactment, state);
        tree
    }

    pub fn read(&mut self, enactment: &Enactment, state: &[u64]) {
        self.nodes.clear();
        self.exceptions.clear();
        self.taken.clear();
        self.taken.resize(enactment.program.resources.len(), 0);
        let mut at = enactment.layout.root;
        let (mut parent, mut used, mut slot) = (0, Use::once(ROOT), None);
        loop {
            self.read_record(enactment, state, &mut at, (parent, used, slot));
            let next = self.nodes.len();
            parent = next - 1;
            while self.nodes[parent].unread == 0 {
                let node = &mut self.nodes[parent];
                (node.bits.end, node.next) = (at, next);
                if parent == 0 {
                    return;
                }
                parent = node.parent;
            }
            (used, slot) = self.nodes[parent].next_child(enactment);
        }
    }

    #[inline]
    fn read_record(
        &mut self,
        Enactment { program, layout, .. }: &Enactment,
        state: &[u64],
        at: &mut usize,
        (parent, used, slot): (usize, Use, Option<usize>),
    ) {
        let (step, codes, start) = (&program.steps[used.step], &layout.steps[used.step], *at);
        let mut take = |count: usize| {
            *at += count;
            if count == 0 { 0 } else { bits::read(state, *at - count, count) as usize }
        };
        let phase = codes.phases[take(codes.phase_bits)];
        let position = take(codes.position_bits[phase as usize].into());
        let catch = if phase == Phase::Handling { take(codes.catch_bits) } else { 0 };
        let first = self.exceptions.len();
        while phase.has_exceptions() && take(1) == 1 {
            self.exceptions.push(take(layout.exception_bits) as Exception);
        }
        let body = if step.is_wide() { step.substeps.len() } else { 1 };
        let children = match phase {
            Phase::Pre | Phase::Post => 1,
            Phase::Body => body,
            Phase::Handling => body + 1,
            _ => 0,
        };
        if phase.holds_units() {
            step.claims.iter().for_each(|claim| self.taken[claim.resource] += 1);
        }
        let inherited = self.nodes.get_mut(parent).map_or(0, |parent| {
            parent.below.0 |= u16::from(slot.is_some()) << phase as u16;
            parent.agent
        });
        self.nodes.push(Node {
            used,
            phase,
            parent,
            slot,
            agent: step.agent.map_or(inherited, |agent| agent + 1),
            position,
            catch,
            exceptions: first..self.exceptions.len(),
            below: Phases(0),
            bits: start..start,
            next: 0,
            children,
            unread: children,
        });
    }

    /// The bits of the whole state.
    pub fn length(&self) -> usize {
        self.nodes[0].bits.end
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let (mut child, end) = (parent + 1, self.nodes[parent].next);
        std::iter::from_fn(move || {
            let current = child;
            child = self.nodes[..end].get(current)?.next;
            Some(current)
        })
    }

    pub fn substeps(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.children(parent).filter(|&child| self.nodes[child].slot.is_some())
    }

    pub fn posted_substeps(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.substeps(parent).filter(|&child| self.nodes[child].phase == Phase::Posted)
    }

    /// `node`, its parent, and so on to the root.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| (node != 0).then(|| self.nodes[node].parent))
    }
}

impl Node {
    #[inline]
    fn next_child(&mut self, enactment: &Enactment) -> (Use, Option<usize>) {
        let step = &enactment.program.steps[self.used.step];
        let slot = self.position + self.children - self.unread;
        self.unread -= 1;
        match self.phase {
            Phase::Pre => (Use::once(step.pre[self.position]), None),
            Phase::Post => (Use::once(step.post[self.position]), None),
            Phase::Handling if self.unread == 0 => {
                (Use::once(step.catches[self.catch].step.expect("only a catch with a step is waited at")), None)
            }
            _ => (step.substeps[slot], Some(slot)),
        }
    }
}
