//! `plancheck seeds`

use std::ops::RangeInclusive;

use clap::{Arg, Args};
use plancheck::job::SeedsReport;

use super::design::Design;
use super::flags::{Format, Threads};
use super::overnight::Overnight;
use super::purposes::Purposes;
use super::ranges::range;
use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck seeds dog.mas --allow-exec                                each purpose, with 100 seeds
  plancheck seeds dog.mas --allow-exec --only Learns --seeds 1..400   one of them, for half the interval";

const EXIT_HELP: &str = "\
Exit status:
  0    every purpose passes with every seed
  1    a purpose fails with some seed
  2    bad usage, bad input, a program that misbehaves, or output that cannot be written
  3    a limit cut a check short, and none fails
  130  interrupted";

/// The flags of the shared groups that no purpose heeds. They are refused.
const IDLE_FLAGS: [&str; 10] = [
    "seed",
    "together",
    "buffer",
    "from",
    "loops",
    "no_prune",
    "checkpoint",
    "checkpoint_every",
    "hosts",
    "host_index",
];

/// Check purposes with many seeds, for a success rate and its confidence interval
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP, mut_args = hide_if_idle)]
pub struct Seeds {
    /// The seeds that the programs are given, both ends included
    #[arg(long, value_name = "FIRST..LAST", value_parser = range::<u64>, default_value = "0..99")]
    seeds: RangeInclusive<u64>,

    /// How to print the rates
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    design: Design,

    #[command(flatten)]
    purposes: Purposes,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    overnight: Overnight,
}

fn hide_if_idle(flag: Arg) -> Arg {
    if IDLE_FLAGS.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }
}

impl Seeds {
    pub fn run(self) -> Exit {
        let mut settings = self.purposes.apply(self.design.settings());
        if settings.seed.is_some() {
            return output::error("`--seed` is for one check; `--seeds FIRST..LAST` gives those of a sweep".to_owned());
        }
        settings.most_states = self.overnight.max_states;
        let job = self.design.job(settings).threads(self.threads.count());
        let deliver = |report: SeedsReport| {
            output::remarks(report.diagnostics().coloured());
            match self.format {
                Format::Text => output::results(report.text().coloured(), report.verdict().into()),
                Format::Json => output::results(&report.json(), report.verdict().into()),
            }
        };
        self.overnight.run(|resources, observe| job.resources(resources).seeds(self.seeds.clone(), observe), deliver)
    }
}
