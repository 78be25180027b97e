//! `plancheck fix`

use clap::{Args, value_parser};
use plancheck::Budget;

use super::design::{Design, for_plans_alone};
use super::flags::Threads;
use super::limits::Limits;
use super::purposes::Purposes;
use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck fix design.mas                 print the edits that mend the design, as a patch
  plancheck fix design.mas | git apply     apply that patch
  plancheck fix design.mas --write         make the edits, and keep the comments
  plancheck fix shop.pd                    say the edits in words";

const EXIT_HELP: &str = "\
Exit status, for the design with the patch applied:
  0    every check passes
  1    a check still fails
  2    bad usage, bad input, or a file that cannot be written
  3    a limit cut a check short, and none fails
  130  interrupted";

/// Find small edits that mend a design's faults, and check each of them
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP, mut_args = for_plans_alone)]
pub struct Fix {
    #[command(flatten)]
    design: Design,

    /// Make the edits in the .mas files, and print no patch
    #[arg(long)]
    write: bool,

    /// How much work the search for edits may do, in units of about one state
    #[arg(long, value_name = "N", default_value_t = Budget::LARGE.0, value_parser = value_parser!(u64).range(1..))]
    budget: u64,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    purposes: Purposes,

    #[command(flatten)]
    limits: Limits,
}

impl Fix {
    pub fn run(self) -> Exit {
        let job = self.design.job(self.purposes.apply(self.design.settings())).threads(self.threads.count());
        let report =
            match self.limits.run(|resources, observe| job.resources(resources).fix(Budget(self.budget), observe)) {
                Ok(report) => report,
                Err(exit) => return exit,
            };
        output::remarks(report.before.diagnostics().coloured());
        if self.write
            && let Err(error) = report.patch.write()
        {
            return output::refuse(error);
        }
        // The programs that apply a patch pass over the words above it.
        let exit = output::results(report.text().coloured(), report.verdict().into());
        if self.write { exit } else { output::diff(&report.patch.diff(), exit) }
    }
}
