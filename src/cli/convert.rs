//! `plancheck convert`

use std::path::PathBuf;

use clap::{Arg, Args, ValueEnum};
use plancheck::job::Target;
use plancheck::source::{self, Sources};
use plancheck::write::{self, Severity};

use super::design::Design;
use super::flags::Fairness;
use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck convert call.mas --to promela -o call.pml           a system, for SPIN to find its faults
  plancheck convert call.mas --to promela --set Bidders=7       the same, with another constant
  plancheck convert call.mas --to promela --only Served --fair  a property, under weak fairness";

const EXIT_HELP: &str = "\
Exit status:
  0    the design is written
  2    bad usage, bad input, a design that the language cannot hold, or output that cannot be written
  130  interrupted";

/// Write a system of tasks in Promela, so that SPIN can check it too
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP, mut_args = for_systems_alone)]
pub struct Convert {
    /// The language to write
    #[arg(long, value_enum, value_name = "LANGUAGE")]
    to: TargetFlag,

    /// Write to FILE instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    design: Design,

    #[command(flatten)]
    fairness: Fairness,
}

#[derive(Clone, Copy, ValueEnum)]
enum TargetFlag {
    Promela,
}

fn for_systems_alone(flag: Arg) -> Arg {
    if ["from", "loops", "bound", "no_prune"].contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }
}

impl Convert {
    pub fn run(self) -> Exit {
        self.convert().unwrap_or_else(|exit| exit)
    }

    fn convert(&self) -> Result<Exit, Exit> {
        let refuse = |error| output::errors(&Sources::default(), &[error]);
        let mut settings = self.design.settings();
        settings.fair = self.fairness.fair;
        let job = self.design.job(settings);
        self.output.iter().try_for_each(|path| job.admit_output(path)).map_err(refuse)?;
        let target = match self.to {
            TargetFlag::Promela => Target::Promela,
        };
        let conversion = job.convert(target).map_err(|bad| output::errors(&bad.sources, &bad.errors))?;
        let notes = conversion.notes.iter().map(|note| (Severity::Note, note));
        output::remarks(write::diagnostics(&conversion.sources, notes).coloured());
        match &self.output {
            Some(path) => source::save(path, conversion.text.as_bytes()).map(|()| Exit::Success).map_err(refuse),
            None => Ok(output::pieces([conversion.text], Exit::Success)),
        }
    }
}
