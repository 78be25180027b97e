//! Leaves out orders of moves that cannot affect each other, by stubborn sets.
//!
//! The moves of one node stand or fall together, and so do the starts of one `choice`; call that an actor. Nothing
//! above an actor can go on until it has moved. So all that can come first lies in the other branches of the `parallel`
//! steps above it, and it can interfere in two ways: through a variable or a resource, or by terminating, which stops
//! its siblings from starting. A set is stubborn if it holds all actors of each branch that could do so.

mod conflicts;
mod quiet;

pub use conflicts::Conflicts;

use super::Enactment;
use super::layout::Phase;
use super::letters::Letters;
use super::moves::{Deed, Move};
use super::program::{Program, Step};
use super::tree::Tree;
use crate::machine::Order;
use crate::model::Sequencing;
use conflicts::Touch;

/// What one thread needs to find stubborn sets.
#[derive(Default)]
pub struct Stubborn {
    /// For each node, the position of its first move, or of the next node's. One more ends the list.
    first_moves: Vec<usize>,
    /// For each node, and for each kind of interference, the last try that has dealt with it.
    nodes: Vec<u64>,
    threats: Vec<u64>,
    tries: u64,
    /// The nodes of this try, and of the best so far.
    members: Vec<usize>,
    best: Vec<usize>,
}

/// One try at a stubborn set.
struct Closure<'a> {
    enactment: &'a Enactment<'a>,
    letters: &'a Letters,
    conflicts: &'a Conflicts,
    tree: &'a Tree,
    moves: &'a [Move],
    memory: &'a mut Stubborn,
}

impl Stubborn {
    /// Keeps only the moves of a stubborn set that the property cannot see, and says whether that leaves any out.
    pub fn narrow(
        &mut self,
        enactment: &Enactment,
        letters: &Letters,
        conflicts: &Conflicts,
        tree: &Tree,
        moves: &mut Vec<Move>,
    ) -> bool {
        if moves.first().map(|it| it.node) == moves.last().map(|it| it.node) {
            return false;
        }
        self.first_moves.clear();
        for (position, made) in moves.iter().enumerate() {
            self.first_moves.resize(made.node + 1, position);
        }
        self.first_moves.resize(tree.nodes.len() + 1, moves.len());
        self.nodes.resize(self.nodes.len().max(tree.nodes.len()), 0);
        self.threats.resize(self.threats.len().max(conflicts.touches() + 2 * tree.nodes.len()), 0);
        self.best.clear();
        Closure { enactment, letters, conflicts, tree, moves, memory: self }.search();
        if self.best.is_empty() {
            return false;
        }
        self.best.sort_unstable();
        moves.retain(|made| self.best.binary_search(&made.node).is_ok());
        true
    }
}

impl<'a> Closure<'a> {
    /// Takes the first actor that is stubborn by itself, so that one branch runs to its end before the next begins.
    /// Failing that, it takes the set with the fewest moves.
    fn search(&mut self) {
        let seeds = || self.moves.chunk_by(|one, other| one.node == other.node).map(|moves| moves[0].node);
        for seed in seeds() {
            if self.grow(seed, true).is_some_and(|count| count < self.moves.len()) {
                return std::mem::swap(&mut self.memory.best, &mut self.memory.members);
            }
        }
        let (mut fewest, earlier) = (self.moves.len(), self.memory.tries);
        for seed in seeds() {
            // A member of an earlier set would most likely give that set again.
            if self.memory.nodes[seed] <= earlier
                && let Some(count) = self.grow(seed, false).filter(|&count| count < fewest)
            {
                fewest = count;
                std::mem::swap(&mut self.memory.best, &mut self.memory.members);
            }
        }
    }

    /// The number of moves in the set that `seed` needs. Nothing, if one is visible or the seed is not `alone` in it.
    fn grow(&mut self, seed: usize, alone: bool) -> Option<usize> {
        self.memory.tries += 1;
        self.memory.members.clear();
        match self.parent_in(Sequencing::Choice, seed) {
            Some(choice) => self.tree.substeps(choice).for_each(|alternative| self.add(alternative)),
            None => self.add(seed),
        }
        let (mut count, mut done) = (0, 0);
        while let Some(&node) = self.memory.members.get(done) {
            let moves = &self.moves[self.memory.first_moves[node]..self.memory.first_moves[node + 1]];
            if moves.iter().any(|made| self.is_visible(made)) {
                return None;
            }
            self.guard(node, moves, alone)?;
            (count, done) = (count + moves.len(), done + 1);
        }
        Some(count)
    }

