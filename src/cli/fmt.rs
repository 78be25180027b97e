//! `plancheck fmt`

use std::path::PathBuf;

use clap::Args;
use plancheck::Job;

use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck fmt design.mas      lay one file out
  plancheck fmt . --check       show what would change in the .mas files below this folder";

const EXIT_HELP: &str = "\
Exit status:
  0    the files have the standard layout
  1    with --check, some file does not
  2    bad usage, a syntax error, or a file that cannot be written
  130  interrupted";

/// Give .mas files the standard layout, and keep their comments
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP)]
pub struct Fmt {
    /// The .mas files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Change nothing, and print what would change as a patch
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn run(self) -> Exit {
        match Job::files(self.files).tidy() {
            Err(bad) => output::bad_input(bad),
            Ok(patch) if self.check && !patch.is_empty() => output::diff(&patch.diff(), Exit::Fail),
            Ok(patch) => match patch.write() {
                Ok(()) => Exit::Success,
                Err(error) => output::refuse(error),
            },
        }
    }
}
