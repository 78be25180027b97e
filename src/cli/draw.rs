//! `plancheck draw`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use plancheck::source::{self, Diagnostic};
use plancheck::write::{self, PictureFormat};
use plancheck::{Loops, Reductions, View};

use super::design::Design;
use super::flags::{Fairness, Threads};
use super::limits::Limits;
use super::purposes::Purposes;
use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck draw design.mas -o design.svg                        each check as it is written
  plancheck draw design.mas --view plans -o plans.svg            the plan graph of each check
  plancheck draw design.mas --view plans --reduce all            the same, after the reductions
  plancheck draw design.mas --fault 1                            the run that shows the first fault
  plancheck draw shop.pd --view activity --only Sale -o a.dot    one scenario with its goals, for Graphviz";

const EXIT_HELP: &str = "\
Exit status:
  0    every picture is drawn, whether the checks pass or fail
  2    bad usage, bad input, nothing to draw, or output that cannot be written
  3    a limit on time or memory left some pictures out
  130  interrupted";

/// Draw plans, protocols, tasks, step trees, properties or a fault's run, as SVG or DOT
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP)]
pub struct Draw {
    /// What to draw [default: `outline`, each check as it is written; with `--fault`, `sequence`]
    #[arg(long, value_enum)]
    view: Option<ViewFlag>,

    /// Write the picture to FILE instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The form of the picture [default: as the extension of the output says, or svg]
    #[arg(long, value_enum)]
    format: Option<FormatFlag>,

    /// For `plans` and `net`: draw it after these reductions, `all` or a list as for `check` [default: none]
    #[arg(long, value_name = "LIST")]
    reduce: Option<Reductions>,

    #[arg(long, value_name = "N", help = most_states_help())]
    max_states: Option<usize>,

    /// For `sequence`: draw the run of each check's fault number N, for a process on its step tree
    #[arg(long, value_name = "N")]
    fault: Option<NonZeroUsize>,

    /// For `activity`: do not apply the four rules that shrink the diagram
    #[arg(long)]
    no_shrink: bool,

    /// For an .als file: draw up to N instances of each command [default: 1]
    #[arg(long, value_name = "N")]
    instances: Option<NonZeroUsize>,

    /// For an .als file: draw each instance once for each atom of this signature
    #[arg(long, value_name = "SIGNATURE")]
    project: Option<String>,

    #[command(flatten)]
    design: Design,

    #[command(flatten)]
    fairness: Fairness,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    purposes: Purposes,

    #[command(flatten)]
    limits: Limits,
}

fn most_states_help() -> String {
    format!("For `states`: summarise a graph of more states than this [default: {}]", View::DEFAULT_MOST_STATES)
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ViewFlag {
    Plans,
    Net,
    States,
    Sequence,
    Goals,
    Activity,
    Tasks,
    Steps,
    Automaton,
    Outline,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatFlag {
    Svg,
    Dot,
}

impl Draw {
    pub fn run(self) -> Exit {
        self.draw().unwrap_or_else(|exit| exit)
    }

    fn draw(&self) -> Result<Exit, Exit> {
        let (view, format) = (self.view().map_err(output::refuse)?, self.format().map_err(output::refuse)?);
        let mut settings = self.purposes.apply(self.design.settings());
        settings.reduce = self.reduce.clone().unwrap_or_default();
        settings.fair = self.fairness.fair;
        (settings.instances, settings.project) = (self.instances, self.project.clone());
        let job = self.design.job(settings).threads(self.threads.count());
        self.output.iter().try_for_each(|path| job.admit_output(path)).map_err(output::refuse)?;

        let drawing = self.limits.run(|resources, observe| job.resources(resources).draw_observed(view, observe))?;
        output::remarks(drawing.diagnostics().coloured());
        let exit = match (&drawing.errors[..], &drawing.limit) {
            ([], None) => Exit::Success,
            ([], Some(_)) => Exit::Inconclusive,
            _ => Exit::Error,
        };
        match &self.output {
            _ if drawing.pictures.is_empty() => Ok(exit),
            Some(path) => source::save(path, drawing.render(format).as_bytes()).map(|()| exit).map_err(output::refuse),
            None => Ok(output::pieces([drawing.render(format)], exit)),
        }
    }

    fn view(&self) -> Result<View, Diagnostic> {
        use ViewFlag::*;
        let view = self.view.unwrap_or(if self.fault.is_some() { Sequence } else { Outline });
        let (settings, has_run) = (self.design.settings(), self.fault.is_some());
        // Each flag with the views that it goes with, and whether it goes with `--fault`.
        let flags: [(_, _, &[_], _); 10] = [
            ("`--fault`", has_run, &[Sequence], false),
            ("`--reduce`", self.reduce.is_some(), &[Plans, Net], false),
            ("`--max-states`", self.max_states.is_some(), &[States], false),
            ("`--no-shrink`", self.no_shrink, &[Activity], false),
            ("`--loops`", settings.loops != Loops::Exact, &[Plans, Net, States, Activity], true),
            ("`--from`", !settings.from.is_empty(), &[Plans, Net, States], true),
            ("`--bound`", settings.bound.is_some(), &[Net, States], true),
            ("`--no-prune`", !settings.prune, &[States], true),
            ("`--fair`", self.fairness.fair, &[], true),
            ("a flag for purposes", self.purposes.are_given(), &[], true),
        ];
        for (flag, is_given, views, goes_with_run) in flags {
            if is_given && !views.contains(&view) && !(goes_with_run && has_run) {
                let views = views.iter().filter_map(ValueEnum::to_possible_value);
                let views = views.map(|view| format!("`--view {}`", view.get_name()));
                let takers = write::listed(views.chain(goes_with_run.then(|| "`--fault`".to_owned())), "or");
                return Err(Diagnostic::new(format!("{flag} goes only with {takers}")));
            }
        }
        let reduced = self.reduce.as_ref().is_some_and(|reductions| reductions.iter().next().is_some());
        Ok(match view {
            Plans => View::Plans { reduced },
            Net => View::Net { reduced },
            States => View::States { most: self.max_states.unwrap_or(View::DEFAULT_MOST_STATES) },
            Sequence => self.fault.map_or(View::Sequence, |number| View::Run { fault: number.get() - 1 }),
            Goals => View::Goals,
            Activity => View::Activity { shrunk: !self.no_shrink },
            Tasks => View::Tasks,
            Steps => View::Steps,
            Automaton => View::Automaton,
            Outline => View::Outline,
        })
    }

    fn format(&self) -> Result<PictureFormat, Diagnostic> {
        match self.format {
            Some(FormatFlag::Svg) => Ok(PictureFormat::Svg),
            Some(FormatFlag::Dot) => Ok(PictureFormat::Dot),
            None => self.output.as_deref().map_or(Ok(PictureFormat::default()), PictureFormat::of),
        }
    }
}
