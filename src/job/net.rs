//! The job of exploring a Petri net, and what came of it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::schedule::{News, watch};
use super::{Update, pool};
use crate::engine::Progress;
use crate::explore::explore;
use crate::model::PetriNet;
use crate::outcome::Exploration;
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
}

#[derive(Clone, Debug)]
enum Origin {
    File(PathBuf),
    Text { path: String, text: String },
}

impl NetJob {
    /// Explores the net in a PNML file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { origin: Origin::File(path.into()), threads: None }
    }

    /// Explores PNML in memory. Messages call the text by `path`.
    pub fn text(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self { origin: Origin::Text { path: path.into(), text: text.into() }, threads: None }
    }

    /// Uses so many threads. The default, which 0 restores, is one for each core. No answer depends on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: NonZeroUsize::new(threads), ..self }
    }

    /// Reads the net and visits its markings.
    ///
    /// # Errors
    ///
    /// If the file holds no place/transition net, or if the threads cannot be started.
    pub fn run(&self) -> Result<NetReport, BadInput> {
        self.run_observed(|_| {})
    }

    /// As [`NetJob::run`], and tells `observe` how the work goes. It is called on this thread, and no search waits for it.
    pub fn run_observed(&self, mut observe: impl FnMut(Update<'_>)) -> Result<NetReport, BadInput> {
        let started = Instant::now();
        // The threads come up while the file is read.
        let pool = pool::start(self.threads)?;
        let NetInput { sources, net, notes } = match &self.origin {
            Origin::File(path) => read::net(path),
            Origin::Text { path, text } => read::net_text(path, text),
        }?;
        let search = |progress: &Progress, sender: &Sender<Exploration>| {
            sender.send(explore(&net, progress)).expect("the receiver outlives the search");
        };
        let mut results = watch(&pool, 0, search, |news| {
            if let News::Progress(status) = news {
                observe(Update::Progress(status));
            }
        });
        let exploration = results.pop().expect("the search sends its result");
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
