//! The flags that several commands take.

use clap::{Args, ValueEnum, value_parser};

pub const COST: &str = "Options that change the cost, never an answer";

const MOST_THREADS: i64 = 1024;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct Fairness {
    /// Ask an `ltl` property only of the runs in which each task or instance that can always move does so
    #[arg(long)]
    pub fair: bool,
}

#[derive(Args)]
pub struct Threads {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_THREADS), help_heading = COST)]
    threads: Option<u16>,
}

impl Threads {
    /// As a job takes it, with 0 for the default.
    pub fn count(&self) -> usize {
        self.threads.map_or(0, usize::from)
    }
}
