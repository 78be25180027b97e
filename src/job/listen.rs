//! Runs work on a job's threads, while the caller's thread hears how it goes.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use crate::engine::{Budget, Halt, Leash, Notice, Phase, Position, Supervisor};
use crate::outcome::Outcome;
use crate::read::BadInput;
use crate::source::{Diagnostic, Sources};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Work that has not heeded a halt for so long is left behind. A checkpoint is waited for.
const PATIENCE: Duration = Duration::from_secs(1);
const PATIENCE_WITH_WORK_TO_SAVE: Duration = Duration::from_secs(20);

/// A search keeps within the budget by itself. Any other work is halted once the process is a quarter over it, and
/// over by this much.
const MEMORY_SLACK: usize = 16 << 20;

/// News from a running job.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Update<'a> {
    /// The work goes on. This comes about ten times a second, and never for shorter work.
    Progress(Status),
    /// Something has happened that should not wait for the end, such as a fault.
    Notice(&'a Notice),
    /// A check has ended. Checks may end in any order.
    Finished {
        /// What it found.
        outcome: &'a Outcome,
        /// The text that its spans point into.
        sources: &'a Sources,
    },
    /// The searches are over.
    Ended(Status),
}

/// How far a job has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The protocols, scenarios, systems, processes and properties to check. A net has none.
    pub references: usize,
    /// Those of them that are checked.
    pub finished: usize,
    /// The states that this process has expanded so far, over all passes of all searches.
    pub states: u64,
    /// The tokens that the stream engine has fed so far.
    pub tokens: u64,
    /// The time since checking began.
    pub elapsed: Duration,
    /// What the latest search is for.
    pub phase: Phase,
    /// The layers that it has finished.
    pub depth: u64,
    /// The states in those, on all hosts and before any checkpoint too.
    pub behind: u64,
    /// The states of the layer that it is in.
    pub queue: u64,
    /// Whether a checkpoint is being written.
    pub is_saving: bool,
    /// The part of `elapsed` that checkpoints have taken.
    pub time_saving: Duration,
    /// The bytes of this process that are in memory.
    pub memory: u64,
    /// The bytes that it has on disk.
    pub disk: u64,
    /// The bytes that it has sent to other hosts.
    pub sent: u64,
}

/// What a listener hears of the work.
pub(super) enum News<'a, T> {
    Update(Update<'a>),
    Result(&'a T),
}

/// A listener that passes on all but the results.
pub(super) fn updates<T>(mut observe: impl FnMut(Update<'_>)) -> impl FnMut(News<T>) {
    move |news| {
        if let News::Update(update) = news {
            observe(update);
        }
    }
}

/// As [`supervise`], for work that a halt ends as a whole. It gives the results up to then, and the limit.
pub(super) fn watch<T: Send + 'static>(
    limited: (&ThreadPool, Supervisor),
    references: usize,
    work: impl FnOnce(&Supervisor, &dyn Fn(T)) + Send + 'static,
    observe: impl FnMut(Update<'_>),
) -> (Vec<T>, Option<Diagnostic>) {
    let guarded = move |supervisor: &Supervisor, sender: &Sender<Result<T, Halt>>| {
        if let Err(halt) = supervisor.guard(|| work(supervisor, &|result| _ = sender.send(Ok(result)))) {
            _ = sender.send(Err(halt));
        }
    };
    let (results, unheeded) = supervise(limited, references, guarded, updates(observe));
    let halt = results.iter().find_map(|result| result.as_ref().err()).or(unheeded.as_ref());
    let limit = halt.map(super::schedule::limit);
    (results.into_iter().flatten().collect(), limit)
}

/// Runs `work` on so many `references` in `pool`, within the limits of `supervisor`, while this thread serves `hear`.
/// It gives the results that were sent, and the halt that the work has not heeded, if so. The work then goes on by
/// itself until it next looks at its supervisor or its [`Leash`].
pub(super) fn supervise<T: Send + 'static>(
    (pool, supervisor): (&ThreadPool, Supervisor),
    references: usize,
    work: impl FnOnce(&Supervisor, &Sender<T>) + Send + 'static,
    hear: impl FnMut(News<T>),
) -> (Vec<T>, Option<Halt>) {
    let (supervisor, (sender, receiver), (panics, panic)) = (Arc::new(supervisor), mpsc::channel(), mpsc::channel());
    let (shared, leash) = (supervisor.clone(), Leash::default());
    let held = leash.clone();
    pool.spawn_broadcast(move |_| leash.tie_this_thread());
    pool.spawn(move || {
        let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&shared, &sender)));
        // The listener leaves when the sender goes, and must then be the last to hold the folder of checkpoints.
        drop(shared);
        let _ = ended.map_err(|payload| panics.send(payload));
        drop(sender);
    });
    let (results, unheeded) = listen(&supervisor, &receiver, references, hear);
    if let Ok(payload) = panic.try_recv() {
        std::panic::resume_unwind(payload);
    }
    unheeded.iter().for_each(|halt| held.pull(halt.clone()));
    (results, unheeded)
}

