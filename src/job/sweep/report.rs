//! What came of a sweep.

use std::path::PathBuf;

use crate::outcome::sweep::Measured;
use crate::write;

/// The points of a sweep with their rows, those of earlier attempts included.
#[derive(Debug)]
#[non_exhaustive]
pub struct SweepReport {
    /// In the order of the grid.
    pub points: Vec<Measured>,
    /// One sentence for each answer that contradicts an earlier one on the same input.
    pub disagreements: Vec<String>,
    /// The files of rows, and the plots.
    pub files: Vec<PathBuf>,
}

impl SweepReport {
    /// A line for each point, and then what went wrong, for a person to read.
    pub fn table(&self) -> String {
        write::sweep::table(&self.points, &self.disagreements)
    }
}
