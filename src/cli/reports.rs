//! The flags that say where the report of `check` goes, and in which forms.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use plancheck::source::{Diagnostic, Sources};
use plancheck::write::{self, Format};
use plancheck::{Budget, Job, Report};

use super::{Exit, output};

#[derive(Args)]
pub struct Reports {
    /// The form of the results on standard output
    #[arg(long, default_value = "text", value_parser = format_parser())]
    format: Format,

    /// Also write a report to FILE, in the format that its extension says; may be repeated
    #[arg(long, short, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// Do not look for edits that mend the faults
    #[arg(long)]
    no_fixes: bool,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::names()).map(|name| Format::named(&name).expect("the name is a format's"))
}

impl Reports {
    /// Refuses every file that could not be written once `job` is done.
    pub fn admit(&self, job: &Job) -> Result<(), Exit> {
        refuse(self.output.iter().map(|path| Format::of(path).and_then(|_| job.admit_output(path))))
    }

    /// Prints the report with its fixes, and writes the files. One that fails does not keep the others from being
    /// written.
    pub fn deliver(&self, job: &Job, mut report: Report) -> Exit {
        output::remarks(report.diagnostics().coloured());
        let mut exit = report.verdict().into();
        // A reader has the verdict before the search for fixes begins.
        if self.format == Format::Text {
            exit = output::results(report.text().coloured(), exit);
        }
        if !self.no_fixes {
            job.suggest_fixes(&mut report, Budget::SMALL);
        }
        let exit = match self.format {
            Format::Text => output::results(write::fixes_text(&report.sources, &report.outcomes).coloured(), exit),
            format => output::pieces([report.render(format)], exit),
        };
        refuse(self.output.iter().map(|path| report.save(path))).err().unwrap_or(exit)
    }
}

fn refuse(attempts: impl Iterator<Item = Result<(), Diagnostic>>) -> Result<(), Exit> {
    let errors = Vec::from_iter(attempts.filter_map(Result::err));
    if errors.is_empty() { Ok(()) } else { Err(output::errors(&Sources::default(), &errors)) }
}
