//! A parallel model checker for multi-agent designs.

pub mod conformance;
pub mod engine;
pub mod generate;
pub mod job;
pub mod model;
pub mod monitor;
pub mod outcome;
pub mod read;
pub mod source;
pub mod system;
pub mod write;
