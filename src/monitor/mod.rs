//! References as automata over labels.
//!
//! A [`Monitor`] keeps one position for each thread of its [`Pattern`], so a wide `par` is a product of small automata
//! whose states are made only as they are met. A [`PackedMonitor`] takes the common steps by one table look-up.

mod ahead;
mod concurrency;
mod graph;
mod packed;
mod pattern;
pub mod property;
mod step;
mod structure;
#[cfg(test)]
mod tests;

pub use ahead::OuterPar;
pub use concurrency::Concurrency;
pub use graph::Monitor;
pub use packed::PackedMonitor;
pub use pattern::Pattern;
pub use step::{Outlook, Position};
