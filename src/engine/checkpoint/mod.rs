//! Checkpoints.
//!
//! A job does the same work in the same order each time. So a checkpoint holds only the results of finished work, and
//! for each large search of unfinished work a log of its rounds and the states of its last one. A job that goes on
//! starts from the top, and reads from there whatever it would have had to search for.

mod chronicle;
mod folder;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(super) use chronicle::Chronicle;
pub use folder::Term;

use super::peers::Peers;
use super::shelf::{Lifetime, Shelves, Slab, Storage, Tape};
use super::team::lock;
use super::{Halt, Supervisor};
use folder::Folder;

const LONGEST_WAIT_OF_A_RESULT: Duration = Duration::from_millis(250);

/// What a checkpoint holds.
#[derive(Default, Serialize, Deserialize)]
struct Contents {
    stamp: Stamp,
    /// As JSON, so that a result can gain fields. The name of a part of some work begins with that work's name.
    results: BTreeMap<String, String>,
    searches: BTreeMap<String, Snapshot>,
}

/// Tells a checkpoint from all others. It is the same on every host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Stamp {
    number: u64,
    chance: u64,
}

/// One search.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Snapshot {
    /// What the hosts have agreed on.
    log: Vec<Arc<Slab>>,
    /// This host's states.
    pub shelves: Shelves,
    /// What else this host needs to go on.
    pub place: Vec<u8>,
}

/// The next checkpoint, as it grows.
pub(super) struct Journal {
    every: Duration,
    state: Mutex<State>,
    /// It is last, so that the folder is locked until the files have gone.
    folder: Folder,
}

struct State {
    contents: Contents,
    is_changed: bool,
    /// The number of the last checkpoint, or 0.
    published: u64,
    /// When the last checkpoint was done, or the folder opened.
    saved: Instant,
    /// The files of the published checkpoint.
    tapes: Vec<Arc<Tape>>,
    /// The name of the work that is under way.
    scope: String,
    /// How many searches have had each name.
    namesakes: BTreeMap<String, u32>,
}

impl Contents {
    fn slabs(&self) -> impl Iterator<Item = (&Slab, Lifetime)> {
        let logs = self.searches.values().flat_map(|it| &it.log).map(|slab| (&**slab, Lifetime::Check));
        logs.chain(self.searches.values().flat_map(|it| it.shelves.slabs()))
    }
}

impl Journal {
    pub fn open(
        path: &Path,
        every: Duration,
        terms: &[Term],
        supervisor: &Supervisor,
    ) -> Result<(Self, Storage), String> {
        let peers = supervisor.peers();
        let folder = Folder::lock(path, terms, peers)?;
        let (contents, is_draft) = folder.read_agreed(peers)?;
        let (storage, mut tapes) = (folder.storage()?, Vec::new());
        for (slab, _) in contents.slabs() {
            supervisor.poll();
            storage.attach(slab, &mut tapes).map_err(|reason| folder.damaged(&reason))?;
        }
        // No host changes its folder before all have accepted theirs.
        peers.gather(());
        folder.tidy(&tapes, is_draft)?;
        let (scope, namesakes) = Default::default();
        let published = contents.stamp.number;
        let state = State { contents, published, is_changed: false, saved: Instant::now(), tapes, scope, namesakes };
        Ok((Self { every, state: state.into(), folder }, storage))
    }

    pub fn has_checkpoint(&self) -> bool {
        lock(&self.state).published > 0
    }

    pub fn is_due(&self) -> bool {
        lock(&self.state).saved.elapsed() >= self.every
    }

    /// Results cost little to save, and what comes next may not be able to stop in good order.
    pub fn is_due_after_result(&self) -> bool {
        lock(&self.state).saved.elapsed() >= self.every.min(LONGEST_WAIT_OF_A_RESULT)
    }

    pub fn is_changed(&self) -> bool {
        lock(&self.state).is_changed
    }

    /// The result of this name, within the work that is under way.
    pub fn recall<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let state = lock(&self.state);
        let json = state.contents.results.get(&format!("{}{name}/", state.scope))?;
        Some(serde_json::from_str(json).expect("a checkpoint has the same format"))
    }

    /// Once `work` has its result, the checkpoints need nothing else of it.
    pub fn once<T: Serialize + DeserializeOwned>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        if let Some(result) = self.recall(name) {
            return result;
        }
        let outer = lock(&self.state).scope.clone();
        let scope = format!("{outer}{name}/");
        lock(&self.state).scope.clone_from(&scope);
        let result = Halt::catch(work);
        lock(&self.state).scope = outer;
        let result = result.unwrap_or_else(|halt| halt.raise());
        let State { contents, is_changed, .. } = &mut *lock(&self.state);
        contents.searches.retain(|name, _| !name.starts_with(&scope));
        let parts = contents.results.range(scope.clone()..).map(|(name, _)| name.clone());
        for part in Vec::from_iter(parts.take_while(|name| name.starts_with(&scope))) {
            contents.results.remove(&part);
        }
        contents.results.insert(scope, serde_json::to_string(&result).expect("it is plain data"));
        *is_changed = true;
        result
    }

    /// A name for a new search that begins as `fingerprint` says. Another version that packs its states in another
    /// way gets another name, and so never reads these states as its own.
    pub fn name_search(&self, fingerprint: u64) -> String {
        let mut state = lock(&self.state);
        let name = format!("{}{fingerprint:016x}", state.scope);
        let count = state.namesakes.entry(name.clone()).or_default();
        *count += 1;
        format!("{name} {count}")
    }

    /// Writes the checkpoint, and gives its number. Until the one rename, the last one is whole.
    pub fn publish(&self, storage: &Storage, peers: Peers) -> u64 {
        let chance = peers.gather(fastrand::u64(..))[0];
        let mut state = lock(&self.state);
        state.contents.stamp = Stamp { number: state.published + 1, chance };
        let tapes = state.contents.slabs().map(|(slab, lifetime)| storage.persist(slab, lifetime));
        let tapes = Vec::from_iter(BTreeMap::from_iter(tapes.map(|tape| (tape.number, tape))).into_values());
        let drafted = tapes.iter().try_for_each(|tape| tape.sync()).and_then(|()| self.folder.draft(&state.contents));
        drafted.unwrap_or_else(|cause| self.folder.fail(cause));
        tapes.iter().for_each(|tape| tape.is_published.store(true, Relaxed));
        // If any host publishes, every other has its draft to go on from.
        peers.gather(());
        self.folder.publish().unwrap_or_else(|cause| self.folder.fail(cause));
        for old in std::mem::replace(&mut state.tapes, tapes) {
            old.is_published.store(state.tapes.binary_search_by_key(&old.number, |it| it.number).is_ok(), Relaxed);
        }
        (state.is_changed, state.saved) = (false, Instant::now());
        state.published = state.contents.stamp.number;
        state.published
    }

    fn snapshot(&self, name: &str) -> Option<Snapshot> {
        lock(&self.state).contents.searches.get(name).cloned()
    }

    fn record(&self, name: &str, snapshot: Snapshot) {
        let mut state = lock(&self.state);
        state.contents.searches.insert(name.to_owned(), snapshot);
        state.is_changed = true;
    }
}
