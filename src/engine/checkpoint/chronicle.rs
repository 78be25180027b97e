//! The log of one search, which the checkpoints keep and a resumed search reads back.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Snapshot;
use crate::engine::peers::{take, to_bytes};
use crate::engine::shelf::{Lifetime, Shelves, Slab};
use crate::engine::{Halt, Supervisor};

const SLAB_BYTES: usize = 256 << 10;

/// It exists only for a search that a checkpoint or another host follows.
pub(in crate::engine) struct Chronicle<'a> {
    supervisor: &'a Supervisor,
    pub name: String,
    full: Vec<Arc<Slab>>,
    latest: Vec<u8>,
    /// What has yet to be read back: slabs with the next one last, and the rest of the one that is open.
    unread: Vec<Arc<Slab>>,
    open: (Vec<u8>, usize),
}

impl<'a> Chronicle<'a> {
    /// For a search that begins as `fingerprint` says.
    pub fn of_new_search(supervisor: &'a Supervisor, fingerprint: u64) -> (Self, Option<Snapshot>) {
        if supervisor.peers().gather(fingerprint).iter().any(|&other| other != fingerprint) {
            Halt::Cluster("the hosts do not make the same states; they must run one build".to_owned()).raise();
        }
        Self::named(supervisor, supervisor.journal.as_ref().map(|it| it.name_search(fingerprint)).unwrap_or_default())
    }

    /// It comes with what the checkpoint has of the search.
    pub fn named(supervisor: &'a Supervisor, name: String) -> (Self, Option<Snapshot>) {
        let snapshot = supervisor.journal.as_ref().and_then(|journal| journal.snapshot(&name));
        let unread = snapshot.iter().flat_map(|it| it.log.iter().rev().cloned()).collect();
        (Self { supervisor, name, full: Vec::new(), latest: Vec::new(), unread, open: Default::default() }, snapshot)
    }

    /// Whether the search has yet to catch up with its checkpoint.
    pub fn is_behind(&self) -> bool {
        self.open.1 < self.open.0.len() || !self.unread.is_empty()
    }

    /// The next entry, if the search is behind.
    pub fn read<T: DeserializeOwned>(&mut self) -> Option<T> {
        if self.open.1 == self.open.0.len() {
            self.open = (self.unread.pop()?.view().to_vec(), 0);
        }
        let mut rest = &self.open.0[self.open.1..];
        let entry = take(&mut rest);
        self.open.1 = self.open.0.len() - rest.len();
        Some(entry)
    }

    /// Entries that were read back are written again, so that the log does not keep old files alive.
    pub fn write(&mut self, entry: &impl Serialize) {
        if self.supervisor.journal.is_some() {
            self.latest.extend(to_bytes(entry));
            if self.latest.len() >= SLAB_BYTES {
                self.full.push(self.slab_of_latest());
                self.latest.clear();
            }
        }
    }

    /// Whether [`Self::record`] does anything.
    pub fn can_record(&self) -> bool {
        self.supervisor.journal.is_some() && !self.is_behind()
    }

    /// Gives the search, as it stands, to the next checkpoint.
    pub fn record(&self, shelves: Shelves, place: &impl Serialize) {
        if let Some(journal) = self.supervisor.journal.as_ref().filter(|_| self.can_record()) {
            let latest = (!self.latest.is_empty()).then(|| self.slab_of_latest());
            let log = self.full.iter().cloned().chain(latest).collect();
            journal.record(&self.name, Snapshot { log, shelves, place: to_bytes(place) });
        }
    }

    fn slab_of_latest(&self) -> Arc<Slab> {
        let is_full = self.latest.len() >= SLAB_BYTES;
        let lifetime = if is_full { Lifetime::Check } else { Lifetime::Round };
        self.supervisor.storage.keep(&self.latest, lifetime, is_full, &self.supervisor.budget).into()
    }
}
