//! Long runs: a search gives one answer on disk, among hosts, and however often it is stopped or killed.

#[cfg(target_os = "linux")]
mod checkpoints;
#[cfg(target_os = "linux")]
mod cluster;
#[cfg(target_os = "linux")]
mod command;
#[cfg(target_os = "linux")]
mod limits;
mod random;
mod ways;

#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../oracle/designs/mod.rs"]
mod designs;
#[path = "../reductions/forks.rs"]
mod forks;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../explore/nets.rs"]
mod nets;
