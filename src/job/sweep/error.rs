//! Why a sweep stops before its end.

use std::path::Path;
use std::{fmt, io};

use crate::source::Diagnostic;

/// Why a sweep did not finish. The rows that it wrote until then are kept.
#[derive(Debug)]
#[non_exhaustive]
pub enum SweepError {
    /// It cannot start or go on, for this reason.
    Stopped(Diagnostic),
    /// Ctrl-C reached the process of a point, which therefore has no row.
    Interrupted,
}

impl SweepError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self::Stopped(Diagnostic::new(message))
    }

    pub(super) fn with_help(message: impl Into<String>, help: &str) -> Self {
        Self::Stopped(Diagnostic::new(message).help(help.to_owned()))
    }

    /// For `map_err`: a failure to `verb` the file at `path`.
    pub(super) fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Self + Copy + 'a {
        move |cause| Self::new(format!("cannot {verb} {}: {cause}", path.display()))
    }
}

impl fmt::Display for SweepError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SweepError::Stopped(reason) => f.write_str(&reason.message),
            SweepError::Interrupted => f.write_str("interrupted"),
        }
    }
}

impl std::error::Error for SweepError {}
