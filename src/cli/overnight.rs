//! The flags for long runs, which `check` and `explore` share.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use plancheck::job::{Hosts, Update};
use plancheck::{BadInput, Resources};

use super::progress::{Progress, Style};
use super::{Exit, exit, output};

const LIMITS: &str = "Limits and long runs";
const KEY_VARIABLE: &str = "PLANCHECK_CLUSTER_KEY";
/// The program itself takes most of that.
const LEAST_MEMORY: u64 = 16 << 20;

#[derive(Args)]
pub struct Overnight {
    /// Keep the whole process within this, such as `64MiB` or `8G`, and go on from disk past it [default: 70% of the memory]
    #[arg(long, value_name = "SIZE", value_parser = memory, help_heading = LIMITS)]
    memory: Option<u64>,

    /// The folder for states that do not fit [default: the checkpoint's, or else a temporary one on disk]
    #[arg(long, value_name = "DIR", help_heading = LIMITS)]
    spill: Option<PathBuf>,

    /// Save the work in this folder, and go on from what is there
    #[arg(long, value_name = "DIR", help_heading = LIMITS)]
    checkpoint: Option<PathBuf>,

    /// The time between two checkpoints, such as `100ms` or `1h` [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = duration, requires = "checkpoint", help_heading = LIMITS)]
    checkpoint_every: Option<Duration>,

    /// Stop after this time, such as `90s` or `8h`
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = LIMITS)]
    timeout: Option<Duration>,

    /// Stop a search that has more than N states
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), help_heading = LIMITS)]
    pub max_states: Option<u64>,

    /// How to show progress on standard error
    #[arg(long, value_enum, value_name = "STYLE", default_value_t = Style::Auto, help_heading = LIMITS)]
    progress: Style,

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
        let (began, signals) = (Instant::now(), exit::Postponed::new());
        resources.interrupt = signals.flag();
        let mut progress = Progress::new(self.progress);
        let result = job(resources.clone(), &mut |update| progress.update(update));
        drop(progress);
        let has_run_out = resources.has_run_out(began);
        let is_interrupted = signals.end();
        let exit = match result {
            Ok(report) => deliver(report),
            Err(bad) => {
                let exit = output::errors(&bad.sources, &bad.errors);
                let is_about_input = bad.errors.iter().any(|error| error.span().is_some());
                if has_run_out && !is_about_input { Exit::Inconclusive } else { exit }
            }
        };
        if is_interrupted { Exit::Interrupted } else { exit }
    }

    fn resources(&self) -> Result<Resources, String> {
        let mut resources = Resources::default();
        (resources.memory, resources.timeout) = (self.memory, self.timeout);
        (resources.spill, resources.checkpoint) = (self.spill.clone(), self.checkpoint.clone());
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

fn memory(text: &str) -> Result<u64, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text);
    let bytes = bytes.map_err(|_| "it should be a size such as `64MiB` or `8G`")?;
    if bytes < LEAST_MEMORY { Err(format!("the least is {}MiB", LEAST_MEMORY >> 20)) } else { Ok(bytes) }
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = humantime::parse_duration(text).ok().filter(|duration| !duration.is_zero());
    duration.ok_or("it should be a time above zero with its unit, such as `100ms`, `10m` or `8h`")
}
