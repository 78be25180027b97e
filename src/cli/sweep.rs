//! `plancheck sweep`

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, CommandFactory, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use plancheck::generate::Recipe;
use plancheck::job::Literal;
use plancheck::job::sweep::{self, Grid, MAX_POINTS, SweepError, SweepReport, SweepUpdate};
use plancheck::source::Diagnostic;
use plancheck::write;

use super::generate::{FamilyName, IRRELEVANT_NEEDS_TREE, SEED_NEEDS_CHANCE, irrelevant_help};
use super::limits::duration;
use super::ranges::{Sizes, constant, range};
use super::{Cli, Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck sweep a.mas b.mas --reduce none --reduce all --out gains        what the reductions gain
  plancheck sweep --family pipeline --size 8x4..12 --threads 1,2 --out par  how time grows, and what threads gain
  plancheck sweep call.mas --set Bidders=3..9 --out bidders                 how time grows with a constant
  plancheck sweep design.mas --engine graph,stream --out two -- --loops once

Give the same command again to carry on after an interruption.";

const EXIT_HELP: &str = "\
Exit status:
  0    every point has an answer, whether `pass` or `fail`, and none disagree
  1    answers disagree
  2    bad usage, an input that is missing or has changed, or results that cannot be written
  3    a point timed out, crashed, was refused or is inconclusive, and no answers disagree
  130  interrupted";

const GENERATED: &str = "Generated inputs (lists have commas, and numbers may be ranges such as 1..10)";
const SETTINGS: &str = "Settings, each of which is tried with every other";

/// Slow, so that it takes little from the process that is being timed.
const LIVE_LINE_INTERVAL: Duration = Duration::from_millis(500);

/// Measure time and memory over a grid of inputs, engines, reductions and threads
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP)]
pub struct Sweep {
    /// Each is one input: a design, a folder that holds one design, or a .pnml net
    #[arg(value_name = "FILE", required_unless_present = "family")]
    files: Vec<PathBuf>,

    /// Further flags for every check
    #[arg(last = true, value_name = "FLAG")]
    flags: Vec<String>,

    /// The folder for the rows, the plots and the generated designs
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// How often to run each point
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = sweep::Sweep::DEFAULT_REPEATS.get())]
    repeats: u32,

    /// Kill a run that takes longer than this, such as 100ms, 30s or 2h
    #[arg(long, value_name = "DURATION", value_parser = time_limit)]
    #[arg(default_value_t = sweep::Sweep::DEFAULT_TIME_LIMIT.into())]
    time_limit: humantime::Duration,

    #[command(flatten)]
    generated: Generated,

    /// Values for a constant, such as Bidders=3,5..7; repeat the flag for each constant
    #[arg(long, value_name = "NAME=LIST", value_parser = constant, help_heading = SETTINGS)]
    set: Vec<(String, Vec<Literal>)>,

    /// Engines, with commas [default: auto]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = SETTINGS)]
    engine: Vec<String>,

    /// One value for `check --reduce`; repeat the flag for each value to compare [default: all]
    #[arg(long, value_name = "REDUCTIONS", help_heading = SETTINGS)]
    reduce: Vec<String>,

    /// Numbers of threads, with commas or as a range [default: one for each core]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = range::<u16>, help_heading = SETTINGS)]
    threads: Vec<RangeInclusive<u16>>,
}

#[derive(Args)]
#[command(next_help_heading = GENERATED)]
struct Generated {
    /// Families of designs
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "size")]
    family: Vec<FamilyName>,

    /// Sizes, each BREADTHxDEPTH, such as 3x7 or 2x1..10
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = Sizes::parse, requires = "family")]
    size: Vec<Sizes>,

    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = range::<u8>, help = irrelevant_help())]
    irrelevant: Vec<RangeInclusive<u8>>,

    /// Numbers of seeded faults [default: 0]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = range::<u32>, requires = "family")]
    mutate: Vec<RangeInclusive<u32>>,

    /// Seeds for trees and faults [default: 0]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = range::<u64>, requires = "family")]
    seed: Vec<RangeInclusive<u64>>,
}

fn time_limit(text: &str) -> Result<humantime::Duration, &'static str> {
    duration(text).map(Into::into)
}

impl Sweep {
    pub fn run(self) -> Exit {
        match self.report() {
            Ok(report) => {
                let files = Vec::from_iter(report.files.iter().map(|file| file.to_string_lossy()));
                output::note(&Diagnostic::new(format!("wrote {}", files.join(", "))));
                output::results(&report.table(), exit(&report))
            }
            Err(SweepError::Interrupted) => Exit::Interrupted,
            Err(SweepError::Stopped(reason)) => output::refuse(reason),
            Err(other) => output::error(other.to_string()),
        }
    }

