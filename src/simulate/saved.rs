//! A run that is read back from a JSON report of `check` or `simulate`.

use std::path::Path;

use serde::Deserialize;

use super::Ending;
use super::script::{Cue, Details, Script};
use crate::outcome::{Change, FaultKind, Premises, WarningKind};
use crate::source::{Diagnostic, Names};

/// A counterexample, a witness or a simulated run, with what it was found under.
#[derive(Clone, Debug, Default)]
pub struct SavedRun {
    pub(crate) check: String,
    pub(crate) binding: Vec<(String, String)>,
    pub(crate) premises: Premises,
    /// That of the programs, for a run of an environment.
    pub(crate) seed: Option<u64>,
    /// The name of its kind of fault, if it has one.
    pub(crate) fault: Option<String>,
    message: Option<String>,
    /// As [`Ending::name`] gives it.
    pub(crate) ending: String,
    pub(super) script: Script,
}

impl SavedRun {
    /// Reads a report from a file. The rest is as in [`SavedRun::parse`].
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or as that.
    pub fn open(path: impl AsRef<Path>, only: &[String], number: usize) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        Self::parse(&String::from_utf8_lossy(&crate::read::bytes(path)?), only, number).map_err(|error| Diagnostic {
            message: format!("cannot replay {}: {}", path.display(), error.message),
            ..error
        })
    }

    /// Takes the run of this `number`, from 1, among those of the checks that `only` names, or of all if it names none.
    /// Faults come in the report's order, and the witnesses after them.
    ///
    /// # Errors
    ///
    /// If `json` is no report, or has no such run.
    pub fn parse(json: &str, only: &[String], number: usize) -> Result<Self, Diagnostic> {
        let refusal = |why: String| {
            Diagnostic::new(why).help("`check --format json` and `simulate --format json` save runs".to_owned())
        };
        let report: Report = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|cause| refusal(format!("it is no JSON report ({cause})")))?;
        if report.format != 1 {
            return Err(refusal(format!("it has format {}, and this version reads format 1", report.format)));
        }
        let mut names = Names::default();
        let wanted = Vec::from_iter(only.iter().map(|name| names.intern(name)));
        let is_wanted =
            |check: &&Check| only.is_empty() || names.get(&check.name).is_some_and(|it| wanted.contains(&it));
        let checks = report.checks.iter().filter(is_wanted);
        let mut runs = Vec::from_iter(checks.clone().flat_map(Check::runs).chain(checks.filter_map(Check::witness)));
        let of = if only.is_empty() { String::new() } else { format!(" of `{}`", only.join("` or `")) };
        match runs.len() {
            0 => Err(refusal(format!("it holds no run{of}"))),
            count if (1..=count).contains(&number) => Ok(runs.swap_remove(number - 1)),
            count => {
                Err(Diagnostic::new(format!("it has no run {number}{of}"))
                    .help(format!("the last is `--fault {count}`")))
            }
        }
    }

    /// What it shows: the name of a kind of fault, or `witness`.
    pub(crate) fn sought(&self) -> Option<String> {
        self.fault.clone().or((self.ending == "witness").then(|| self.ending.clone()))
    }

    pub(super) fn of(script: Script) -> Self {
        Self { script, ..Self::default() }
    }

    /// Whether a run that ends so has a fault of the saved kind.
    pub(super) fn is_met_in(&self, ending: &Ending) -> bool {
        ending.faults().iter().any(|fault| Some(fault.kind.name()) == self.fault.as_deref())
    }

    /// It is the greater, the more `ending` is like the saved one.
    pub(super) fn likeness(&self, ending: &Ending) -> [bool; 4] {
        let (is_met, is_open) = (self.is_met_in(ending), matches!(ending, Ending::Open));
        let says_the_same = ending.faults().iter().any(|fault| fault.message == self.message);
        let ends_alike = self.ending == ending.name() || is_open && self.ending == "limit";
        [is_met, is_met && says_the_same, ends_alike, !is_open]
    }
}

#[derive(Deserialize)]
struct Report {
    format: u32,
    checks: Vec<Check>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Check {
    name: String,
    binding: Vec<Role>,
    constants: Vec<Change>,
    buffer: Option<u64>,
    fair: Option<bool>,
    faults: Vec<Run>,
    witness: Option<Vec<String>>,
    witness_steps: Option<Vec<Details>>,
    witness_cycle: Option<Vec<String>>,
    witness_cycle_steps: Option<Vec<Details>>,
    stats: Stats,
    /// Only a simulation has these.
    seed: Option<String>,
    ending: Option<String>,
    run: Vec<String>,
    steps: Vec<Details>,
}

#[derive(Default, Deserialize)]
struct Stats {
    seed: Option<u64>,
}

#[derive(Deserialize)]
struct Role {
    role: String,
    agent: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Run {
    kind: String,
    message: Option<String>,
    run: Vec<String>,
    steps: Vec<Details>,
    cycle: Option<Vec<String>>,
    cycle_steps: Option<Vec<Details>>,
}

impl Run {
    /// A report also lists its denied warnings among the faults.
    fn is_run(&self) -> bool {
        self.kind != FaultKind::Unreachable.name() && WarningKind::ALL.iter().all(|kind| self.kind != kind.name())
    }
}

impl Check {
    fn runs(&self) -> Vec<SavedRun> {
        let of_fault = |fault: &Run| {
            let cycle =
                cues(fault.cycle.as_deref().unwrap_or_default(), fault.cycle_steps.as_deref().unwrap_or_default());
            let saved = self.saved("fault", cues(&fault.run, &fault.steps), cycle);
            SavedRun { fault: Some(fault.kind.clone()), message: fault.message.clone(), ..saved }
        };
        match &self.ending {
            Some(ending) if self.faults.is_empty() => {
                vec![self.saved(ending, cues(&self.run, &self.steps), Vec::new())]
            }
            _ => self.faults.iter().filter(|fault| fault.is_run()).map(of_fault).collect(),
        }
    }

    fn witness(&self) -> Option<SavedRun> {
        let run = cues(self.witness.as_ref()?, self.witness_steps.as_deref().unwrap_or_default());
        let (cycle, steps) = (self.witness_cycle.as_deref(), self.witness_cycle_steps.as_deref());
        Some(self.saved("witness", run, cues(cycle.unwrap_or_default(), steps.unwrap_or_default())))
    }

    fn saved(&self, ending: &str, run: Vec<Cue>, cycle: Vec<Cue>) -> SavedRun {
        let Self { buffer, fair, .. } = *self;
        SavedRun {
            check: self.name.clone(),
            binding: self.binding.iter().map(|it| (it.role.clone(), it.agent.clone())).collect(),
            premises: Premises { constants: self.constants.clone(), buffer, fair, ..Premises::default() },
            seed: self.stats.seed.or_else(|| self.seed.as_ref()?.parse().ok()),
            ending: ending.to_owned(),
            ..SavedRun::of(Script { stem: run.len(), cues: [run, cycle].concat() })
        }
    }
}

fn cues(strings: &[String], steps: &[Details]) -> Vec<Cue> {
    let (mut next, mut cues) = (0, Vec::new());
    while let Some(text) = strings.get(next) {
        let details = steps.get(cues.len()).cloned();
        next += 1 + details.as_ref().map_or(0, Details::further_events);
        cues.push(Cue { text: text.clone(), details });
    }
    cues
}
