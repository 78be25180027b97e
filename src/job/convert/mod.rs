//! Writes a design in another language.

mod diagrams;
mod mas;
mod net;
mod promela;

use super::{Job, pool};
use crate::model::Reference;
use crate::read::{BadInput, Input, NetInput};
use crate::source::{Diagnostic, Sources};
use crate::write::{self, Notation, quoted_list};

/// A language that a design can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// SPIN's language, for a system of tasks or for its properties.
    Promela,
    /// plancheck's own language, for the whole design.
    Mas,
    /// A PlantUML sequence diagram of each protocol.
    PlantUml,
    /// A Mermaid sequence diagram, which holds one protocol.
    Mermaid,
    /// A Markdown page with a Mermaid diagram of each protocol.
    Markdown,
    /// [`Target::Mermaid`] for one protocol, and [`Target::Markdown`] for several.
    MermaidOrMarkdown,
    /// Winikoff's text notation, for each protocol.
    Auml,
    /// The place/transition net of one protocol's or scenario's check.
    Pnml,
}

/// A design in another language.
#[derive(Clone, Debug)]
pub struct Conversion {
    /// The text of the file.
    pub text: String,
    /// What the design has that the text leaves out.
    pub notes: Vec<Diagnostic>,
    /// The text that the notes point into.
    pub sources: Sources,
}

/// A text and the notes on it, or why there is none.
type Written = Result<(String, Vec<Diagnostic>), Vec<Diagnostic>>;

impl Target {
    /// As `--to` has it.
    fn flag(self) -> &'static str {
        match self {
            Self::Promela => "promela",
            Self::Mas => "mas",
            Self::PlantUml => "plantuml",
            Self::Mermaid | Self::MermaidOrMarkdown => "mermaid",
            Self::Markdown => "markdown",
            Self::Auml => "auml",
            Self::Pnml => "pnml",
        }
    }

    /// The flags that can change its text, besides those that say how the design is read.
    fn heeded(self) -> &'static [&'static str] {
        match self {
            Self::Mas => &[],
            Self::Promela => &["--only", "--buffer", "--fair"],
            Self::Pnml => &["--only", "--together", "--from", "--loops", "--bound"],
            _ => &["--only"],
        }
    }
}

impl Job {
    /// Writes the design in another language, or as much of it as [`Target`] says. [`Job::only`] chooses among the
    /// checks: if it names properties, a Promela model is for them. A single `.pnml` file is read as a net.
    ///
    /// ```
    /// use plancheck::{Job, job::Target};
    ///
    /// let job = Job::text("sale.auml", "message Buyer Seller Place order");
    /// assert_eq!(job.convert(Target::Mas)?.text, "protocol sale { Buyer -> Seller: \"Place order\" }\n");
    /// assert!(job.convert(Target::Mermaid)?.text.contains("Buyer->>Seller: Place order"));
    ///
    /// let job = Job::text("idle.mas", "system Idle { task Clerk { end state Done {} } }");
    /// assert!(job.convert(Target::Promela)?.text.contains("proctype Clerk"));
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the files make no design, if a setting does not apply, if the language holds one check and not exactly one is
    /// meant, or if it cannot say exactly what the design does.
    pub fn convert(&self, target: Target) -> Result<Conversion, BadInput> {
        pool::start(self.threads)?.install(|| {
            if let Some(input) = self.read_net() {
                let NetInput { sources, net, notes } = input?;
                let written = match target {
                    Target::Pnml => self.refuse_unheeded("a net", &[]).map(|()| (write::pnml(&net), Vec::new())),
                    _ => Err(vec![Diagnostic::new("a Petri net can be written only with `--to pnml`")]),
                };
                return conversion(written, sources, notes);
            }
            let input = self.read()?;
            conversion(self.write(&input, target), input.sources, input.notes)
        })
    }

    fn write(&self, input: &Input, target: Target) -> Written {
        self.refuse_unheeded(
            &format!("`--to {}`", target.flag()),
            &[target.heeded(), &["--set", "--include-dir"]].concat(),
        )?;
        match target {
            Target::Promela => self.promela(input),
            Target::Mas => self.mas(input),
            Target::Pnml => self.pnml(input),
            Target::PlantUml => self.diagrams(input, target, Notation::PlantUml),
            Target::Auml => self.diagrams(input, target, Notation::Auml),
            Target::Mermaid | Target::Markdown | Target::MermaidOrMarkdown => {
                self.diagrams(input, target, Notation::Mermaid)
            }
        }
    }
}

fn conversion(written: Written, sources: Sources, mut notes: Vec<Diagnostic>) -> Result<Conversion, BadInput> {
    match written {
        Ok((text, more)) => {
            notes.extend(more);
            Ok(Conversion { text, notes, sources })
        }
        Err(errors) => Err(BadInput { sources, errors }),
    }
}

fn choose(input: &Input, references: &[&Reference]) -> String {
    let names = quoted_list(references.iter().map(|it| &input.design.names[it.name.name]), "or");
    format!("choose {names} with `--only`")
}
