//! The job of exploring a Petri net, and what came of it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::listen::{read_within, supervise, updates};
use super::resources::input_terms;
use super::schedule::limit;
use super::{Resources, Update, pool};
use crate::engine::{Halt, Supervisor};
use crate::explore::explore;
use crate::model::PetriNet;
use crate::outcome::{Exploration, Extent};
use crate::read::{self, BadInput, NetInput};
use crate::source::{Diagnostic, Sources};
use crate::write::{self, Severity, Text};

/// A net to explore, and how.
///
/// ```
/// use plancheck::NetJob;
/// use plancheck::outcome::Extent;
///
/// let report = NetJob::file("datasets/philosophers-3.pnml").threads(2).run()?;
/// let Extent::Bounded { states, deadlock: Some(run), .. } = &report.exploration.extent else { panic!() };
/// assert_eq!(*states, 27);
/// assert!(run.iter().all(|&transition| report.net.transitions[transition].name.starts_with("take_")));
///
/// println!("{}", report.text());
/// # Ok::<(), plancheck::BadInput>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a job does nothing until it is run"]
pub struct NetJob {
    origin: Origin,
    threads: Option<NonZeroUsize>,
    most_states: Option<u64>,
    resources: Resources,
}

#[derive(Clone, Debug)]
enum Origin {
    File(PathBuf),
    Text { path: String, text: String },
}

impl NetJob {
    /// Explores the net in a PNML file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Origin::File(path.into()))
    }

    /// Explores PNML in memory. Messages call the text by `path`.
    pub fn text(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self::new(Origin::Text { path: path.into(), text: text.into() })
    }

    fn new(origin: Origin) -> Self {
        Self { origin, threads: None, most_states: None, resources: Resources::default() }
    }

    /// Gives up on a net that has more markings than this.
    pub fn most_states(self, most_states: impl Into<Option<u64>>) -> Self {
        Self { most_states: most_states.into(), ..self }
    }

    /// Replaces the default memory, time, folders and hosts.
    pub fn resources(self, resources: Resources) -> Self {
        Self { resources, ..self }
    }

    /// Uses so many threads. The default, which 0 restores, is one for each core. No answer depends on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: NonZeroUsize::new(threads), ..self }
    }

    /// Reads the net and visits its markings.
    ///
    /// # Errors
    ///
    /// If the file holds no place/transition net, or if the threads, folders or hosts cannot be had. Also if the time
    /// runs out while the file is read.
    pub fn run(&self) -> Result<NetReport, BadInput> {
        self.run_observed(|_| {})
    }

    /// As [`NetJob::run`], and tells `observe` how the work goes. It is called on this thread, and no search waits for it.
    pub fn run_observed(&self, observe: impl FnMut(Update<'_>)) -> Result<NetReport, BadInput> {
        let started = Instant::now();
        let (limits, origin, most_states) = (self.resources.limits(started), self.origin.clone(), self.most_states);
        let pool = pool::start_within(self.threads, limits.budget())?;
        let read = move || match &origin {
            Origin::File(path) => read::net(path),
            Origin::Text { path, text } => read::net_text(path, text),
        };
        let NetInput { sources, net, mut notes } = read_within((&pool, limits), read)?;
        let supervisor = match self.resources.supervisor(started, most_states, || input_terms("explore", &sources)) {
            Ok(supervisor) => supervisor,
            Err(error) => return Err(BadInput { sources, errors: vec![error] }),
        };
        let net = Arc::new(net);
        let shared = net.clone();
        let search = move |supervisor: &Supervisor, sender: &Sender<_>| {
            // Nobody listens to work that has been left behind.
            let _ = sender.send((explore(&shared, most_states, supervisor), supervisor.conclude().err()));
        };
        let (mut results, unheeded) = supervise((&pool, supervisor), 0, search, updates(observe));
        let cut_short = |halt: Halt| Exploration {
            extent: Extent::cut_short(&halt, halt.remedy()),
            early_deadlock: None,
            elapsed: started.elapsed(),
        };
        let exploration = match results.pop() {
            Some((_, Some(lost @ Halt::Cluster(_)))) => cut_short(lost),
            Some((exploration, failure)) => {
                notes.extend(failure.as_ref().map(limit));
                exploration
            }
            None => cut_short(unheeded.expect("only a halt keeps the result away")),
        };
        let net = Arc::unwrap_or_clone(net);
        Ok(NetReport { sources, notes, net, exploration, elapsed: started.elapsed() })
    }
}

/// A net, and what its exploration found.
#[derive(Debug)]
#[non_exhaustive]
pub struct NetReport {
    /// The text that the notes point into.
    pub sources: Sources,
    /// What the reader assumed or skipped.
    pub notes: Vec<Diagnostic>,
    /// The net, which has the names for the positions in the exploration.
    pub net: PetriNet,
    /// What the search found.
    pub exploration: Exploration,
    /// The time on the clock, reading included.
    pub elapsed: Duration,
}

impl NetReport {
    /// The results for a person to read.
    pub fn text(&self) -> Text {
        write::net_text(&self.net, &self.exploration.extent, self.elapsed)
            .followed_by(&write::early_deadlock_text(&self.net, self.exploration.early_deadlock.as_deref()))
    }

    /// The results for a program to read.
    pub fn json(&self) -> String {
        write::net_json(&self.sources, &self.net, &self.exploration, &self.notes)
    }

    /// What the command puts on standard error: the reader's notes.
    pub fn diagnostics(&self) -> Text {
        write::diagnostics(&self.sources, self.notes.iter().map(|note| (Severity::Note, note)))
    }
}
