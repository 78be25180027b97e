//! Puts the records of like substeps in order. They are like if they stand side by side in a `parallel` or a `choice`,
//! and are of one step and one cardinality: no event, variable or resource can then tell them apart.

use std::ops::Range;

use super::moves::Move;
use super::program::Program;
use super::tree::Tree;
use crate::machine::bits::{Writer, pieces};

#[derive(Default)]
pub struct Sorter {
    records: Vec<Range<usize>>,
    unsorted: Vec<u64>,
}

impl Sorter {
    pub fn has_work(program: &Program) -> bool {
        program.steps.iter().any(|step| step.is_wide() && step.substeps.windows(2).any(|pair| pair[0] == pair[1]))
    }

    /// Goes from the leaves up. Sorting keeps the length of a record, so the places that `tree` gives stay right.
    pub fn sort(&mut self, program: &Program, tree: &Tree, state: &mut [u64]) {
        for parent in (0..tree.nodes.len()).rev().filter(|&it| program.steps[tree.nodes[it].used.step].is_wide()) {
            let mut substeps = tree.substeps(parent).map(|child| &tree.nodes[child]).peekable();
            while let Some(substep) = substeps.next() {
                self.records.push(substep.bits.clone());
                if substeps.peek().is_none_or(|next| next.used != substep.used) {
                    self.sort_records(state);
                    self.records.clear();
                }
            }
        }
    }

    fn sort_records(&mut self, state: &mut [u64]) {
        let order =
            |one: &Range<usize>, other: &Range<usize>| pieces(state, one.clone()).cmp(pieces(state, other.clone()));
        if self.records.is_sorted_by(|one, other| order(one, other).is_le()) {
            return;
        }
        let at = self.records[0].start;
        self.records.sort_unstable_by(order);
        state.clone_into(&mut self.unsorted);
        let mut writer = Writer { words: state, at };
        self.records.iter().for_each(|record| writer.copy(&self.unsorted, record.clone()));
    }
}

/// Like substeps that have the same record. Their moves lead to like states, so those of the first are enough.
#[derive(Default)]
pub struct Twins {
    /// For each node, the same one in an earlier twin.
    earlier: Vec<Option<usize>>,
    can_move: Vec<bool>,
}

impl Twins {
    pub fn drop_moves(&mut self, tree: &Tree, state: &[u64], moves: &mut Vec<Move>) {
        self.earlier.clear();
        self.earlier.resize(tree.nodes.len(), None);
        for (first, one) in tree.nodes.iter().enumerate() {
            let Some(other) = tree.nodes.get(one.next).filter(|it| it.parent == one.parent && it.slot.is_some()) else {
                continue;
            };
            if one.used == other.used && pieces(state, one.bits.clone()).eq(pieces(state, other.bits.clone())) {
                self.earlier[one.next..other.next]
                    .iter_mut()
                    .zip(first..)
                    .for_each(|(earlier, it)| *earlier = Some(it));
            }
        }
        self.can_move.clear();
        self.can_move.resize(tree.nodes.len(), false);
        moves.iter().for_each(|made| self.can_move[made.node] = true);
        moves.retain(|made| self.earlier[made.node].is_none_or(|earlier| !self.can_move[earlier]));
    }
}
