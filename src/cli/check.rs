//! `plancheck check`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use plancheck::job::Update;
use plancheck::{Counting, Engine, Job, Reductions, Report, Resources, Settings};

use super::design::Design;
use super::flags::{COST, Fairness, Threads};
use super::overnight::Overnight;
use super::purposes::Purposes;
use super::reports::Reports;
use super::{Exit, HELP_TEMPLATE, exit, output, watch};

const EXAMPLES: &str = "\
Examples:
  plancheck check design.mas                       run every check that it declares
  plancheck check protocols/ agents.mas            files and folders make one design
  plancheck check shop.pd --only Checkout          check one of them
  plancheck check call.mas --set Bidders=5         check a system, with another value for a constant
  plancheck check design.mas --format json         give the results to a script
  plancheck check design.mas -o report.html        also write a web page that draws each fault
  plancheck check design.mas -o a.sarif -o a.xml   also write SARIF and JUnit reports, for CI";

/// Check a design's protocols, scenarios, systems, processes and properties
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = exit::HELP)]
pub struct Check {
    #[command(flatten)]
    design: Design,

    /// Stop each check at the first fault that it finds, and give no counts
    #[arg(long)]
    first_fault: bool,

    /// Make a kind of fault a warning, everywhere or for one check, token, plan or event; may be repeated
    #[arg(long, value_name = "KIND[:NAME]")]
    allow: Vec<String>,

    /// Make a kind of warning a fault, likewise
    #[arg(long, value_name = "KIND[:NAME]")]
    deny: Vec<String>,

    #[command(flatten)]
    fairness: Fairness,

    /// Find up to N instances of each command of an .als file [default: 1]
    #[arg(long, value_name = "N")]
    instances: Option<NonZeroUsize>,

    /// Evaluate an .als file's facts and assertions on the instance in this JSON file, such as a recorded run
    #[arg(long, value_name = "FILE")]
    recorded: Option<PathBuf>,

    #[command(flatten)]
    reports: Reports,

    /// Check again whenever a file of the design changes
    #[arg(long, conflicts_with_all = ["checkpoint", "hosts"])]
    watch: bool,

    /// Whether to count the runs once the verdict is known; `auto` gives up past 50,000,000 states. For a system or a
    /// process: whether to go on to every fault and its shortest run
    #[arg(long, value_enum, default_value_t = CountsFlag::Auto, value_name = "WHEN")]
    counts: CountsFlag,

    #[command(flatten)]
    threads: Threads,

    /// How to search; `graph` explores every state, `stream` walks every run, and `auto` may skip states
    #[arg(long, value_enum, default_value_t = EngineFlag::Auto, help_heading = COST)]
    engine: EngineFlag,

    /// The reductions to use: `all`, `none`, or a list of plans, events, slice, fuse, split, order and symmetry
    #[arg(long, value_name = "LIST", default_value_t, help_heading = COST)]
    reduce: Reductions,

    #[command(flatten)]
    purposes: Purposes,

    #[command(flatten)]
    overnight: Overnight,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineFlag {
    Auto,
    Graph,
    Stream,
}

#[derive(Clone, Copy, ValueEnum)]
enum CountsFlag {
    Auto,
    Always,
    Never,
}

impl Check {
    pub fn run(self) -> Exit {
        if self.first_fault && matches!(self.counts, CountsFlag::Always) {
            return output::error("`--first-fault` gives no counts, so it cannot go with `--counts always`".to_owned());
        }
        let job = self.design.job(self.settings()).threads(self.threads.count());
        let job = self.deny.iter().fold(self.allow.iter().fold(job, Job::allow), Job::deny);
        let job = self.recorded.iter().fold(job, Job::recorded);
        match self.reports.admit(&job) {
            Ok(()) if self.watch => watch::repeat(&job, || self.check(&job)),
            Ok(()) => self.check(&job),
            Err(exit) => exit,
        }
    }

    fn check(&self, job: &Job) -> Exit {
        let run = |resources: Resources, observe: &mut dyn FnMut(Update)| {
            let job = job.clone().resources(resources);
            job.run_observed(observe).map(|report| (job, report))
        };
        self.overnight.run(run, |(job, report)| self.deliver(&job, report))
    }

    fn deliver(&self, job: &Job, report: Report) -> Exit {
        if self.overnight.is_first_host() {
            return self.reports.deliver(job, report);
        }
        let limit = report.outcomes.iter().find_map(|outcome| outcome.limit.as_ref());
        output::limit(limit.map(|limit| &limit.message[..]), report.verdict().into())
    }

    fn settings(&self) -> Settings {
        let mut settings = self.purposes.apply(self.design.settings());
        settings.first_fault = self.first_fault;
        settings.instances = self.instances;
        settings.fair = self.fairness.fair;
        settings.most_states = self.overnight.max_states;
        settings.reduce = self.reduce.clone();
        settings.counting = match self.counts {
            CountsFlag::Auto => Counting::Auto,
            CountsFlag::Always => Counting::Always,
            CountsFlag::Never => Counting::Never,
        };
        settings.engine = match self.engine {
            EngineFlag::Auto => Engine::Auto,
            EngineFlag::Graph => Engine::Graph,
            EngineFlag::Stream => Engine::Stream,
        };
        settings
    }
}
