//! Refuses the settings of a job that would change nothing.

use super::Job;
use super::checks::Check;
use crate::conformance::{Counting, Engine, Loops};
use crate::model::Design;
use crate::outcome::{CheckKind, Severities, WarningKind};
use crate::reduce::Reductions;
use crate::source::Diagnostic;

/// The checks that heed a flag.
#[derive(Clone, Copy, PartialEq)]
enum Takers {
    All,
    Together,
    Purposes,
    Systems,
    Formulas,
    Bounded,
    /// Protocols and scenarios, and their properties.
    Plans,
    References,
    Commands,
    Searches,
    Reduced,
}

impl Takers {
    fn include(self, check: Check, design: &Design) -> bool {
        let is_of = |kind| check.subject(design).is_some_and(|subject| subject.kind() == kind);
        match self {
            Self::All => true,
            Self::Together => check.kind() == CheckKind::Together,
            Self::Purposes => check.purpose().is_some(),
            Self::Systems => is_of(CheckKind::Tasks),
            Self::Formulas => check.is_formula(),
            Self::Bounded => {
                is_of(CheckKind::Process) || [Self::Plans, Self::Purposes].iter().any(|it| it.include(check, design))
            }
            Self::Plans => check.conversation(design).is_some(),
            Self::References => check.reference().is_some(),
            Self::Commands => matches!(check.kind(), CheckKind::Run | CheckKind::Check),
            Self::Searches => !check.kind().is_relational(),
            Self::Reduced => !check.kind().is_relational() && check.purpose().is_none(),
        }
    }

    /// Whether they include a run of an environment with no purpose, which is no check.
    fn include_unguided(self) -> bool {
        matches!(self, Self::All | Self::Purposes | Self::Bounded | Self::Searches)
    }

    fn words(self) -> &'static str {
        match self {
            Self::All => "checks",
            Self::Together | Self::Plans | Self::References => "protocols and scenarios",
            Self::Purposes => "purposes",
            Self::Systems => "systems",
            Self::Formulas => "`ltl` properties",
            Self::Bounded => "protocols, scenarios, processes and purposes",
            Self::Commands => "the commands of relational models, without `--recorded`",
            Self::Searches => "checks that search states",
            Self::Reduced => "protocols, scenarios, systems and processes",
        }
    }
}

impl Job {
    /// The settings that differ from their defaults, each by its flag.
    fn given(&self) -> impl Iterator<Item = (&'static str, Takers)> {
        let Self { only, libraries, overrides, settings, .. } = self;
        let flags = [
            ("--only", !only.is_empty(), Takers::All),
            ("--include-dir", !libraries.is_empty(), Takers::All),
            ("--set", !overrides.constants.is_empty(), Takers::All),
            ("--allow", overrides.rulings.iter().any(|ruling| !ruling.denies), Takers::All),
            ("--deny", overrides.rulings.iter().any(|ruling| ruling.denies), Takers::All),
            ("--together", !overrides.together.is_empty(), Takers::Together),
            ("--allow-exec", settings.allow_exec, Takers::Purposes),
            ("--agent-timeout", settings.agent_timeout.is_some(), Takers::Purposes),
            ("--seed", settings.seed.is_some(), Takers::Purposes),
            ("--depth", settings.depth.is_some(), Takers::Purposes),
            ("--buffer", overrides.buffer.is_some(), Takers::Systems),
            ("--fair", settings.fair, Takers::Formulas),
            ("--bound", settings.bound.is_some(), Takers::Bounded),
            ("--from", !settings.from.is_empty(), Takers::Plans),
            ("--loops", settings.loops != Loops::default(), Takers::Plans),
            ("--no-prune", !settings.prune, Takers::References),
            ("--engine stream", settings.engine == Engine::Stream, Takers::References),
            ("--instances", settings.instances.is_some(), Takers::Commands),
            ("--project", settings.project.is_some(), Takers::Commands),
            ("--max-states", settings.most_states.is_some(), Takers::Searches),
            ("--first-fault", settings.first_fault, Takers::Searches),
            ("--counts", settings.counting != Counting::Auto, Takers::Searches),
            ("--engine graph", settings.engine == Engine::Graph, Takers::Reduced),
            ("--reduce", settings.reduce.to_string() != Reductions::default().to_string(), Takers::Reduced),
        ];
        flags.into_iter().filter_map(|(flag, is_given, takers)| is_given.then_some((flag, takers)))
    }

    /// Refuses the settings that none of `checks` heeds. With no check, the job is a run of an environment.
    pub(super) fn ensure_heeded(&self, design: &Design, checks: &[Check]) -> Result<(), Vec<Diagnostic>> {
        let is_heeded = |takers: Takers| match checks {
            [] => takers.include_unguided(),
            _ => checks.iter().any(|&check| takers.include(check, design)),
        };
        let idle = self.given().filter(|&(_, takers)| !is_heeded(takers)).map(|(flag, takers)| {
            Diagnostic::new(format!("`{flag}` applies to none of the chosen checks"))
                .help(format!("leave it out; it is for {}", takers.words()))
        });
        let overall = WarningKind::OVERALL.map(WarningKind::name);
        let unjudged = Severities::of(design).on(&overall).filter(|it| it.denies && it.span.is_none());
        refuse(idle.chain(unjudged.filter(|_| !self.only.is_empty()).map(|ruling| {
            Diagnostic::new(format!("`--deny {}` is for the design as a whole, which `--only` leaves out", ruling.kind))
                .help("leave one of the two out".to_owned())
        })))
    }

    /// Refuses the settings that shape a design or its checks, but for those that `what` heeds. The rest concern a
    /// search, so that one job can be run, drawn and converted.
    pub(super) fn refuse_unheeded(&self, what: &str, heeded: &[&str]) -> Result<(), Vec<Diagnostic>> {
        let concerns_search = |flag: &str, takers| {
            matches!(takers, Takers::Searches | Takers::Reduced | Takers::Purposes) || flag.starts_with("--engine")
        };
        let idle = self.given().filter(|&(flag, takers)| !concerns_search(flag, takers) && !heeded.contains(&flag));
        refuse(idle.map(|(flag, _)| Diagnostic::new(format!("`{flag}` does not apply to {what}"))))
    }
}

fn refuse(errors: impl Iterator<Item = Diagnostic>) -> Result<(), Vec<Diagnostic>> {
    let errors = Vec::from_iter(errors);
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
