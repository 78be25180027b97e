//! What a job does with relational models besides running their commands: records, pictures and refusals.

use std::path::PathBuf;

use super::Job;
use super::checks::Check;
use super::subjects::Verifier;
use crate::engine::Supervisor;
use crate::model::Design;
use crate::outcome::{Instance, Signature};
use crate::picture::{self, Diagram, Picture, View};
use crate::source::{Diagnostic, suggest};
use crate::write;

impl Job {
    /// Judges the instance in this JSON file, such as a recorded negotiation, instead of looking for one. The design
    /// must be one relational model. Its facts and assertions are evaluated, or with [`Job::only`], its facts and the
    /// assertions, predicates or commands that are named. No scope limits the record.
    ///
    /// ```
    /// use plancheck::{Job, Verdict};
    ///
    /// let job = Job::files(["datasets/negotiation.als"]).recorded("datasets/negotiation-run.json");
    /// assert_eq!(job.only("belief").run()?.verdict(), Verdict::Pass);
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    pub fn recorded(self, path: impl Into<PathBuf>) -> Self {
        Self { record: Some(path.into()), ..self }
    }
}

/// For the commands that work on runs of plans, tasks or steps, which a relational model does not have.
pub(super) fn refuse_models(design: &Design) -> Result<(), Vec<Diagnostic>> {
    let Some(model) = design.models.first() else { return Ok(()) };
    let error = Diagnostic::new("this command does not take a relational model").at(model.commands[0].name.span, "");
    Err(vec![error.help("`plancheck check` runs an .als file, and `plancheck draw` draws its instances".to_owned())])
}

impl Verifier<'_> {
    /// The instances of a command. For a fault's view, only if they are one.
    pub(super) fn depict_instances(
        &self,
        check: Check,
        view: View,
        supervisor: &Supervisor,
    ) -> Result<Vec<Picture>, Vec<Diagnostic>> {
        let outcome = self.check(check, supervisor).remove(0);
        let obstacles = Vec::from_iter(outcome.errors.into_iter().chain(outcome.limit));
        if !obstacles.is_empty() {
            return Err(obstacles);
        }
        let is_wanted = !matches!(view, View::Run { fault } if fault >= outcome.faults.len());
        let instances = outcome.analysis.filter(|_| is_wanted).map_or_else(Vec::new, |analysis| analysis.instances);
        let mut pictures = Vec::new();
        for (position, instance) in instances.iter().enumerate() {
            let title = write::instance_picture_title(outcome.kind, &outcome.name, position, instances.len());
            let picture =
                |title, projected| Picture { title, diagram: Diagram::Graph(picture::instance(instance, projected)) };
            match self.settings.project.as_deref().map(|name| signature(instance, name)).transpose()? {
                Some(over) if !over.atoms.is_empty() => {
                    pictures.extend(
                        over.atoms.iter().map(|atom| picture(format!("{title}, at `{atom}`"), Some((over, atom)))),
                    );
                }
                _ => pictures.push(picture(title, None)),
            }
        }
        Ok(pictures)
    }
}

fn signature<'i>(instance: &'i Instance, name: &str) -> Result<&'i Signature, Vec<Diagnostic>> {
    instance.signatures.iter().find(|it| it.name == name).ok_or_else(|| {
        let help = suggest(name, instance.signatures.iter().map(|it| &it.name[..]));
        let error = Diagnostic::new(format!("`--project`: no signature is called `{name}`"));
        vec![error.help(help)]
    })
}