    /// Adds the branches that could interfere with the `moves` of `node`, or give it others.
    fn guard(&mut self, node: usize, moves: &[Move], alone: bool) -> Option<()> {
        let (step, phase) = (self.step(node), self.tree.nodes[node].phase);
        let does = |deeds: &[Deed]| moves.iter().any(|made| deeds.contains(&made.deed));
        let parallel = self.parent_in(Sequencing::Parallel, node);
        let below = parallel.map(|parent| self.tree.nodes[parent].below).unwrap_or_default();
        if below.has(Phase::Due) || below.has(Phase::Terminated) && !phase.is_running() {
            // It waits for its parent, which is in the set too, or can only be retracted.
            return Some(());
        }
        if phase == Phase::Posted || phase.holds_units() && does(&[Deed::Complete, Deed::Terminate, Deed::Restart]) {
            step.claims.iter().try_for_each(|claim| self.guard_touch(node, self.conflicts.claim(claim), alone))?;
        }
        if does(&[Deed::Work]) {
            step.accesses.iter().try_for_each(|&it| self.guard_touch(node, self.conflicts.access(it), alone))?;
        }
        let Some(parent) = parallel.filter(|&it| self.step(it).may_gather && !below.has(Phase::Terminated)) else {
            return Some(());
        };
        let (nodes, threat) = (&self.tree.nodes, self.conflicts.touches() + 2 * parent);
        let program @ Program { steps, .. } = &self.enactment.program;
        let may_go_first = self.conflicts.quiet.may_go_first(program, nodes[parent].used.step, nodes[node].used.step);
        if !phase.is_running() && !may_go_first && self.is_new(threat) {
            self.freeze_siblings(node, alone, |it| steps[nodes[it].used.step].may_terminate)?;
        }
        if does(&[Deed::Terminate]) && self.is_new(threat + 1) {
            let is_posted_again = |it: usize| nodes[it].used.repeats || steps[nodes[it].used.step].may_restart();
            self.freeze_siblings(node, alone, |it| !nodes[it].phase.is_running() || is_posted_again(it))?;
        }
        Some(())
    }

    fn guard_touch(&mut self, node: usize, touch: Touch, alone: bool) -> Option<()> {
        let (tree, conflicts) = (self.tree, self.conflicts);
        if self.is_new(touch.number()) {
            for branch in tree.ancestry(node) {
                if self.parent_in(Sequencing::Parallel, branch).is_some() {
                    self.freeze_siblings(branch, alone, |it| conflicts.clashes(tree.nodes[it].used.step, touch))?;
                }
            }
        }
        Some(())
    }

    fn freeze_siblings(&mut self, of: usize, alone: bool, interferes: impl Fn(usize) -> bool) -> Option<()> {
        let tree = self.tree;
        for sibling in tree.substeps(tree.nodes[of].parent) {
            if sibling == of || !self.is_live(sibling) || !interferes(sibling) {
                continue;
            } else if alone {
                return None;
            }
            (sibling..tree.nodes[sibling].next).for_each(|node| self.add(node));
        }
        Some(())
    }

    fn add(&mut self, node: usize) {
        if self.is_live(node) && std::mem::replace(&mut self.memory.nodes[node], self.memory.tries) != self.memory.tries
        {
            self.memory.members.push(node);
        }
    }

    fn is_new(&mut self, threat: usize) -> bool {
        std::mem::replace(&mut self.memory.threats[threat], self.memory.tries) != self.memory.tries
    }

    /// Whether it can move again before its parent does.
    fn is_live(&self, node: usize) -> bool {
        let phase = self.tree.nodes[node].phase;
        phase >= Phase::Posted || phase == Phase::Open
    }

    fn step(&self, node: usize) -> &'a Step {
        &self.enactment.program.steps[self.tree.nodes[node].used.step]
    }

    fn parent_in(&self, sequencing: Sequencing, node: usize) -> Option<usize> {
        let node = &self.tree.nodes[node];
        node.slot.map(|_| node.parent).filter(|&parent| self.step(parent).is(sequencing))
    }

    fn is_visible(&self, made: &Move) -> bool {
        let mut letter = 0;
        made.events(&self.enactment.program, self.tree, |occurrence| letter |= self.letters.of(occurrence));
        letter != 0
            || match made.deed {
                Deed::Work => self.conflicts.has_visible_work(self.tree.nodes[made.node].used.step),
                Deed::Repeat if !self.tree.nodes[made.node].used.repeats => false,
                // Every cycle has one of these.
                Deed::Repeat | Deed::Restart => self.conflicts.order == Order::FewOffCycles,
                _ => made.cut_step(self.enactment, self.tree).is_some(),
            }
    }
}
