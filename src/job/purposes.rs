//! What a job does for environments and purposes, beside checking them.

use super::Job;
use super::checks::Check;
use crate::engine::Supervisor;
use crate::model::Design;
use crate::model::purpose::{Environment, Purpose};
use crate::outcome::{CheckKind, Outcome};
use crate::purpose::{Backstage, Theatre, ensure_allowed};
use crate::read::Input;
use crate::simulate::{Ending, Simulated, Simulator, Steering};
use crate::source::Diagnostic;

impl Job {
    /// Refuses to run `checks` if one would start a program that is not allowed, or cannot keep to the resources.
    pub(super) fn admit_purposes(&self, input: &Input, checks: &[Check]) -> Result<(), Vec<Diagnostic>> {
        let shared =
            [("--checkpoint", self.resources.checkpoint.is_some()), ("--hosts", self.resources.hosts.is_some())];
        for purpose in checks.iter().filter_map(|check| check.purpose()) {
            ensure_allowed(input, input.design.environment_of(purpose), &self.settings).map_err(|error| vec![error])?;
            if let Some((flag, _)) = shared.iter().find(|(_, is_given)| *is_given) {
                let error = Diagnostic::new(format!(
                    "`{flag}` cannot be used with a purpose, whose states are one process's own"
                ));
                let help = "leave it out, or choose the other checks with `--only`".to_owned();
                return Err(vec![error.at(purpose.name.span, "").help(help)]);
            }
        }
        Ok(())
    }

    /// The environment that a simulation runs with no purpose: the one that is named, or the first if there is no check.
    pub(super) fn unguided<'d>(&self, design: &'d Design) -> Option<&'d Environment> {
        match &self.only[..] {
            [] => design.environments.first().filter(|_| Check::all(design).is_empty()),
            [name] => design.environments.iter().find(|it| design.names.get(name) == Some(it.name.name)),
            _ => None,
        }
    }

    /// One run of an environment. The seed of a random or a saved run is that of the programs too.
    pub(super) fn simulate_environment(
        &self,
        input: &Input,
        (environment, purpose): (&Environment, Option<&Purpose>),
        steering: Steering,
    ) -> Result<Simulated, Vec<Diagnostic>> {
        let (seed, sought) = match steering {
            Steering::Random { seed, .. } => (Some(seed), None),
            Steering::Replay(saved) => (saved.seed, saved.sought()),
            Steering::Chosen { .. } => (None, None),
        };
        let mut settings = self.settings.clone();
        settings.seed = settings.seed.or(seed);
        let (name, kind) =
            purpose.map_or((environment.name, CheckKind::Environment), |it| (it.name, CheckKind::Purpose));
        let Outcome { name, binding, .. } = Outcome::blank(&input.design, name, kind);
        let steps = if let Steering::Random { steps, .. } = steering { Some(steps) } else { None };
        let mut simulator = Simulator::new(steering, &name);
        let theatre = Theatre {
            input,
            settings: &settings,
            backstage: &Backstage::default(),
            supervisor: &Supervisor::default(),
        };
        let mut simulation = theatre
            .stage(environment, purpose, &mut |product| simulator.environment(product))?
            .map_err(|it| vec![it])?;
        // Time never stops, so a run with no purpose has nothing to fall short of.
        if purpose.is_none() && steps == Some(simulation.run.len()) {
            simulation.ending = Ending::Open;
        }
        let premises = super::subjects::premises(&input.design, environment.name);
        Ok(Simulated { name, kind, binding, premises, seed: settings.seed, sought, simulation })
    }
}
