//! Long runs: one answer from disk, among hosts, and however often a search is stopped or killed.

mod checkpoints;
mod cluster;
mod command;
mod limits;

#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../../explore/nets.rs"]
mod nets;
#[path = "../../oracle/ports.rs"]
mod ports;
