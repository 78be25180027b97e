//! The flags for purposes, and for the members that are programs.

use std::time::Duration;

use clap::{Args, value_parser};
use plancheck::Settings;

use super::limits::duration;

const HEADING: &str = "Purposes";

#[derive(Args)]
pub struct Programs {
    /// Start the programs that the members of an environment run; give it only for files that you trust
    #[arg(long, help_heading = HEADING)]
    allow_exec: bool,

    /// The time that a program has for each reply [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = HEADING)]
    agent_timeout: Option<Duration>,
}

#[derive(Args)]
pub struct Purposes {
    #[command(flatten)]
    programs: Programs,

    /// Cut the runs of a purpose after N events [default: 1000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = HEADING)]
    depth: Option<u32>,

    /// The seed that programs are given [default: 0]
    #[arg(long, value_name = "S", help_heading = HEADING)]
    seed: Option<u64>,
}

impl Programs {
    pub fn apply(&self, mut settings: Settings) -> Settings {
        (settings.allow_exec, settings.agent_timeout) = (self.allow_exec, self.agent_timeout);
        settings
    }
}

impl Purposes {
    pub fn apply(&self, mut settings: Settings) -> Settings {
        (settings.depth, settings.seed) = (self.depth, self.seed);
        self.programs.apply(settings)
    }

    /// Whether any of the flags is given.
    pub fn are_given(&self) -> bool {
        let Programs { allow_exec, agent_timeout } = self.programs;
        allow_exec || agent_timeout.is_some() || self.depth.is_some() || self.seed.is_some()
    }
}
