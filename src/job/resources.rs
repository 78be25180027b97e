//! What a job may use, and what keeps it from losing its work.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use twox_hash::XxHash3_128;

use crate::engine::cluster::{Cluster, Hosts};
use crate::engine::{Budget, Supervisor, Term};
use crate::source::{Diagnostic, Sources};

/// The memory, time, disk and hosts of a job. They change whether it finishes, and never what it finds.
///
/// ```
/// use std::time::Duration;
///
/// use plancheck::{Job, Resources, Verdict};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let mut resources = Resources::default();
/// resources.memory = Some(2 << 30);
/// resources.timeout = Some(Duration::from_secs(8 * 3600));
/// resources.checkpoint = Some(folder.path().join("ats"));
/// let report = Job::files(["datasets/ats.mas"]).resources(resources).run()?;
/// assert_eq!(report.verdict(), Verdict::Pass);
/// # Ok::<(), plancheck::BadInput>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resources {
    /// The bytes that the whole process may keep in memory. With none, it is 70% of the machine's memory, or of the
    /// limit of the process's control group if that is less.
    pub memory: Option<u64>,
    /// Where states go that do not fit, unless there are checkpoints. With none, it is a temporary folder on disk.
    pub spill: Option<PathBuf>,
    /// The folder for checkpoints. A job goes on from the one that it finds there.
    pub checkpoint: Option<PathBuf>,
    /// The time from the end of one checkpoint to the next.
    pub checkpoint_every: Duration,
    /// The time that the job has, reading included.
    pub timeout: Option<Duration>,
    /// Set this, from any thread or a signal handler, to end the job as a time limit would.
    pub interrupt: Arc<AtomicBool>,
    /// The processes that share the job. Each must run the same one.
    pub hosts: Option<Hosts>,
}

impl Default for Resources {
    fn default() -> Self {
        Self {
            memory: None,
            spill: None,
            checkpoint: None,
            checkpoint_every: Self::CHECKPOINT_EVERY,
            timeout: None,
            interrupt: Arc::default(),
            hosts: None,
        }
    }
}

impl Resources {
    /// The default of [`Resources::checkpoint_every`].
    pub const CHECKPOINT_EVERY: Duration = Duration::from_secs(600);

    /// Keeps to the limits of a job that `began` then, and does nothing else.
    pub(super) fn limits(&self, began: Instant) -> Supervisor {
        let bytes = self.memory.map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
        let budget = bytes.map_or_else(Budget::of_this_machine, Budget::of);
        Supervisor::within(budget, self.spill.clone()).until(self.interrupt.clone(), began, self.timeout)
    }

    /// The same, once the folder for states is known to take them.
    pub(super) fn limits_of_a_search(&self, began: Instant) -> Result<Supervisor, Diagnostic> {
        if let Some(folder) = &self.spill {
            let tried = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
            tried.map_err(|cause| Diagnostic::new(format!("cannot spill to {}: {cause}", folder.display())))?;
        }
        Ok(self.limits(began))
    }

    /// Meets the other hosts and opens the folders. `work` says what the job is, and is asked only if that matters.
    pub(super) fn supervisor(
        &self,
        began: Instant,
        most_states: Option<u64>,
        work: impl FnOnce() -> Vec<Term>,
    ) -> Result<Supervisor, Diagnostic> {
        let mut supervisor = self.limits_of_a_search(began)?;
        let work = if self.hosts.is_some() || self.checkpoint.is_some() { work() } else { Vec::new() };
        if let Some(hosts) = &self.hosts {
            let mut terms = vec![("version", env!("CARGO_PKG_VERSION").to_owned())];
            terms.extend(work.iter().cloned());
            terms.push(("`--max-states`", format!("{most_states:?}")));
            terms.push(("use of `--checkpoint`", self.checkpoint.is_some().to_string()));
            let joined = Cluster::join(hosts, &terms, &|| self.has_run_out(began));
            supervisor = supervisor.among(joined.map_err(|lost| Diagnostic::new(lost.message))?);
        }
        let Some(folder) = &self.checkpoint else { return Ok(supervisor) };
        supervisor.saving_to(folder, self.checkpoint_every, &work).map_err(|reason| {
            let afresh = "nothing there was changed; to start afresh, give `--checkpoint` another folder";
            let help = self.limits(began).reason_to_halt().map_or(Some(afresh), |halt| halt.remedy());
            Diagnostic::new(reason).help(help.map(str::to_owned))
        })
    }

    /// Whether a job that `began` then has been interrupted, or is out of time.
    pub fn has_run_out(&self, began: Instant) -> bool {
        self.interrupt.load(Relaxed) || self.timeout.is_some_and(|limit| began.elapsed() >= limit)
    }
}

/// The command, and a digest of the files' texts. Their paths do not count, so a job can move.
pub(super) fn input_terms(command: &str, sources: &Sources) -> Vec<Term> {
    let digests = Vec::from_iter(sources.texts().map(|text| XxHash3_128::oneshot(text.as_bytes()).to_le_bytes()));
    vec![("command", command.to_owned()), ("input", format!("{:032x}", XxHash3_128::oneshot(digests.as_flattened())))]
}
