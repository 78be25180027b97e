//! `plancheck check`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ValueEnum, value_parser};
use plancheck::{BadInput, Engine, Job, Loops, Report, Settings};

use super::flags::{COST, Format, Threads};
use super::progress::Progress;
use super::{Exit, HELP_TEMPLATE, exit, output};

const EXAMPLES: &str = "\
Examples:
  plancheck check design.mas                       check every protocol and scenario
  plancheck check protocols/ agents.mas            files and folders make one design
  plancheck check shop.pd --only Checkout          check one of them
  plancheck check design.mas --format json         give the results to a script";

/// Check a design against its protocols and scenarios
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = exit::HELP)]
pub struct Check {
    /// The design: .mas, AUML and Prometheus .pd files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Check only this protocol or scenario; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,

    /// Open every run with these triggers, each `Trigger` or `Agent.Trigger` [default: worked out]
    #[arg(long, value_name = "EVENT,...", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    from: Vec<String>,

    /// Take loops as written, or run each of them once
    #[arg(long, value_enum, default_value_t = LoopsFlag::Exact)]
    loops: LoopsFlag,

    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help = bound_help())]
    bound: Option<u32>,

    /// Follow a run past its first deviation, and count every way in which it can end
    #[arg(long)]
    no_prune: bool,

    /// The form of the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    threads: Threads,

    /// How to search; `auto` picks `graph`, which explores every state, while `stream` walks every run
    #[arg(long, value_enum, default_value_t = EngineFlag::Auto, help_heading = COST)]
    engine: EngineFlag,

    /// Whether to shrink the design before the search
    #[arg(long, value_enum, default_value_t = Reduce::All, help_heading = COST)]
    reduce: Reduce,
}

fn bound_help() -> String {
    let default = Settings::DEFAULT_BOUND;
    format!("Where work can grow without end, allow this many live copies of it [default: {default}]")
}

#[derive(Clone, Copy, ValueEnum)]
enum LoopsFlag {
    Exact,
    Once,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineFlag {
    Auto,
    Graph,
    Stream,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Reduce {
    All,
    None,
}

impl Check {
    pub fn run(self) -> Exit {
        let report = match self.report() {
            Ok(report) => report,
            Err(bad) => return output::errors(&bad.sources, &bad.errors),
        };
        output::remarks(report.diagnostics().coloured());
        match self.format {
            Format::Text => output::results(report.text().coloured(), report.verdict().into()),
            Format::Json => output::results(&report.json(), report.verdict().into()),
        }
    }

    fn report(&self) -> Result<Report, BadInput> {
        let job = Job::files(&self.files).settings(self.settings()).threads(self.threads.count());
        let mut progress = Progress::default();
        self.only.iter().fold(job, Job::only).run_observed(|update| progress.update(update))
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.from.clone_from(&self.from);
        settings.loops = match self.loops {
            LoopsFlag::Exact => Loops::Exact,
            LoopsFlag::Once => Loops::Once,
        };
        settings.bound = self.bound;
        settings.prune = !self.no_prune;
        settings.reduce = self.reduce == Reduce::All;
        settings.engine = match self.engine {
            EngineFlag::Auto | EngineFlag::Graph => Engine::Graph,
            EngineFlag::Stream => Engine::Stream,
        };
        settings
    }
}
