//! The flags for memory, time and progress, which every command that searches takes.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use plancheck::job::Update;
use plancheck::{BadInput, Resources};

use super::progress::{Progress, Style};
use super::{Exit, output};

pub const LIMITS: &str = "Limits and long runs";
/// The program itself takes most of that.
const LEAST_MEMORY: u64 = 16 << 20;

#[derive(Args)]
pub struct Limits {
    /// Keep the whole process within this, such as `64MiB` or `8G`, and go on from disk past it [default: 70% of the memory]
    #[arg(long, value_name = "SIZE", value_parser = memory, help_heading = LIMITS)]
    memory: Option<u64>,

    /// The folder for states that do not fit [default: a temporary one on disk]
    #[arg(long, value_name = "DIR", help_heading = LIMITS)]
    spill: Option<PathBuf>,

    /// Stop after this time, such as `90s` or `8h`
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = LIMITS)]
    timeout: Option<Duration>,

    /// How to show progress on standard error
    #[arg(long, value_enum, value_name = "STYLE", default_value_t = Style::Auto, help_heading = LIMITS)]
    progress: Style,
}

impl Limits {
    pub fn resources(&self) -> Resources {
        let mut resources = Resources::default();
        (resources.memory, resources.spill, resources.timeout) = (self.memory, self.spill.clone(), self.timeout);
        resources
    }

    /// Runs a job within these limits, and shows its progress. If it has no report, this says why.
    pub fn run<Report>(
        &self,
        job: impl FnOnce(Resources, &mut dyn FnMut(Update)) -> Result<Report, BadInput>,
    ) -> Result<Report, Exit> {
        self.run_with(self.resources(), job)
    }

    /// The same, with more than these flags give.
    pub fn run_with<Report>(
        &self,
        resources: Resources,
        job: impl FnOnce(Resources, &mut dyn FnMut(Update)) -> Result<Report, BadInput>,
    ) -> Result<Report, Exit> {
        let (began, mut progress) = (Instant::now(), Progress::new(self.progress));
        let result = job(resources.clone(), &mut |update| progress.update(update));
        drop(progress);
        result.map_err(|bad| {
            let exit = output::errors(&bad.sources, &bad.errors);
            let is_about_input = bad.errors.iter().any(|error| error.span().is_some());
            if resources.has_run_out(began) && !is_about_input { Exit::Inconclusive } else { exit }
        })
    }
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
