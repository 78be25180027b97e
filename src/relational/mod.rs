//! Relational models in a subset of Alloy.

pub mod problem;
pub mod solve;
