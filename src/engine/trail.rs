//! Finding runs again once their classes are known, so that the first search need keep no parents.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Progress;
use super::numbered::Numbered;
use super::rounds::{Rounds, Traps};
use super::space::{Class, Label, NO_LABEL, Space};
use super::weights::{Arrival, Weigh, Weights};

/// Weighs each state by the last step of the first path to it: the rank of the path before it, then the label.
/// Steps are stored inverted, so that the zero of a new weight loses to any step.
struct FirstPath;

impl Weigh for FirstPath {
    fn width(&self) -> usize {
        1
    }

    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], ranks: Weights) {
        for arrival in arrivals {
            let step = ranks.words[arrival.from as usize] << 32 | u64::from(arrival.label);
            weights.get_mut(arrival.to as usize).into_iter().for_each(|weight| *weight = (!step).max(*weight));
        }
    }
}

/// For each class, the first of its shortest runs in the order of labels. That depends on nothing but the graph.
pub(super) fn first_shortest_runs<S: Space<N>, const N: usize>(
    space: &S,
    classes: &[Class],
    traps: Traps<N>,
    progress: &Progress,
) -> BTreeMap<Class, Vec<Label>> {
    let mut missing: ahash::AHashSet<Class> = classes.iter().copied().collect();
    let mut runs = BTreeMap::new();
    let mut rounds = Rounds::new(space, Numbered::default, &FirstPath, 0, progress);
    rounds.traps = traps;
    // For each layer, the last steps of its states' paths, in the order of those paths.
    let mut steps: Vec<Vec<u64>> = Vec::new();
    while !missing.is_empty() && !rounds.layer.states.is_empty() {
        let Some(round) = rounds.advance(&FirstPath) else { break };
        let mut endings: Vec<(u64, Class)> = round.endings.iter().map(|(class, step)| (!step[0], *class)).collect();
        endings.sort_unstable();
        for (step, class) in endings {
            if missing.remove(&class) {
                runs.insert(class, run_ending_in(step, &steps));
            }
        }
        steps.push(rank(&mut rounds.layer.weights));
    }
    runs
}

/// Replaces each inverted step by its rank, and returns the steps in order.
fn rank(weights: &mut [u64]) -> Vec<u64> {
    assert!(u32::try_from(weights.len()).is_ok(), "a layer holds at most 2^32 states");
    let mut sorted: Vec<(u64, u32)> = weights.iter().map(|step| !step).zip(0..).collect();
    sorted.par_sort_unstable();
    for (rank, &(_, position)) in (0..).zip(&sorted) {
        weights[position as usize] = rank;
    }
    sorted.iter().map(|&(step, _)| step).collect()
}

fn run_ending_in(mut step: u64, steps: &[Vec<u64>]) -> Vec<Label> {
    let mut run = Vec::from_iter(Some(step as Label).filter(|&label| label != NO_LABEL));
    for layer in steps.iter().rev() {
        step = layer[(step >> 32) as usize];
        run.push(step as Label);
    }
    run.reverse();
    run
}
