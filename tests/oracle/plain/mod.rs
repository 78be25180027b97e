//! What the plain interpreters of systems and of processes share: values, graphs of states, and the judges of those.

pub mod claims;
pub mod graph;
mod ltl;
pub mod trial;
pub mod values;
