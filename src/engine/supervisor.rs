//! What the searches of one job share: its limits, its disk, its checkpoints and its peers.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checkpoint::{Journal, Term};
use super::cluster::Cluster;
use super::peers::{Peers, Pulse};
use super::shelf::Storage;
use super::{Budget, Halt, NoticeKind, Phase, Progress};

/// Watches over searches. The default sets no limit, and touches no file.
#[derive(Default)]
pub struct Supervisor {
    /// How far they have come.
    pub progress: Progress,
    pub(super) budget: Budget,
    pub(super) storage: Storage,
    pub(super) journal: Option<Journal>,
    cluster: Option<Cluster>,
    /// When the work began, and the time that it has.
    time: Option<(Instant, Duration)>,
    interrupt: Arc<AtomicBool>,
    /// What has ended all work.
    halted: OnceLock<Halt>,
}

impl Supervisor {
    /// Keeps within `budget`. What does not fit goes to nameless files in `spill`, or else in the system's folder.
    pub fn within(budget: Budget, spill: Option<PathBuf>) -> Self {
        Self { budget, storage: Storage::scratch(spill), ..Self::default() }
    }

    /// Halts once `interrupt` is set, or `time` has passed since `began`.
    pub fn until(self, interrupt: Arc<AtomicBool>, began: Instant, time: Option<Duration>) -> Self {
        Self { interrupt, time: time.map(|time| (began, time)), ..self }
    }

    /// Shares the large searches with the other hosts, which must all do the same work in the same order.
    pub fn among(self, cluster: Cluster) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    /// Keeps checkpoints in `folder`, and goes on from the one there. `terms` say which work it is of.
    ///
    /// # Errors
    ///
    /// A sentence that says why the folder cannot be used. Nothing in it has then been changed.
    pub fn saving_to(mut self, folder: &Path, every: Duration, terms: &[Term]) -> Result<Self, String> {
        let opened = Halt::catch(|| Journal::open(folder, every, terms, &self));
        let (journal, storage) =
            opened.unwrap_or_else(|halt| Err(halt.to_string())).inspect_err(|it| self.leave(it))?;
        if journal.has_checkpoint() {
            self.progress
                .announce(NoticeKind::Resumed, format!("going on from the checkpoint in {}", folder.display()));
        }
        (self.journal, self.storage) = (Some(journal), storage);
        Ok(self)
    }

    /// The limit on memory.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The bytes that the searches have on disk.
    pub fn disk(&self) -> u64 {
        self.storage.bytes_on_disk()
    }

    /// The bytes that this process has sent to other hosts.
    pub fn sent(&self) -> u64 {
        self.cluster.as_ref().map_or(0, Cluster::bytes_sent)
    }

    /// Whether a checkpoint or another host follows the work, which must then be done one search at a time.
    pub fn is_followed(&self) -> bool {
        self.journal.is_some() || self.cluster.is_some()
    }

    /// Whether the clock may end the work. In a cluster, another host's may.
    pub fn may_run_out_of_time(&self) -> bool {
        self.time.is_some() || self.cluster.is_some()
    }

    /// Whether a search may be on its way to a checkpoint.
    pub fn may_save(&self) -> bool {
        self.journal.is_some() && self.progress.position().phase != Phase::Preparing
    }

    /// What the user can do about `halt`.
    pub fn remedy(&self, halt: &Halt) -> Option<String> {
        let goes_on = self.journal.as_ref().is_some_and(Journal::has_checkpoint);
        let remedies = halt.remedy().into_iter().chain(goes_on.then_some("the work then goes on from its checkpoint"));
        let again = (goes_on && halt.remedy().is_none()).then_some("give the same command again");
        Some(Vec::from_iter(again.into_iter().chain(remedies)).join("; ")).filter(|remedy| !remedy.is_empty())
    }

    /// Why all work should end now, if it should.
    pub fn reason_to_halt(&self) -> Option<Halt> {
        let late = || self.time.filter(|(began, time)| began.elapsed() >= *time).map(|(_, time)| Halt::Time(time));
        let lost = || self.cluster.as_ref()?.lost().map(|lost| Halt::Cluster(lost.message));
        let interrupted = || self.interrupt.load(Relaxed).then_some(Halt::Interrupted);
        self.halted.get().cloned().or_else(interrupted).or_else(late).or_else(lost)
    }

    /// Ends all work at its next chance. It may be called from any thread.
    pub fn halt_all(&self, halt: Halt) {
        self.halted.get_or_init(|| halt);
    }

    /// Leaves the work that is under way, if all work should end.
    pub fn poll(&self) {
        if let Some(halt) = self.reason_to_halt() {
            halt.raise();
        }
    }

    /// Does `work`, unless a halt comes first. All that can raise a [`Halt`] must run inside this.
    ///
    /// # Errors
    ///
    /// The halt. Unless it was a limit that the next piece of work may keep, every later call gives it too.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T, Halt> {
        let result = Halt::catch(|| {
            self.poll();
            work()
        });
        match &result {
            Ok(_) | Err(Halt::States(_)) => {}
            Err(Halt::Memory(_)) if self.cluster.is_none() => {}
            Err(halt) => {
                self.halt_all(halt.clone());
                self.leave(&halt.to_string());
            }
        }
        result
    }

    /// The result of `work`, from the checkpoint if that has it. `name` tells it from all other work of the job.
    pub fn once<T: Serialize + DeserializeOwned>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        let Some(journal) = &self.journal else { return work() };
        let result = journal.once(name, work);
        if self.peers().gather(journal.is_due_after_result()).contains(&true) {
            self.publish();
        }
        result
    }

    /// [`Self::once`] under [`Self::guard`], for work that is part of no other. A saved result is given even after a halt.
    pub fn result_of<T: Serialize + DeserializeOwned>(&self, name: &str, work: impl FnOnce() -> T) -> Result<T, Halt> {
        let saved = self.journal.as_ref().and_then(|journal| journal.recall(name));
        saved.map_or_else(|| self.guard(|| self.once(name, work)), Ok)
    }

    /// Saves what is finished, and waits for the other hosts to finish too.
    ///
    /// # Errors
    ///
    /// If the checkpoint cannot be written, or a host is lost.
    pub fn conclude(&self) -> Result<(), Halt> {
        match self.halted.get() {
            Some(Halt::Disk(_)) => Ok(()),
            Some(_) if self.cluster.is_some() => Ok(()),
            _ => Halt::catch(|| {
                let is_changed = self.journal.as_ref().is_some_and(Journal::is_changed);
                if self.peers().gather(is_changed).contains(&true) {
                    self.publish();
                }
            }),
        }
    }

    pub(super) fn peers(&self) -> Peers<'_> {
        Peers(self.cluster.as_ref())
    }

    /// What this host asks for.
    pub(super) fn pulse(&self, has_more: bool) -> Pulse {
        let is_due = self.journal.as_ref().is_some_and(Journal::is_due);
        Pulse { has_more, is_spent: false, is_due, halt: self.reason_to_halt() }
    }

    /// Makes what the journal holds the checkpoint, on every host.
    pub(super) fn publish(&self) {
        let Some(journal) = &self.journal else { return };
        let number = self.progress.while_saving(|| journal.publish(&self.storage, self.peers()));
        self.progress.announce(NoticeKind::Checkpoint, format!("checkpoint {number} is saved"));
    }

    fn leave(&self, reason: &str) {
        self.cluster.iter().for_each(|cluster| cluster.abandon(reason));
    }
}
