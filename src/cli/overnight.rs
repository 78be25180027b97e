//! The flags for long runs, which `check`, `explore` and `seeds` share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, value_parser};
use plancheck::job::{Hosts, Update};
use plancheck::{BadInput, Resources};

use super::limits::{LIMITS, Limits, duration};
use super::{Exit, exit, output};

const KEY_VARIABLE: &str = "PLANCHECK_CLUSTER_KEY";

#[derive(Args)]
pub struct Overnight {
    #[command(flatten)]
    limits: Limits,

    /// Save the work in this folder, and go on from what is there
    #[arg(long, value_name = "DIR", conflicts_with = "spill", help_heading = LIMITS)]
    checkpoint: Option<PathBuf>,

    /// The time between two checkpoints, such as `100ms` or `1h` [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = duration, requires = "checkpoint", help_heading = LIMITS)]
    checkpoint_every: Option<Duration>,

    /// Stop a search that has more than N states
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), help_heading = LIMITS)]
    pub max_states: Option<u64>,

    /// Share the work among the hosts in FILE, one `host:port` a line; all need one key in PLANCHECK_CLUSTER_KEY
    #[arg(long, value_name = "FILE", requires = "host_index", help_heading = LIMITS)]
    hosts: Option<PathBuf>,

    /// Which of the hosts this is, from 0; host 0 gives the results
    #[arg(long, value_name = "I", requires = "hosts", help_heading = LIMITS)]
    host_index: Option<usize>,
}

impl Overnight {
    /// Whether this process gives the results.
    pub fn is_first_host(&self) -> bool {
        self.host_index.unwrap_or(0) == 0
    }

    /// Runs a job with these resources, shows its progress, and has `deliver` give its report. The first signal ends
    /// the job in good order.
    pub fn run<Report>(
        &self,
        job: impl FnOnce(Resources, &mut dyn FnMut(Update)) -> Result<Report, BadInput>,
        deliver: impl FnOnce(Report) -> Exit,
    ) -> Exit {
        let mut resources = match self.resources() {
            Ok(resources) => resources,
            Err(message) => return output::error(message),
        };
        let signals = exit::Postponed::new();
        resources.interrupt = signals.flag();
        let report = self.limits.run_with(resources, job);
        let is_interrupted = signals.end();
        let exit = report.map_or_else(|exit| exit, deliver);
        if is_interrupted { Exit::Interrupted } else { exit }
    }

    fn resources(&self) -> Result<Resources, String> {
        let mut resources = self.limits.resources();
        resources.checkpoint.clone_from(&self.checkpoint);
        resources.checkpoint_every = self.checkpoint_every.unwrap_or(resources.checkpoint_every);
        resources.hosts = self.hosts.as_deref().zip(self.host_index).map(|(file, it)| hosts(file, it)).transpose()?;
        Ok(resources)
    }
}

fn hosts(file: &Path, index: usize) -> Result<Hosts, String> {
    let key = std::env::var_os(KEY_VARIABLE).filter(|key| !key.is_empty());
    let key = key.ok_or_else(|| format!("`--hosts` needs a secret that all hosts share, in {KEY_VARIABLE}"))?;
    let bytes = std::fs::read(file).map_err(|cause| format!("cannot read {}: {cause}", file.display()))?;
    Hosts::parse(&encoding_rs::UTF_8.decode(&bytes).0, index, key.as_encoded_bytes()).map_err(|bad| {
        format!("{}{}: {}", file.display(), bad.line.map(|line| format!(":{line}")).unwrap_or_default(), bad.message)
    })
}
