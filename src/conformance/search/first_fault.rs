//! Ends a search at the first fault: breadth first for those that come early, with dives for those that come late.

use super::Ending;
use crate::engine::{Catch, Class, Hunt, Progress, Sighting, Space};

pub(super) struct FirstFault<'a, S: Space<N>, const N: usize> {
    hunt: Hunt<'a, S, N>,
    /// The fault, if a dive caught it.
    pub catch: Option<Catch>,
}

impl<'a, S: Space<N>, const N: usize> FirstFault<'a, S, N> {
    /// The dives are in a `twin` of the space, with its own account of effort, so that a search that finds no fault ends
    /// exactly as it would without them.
    pub fn new(twin: &'a S) -> Self {
        Self { hunt: Hunt::new(twin, sight), catch: None }
    }

    /// Gives the dives their share beside a search that has expanded `states`, and says whether they caught a fault.
    pub fn is_caught(&mut self, states: u64, progress: &Progress) -> bool {
        self.catch = self.hunt.keep_up_with(states, progress);
        self.catch.is_some()
    }
}

fn sight(class: Class) -> Sighting {
    match Ending::of(class) {
        Ending::Cut(_) => Sighting::Obstacle,
        ending if ending.fault().is_some() => Sighting::Quarry,
        _ => Sighting::Other,
    }
}
