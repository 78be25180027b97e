//! One run of a design at a time: drawn at random, chosen step by step, or followed from a report.
//!
//! [`Job::simulate`](crate::Job::simulate) is the way in. Nothing here searches all runs, so nothing here can say that
//! a design passes.

mod confined;
mod course;
mod follow;
mod plans;
mod purpose;
mod saved;
mod script;
mod steer;
mod subject;

pub(crate) use confined::Trial;
pub use saved::SavedRun;
pub use steer::{Choice, Crossroads};

use crate::conformance::{Outgrown, Walk};
use crate::machine::Subject;
use crate::outcome::{Change, CheckKind, Fault, FaultKind, Premises, RunStep};
use crate::source::Diagnostic;
use course::{Course, too_wide};
use script::Script;
use steer::Pilot;
use subject::Stepped;

/// The steps after which `plancheck simulate` stops a run, unless it is told another number.
pub const DEFAULT_STEPS: usize = 500;

/// What decides the steps of a run.
#[non_exhaustive]
pub enum Steering<'a> {
    /// Each of the possible steps is as likely as any other. A seed always gives the same run of the same design.
    Random {
        /// What decides the draws.
        seed: u64,
        /// The run is stopped after so many.
        steps: usize,
    },
    /// A function is asked before each step, and once more when the run is over.
    Chosen {
        /// It says what to do.
        choose: &'a mut (dyn FnMut(&Crossroads) -> Choice + Send),
        /// The run is stopped after so many.
        steps: usize,
    },
    /// The steps are those of a saved run.
    Replay(&'a SavedRun),
}

/// A run, and the check that it is of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulated {
    /// The check's name.
    pub name: String,
    /// What it is of.
    pub kind: CheckKind,
    /// Each role of a protocol, with the agent that plays it.
    pub binding: Vec<(String, String)>,
    /// The constants and the buffer of a system or a process.
    pub premises: Option<Premises>,
    /// That of a random run.
    pub seed: Option<u64>,
    /// In a replay, what the saved run shows: the name of a kind of fault, or `witness`.
    pub sought: Option<String>,
    /// The run.
    pub simulation: Simulation,
}

impl Simulated {
    /// Whether a replay shows what the saved run did. Nothing, if that showed nothing or a limit leaves it open.
    pub fn is_met_again(&self) -> Option<bool> {
        let (sought, ending) = (self.sought.as_deref()?, &self.simulation.ending);
        let is_met = sought == ending.name() || ending.faults().iter().any(|fault| fault.kind.name() == sought);
        (!matches!(ending, Ending::Limit(_))).then_some(is_met)
    }
}

/// A run, and how it ends.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulation {
    /// Its steps.
    pub run: Vec<RunStep>,
    /// What goes round for ever after `run`, if the fault lies in that.
    pub cycle: Vec<RunStep>,
    /// The variables, and where each task or instance stands: before the first step, and then after each one.
    /// Before an opening that is shown there is nothing, and a design of plans never has any.
    pub states: Vec<Vec<Change>>,
    /// How it ends.
    pub ending: Ending,
}

/// How a simulated run ends.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Ending {
    /// It has come to its end with no fault.
    Finished,
    /// It could go on.
    Open,
    /// It has these faults, of which there is at least one. Their runs are the simulation's.
    Faults(Vec<Fault>),
    /// It has the event that a property says is possible.
    Witness,
    /// A limit stops it.
    Limit(Diagnostic),
    /// The design cannot take the next step of the saved run.
    Misfit {
        /// That step, as it is saved.
        wanted: String,
        /// The steps that are possible instead.
        possible: Vec<String>,
    },
}

impl Ending {
    /// The name in a JSON report, such as `finished`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Open => "open",
            Self::Faults(_) => "fault",
            Self::Witness => "witness",
            Self::Limit(_) => "limit",
            Self::Misfit { .. } => "misfit",
        }
    }

    /// The faults that it has, if any.
    pub fn faults(&self) -> &[Fault] {
        if let Self::Faults(faults) = self { faults } else { &[] }
    }
}

/// Makes one run. It keeps the choices that were made, since a design of plans may outgrow its net and start again.
pub(crate) struct Simulator<'a> {
    steering: Steering<'a>,
    pilot: Pilot,
}

impl<'a> Simulator<'a> {
    pub fn new(steering: Steering<'a>, check: &str) -> Self {
        Self { steering, pilot: Pilot::new(check) }
    }

    /// Runs a design of plans against a protocol or a scenario.
    pub fn plans(&mut self, walk: &mut Walk) -> Result<Simulation, Outgrown> {
        self.run(walk)
    }

    /// Runs a system or a process, and then holds the run against the property of `trial`.
    pub fn subject(&mut self, subject: &dyn Subject, trial: Option<&Trial>) -> Result<Simulation, Vec<Diagnostic>> {
        let judge = |script: &Script| trial.map(|trial| trial.judge(subject, script)).transpose();
        // Nobody should choose a run only to hear that the property is wrongly written.
        judge(&Script::default())?;
        let machine = subject.machine(&Default::default(), Default::default())?;
        let course = &mut Stepped::new(subject, &*machine);
        let grown = "only a net of plans can be outgrown";
        let simulation = self.run(course).expect(grown);
        if let Some(ending) =
            too_wide(course.widest).filter(|_| trial.is_some() && simulation.ending.faults().is_empty())
        {
            return Ok(Simulation { ending, ..simulation });
        }
        let scripts = match self.steering {
            _ if too_wide(course.widest).is_some() => Vec::new(),
            Steering::Replay(saved) => vec![saved.script.clone(), saved.script.loosened()],
            _ => vec![Script::of(&simulation.run, &[])],
        };
        for script in scripts {
            let Some(outcome) = judge(&script)? else { break };
            let (run, cycle, ending) = match (outcome.witness, outcome.faults.first()) {
                (Some(witness), _) => (witness, Vec::new(), Ending::Witness),
                (_, Some(it)) if it.kind == FaultKind::Violation => {
                    (it.run.clone(), it.cycle.clone(), Ending::Faults(vec![Fault { shortest: false, ..it.clone() }]))
                }
                _ => continue,
            };
            let states = follow::replay(course, &SavedRun::of(Script::of(&run, &cycle))).expect(grown).states;
            return Ok(Simulation { run, cycle, states, ending });
        }
        Ok(simulation)
    }

    fn run(&mut self, course: &mut impl Course) -> Result<Simulation, Outgrown> {
        match &mut self.steering {
            Steering::Random { seed, steps } => steer::at_random(course, *seed, *steps),
            Steering::Chosen { choose, steps } => self.pilot.by_choice(course, *choose, *steps),
            Steering::Replay(saved) => follow::replay(course, saved),
        }
    }
}
