//! The job of making one run of a design, and what came of it.

use std::num::NonZeroUsize;

use super::checks::Check;
use super::subjects::Verifier;
use super::{Job, pool};
use crate::conformance::{Checker, IsWanted, Settings};
use crate::model::Reference;
use crate::outcome::{CheckKind, Outcome};
use crate::read::{BadInput, Input};
use crate::simulate::{SavedRun, Simulated, Simulation, Simulator, Steering, Trial};
use crate::source::{Diagnostic, Sources};
use crate::write::{self, Severity, Text, number_of, quoted_list};

/// One run, with the files that it points into.
#[derive(Debug)]
#[non_exhaustive]
pub struct SimulationReport {
    /// The text that every span points into.
    pub sources: Sources,
    /// What the readers and the simulation assumed or skipped.
    pub notes: Vec<Diagnostic>,
    /// The run, and what it is of.
    pub simulated: Simulated,
}

impl Job {
    /// Makes one run of the first check that is chosen, as `plancheck simulate` does. Where the roles of a protocol have
    /// several bindings, it takes that of the number `binding`, from 1.
    ///
    /// A replay takes the saved run's own check and binding. It takes its constants and buffer too, but for those
    /// that this job sets.
    ///
    /// ```
    /// use plancheck::Job;
    /// use plancheck::simulate::{SavedRun, Steering};
    ///
    /// let job = Job::files(["datasets/contract_net_faulty.mas"]);
    /// let random = job.simulate(Steering::Random { seed: 7, steps: 100 }, 1)?;
    /// println!("{}", random.text(false));
    ///
    /// let saved = SavedRun::parse(&job.run()?.json(), &[], 1).expect("the check has a fault");
    /// assert_eq!(job.simulate(Steering::Replay(&saved), 1)?.simulated.is_met_again(), Some(true));
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Job::run`], and also for a mistake that concerns the one check.
    pub fn simulate(&self, steering: Steering<'_>, binding: usize) -> Result<SimulationReport, BadInput> {
        pool::start(Some(NonZeroUsize::MIN))?.install(|| {
            let (job, input) = match steering {
                Steering::Replay(saved) => {
                    let job = Self { only: vec![saved.check.clone()], ..self.clone() };
                    job.read_under(&saved.premises).map(|input| (job, input))?
                }
                _ => (self.clone(), self.read()?),
            };
            let mut notes = input.notes.clone();
            match job.simulate_in(&input, steering, binding, &mut notes) {
                Ok(simulated) => Ok(SimulationReport { sources: input.sources, notes, simulated }),
                Err(errors) => Err(BadInput { sources: input.sources, errors }),
            }
        })
    }

    fn simulate_in(
        &self,
        input: &Input,
        steering: Steering,
        binding: usize,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Simulated, Vec<Diagnostic>> {
        if let Some(environment) = self.unguided(&input.design).filter(|_| binding == 1) {
            self.ensure_heeded(&input.design, &[])?;
            return self.simulate_environment(input, (environment, None), steering);
        }
        let (design, checks) = (&input.design, self.chosen(input)?);
        let is_candidate = |check: &&Check| match (&self.only[..], &self.overrides.together[..]) {
            ([], []) => check.property().is_none(),
            ([], _) => check.kind() == CheckKind::Together,
            _ => true,
        };
        let check = *checks.iter().find(is_candidate).unwrap_or(&checks[0]);
        self.ensure_heeded(design, &[check])?;
        let name = |check: &Check| &design.names[check.name().name];
        let others = Vec::from_iter(checks.iter().filter(is_candidate).skip(1).map(name));
        if !others.is_empty() {
            let message = format!("a simulation is of one check, so it passes by {}", quoted_list(others, "and"));
            notes.push(Diagnostic::new(message).help("`--only NAME` chooses another".to_owned()));
        }
        if let Some(purpose) = check.purpose().filter(|_| binding <= 1) {
            return self.simulate_environment(input, (design.environment_of(purpose), Some(purpose)), steering);
        }
        let (seed, saved) = match steering {
            Steering::Random { seed, .. } => (Some(seed), None),
            Steering::Replay(saved) => (None, Some(saved)),
            Steering::Chosen { .. } => (None, None),
        };
        let (simulator, is_fair) =
            (Simulator::new(steering, name(&check)), saved.is_some_and(|it| it.premises.fair == Some(true)));
        let (blank, simulation) = match check.reference() {
            Some(reference) => {
                let is_wanted = |number, roles: &[_]| saved.map_or(number == binding, |saved| saved.binding == roles);
                self.walk(input, reference, simulator, &is_wanted, saved.is_none().then_some(notes))?
            }
            None if let Some(reference) = check.conversation(design) => {
                let message = "a property of a protocol or a scenario cannot be simulated";
                let help = format!("`--only {}` makes a run of its design", &design.names[reference.name.name]);
                return Err(vec![Diagnostic::new(message).at(check.name().span, "").help(help)]);
            }
            None if binding > 1 => return Err(vec![no_such_binding(name(&check), 1).at(check.name().span, "")]),
            None => self.step(input, check, simulator, is_fair)?,
        };
        let Outcome { name, kind, binding, premises, .. } = blank;
        let sought = saved.and_then(SavedRun::sought);
        Ok(Simulated { name, kind, binding, premises, seed, sought, simulation })
    }

    fn step(
        &self,
        input: &Input,
        check: Check,
        mut simulator: Simulator,
        is_fair: bool,
    ) -> Result<(Outcome, Simulation), Vec<Diagnostic>> {
        let settings = Settings { fair: is_fair, ..self.settings.clone() };
        let (verifier, design) = (Verifier::new(input, &[check], &settings), &input.design);
        let blank = Outcome { premises: verifier.premises(check), ..check.blank(design) };
        let trial =
            check.property().map(|property| Trial { property, names: &design.names, is_fair, blank: blank.clone() });
        Ok((blank, simulator.subject(verifier.subject(check)?, trial.as_ref())?))
    }

    fn walk(
        &self,
        input: &Input,
        reference: &Reference,
        mut simulator: Simulator,
        is_wanted: IsWanted,
        notes: Option<&mut Vec<Diagnostic>>,
    ) -> Result<(Outcome, Simulation), Vec<Diagnostic>> {
        let checker = Checker::new(&input.design, &self.settings);
        let mut bindings = checker.walk(reference, is_wanted, &mut |walk| simulator.plans(walk));
        let (count, name) = (bindings.len(), &input.design.names[reference.name.name]);
        let help = || format!("`--binding N` takes another, from 1 to {count}");
        if let Some(notes) = notes.filter(|_| count > 1) {
            notes.push(Diagnostic::new(format!("the roles of `{name}` have {count} bindings")).help(help()));
        }
        let wanted = (1..).zip(&bindings).position(|(number, (blank, _))| is_wanted(number, &blank.binding));
        match bindings.swap_remove(wanted.unwrap_or(0)) {
            (blank, Some(simulation)) => Ok((blank, simulation)),
            (blank, None) if !blank.errors.is_empty() => Err(blank.errors),
            _ => Err(vec![no_such_binding(name, count).at(reference.name.span, "")]),
        }
    }
}

fn no_such_binding(name: &str, count: usize) -> Diagnostic {
    Diagnostic::new(format!("`{name}` has no such binding of roles to agents"))
        .help(format!("`plancheck check` makes {} of it", number_of(count, "check")))
}

impl SimulationReport {
    /// The run for a person to read. `with_variables` adds all of them after each step, and not only those that change.
    pub fn text(&self, with_variables: bool) -> Text {
        write::simulation_text(&self.sources, &self.simulated, with_variables)
    }

    /// The run for a program to read, or for [`SavedRun::parse`](crate::simulate::SavedRun::parse).
    pub fn json(&self) -> String {
        write::simulation_json(&self.sources, &self.simulated, &self.notes)
    }

    /// What the command puts on standard error: the notes.
    pub fn diagnostics(&self) -> Text {
        write::diagnostics(&self.sources, self.notes.iter().map(|note| (Severity::Note, note)))
    }
}
