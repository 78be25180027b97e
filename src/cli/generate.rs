//! `plancheck generate`

use clap::{Args, ValueEnum};
use plancheck::generate::Family;

use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck generate synthetic 3 7 > synthetic.mas     5,187,948,480 runs
  plancheck generate pipeline 12 12 > pipeline.mas     2,704,156 states";

/// Print a .mas design of any size, whose number of runs is known
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES)]
pub struct Generate {
    /// The kind of design
    family: FamilyName,
    /// How many chains of messages, or stations, run side by side
    breadth: u32,
    /// How many messages each chain has, or how many items each station handles
    depth: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum FamilyName {
    /// Chains of messages, with a choice of plans on the leftmost
    Synthetic,
    /// Stations that hand items on
    Pipeline,
}

impl Generate {
    pub fn run(self) -> Exit {
        let family = match self.family {
            FamilyName::Synthetic => Family::Synthetic,
            FamilyName::Pipeline => Family::Pipeline,
        };
        match family.design(self.breadth, self.depth) {
            Ok(design) => output::results(&design, Exit::Success),
            Err(bad_size) => output::error(bad_size.to_string()),
        }
    }
}
