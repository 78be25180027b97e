//! The parallel search.

mod progress;

pub use progress::Progress;
