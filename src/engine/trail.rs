//! Finding runs again once their classes are known, so that the first search need keep no parents.
//!
//! Each state is weighed by the first path to it. So that paths stay short, those of a layer are now and then put in a
//! table and replaced by their ranks.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::numbered::Numbered;
use super::rounds::{Pass, Rounds, Traps};
use super::space::{Class, Label, NO_LABEL, Space};
use super::weights::{Admit, Arrival, Weigh, Weights, bits_of};
use super::{Phase, Supervisor};

/// A layer of so few states is ranked even if all hosts must see it, or memory is short.
const FEW_STATES: u64 = 4096;
/// Its paths have then grown to so many words.
const LONG_PATH: usize = 4;
/// What ranking costs for each state.
const RANKING_BYTES: usize = 48;

/// How a path lies in a weight: a rank, and then labels, from the top of the first word on. No label lies in two
/// words. All bits are inverted, so that the zero of a new weight loses to any path.
#[derive(Clone, Copy)]
struct FirstPath {
    rank_bits: usize,
    label_bits: usize,
    labels: usize,
}

impl FirstPath {
    /// The word of the label at `position`, and the bits below it.
    fn place(self, position: usize) -> (usize, usize) {
        let (in_first, in_each) = ((64 - self.rank_bits) / self.label_bits, 64 / self.label_bits);
        match position.checked_sub(in_first) {
            None => (0, 64 - self.rank_bits - (position + 1) * self.label_bits),
            Some(rest) => (1 + rest / in_each, 64 - (rest % in_each + 1) * self.label_bits),
        }
    }

    /// It stands for no label.
    fn ones(self) -> u64 {
        (1 << self.label_bits) - 1
    }

    /// The rank of `path`. Its labels are added to `backwards`, the last one first.
    fn read(self, path: &[u64], backwards: &mut Vec<Label>) -> usize {
        let labels =
            (0..self.labels).rev().map(|at| self.place(at)).map(|(word, shift)| !path[word] >> shift & self.ones());
        backwards.extend(labels.filter(|&label| label != self.ones()).map(|label| label as Label));
        (!path[0] >> (64 - self.rank_bits)) as usize
    }
}

impl Weigh for FirstPath {
    fn width(&self) -> usize {
        self.labels.checked_sub(1).map_or(1, |last| self.place(last).0 + 1)
    }

    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], sources: Weights) {
        let (last, shift) = self.place(self.labels.saturating_sub(1));
        let step = |label: Label| (u64::from(label) & self.ones()) << shift;
        for &Arrival { to, from, label } in arrivals {
            if last == 0 {
                let path = sources.words[from as usize] ^ step(label);
                weights.get_mut(to as usize).into_iter().for_each(|weight| *weight = path.max(*weight));
            } else if let Some(weight) = weights.get_mut(to as usize * (last + 1)..(to as usize + 1) * (last + 1)) {
                let source = sources.get(from);
                let end = source.get(last).unwrap_or(&u64::MAX) ^ step(label);
                if (&source[..last], end) > (&weight[..last], weight[last]) {
                    weight[..last].copy_from_slice(&source[..last]);
                    weight[last] = end;
                }
            }
        }
    }

    fn join(&self, weight: &mut [u64], other: &[u64]) {
        if *other > *weight {
            weight.copy_from_slice(other);
        }
    }
}

/// For each class, the first of its shortest runs in the order of labels. That depends on nothing but the graph.
/// With no `classes`, it is for all that it meets. `part_of` is the name of the search that met the classes, and of this pass.
pub(super) fn first_shortest_runs<S: Space<N>, const N: usize>(
    space: &S,
    classes: Option<&[Class]>,
    traps: Traps<N>,
    supervisor: &Supervisor,
    part_of: (Option<&str>, &str),
) -> BTreeMap<Class, Vec<Label>> {
    let (mut missing, mut runs) = (ahash::AHashSet::from_iter(classes.into_iter().flatten().copied()), BTreeMap::new());
    if classes.is_some_and(<[_]>::is_empty) {
        return runs;
    }
    let label_bits = bits_of(&[space.labels().clamp(1, NO_LABEL as usize) as u64]);
    let mut path = FirstPath { rank_bits: 1, label_bits, labels: 0 };
    let admit = if space.is_layered() { Admit::Always } else { Admit::First };
    let rounds =
        Rounds::new(space, Pass::new(supervisor, admit, Phase::Tracing), Numbered::new(admit), &path, u64::MAX);
    let mut rounds = rounds.part_of(part_of.0, part_of.1);
    rounds.traps = traps;
    // For each layer that was ranked, its paths in order.
    let mut tables: Vec<(FirstPath, Vec<u64>)> = Vec::new();
    while (classes.is_none() || !missing.is_empty()) && rounds.front().states > 0 {
        let is_full = path.place(path.labels).0 == path.width();
        let is_long_and_few =
            path.width() >= supervisor.budget.trifle(LONG_PATH) && rounds.front().states <= FEW_STATES;
        let bytes = rounds.front().states * (RANKING_BYTES + 16 * path.width()) as u64;
        // A search that is followed must decide alike on every host, and after a checkpoint.
        if is_full && (is_long_and_few || !supervisor.is_followed() && rounds.tables_with_room_for(bytes).is_some()) {
            let (table, rank_bits) = rank(&mut rounds, path.width());
            tables.push((path, table));
            path = FirstPath { rank_bits, labels: 0, ..path };
        }
        path.labels += 1;
        let Some(mut round) = rounds.advance(&path) else { break };
        round.endings.sort_unstable_by(|a, b| b.1.cmp(&a.1));
        for (class, weight) in round.endings {
            if !(missing.remove(&class) || classes.is_none() && !runs.contains_key(&class)) {
                continue;
            }
            let mut run = Vec::new();
            let rank = path.read(&weight, &mut run);
            tables.iter().rfold(rank, |rank, (path, table)| path.read(&table[rank * path.width()..], &mut run));
            run.reverse();
            runs.insert(class, run);
        }
    }
    rounds.finish();
    runs
}

/// Replaces each path of the layer by its rank among those of all hosts. Gives them in order, and the bits of a rank.
fn rank<S: Space<N>, const N: usize>(rounds: &mut Rounds<S, Numbered<N>, N>, width: usize) -> (Vec<u64>, usize) {
    let shares = rounds.agree(|rounds| rounds.whole_layer().weights.to_vec());
    let first_own = shares[..rounds.peers().index()].iter().map(Vec::len).sum::<usize>() / width;
    let paths = shares.into_iter().reduce(|all, share| [all, share].concat()).unwrap_or_default();
    let path = |position: usize| &paths[position * width..][..width];
    let mut sorted = Vec::from_iter(paths.iter().step_by(width).copied().zip(0..));
    sorted.par_sort_unstable_by(|a, b| b.0.cmp(&a.0).then_with(|| path(b.1).cmp(path(a.1))));

    // While a search catches up with its checkpoint, it has no layer.
    let (layer, rank_bits) = (rounds.layer(), bits_of(&[sorted.len() as u64]));
    layer.weights.reuse(layer.states.len());
    layer.width = 1;
    let mut table = Vec::with_capacity(paths.len());
    for (rank, same) in (0u64..).zip(sorted.chunk_by(|a, b| a.0 == b.0 && path(a.1) == path(b.1))) {
        table.extend(path(same[0].1));
        for own in same.iter().filter_map(|&(_, position)| position.checked_sub(first_own)) {
            layer.weights.get_mut(own).into_iter().for_each(|weight| *weight = !(rank << (64 - rank_bits)));
        }
    }
    (table, rank_bits)
}
