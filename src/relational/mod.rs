//! Relational models in a subset of Alloy.
//!
//! | part | its job |
//! |---|---|
//! | `solve/` | finds instances, by way of SAT |
//! | `evaluate/` | the value of a term in an instance |
//! | `command.rs` | from a `run` or a `check` to an outcome |
//! | `recorded.rs`, `omitted.rs` | judges a record by evaluation alone, and fills in the fields that it leaves out |
//! | `tell.rs` | instances, and what is wrong with them, in names and words |

mod command;
mod evaluate;
mod omitted;
mod recorded;
mod solve;
mod tell;

pub(crate) use command::Analyzer;
