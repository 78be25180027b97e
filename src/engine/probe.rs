//! A short depth-first look for one run, for questions that one example settles.

use ahash::AHashSet;

use super::paths::Follower;
use super::space::{Class, Space};

/// What a probe found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// A run of the class exists.
    Found,
    /// Every state was seen, and no run has the class.
    Absent,
    /// It ran out of states to spend.
    Unknown,
}

/// Looks for a run of `class` on this thread, expanding at most `most_states` states.
pub fn probe<S: Space<N>, const N: usize>(space: &S, class: Class, most_states: usize) -> Probe {
    let (mut follower, mut stack) = (Follower::new(space), vec![space.initial()]);
    let mut seen: AHashSet<_> = stack.iter().copied().collect();
    for _ in 0..most_states {
        let Some(state) = stack.pop() else { return Probe::Absent };
        let successors = follower.expand(state);
        if successors.endings.iter().any(|ending| ending.class() == class) {
            return Probe::Found;
        }
        stack.extend(successors.edges.iter().rev().map(|edge| edge.to).filter(|&to| seen.insert(to)));
    }
    Probe::Unknown
}
