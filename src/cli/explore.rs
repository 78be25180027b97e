//! `plancheck explore`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use plancheck::outcome::Extent;
use plancheck::{NetJob, NetReport};

use super::flags::{COST, Format, Threads};
use super::overnight::Overnight;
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

    #[command(flatten)]
    overnight: Overnight,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    Auto,
    Graph,
}

impl Explore {
    pub fn run(self) -> Exit {
        let job = NetJob::file(&self.net).threads(self.threads.count()).most_states(self.overnight.max_states);
        self.overnight.run(|resources, observe| job.resources(resources).run_observed(observe), |it| self.deliver(&it))
    }

    fn deliver(&self, report: &NetReport) -> Exit {
        let (exit, limit) = match &report.exploration.extent {
            Extent::Bounded { .. } | Extent::Unbounded { .. } => (Exit::Success, None),
            Extent::Unknown(limit) => (Exit::Inconclusive, Some(&limit[..])),
        };
        if !self.overnight.is_first_host() {
            return output::limit(limit, exit);
        }
        output::remarks(report.diagnostics().coloured());
        match self.format {
            Format::Text => output::results(report.text().coloured(), exit),
            Format::Json => output::results(&report.json(), exit),
        }
    }
}
