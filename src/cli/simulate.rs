//! `plancheck simulate`

use std::io::{BufRead, IsTerminal, Read};
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{Arg, Args};
use plancheck::simulate::{Choice, Crossroads, DEFAULT_STEPS, Ending, SavedRun, Steering};
use plancheck::write;

use super::design::Design;
use super::flags::Format;
use super::purposes::Programs;
use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck simulate design.mas --seed 7                       a random run, the same each time
  plancheck simulate design.mas --only Sale --interactive      choose each step
  plancheck check design.mas --format json > report.json       save the counterexamples,
  plancheck simulate design.mas --replay report.json           and follow the first";

const EXIT_HELP: &str = "\
Exit status:
  0    the run has no fault, which says nothing of other runs
  1    the run has a fault
  2    bad usage, bad input, a saved run that no longer fits, or output that cannot be written
  3    `--max-steps` or another limit stopped the run
  130  interrupted";

const KEYS: &str = "a number takes that step, `u` undoes the last, `s` shows the state, and `q` quits\n";

/// Every step and state of a run is kept.
const MOST_STEPS: u64 = 100_000;

/// A longer line is no answer, and a device may give one that never ends.
const LONGEST_ANSWER: u64 = 1000;

/// Make one run of a design: at random, step by step, or as a report has saved it
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP, mut_args = for_one_run)]
pub struct Simulate {
    /// What decides the steps of a random run [default: one is drawn, and printed]
    #[arg(long, value_name = "S", conflicts_with_all = ["interactive", "replay"])]
    seed: Option<u64>,

    /// Stop a run that has not ended after N steps
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEPS, value_parser = number(), conflicts_with = "replay")]
    max_steps: usize,

    /// Choose each step by its number, on standard input
    #[arg(long, conflicts_with = "replay")]
    interactive: bool,

    /// Follow a run that is saved in a JSON report of `check` or `simulate`
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,

    /// Which of the saved runs to follow; witnesses come after the faults
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number(), requires = "replay")]
    fault: usize,

    /// Which binding of a protocol's roles to agents to take, in the order of `check`
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number(), conflicts_with = "replay")]
    binding: usize,

    /// Show every variable after each step, and not only those that change
    #[arg(long)]
    variables: bool,

    /// The form of the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    design: Design,

    #[command(flatten)]
    programs: Programs,
}

fn number() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MOST_STEPS)
}

fn for_one_run(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "only" => flag.help("Take the check of this name [default: the first]"),
        "no_prune" => flag.hide(true),
        _ => flag,
    }
}

impl Simulate {
    pub fn run(self) -> Exit {
        let (settings, steps) = (self.programs.apply(self.design.settings()), self.max_steps);
        if !settings.prune {
            return output::error(
                "`--no-prune` is not for `simulate`, whose run ends at its first deviation".to_owned(),
            );
        }
        if self.variables && matches!(self.format, Format::Json) {
            return output::error("`--variables` goes only with `--format text`".to_owned());
        }
        let saved = match self.replay.as_ref().map(|path| SavedRun::open(path, self.design.only(), self.fault)) {
            Some(Err(error)) => return output::refuse(error),
            saved => saved.and_then(Result::ok),
        };
        let mut is_first = true;
        let mut choose = |crossroads: &Crossroads| {
            if std::mem::take(&mut is_first) {
                output::remarks(&format!("a run of `{}`: {KEYS}", crossroads.check.escape_debug()));
            }
            ask(crossroads)
        };
        let steering = match &saved {
            Some(saved) => Steering::Replay(saved),
            None if self.interactive => Steering::Chosen { choose: &mut choose, steps },
            None => Steering::Random { seed: self.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)), steps },
        };
        let report = match self.design.job(settings).simulate(steering, self.binding) {
            Ok(report) => report,
            Err(bad) => return output::bad_input(bad),
        };
        output::remarks(report.diagnostics().coloured());
        let exit = match report.simulated.simulation.ending {
            Ending::Faults(_) => Exit::Fail,
            Ending::Misfit { .. } => Exit::Error,
            Ending::Limit(_) => Exit::Inconclusive,
            _ => Exit::Success,
        };
        match self.format {
            Format::Text => output::results(report.text(self.variables).coloured(), exit),
            Format::Json => output::results(&report.json(), exit),
        }
    }
}

/// The dialogue is on standard error, so that the run alone can be saved.
fn ask(crossroads: &Crossroads) -> Choice {
    output::remarks(write::crossroads_text(crossroads).coloured());
    let options = crossroads.options.len();
    loop {
        output::remarks(if options == 0 { "`u` undoes the last step, and Enter prints the run> " } else { "> " });
        let mut line = Vec::new();
        let length = std::io::stdin().lock().take(LONGEST_ANSWER).read_until(b'\n', &mut line).unwrap_or(0) as u64;
        let answer = String::from_utf8_lossy(&line).trim().to_lowercase();
        if !std::io::stdin().is_terminal() || !line.ends_with(b"\n") {
            output::remarks(&format!("{}\n", answer.escape_debug()));
        }
        match (answer.as_str(), answer.parse::<usize>()) {
            _ if length == 0 || length == LONGEST_ANSWER => return Choice::Stop,
            ("q" | "quit", _) => return Choice::Stop,
            ("u" | "undo", _) => return Choice::Undo,
            ("s" | "state", _) => output::remarks(write::state_text(&crossroads.state).coloured()),
            _ if options == 0 => return Choice::Stop,
            (_, Ok(number)) if (1..=options).contains(&number) => return Choice::Take(number - 1),
            _ => output::remarks(&format!("the steps are numbered from 1 to {options}; {KEYS}")),
        }
    }
}
