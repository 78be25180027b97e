//! A search that ends at the first fault: breadth first for those that come early, with dives for those that come late.

use super::Ending;
use crate::engine::{Catch, Class, Hunt, Progress, Sighting, Space, Survey, survey_until};

/// How the fault was found at which a search stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::conformance) enum FirstFault {
    /// In a round of the search, so that its run is a shortest one.
    Met,
    /// By a dive.
    Caught,
}

/// Searches `space` until it meets a fault, or a dive in `twin` catches one. The twin is the same space with its own
/// account of effort, so that a search that finds no fault ends exactly as it would without the dives.
pub(super) fn survey<S: Space<N>, const N: usize>(
    space: &S,
    twin: &S,
    progress: &Progress,
) -> (Survey<N>, Option<Catch>) {
    let (mut hunt, mut catch) = (Hunt::new(twin, sight), None);
    let survey = survey_until(space, progress, |states, classes| {
        classes.iter().any(|&class| sight(class) == Sighting::Quarry) || {
            catch = hunt.keep_up_with(states, progress);
            catch.is_some()
        }
    });
    (survey, catch)
}

fn sight(class: Class) -> Sighting {
    match Ending::of(class) {
        Ending::Cut(_) => Sighting::Obstacle,
        ending if ending.fault().is_some() => Sighting::Quarry,
        _ => Sighting::Other,
    }
}
