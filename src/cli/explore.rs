//! `plancheck explore`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use plancheck::outcome::Extent;
use plancheck::{BadInput, NetJob, NetReport};

use super::flags::{COST, Format, Threads};
use super::progress::Progress;
use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck explore net.pnml                       count its markings, and find a shortest run to a deadlock
  plancheck explore net.pnml --format json         give the results to a script";

const EXIT_HELP: &str = "\
Exit status:
  0    the search finished, with or without a deadlock, or proved the net unbounded
  2    bad usage, bad input, or output that cannot be written
  3    a limit cut the search short
  130  interrupted";

/// Visit every reachable marking of a Petri net
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP)]
pub struct Explore {
    /// A place/transition net in PNML
    #[arg(value_name = "NET.pnml")]
    net: PathBuf,

    /// The form of the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    threads: Threads,

    /// How to search; `auto` picks `graph`, which visits every marking
    #[arg(long, value_enum, default_value_t = Engine::Auto, help_heading = COST)]
    engine: Engine,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    Auto,
    Graph,
}

impl Explore {
    pub fn run(self) -> Exit {
        let report = match self.report() {
            Ok(report) => report,
            Err(bad) => return output::errors(&bad.sources, &bad.errors),
        };
        let exit = match report.exploration.extent {
            Extent::Bounded { .. } | Extent::Unbounded { .. } => Exit::Success,
            Extent::Unknown(_) => Exit::Inconclusive,
        };
        output::remarks(report.diagnostics().coloured());
        match self.format {
            Format::Text => output::results(report.text().coloured(), exit),
            Format::Json => output::results(&report.json(), exit),
        }
    }

    fn report(&self) -> Result<NetReport, BadInput> {
        let mut progress = Progress::default();
        NetJob::file(&self.net).threads(self.threads.count()).run_observed(|update| progress.update(update))
    }
}
