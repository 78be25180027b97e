//! `plancheck runs`

use clap::Args;
use plancheck::conformance::Wanted;
use plancheck::job::RunsReport;
use plancheck::outcome::{Count, Run};
use plancheck::source::Diagnostic;
use plancheck::write;

use super::design::{Design, for_plans_alone};
use super::flags::Threads;
use super::limits::Limits;
use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck runs design.mas                            every run, one JSON object a line
  plancheck runs design.mas --failing --limit 10       the first ten that fail
  plancheck runs design.mas --sample 100 --seed 7      a hundred at random, the same each time";

const EXIT_HELP: &str = "\
Exit status:
  0    the runs are printed, whether they pass or fail
  2    bad usage, bad input, infinitely many runs, or output that cannot be written
  3    a limit cut a search short, so that only some runs are known
  130  interrupted";

/// Print the runs of a design as JSON lines
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP, mut_args = for_plans_alone)]
pub struct Runs {
    /// Only the runs that conform
    #[arg(long, conflicts_with = "failing")]
    passing: bool,

    /// Only the runs that have a fault
    #[arg(long)]
    failing: bool,

    /// Stop after N runs; of infinitely many, these are the shortest
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// Draw N runs at random, each as likely as any other; one may be drawn again
    #[arg(long, value_name = "N", conflicts_with = "limit")]
    sample: Option<usize>,

    /// What decides the draws
    #[arg(long, value_name = "S", default_value_t = 0, requires = "sample")]
    seed: u64,

    /// Also say who sends and who receives each token
    #[arg(long)]
    steps: bool,

    #[command(flatten)]
    design: Design,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    limits: Limits,
}

impl Runs {
    pub fn run(self) -> Exit {
        let job = self.design.job(self.design.settings()).threads(self.threads.count());
        let report =
            self.limits.run(|resources, observe| job.resources(resources).runs_observed(self.wanted(), observe));
        report.map_or_else(|exit| exit, |report| self.print(&report))
    }

    fn wanted(&self) -> Wanted {
        match (self.passing, self.failing) {
            (true, _) => Wanted::Passing,
            (_, true) => Wanted::Failing,
            _ => Wanted::All,
        }
    }

    fn print(&self, report: &RunsReport) -> Exit {
        output::remarks(report.diagnostics().coloured());
        if let Some(check) = report.runs.first_infinite().filter(|_| self.limit.is_none()) {
            let error = Diagnostic::new(format!("`{}` has infinitely many runs", check.name))
                .at(check.span, "")
                .help("`--loops once` runs each loop once, and `--limit N` prints the N shortest".to_owned());
            return output::errors(&report.sources, &[error]);
        }
        let exit = match (report.has_errors(), report.is_whole()) {
            (true, _) => Exit::Error,
            (_, false) => Exit::Inconclusive,
            _ => Exit::Success,
        };
        let line = |run: Run| write::run_line(&run, self.steps);
        if let Some(size) = self.sample {
            let draws = report.runs.sample(self.seed).expect("infinitely many runs were refused");
            return output::pieces(draws.take(size).map(line), exit);
        }
        let count = report.runs.count();
        if let Some(limit) = self.limit.filter(|&limit| Count::from(limit as u64) < count) {
            let (shown, all) = (write::grouped(limit), write::counted(&count, "run"));
            output::note(&Diagnostic::new(format!("`--limit` keeps the first {shown} of {all}")));
        }
        output::pieces(report.runs.in_order().take(self.limit.unwrap_or(usize::MAX)).map(line), exit)
    }
}
