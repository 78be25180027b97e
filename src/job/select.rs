//! Chooses the checks of a job.

use super::Job;
use super::checks::Check;
use crate::model::{Design, Ident, Reference};
use crate::outcome::CheckKind;
use crate::read::Input;
use crate::source::{Diagnostic, suggest};
use crate::write::quoted_list;

impl Job {
    /// The checks that were asked for, in the order written. There is at least one, and each setting applies to some.
    pub(super) fn chosen<'a>(&self, input: &'a Input) -> Result<Vec<Check<'a>>, Vec<Diagnostic>> {
        let checks = checks(input, &self.only)?;
        self.ensure_heeded(&input.design, &checks).map(|()| checks)
    }

    /// The same, for a `command` that takes only protocols and scenarios. A note says which other checks it passes by.
    pub(super) fn chosen_references<'a>(
        &self,
        input: &'a Input,
        command: &str,
    ) -> Result<(Vec<&'a Reference>, Option<Diagnostic>), Vec<Diagnostic>> {
        let design = &input.design;
        super::relational::refuse_models(design)?;
        let (references, others): (Vec<_>, Vec<_>) =
            checks(input, &self.only)?.into_iter().partition(|check| check.reference().is_some());
        let scope = format!("`{command}` is for protocols and scenarios");
        if let Some(other) = others.first().filter(|_| references.is_empty() || !self.only.is_empty()) {
            let (name, kind) = (other.name(), other.kind().keyword());
            let error = Diagnostic::new(format!("{scope}, and `{}` is a {kind}", &design.names[name.name]));
            let help = "`plancheck check` checks it, and `plancheck simulate` shows its runs";
            return Err(vec![error.at(name.span, "").help(help.to_owned())]);
        }
        // `fix` says how the purposes stand too, so it takes their flags.
        let purposes = others.iter().filter(|other| other.purpose().is_some());
        self.ensure_heeded(design, &Vec::from_iter(references.iter().chain(purposes).copied()))?;
        let passed = quoted_list(others.iter().map(|other| &design.names[other.name().name]), "and");
        let note = (!others.is_empty()).then(|| Diagnostic::new(format!("{scope}, so it passes by {passed}")));
        Ok((references.into_iter().filter_map(Check::reference).collect(), note))
    }
}

/// The checks that `only` names, or all if it names none, in the order written, and those of `--together`. There is at
/// least one.
fn checks<'a>(input: &'a Input, only: &[String]) -> Result<Vec<Check<'a>>, Vec<Diagnostic>> {
    let (design, all) = (&input.design, Check::all(&input.design));
    if all.is_empty() {
        return Err(vec![nothing_to_check(input)]);
    }
    // Two commands of a relational model may differ only in letter case.
    let spellings = ahash::AHashSet::from_iter(all.iter().map(|check| &design.names[check.name().name]));
    let is_called = |check: &Check, name: &str| match design.names.get(name) {
        _ if spellings.contains(name) => design.names[check.name().name] == *name,
        Some(known) if all.iter().any(|it| it.name().name == known) => check.name().name == known,
        _ => design.names.may_read(check.name().name, name),
    };
    let unknown = only.iter().filter(|name| !all.iter().any(|check| is_called(check, name)));
    let errors: Vec<_> = unknown.map(|name| no_such_check(design, &all, name)).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let is_wanted = |check: &Check| {
        let asks_of_facts = matches!(check, Check::Command(model, command) if model.asks_of_facts(command));
        only.is_empty()
            || check.kind() == CheckKind::Together
            || asks_of_facts
            || only.iter().any(|name| is_called(check, name))
    };
    Ok(all.iter().copied().filter(is_wanted).collect())
}

/// The protocol or scenario that a flag names.
pub(super) fn reference_called(design: &Design, name: &str) -> Result<Ident, Diagnostic> {
    let all = Check::all(design);
    let check = all.iter().find(|check| design.names.get(name) == Some(check.name().name));
    match check.ok_or_else(|| no_such_check(design, &all, name))? {
        check if matches!(check.kind(), CheckKind::Protocol | CheckKind::Scenario) => Ok(check.name()),
        other => Err(Diagnostic::new(format!("`{name}` is a {}, and no protocol or scenario", other.kind().keyword()))
            .at(other.name().span, "")),
    }
}

fn nothing_to_check(input: &Input) -> Diagnostic {
    let has_plans = input.design.agents.iter().any(|agent| !agent.plans.is_empty());
    let instead = if has_plans { ". `plancheck draw` shows the plans without one" } else { "" };
    let error = Diagnostic::new("nothing to check: the files hold no protocol, scenario, system or process")
        .help(format!("write one, or name the file that has one as well; all files together make one design{instead}"));
    with_reasons(error, &input.notes)
}

/// The notes say why a protocol that the user can see in the file does not count.
pub(super) fn with_reasons(error: Diagnostic, notes: &[Diagnostic]) -> Diagnostic {
    notes
        .iter()
        .filter_map(|note| Some((note.span()?, &note.message)))
        .fold(error, |error, (at, why)| error.at(at, why))
}

fn no_such_check(design: &Design, all: &[Check], name: &str) -> Diagnostic {
    let names = || all.iter().map(|check| &design.names[check.name().name]);
    let help = suggest(name, names()).unwrap_or_else(|| format!("the design has {}", quoted_list(names(), "and")));
    let what = if all.len() == design.references.len() { "protocol or scenario" } else { "check" };
    Diagnostic::new(format!("no {what} is called `{name}`")).help(help)
}
