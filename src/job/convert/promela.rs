//! Chooses the system and the properties that a model for SPIN is to have.

use super::Written;
use crate::job::Job;
use crate::job::checks::Check;
use crate::model::{Design, System};
use crate::read::Input;
use crate::source::Diagnostic;
use crate::write::{self, quoted_list};

impl Job {
    pub(super) fn promela(&self, input: &Input) -> Written {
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
        Ok((write::promela(input, system, &properties, self.settings.fair)?, Vec::from_iter(note)))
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
