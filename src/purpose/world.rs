//! The states of an environment with its members, by number.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::numbering::Numbering;
use super::plot::Scene;
use super::roster::Event;
use crate::engine::{take, to_bytes};

#[derive(Serialize, Deserialize)]
pub(super) struct World {
    pub scene: Scene,
    /// For each mind, the number of its last answer.
    pub answers: Vec<u32>,
}

/// A world, and the events that the commit which has made it still has to show. Both are 0 at the start.
///
/// Most states lie among those events, and all of one commit share its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Moment {
    pub world: u32,
    pub due: u32,
}

pub(super) struct Worlds {
    worlds: Numbering<Arc<[u8]>>,
    /// Each list of events as its first, and the number of the rest.
    lists: Numbering<Option<(Event, u32)>>,
}

impl Worlds {
    pub fn new(start: &World) -> Self {
        Self { worlds: Numbering::new(to_bytes(start).into()), lists: Numbering::new(None) }
    }

    pub fn moment(&self, world: &World, due: &[Event]) -> Moment {
        let due = due.iter().rfold(0, |rest, &event| self.lists.number(Some((event, rest))));
        Moment { world: self.worlds.number(to_bytes(world).into()), due }
    }

    pub fn world(&self, moment: Moment) -> World {
        take(&mut &self.worlds[moment.world][..])
    }

    /// The event that must come next, if there is one, and the moment after it.
    pub fn due(&self, moment: Moment) -> Option<(Event, Moment)> {
        self.lists[moment.due].map(|(event, due)| (event, Moment { due, ..moment }))
    }
}
