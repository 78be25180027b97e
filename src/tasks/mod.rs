//! Agents as communicating state machines: can they get stuck talking to each other?

mod compile;
pub mod program;

pub use program::Program;
