//! Chooses the checks of a job, and refuses the settings that none of them heeds.

use super::Job;
use super::checks::Check;
use crate::conformance::{Counting, Engine, Loops};
use crate::model::{Design, Ident, Reference};
use crate::outcome::CheckKind;
use crate::read::Input;
use crate::reduce::Reductions;
use crate::source::{Diagnostic, nearest};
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

    pub(super) fn ensure_heeded(&self, design: &Design, checks: &[Check]) -> Result<(), Vec<Diagnostic>> {
        let Self { settings, overrides, .. } = self;
        let has_subject = |kind| checks.iter().any(|check| check.subject(design).is_some_and(|it| it.kind() == kind));
        let (has_system, has_process) = (has_subject(CheckKind::Tasks), has_subject(CheckKind::Process));
        let has_reference = checks.iter().any(|check| check.reference().is_some());
        let references = (has_reference, "protocols and scenarios");
        let has_plans = checks.iter().any(|check| check.conversation(design).is_some());
        let plans = (has_plans, references.1);
        let is_unguided = self.unguided(design).is_some();
        let purposes = (is_unguided || checks.iter().any(|check| check.purpose().is_some()), "purposes");
        let has_bound = has_plans || has_process || purposes.0;
        let has_command = checks.iter().any(|check| matches!(check.kind(), CheckKind::Run | CheckKind::Check));
        let commands = (has_command, "the commands of relational models, without `--recorded`");
        let searches =
            (checks.is_empty() || checks.iter().any(|it| !it.kind().is_relational()), "checks that search states");
        let flags = [
            ("--allow-exec", settings.allow_exec, purposes),
            ("--agent-timeout", settings.agent_timeout.is_some(), purposes),
            ("--seed", settings.seed.is_some(), purposes),
            ("--depth", settings.depth.is_some(), purposes),
            ("--buffer", overrides.buffer.is_some(), (has_system, "systems")),
            ("--fair", settings.fair, (checks.iter().any(|check| check.is_formula()), "`ltl` properties")),
            ("--bound", settings.bound.is_some(), (has_bound, "protocols, scenarios, processes and purposes")),
            ("--from", !settings.from.is_empty(), plans),
            ("--loops", settings.loops != Loops::default(), plans),
            ("--no-prune", !settings.prune, references),
            ("--engine stream", settings.engine == Engine::Stream, references),
            ("--instances", settings.instances.is_some(), commands),
            ("--project", settings.project.is_some(), commands),
            ("--max-states", settings.most_states.is_some(), searches),
            ("--first-fault", settings.first_fault, searches),
            ("--counts", settings.counting != Counting::Auto, searches),
            ("--engine graph", settings.engine == Engine::Graph, searches),
            ("--reduce", settings.reduce.to_string() != Reductions::default().to_string(), searches),
        ];
        let idle = flags.into_iter().filter(|&(_, is_given, (is_heeded, _))| is_given && !is_heeded);
        let errors = Vec::from_iter(idle.map(|(flag, _, (_, takers))| {
            Diagnostic::new(format!("`{flag}` applies to none of the chosen checks"))
                .help(format!("leave it out; it is for {takers}"))
        }));
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// Refuses the settings that shape a design or its checks, but for those that `what` heeds.
    pub(super) fn refuse_unheeded(&self, what: &str, heeded: &[&str]) -> Result<(), Vec<Diagnostic>> {
        let Self { only, overrides, settings, .. } = self;
        let flags = [
            ("--only", !only.is_empty()),
            ("--together", !overrides.together.is_empty()),
            ("--set", !overrides.constants.is_empty()),
            ("--buffer", overrides.buffer.is_some()),
            ("--allow", overrides.rulings.iter().any(|ruling| !ruling.denies)),
            ("--deny", overrides.rulings.iter().any(|ruling| ruling.denies)),
            ("--from", !settings.from.is_empty()),
            ("--loops", settings.loops != Loops::default()),
            ("--bound", settings.bound.is_some()),
            ("--no-prune", !settings.prune),
            ("--fair", settings.fair),
            ("--instances", settings.instances.is_some()),
            ("--project", settings.project.is_some()),
        ];
        let idle = flags.into_iter().filter(|(flag, is_given)| *is_given && !heeded.contains(flag));
        let errors =
            Vec::from_iter(idle.map(|(flag, _)| Diagnostic::new(format!("`{flag}` does not apply to {what}"))));
        if errors.is_empty() { Ok(()) } else { Err(errors) }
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
    let help = match nearest(name, names().map(|name| (name, name))) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the design has {}", quoted_list(names(), "and")),
    };
    let what = if all.len() == design.references.len() { "protocol or scenario" } else { "check" };
    Diagnostic::new(format!("no {what} is called `{name}`")).help(help)
}