fn listen<T>(
    supervisor: &Supervisor,
    receiver: &Receiver<T>,
    references: usize,
    mut hear: impl FnMut(News<T>),
) -> (Vec<T>, Option<Halt>) {
    let (started, progress) = (Instant::now(), &supervisor.progress);
    let (mut results, mut next_progress, mut last_heeded, mut was_over) =
        (Vec::new(), started + PROGRESS_INTERVAL, started, false);
    let status = |finished: usize| {
        let Position { phase, depth, behind, queue } = progress.position();
        let (states, tokens, is_saving) = (progress.states(), progress.tokens(), progress.is_saving());
        let (memory, disk, sent, elapsed) =
            (Budget::resident() as u64, supervisor.disk(), supervisor.sent(), started.elapsed());
        Status {
            references,
            finished,
            states,
            tokens,
            elapsed,
            phase,
            depth,
            behind,
            queue,
            is_saving,
            time_saving: progress.time_saving(),
            memory,
            disk,
            sent,
        }
    };
    loop {
        let received = receiver.recv_timeout(next_progress.saturating_duration_since(Instant::now()));
        progress.take_notices().iter().for_each(|notice| hear(News::Update(Update::Notice(notice))));
        match received {
            Ok(result) => {
                hear(News::Result(&result));
                results.push(result);
            }
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {}
        }
        if Instant::now() < next_progress {
            continue;
        }
        let (status, budget) = (status(results.len()), supervisor.budget().bytes());
        hear(News::Update(Update::Progress(status)));
        next_progress = Instant::now() + PROGRESS_INTERVAL;
        let is_over = (status.memory as usize).saturating_sub(budget) > MEMORY_SLACK.max(budget / 4);
        if std::mem::replace(&mut was_over, is_over) && is_over {
            supervisor.halt_all(Halt::Memory(budget));
        }
        match supervisor.reason_to_halt().filter(|_| !status.is_saving) {
            Some(halt)
                if last_heeded.elapsed()
                    > if supervisor.may_save() { PATIENCE_WITH_WORK_TO_SAVE } else { PATIENCE } =>
            {
                supervisor.halt_all(halt.clone());
                return (results, Some(halt));
            }
            Some(_) => {}
            None => last_heeded = Instant::now(),
        }
    }
    hear(News::Update(Update::Ended(status(results.len()))));
    (results, None)
}

/// Reads the input in `pool`, unless `limits` end the job first.
pub(super) fn read_within<T: Send + 'static>(
    (pool, limits): (&ThreadPool, Supervisor),
    read: impl FnOnce() -> Result<T, BadInput> + Send + 'static,
) -> Result<T, BadInput> {
    let (mut results, halt) = supervise((pool, limits), 0, |_, sender| _ = sender.send(read()), |_| {});
    results.pop().unwrap_or_else(|| {
        let halt = halt.expect("only a halt keeps the result away");
        let error = Diagnostic::new(format!("{halt} before the input was read")).help(halt.remedy().map(str::to_owned));
        Err(BadInput { sources: Sources::default(), errors: vec![error] })
    })
}
