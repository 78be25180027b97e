//! `plancheck stats`

use clap::Args;
use plancheck::conformance::DEFAULT_MOST_STATES;
use plancheck::job::StatsReport;
use plancheck::{Job, Reductions, Settings, write};

use super::design::{Design, for_plans_alone};
use super::flags::{Format, Threads};
use super::limits::Limits;
use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck stats design.mas                                  each check, before and after each reduction
  plancheck stats design.mas --reduce fuse --format json      what one reduction does alone, for a script
  plancheck stats a.mas b.mas --table --reduce plans,events   depth and forking plans of several designs";

const EXIT_HELP: &str = "\
Exit status:
  0    the figures are printed, whether the checks pass or fail, and even if some are unknown
  2    bad usage, bad input, or output that cannot be written
  3    a limit on time or memory left some checks out
  130  interrupted";

/// Measure a design's checks before and after each reduction
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP, mut_args = for_plans_alone)]
pub struct Stats {
    #[command(flatten)]
    design: Design,

    /// The reductions to measure, each on top of those before it: `all`, `none`, or a list as for `check`
    #[arg(long, value_name = "LIST", default_value_t)]
    reduce: Reductions,

    /// Leave out a figure whose search would pass this many states
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MOST_STATES)]
    max_states: u64,

    /// Take each FILE as a design of its own, and print one line for each check: how far depth and forking plans fall
    #[arg(long, conflicts_with_all = ["format", "max_states", "bound", "no_prune", "spill", "timeout"])]
    table: bool,

    /// The form of the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    limits: Limits,
}

impl Stats {
    pub fn run(self) -> Exit {
        if self.table { self.print_table() } else { self.print_rows() }.unwrap_or_else(|exit| exit)
    }

    fn print_rows(&self) -> Result<Exit, Exit> {
        let report = self.measure(self.design.job(self.settings()), self.max_states)?;
        let exit = exit([&report]);
        Ok(match self.format {
            Format::Text => output::results(report.text().coloured(), exit),
            Format::Json => output::results(&report.json(), exit),
        })
    }

    fn print_table(&self) -> Result<Exit, Exit> {
        // The table has only figures of the plan graph, which need no search.
        let reports = self.design.jobs_apart(self.settings()).map(|(name, job)| Ok((name, self.measure(job, 0)?)));
        let reports = reports.collect::<Result<Vec<_>, Exit>>()?;
        let table = write::reduction_table(reports.iter().map(|(name, report)| (&name[..], &report.checks[..])));
        Ok(output::results(table.coloured(), exit(reports.iter().map(|(_, report)| report))))
    }

    /// Prints the diagnostics, and gives the exit status if there is no report.
    fn measure(&self, job: Job, most_states: u64) -> Result<StatsReport, Exit> {
        let job = job.threads(self.threads.count());
        let report =
            self.limits.run(|resources, observe| job.resources(resources).stats_observed(most_states, observe))?;
        output::remarks(report.diagnostics().coloured());
        Ok(report)
    }

    fn settings(&self) -> Settings {
        let mut settings = self.design.settings();
        settings.reduce = self.reduce.clone();
        settings
    }
}

fn exit<'a>(reports: impl IntoIterator<Item = &'a StatsReport> + Clone) -> Exit {
    if reports.clone().into_iter().any(StatsReport::has_errors) {
        Exit::Error
    } else if reports.into_iter().any(|report| report.limit.is_some()) {
        Exit::Inconclusive
    } else {
        Exit::Success
    }
}
