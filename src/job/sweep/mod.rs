//! Experiments: a [`Sweep`] does what `plancheck sweep` does, and gives a [`SweepReport`].
//!
//! ```no_run
//! use plancheck::generate::{Family, Recipe};
//! use plancheck::job::sweep::{Grid, Sweep};
//!
//! let grid = Grid::default()
//!     .files(["datasets/ats.mas"])
//!     .generated((1..=8).map(|depth| Recipe::new(Family::Pipeline, 4, depth)))
//!     .reductions(["none", "all"])
//!     .threads([1, 2]);
//! let report = Sweep::new("target/release/plancheck", grid, "results").repeats(5).run()?;
//! assert!(report.disagreements.is_empty());
//! println!("{}", report.table());
//! # Ok::<(), plancheck::job::sweep::SweepError>(())
//! ```

mod agreement;
mod error;
mod findings;
mod grid;
mod input;
mod journal;
mod machine;
mod memory;
mod process;
mod report;
mod runner;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

pub use error::SweepError;
pub use grid::{Grid, MAX_POINTS};
pub use memory::peak_memory_line;
pub use process::SWEPT_VARIABLE;
pub use report::SweepReport;

use crate::outcome::sweep::{Point, Row};
use crate::source::Diagnostic;

/// A grid to measure, the program that runs its points, and the folder for the results.
#[derive(Clone, Debug)]
#[must_use = "a sweep does nothing until it is run"]
pub struct Sweep {
    program: PathBuf,
    grid: Grid,
    folder: PathBuf,
    repeats: NonZeroU32,
    time_limit: Duration,
    command_line: Vec<String>,
}

/// News from a running sweep.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum SweepUpdate<'a> {
    /// Something about the rows that were already in the folder.
    Note(&'a Diagnostic),
    /// A process is about to start.
    Starting {
        /// What it runs.
        point: &'a Point,
        /// The point's place in the grid, from 1.
        position: usize,
        /// The number of points in the grid.
        points: usize,
    },
    /// That process has ended, and its row is on the disk.
    Written(&'a Row),
}

impl Sweep {
    /// How often each point runs, unless another number is given.
    pub const DEFAULT_REPEATS: NonZeroU32 = NonZeroU32::new(3).unwrap();

    /// How long one process may take, unless another limit is given.
    pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(600);

    /// Runs each point of `grid` with `program`, which is a `plancheck` executable, and keeps the rows in `folder`.
    pub fn new(program: impl Into<PathBuf>, grid: Grid, folder: impl Into<PathBuf>) -> Self {
        let (repeats, time_limit) = (Self::DEFAULT_REPEATS, Self::DEFAULT_TIME_LIMIT);
        Self { program: program.into(), grid, folder: folder.into(), repeats, time_limit, command_line: Vec::new() }
    }

    /// Runs each point so many times, or until a run gives no report. 0 restores the default.
    pub fn repeats(self, repeats: u32) -> Self {
        Self { repeats: NonZeroU32::new(repeats).unwrap_or(Self::DEFAULT_REPEATS), ..self }
    }

    /// Kills a process that takes longer. A point that timed out under a shorter limit is tried again.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Records in each row the command line that asked for the sweep.
    pub fn command_line(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { command_line: words.into_iter().map(Into::into).collect(), ..self }
    }

    /// Runs whatever the folder has no row for yet, one process at a time, and then draws the plots.
    ///
    /// # Errors
    ///
    /// If the grid is empty or too large, if an input cannot be read or has changed since rows were measured on it, if
    /// the program cannot be started, or if the folder is in use, damaged or not writable. A point that fails is a row.
    pub fn run(&self) -> Result<SweepReport, SweepError> {
        self.run_observed(|_| {})
    }

    /// As [`Sweep::run`], and tells `observe` how the work goes. It is never called while a process is being timed.
    pub fn run_observed(&self, observe: impl FnMut(SweepUpdate<'_>)) -> Result<SweepReport, SweepError> {
        runner::run(self, observe)
    }
}
