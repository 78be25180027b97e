//! Shows that a space is large without searching it, by finding a grid of states in it.
//!
//! If chains of steps from one state can be taken side by side, each combination of their beginnings is a state.

use super::paths::Follower;
use super::space::{Label, Space, State};

/// The states that it may expand, besides some for each label.
const EFFORT: usize = 20_000;
const EFFORT_PER_LABEL: usize = 20;
/// Longer chains would cost more than they add.
const LONGEST_CHAIN: usize = 1024;

/// Whether it finds a grid of more than `states` states.
///
/// It looks along one run, which takes in each turn every step that can be taken, and so keeps many activities going.
pub fn has_grid_of<S: Space<N>, const N: usize>(space: &S, states: u64) -> bool {
    let (mut follower, mut at) = (Follower::new(space), space.initial());
    let (effort, mut turn, mut next_look) = (EFFORT + EFFORT_PER_LABEL * space.labels(), 0, 0);
    while follower.effort < effort {
        let labels = sorted_labels(&mut follower, at);
        if labels.is_empty() {
            break;
        }
        if labels.len() > 1 && turn >= next_look {
            next_look = turn + turn / 8 + 1;
            if grid_at(&mut follower, at, &labels, states) > states {
                return true;
            }
        }
        at = labels.into_iter().fold(at, |state, label| follower.step(state, label).unwrap_or(state));
        turn += 1;
    }
    false
}

/// The size of a grid with a corner at `corner`, where `firsts` can come. It adds no chains once it has `enough`.
fn grid_at<S: Space<N>, const N: usize>(
    follower: &mut Follower<S, N>,
    corner: State<N>,
    firsts: &[Label],
    enough: u64,
) -> u64 {
    // A label is used once, so that no two combinations have the same steps.
    let mut used: ahash::AHashSet<Label> = firsts.iter().copied().collect();
    let (mut chains, mut size, mut far_corner) = (Vec::<Vec<Label>>::new(), 1u64, corner);
    for &first in firsts {
        let (mut chain, mut alone, mut next) = (Vec::new(), corner, Some(first));
        while let Some(label) = next.filter(|_| chain.len() < LONGEST_CHAIN && size <= enough)
            && let (Some(after), Some(further)) = (follower.step(alone, label), follower.step(far_corner, label))
        {
            (alone, far_corner) = (after, further);
            chain.push(label);
            next = sorted_labels(follower, alone).into_iter().find(|&label| used.insert(label));
        }
        size = size.saturating_mul(chain.len() as u64 + 1);
        chains.push(chain);
    }
    // One after another they reach the far corner. They must do so in reverse, and all at once, as well.
    let reversed = chains.iter().rev().flatten().copied();
    let in_turns = (0..LONGEST_CHAIN).flat_map(|step| chains.iter().filter_map(move |chain| chain.get(step).copied()));
    let is_grid = size > enough
        && follower.follow(corner, reversed) == Some(far_corner)
        && follower.follow(corner, in_turns) == Some(far_corner);
    if is_grid { size } else { 0 }
}

fn sorted_labels<S: Space<N>, const N: usize>(follower: &mut Follower<S, N>, state: State<N>) -> Vec<Label> {
    let mut labels = Vec::from_iter(follower.expand(state).edges.iter().map(|edge| edge.label));
    labels.sort_unstable();
    labels
}
