//! What the search of a Petri net found.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::Halt;

/// The answer for one net.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exploration {
    /// What was found.
    pub extent: Extent,
    /// Where a limit cut the search short, a shortest firing sequence to a deadlock that was met before.
    pub early_deadlock: Option<Vec<usize>>,
    /// Time on the clock.
    pub elapsed: Duration,
}

/// How far the markings of a net reach. Places and transitions are given by their positions in the net.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    /// Every reachable marking was visited.
    Bounded {
        /// The reachable markings.
        states: u64,
        /// The firings from them.
        edges: u64,
        /// The most tokens in one place.
        max_place: u64,
        /// The most tokens in one marking.
        max_marking: u128,
        /// A shortest firing sequence to a marking that enables nothing, if there is such a marking.
        deadlock: Option<Vec<usize>>,
    },
    /// There are infinitely many markings.
    Unbounded {
        /// Fires first.
        prefix: Vec<usize>,
        /// Can then fire again and again, as it leaves no place with fewer tokens.
        pump: Vec<usize>,
        /// The places that the pump adds to.
        places: Vec<usize>,
    },
    /// A limit was reached, which this sentence states.
    Unknown(String),
}

impl Extent {
    pub(crate) fn cut_short(halt: &Halt, remedy: Option<&str>) -> Self {
        Extent::Unknown(remedy.map_or_else(|| halt.to_string(), |remedy| format!("{halt}; {remedy}")))
    }
}