    fn report(&self) -> Result<SweepReport, SweepError> {
        let grid = Grid::default()
            .files(&self.files)
            .generated(self.generated.recipes()?)
            .engines(&self.engine)
            .reductions(&self.reduce)
            .threads(self.threads.iter().cloned().flatten().map(usize::from))
            .flags(&self.flags);
        let grid = self.set.iter().fold(grid, |grid, (name, values)| grid.constant(name, values.iter().copied()));
        grid.arguments()?.iter().try_for_each(|arguments| refuse_bad_flags(arguments))?;
        let program = std::env::current_exe().map_err(|why| stopped(format!("cannot find this program: {why}")))?;
        let mut progress = Progress::new();
        sweep::Sweep::new(program, grid, &self.out)
            .repeats(self.repeats)
            .time_limit(self.time_limit.into())
            .command_line(std::env::args_os().map(|word| word.to_string_lossy().into_owned()))
            .run_observed(|update| progress.update(update))
    }
}

impl Generated {
    fn recipes(&self) -> Result<Vec<Recipe>, SweepError> {
        if !self.irrelevant.is_empty() && !self.family.contains(&FamilyName::Tree) {
            return Err(stopped(IRRELEVANT_NEEDS_TREE.to_owned()));
        }
        let has_faults = self.mutate.iter().any(|faults| *faults.end() > 0);
        if !self.seed.is_empty() && !self.family.contains(&FamilyName::Tree) && !has_faults {
            return Err(stopped(SEED_NEEDS_CHANCE.to_owned()));
        }
        let sized = self.family.iter().flat_map(|&family| {
            let sizes = self.size.iter().flat_map(Sizes::each);
            sizes.map(move |(breadth, depth)| Recipe::new(family.into(), breadth, depth))
        });
        let recipes = sized
            .flat_map(|recipe| varied(recipe, &self.irrelevant, Recipe::irrelevant))
            .flat_map(|recipe| varied(recipe, &self.mutate, Recipe::mutations))
            .flat_map(|recipe| varied(recipe, &self.seed, Recipe::seed));
        let recipes = Vec::from_iter(recipes.take(MAX_POINTS + 1));
        if recipes.len() > MAX_POINTS {
            return Err(stopped(format!("the grid has more than {MAX_POINTS} points")));
        }
        Ok(recipes)
    }
}

/// The recipe with each value set in turn, or as it is if there is none.
fn varied<T>(recipe: Recipe, ranges: &[RangeInclusive<T>], set: fn(Recipe, T) -> Recipe) -> impl Iterator<Item = Recipe>
where
    RangeInclusive<T>: Iterator<Item = T> + Clone,
{
    ranges.iter().cloned().flatten().map(move |value| set(recipe, value)).chain(ranges.is_empty().then_some(recipe))
}

/// A misspelt flag should cost a second, and not leave a night's rows of errors.
fn refuse_bad_flags(arguments: &[String]) -> Result<(), SweepError> {
    let words = ["plancheck"].into_iter().chain(arguments.iter().map(String::as_str)).chain(["FILE"]);
    let refuse = |why: &str| stopped(format!("a point would run `plancheck {} FILE`: {why}", arguments.join(" ")));
    match Cli::command().try_get_matches_from(words) {
        Err(error) => {
            let error = error.to_string();
            let reason = error.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
            Err(refuse(&Vec::from_iter(reason.map(str::trim)).join(" ")))
        }
        // The sweep would not notice a change in a file that it does not know of.
        Ok(matches) => match matches.subcommand_matches("check").and_then(|check| check.get_raw("files")) {
            Some(files) if files.len() > 1 => Err(refuse("only flags may follow `--`")),
            _ => Ok(()),
        },
    }
}

fn stopped(message: String) -> SweepError {
    SweepError::Stopped(Diagnostic::new(message))
}

fn exit(report: &SweepReport) -> Exit {
    if !report.disagreements.is_empty() {
        Exit::Fail
    } else if report.points.iter().all(|point| point.is_answered()) {
        Exit::Success
    } else {
        Exit::Inconclusive
    }
}

/// A line for each row. On a terminal, a live line below them shows what is running.
struct Progress {
    live_line: ProgressBar,
    place: String,
}

impl Progress {
    fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid");
        Self { live_line: ProgressBar::new_spinner().with_style(style), place: String::new() }
    }

    fn update(&mut self, update: SweepUpdate) {
        match update {
            SweepUpdate::Note(diagnostic) => output::note(diagnostic),
            SweepUpdate::Starting { point, position, points } => {
                self.place = format!("[{position}/{points}]");
                if !self.live_line.is_hidden() {
                    self.live_line.reset_elapsed();
                    self.live_line.set_message(format!("{} {}", self.place, write::sweep::point_line(point)));
                    self.live_line.enable_steady_tick(LIVE_LINE_INTERVAL);
                }
            }
            SweepUpdate::Written(row) => {
                let line = format!("{} {}\n", self.place, write::sweep::row_line(row));
                self.live_line.suspend(|| output::remarks(&line));
            }
            _ => {}
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.live_line.finish_and_clear();
    }
}
