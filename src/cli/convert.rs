//! `plancheck convert`

use std::path::PathBuf;

use clap::{Arg, Args, ValueEnum};
use plancheck::job::Target;
use plancheck::source;
use plancheck::write::{self, Severity};

use super::design::Design;
use super::flags::Fairness;
use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck convert shop.pd --to mas -o shop.mas                a whole design, to keep and to edit
  plancheck convert shop.mas --to mermaid --only Sale           one protocol as a sequence diagram
  plancheck convert shop.mas --to markdown -o protocols.md      a page with a Mermaid diagram of each
  plancheck convert shop.mas --to pnml --only Sale -o sale.pnml the Petri net of one check
  plancheck convert call.mas --to promela -o call.pml           a system, for SPIN to find its faults
  plancheck convert call.mas --to promela --only Served --fair  a property, under weak fairness";

const EXIT_HELP: &str = "\
Exit status:
  0    the design is written
  2    bad usage, bad input, a design that the language cannot hold, or output that cannot be written
  130  interrupted";

/// Write a design as .mas, as sequence diagrams, as a Petri net, or in Promela
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP, mut_args = without_pruning)]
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
    /// The whole design in plancheck's own language
    Mas,
    /// A sequence diagram of each protocol
    Plantuml,
    /// A sequence diagram of one protocol; several make a Markdown page
    Mermaid,
    /// A page with a Mermaid diagram of each protocol
    Markdown,
    /// Each protocol in Winikoff's text notation
    Auml,
    /// The place/transition net of one check
    Pnml,
    /// A system of tasks or its properties, for SPIN
    Promela,
}

fn without_pruning(flag: Arg) -> Arg {
    if flag.get_id() == "no_prune" { flag.hide(true) } else { flag }
}

impl Convert {
    pub fn run(self) -> Exit {
        self.convert().unwrap_or_else(|exit| exit)
    }

    fn writes(&self, extension: &str) -> bool {
        self.output.as_ref().and_then(|path| path.extension()).is_some_and(|it| it.eq_ignore_ascii_case(extension))
    }

    fn convert(&self) -> Result<Exit, Exit> {
        let mut settings = self.design.settings();
        settings.fair = self.fairness.fair;
        let job = self.design.job(settings);
        self.output.iter().try_for_each(|path| job.admit_output(path)).map_err(output::refuse)?;
        let target = match self.to {
            TargetFlag::Mas => Target::Mas,
            TargetFlag::Plantuml => Target::PlantUml,
            TargetFlag::Mermaid if self.writes("md") => Target::Markdown,
            TargetFlag::Mermaid if self.writes("mmd") => Target::Mermaid,
            TargetFlag::Mermaid => Target::MermaidOrMarkdown,
            TargetFlag::Markdown => Target::Markdown,
            TargetFlag::Auml => Target::Auml,
            TargetFlag::Pnml => Target::Pnml,
            TargetFlag::Promela => Target::Promela,
        };
        let conversion = job.convert(target).map_err(output::bad_input)?;
        let notes = conversion.notes.iter().map(|note| (Severity::Note, note));
        output::remarks(write::diagnostics(&conversion.sources, notes).coloured());
        match &self.output {
            Some(path) => {
                source::save(path, conversion.text.as_bytes()).map(|()| Exit::Success).map_err(output::refuse)
            }
            None => Ok(output::pieces([conversion.text], Exit::Success)),
        }
    }
}
