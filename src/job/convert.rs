//! Writes a design in the language of another tool.

use super::Job;
use super::checks::Check;
use crate::model::{Design, System};
use crate::read::{BadInput, Input};
use crate::source::{Diagnostic, Sources};
use crate::write::{self, quoted_list};

/// A language that a design can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// SPIN's language, for a system of tasks or for its properties.
    Promela,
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

impl Job {
    /// Writes the design's system in another language. If [`Job::only`] names properties, the model is for them.
    ///
    /// ```
    /// use plancheck::{Job, job::Target};
    ///
    /// let job = Job::text("idle.mas", "system Idle { task Clerk { end state Done {} } }");
    /// assert!(job.convert(Target::Promela)?.text.contains("proctype Clerk"));
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the files make no design, if not exactly one system is meant, or if the language cannot say exactly what the
    /// design does.
    pub fn convert(&self, target: Target) -> Result<Conversion, BadInput> {
        let input = self.read()?;
        let written = match target {
            Target::Promela => self.promela(&input),
        };
        let Input { sources, mut notes, .. } = input;
        match written {
            Ok((text, note)) => {
                notes.extend(note);
                Ok(Conversion { text, notes, sources })
            }
            Err(errors) => Err(BadInput { sources, errors }),
        }
    }

    fn promela(&self, input: &Input) -> Result<(String, Option<Diagnostic>), Vec<Diagnostic>> {
        let (design, checks, is_named) = (&input.design, self.chosen(input)?, !self.only.is_empty());
        let system = only_system(design, &checks, is_named).map_err(|error| vec![error])?;
        let properties = checks.iter().filter_map(|it| it.property()).filter(|it| it.subject.name == system.name.name);
        let mut properties = Vec::from_iter(properties);
        let names = quoted_list(properties.iter().map(|it| &design.names[it.name.name]), "and");
        let help = "name one or more of them, and nothing else, with `--only`".to_owned();
        let apart =
            Diagnostic::new(format!("properties need a model of their own, so this one leaves out {names}")).help(help);
        let mut note = None;
        if !properties.is_empty() && properties.len() < checks.len() {
            if is_named || self.settings.fair {
                return Err(vec![Diagnostic {
                    message: "a system and its properties need separate models".into(),
                    ..apart
                }]);
            }
            (note, properties) = (Some(apart), Vec::new());
        }
        Ok((write::promela(input, system, &properties, self.settings.fair)?, note))
    }
}

/// The one system that `checks` are about. Unless they were named, those of other kinds are passed by.
fn only_system<'d>(design: &'d Design, checks: &[Check<'d>], are_named: bool) -> Result<&'d System, Diagnostic> {
    let system_of =
        |check: &Check<'d>| if let Some(Check::System(it)) = check.subject(design) { Some(it) } else { None };
    let mut systems = Vec::from_iter(checks.iter().filter_map(system_of));
    systems.sort_by_key(|it| it.name.span);
    systems.dedup_by_key(|it| it.name.name);
    if let Some(other) = checks.iter().find(|it| system_of(it).is_none()).filter(|_| are_named || systems.is_empty()) {
        let subject = other.subject(design).unwrap_or(*other);
        let (name, kind) = (&design.names[subject.name().name], subject.kind().keyword());
        let message = format!("only a system of tasks can be written in Promela, and `{name}` is a {kind}");
        return Err(Diagnostic::new(message).at(other.name().span, ""));
    }
    let [system] = systems[..] else {
        let names = quoted_list(systems.iter().map(|it| &design.names[it.name.name]), "or");
        return Err(Diagnostic::new("a model holds one system").help(format!("choose {names} with `--only`")));
    };
    Ok(system)
}
