//! `plancheck generate`

use clap::{Args, ValueEnum, value_parser};
use plancheck::generate::{Family, Recipe};

use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck generate synthetic 3 7 > synthetic.mas     5,187,948,480 runs
  plancheck generate pipeline 12 12 > pipeline.mas     2,704,156 states
  plancheck generate tree 4 6 --irrelevant 80          a random tree, most of whose events are hidden
  plancheck generate mutex 8 3 --mutate 1 --seed 7     a design with one fault";

/// Print a .mas design of any size, which conforms or has seeded faults
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES)]
pub struct Generate {
    /// The kind of design
    family: FamilyName,
    /// How many chains of messages, stations, goals on a level or workers there are
    breadth: u32,
    /// How many messages a chain has, items a station handles, levels a tree has, or turns a worker takes
    depth: u32,

    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u8).range(0..=100), help = irrelevant_help())]
    irrelevant: Option<u8>,

    /// Seed N faults, each marked by a comment
    #[arg(long, value_name = "N", default_value_t = 0)]
    mutate: u32,

    /// What decides a tree's shape, and the faults [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

pub fn irrelevant_help() -> String {
    format!("The share of a tree's events that its scenario leaves out [default: {}]", Recipe::DEFAULT_IRRELEVANT)
}

pub const IRRELEVANT_NEEDS_TREE: &str = "`--irrelevant` is only for the family `tree`";
pub const SEED_NEEDS_CHANCE: &str = "`--seed` is only for the family `tree`, or for `--mutate`";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FamilyName {
    /// Chains of messages, with a choice of plans on the leftmost
    Synthetic,
    /// Stations that hand items on
    Pipeline,
    /// A random goal-plan tree, with irrelevant events
    Tree,
    /// Workers that compete for one lock, so that no two steps commute
    Mutex,
}

impl From<FamilyName> for Family {
    fn from(name: FamilyName) -> Self {
        match name {
            FamilyName::Synthetic => Family::Synthetic,
            FamilyName::Pipeline => Family::Pipeline,
            FamilyName::Tree => Family::Tree,
            FamilyName::Mutex => Family::Mutex,
        }
    }
}

impl Generate {
    pub fn run(self) -> Exit {
        if self.irrelevant.is_some() && self.family != FamilyName::Tree {
            return output::error(IRRELEVANT_NEEDS_TREE.to_owned());
        }
        if self.seed.is_some() && self.family != FamilyName::Tree && self.mutate == 0 {
            return output::error(SEED_NEEDS_CHANCE.to_owned());
        }
        let recipe = Recipe::new(self.family.into(), self.breadth, self.depth)
            .irrelevant(self.irrelevant.unwrap_or(Recipe::DEFAULT_IRRELEVANT))
            .mutations(self.mutate)
            .seed(self.seed.unwrap_or(0));
        match recipe.design() {
            Ok(design) => output::results(&design, Exit::Success),
            Err(bad_size) => output::error(bad_size.to_string()),
        }
    }
}
