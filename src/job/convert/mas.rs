//! Writes the whole design as `.mas`, and says what did not come through whole.

use super::Written;
use crate::job::Job;
use crate::job::checks::Check;
use crate::job::select::with_reasons;
use crate::model::purpose::Environment;
use crate::read::{Input, is_mas};
use crate::source::Diagnostic;
use crate::write;

impl Job {
    pub(super) fn mas(&self, input: &Input) -> Written {
        let (design, names) = (&input.design, &input.design.names);
        let is_lost = |it: &Check| it.reference().is_none() && !is_mas(input.sources.path(it.name().span.file));
        if let Some(check) = Check::all(design).into_iter().find(is_lost) {
            let message = format!("`.mas` has no way to say the check `{}`", &names[check.name().name]);
            return Err(vec![Diagnostic::new(message).at(check.name().span, "").help("leave its file out".to_owned())]);
        }
        let set = Vec::from_iter(self.overrides.constants.iter().filter_map(|(name, _)| names.get(name)));
        let changed = Vec::from_iter(design.constants.iter().filter(|it| set.contains(&it.name.name)));
        let text = write::mas(input, &changed).map_err(|error| vec![error])?;
        if text.is_empty() {
            return Err(vec![with_reasons(Diagnostic::new("the files hold nothing to convert"), &input.notes)]);
        }
        let broken = design.references.iter().filter_map(|reference| {
            let (name, error) = (&names[reference.name.name], reference.errors.first()?.clone());
            let message = format!("`{name}` is marked `broken`, and may lack its steps: {}", error.message);
            Some(Diagnostic { message, ..error })
        });
        let programs = design.environments.iter().find_map(Environment::first_program).map(|member| {
            Diagnostic::new("a program runs in the folder of the file that names it, so save this beside the source")
                .at(member.name.span, "")
        });
        Ok((text, broken.chain(programs).collect()))
    }
}
