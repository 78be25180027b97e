//! The main check: do a design's plans follow a protocol or a scenario?

mod settings;

pub use settings::{Loops, Settings};
