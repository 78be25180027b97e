//! A run that a report shows: that of a fault, with its cycle, or a witness.

use std::collections::hash_map::Entry;

use ahash::AHashMap;

use super::{Fault, InstancePath, Outcome, RunStep, StepKind};

/// Its steps are numbered from 1, through the run and on through the cycle.
#[derive(Clone, Copy)]
pub(crate) struct Trace<'a> {
    pub run: &'a [RunStep],
    pub cycle: &'a [RunStep],
    /// A witness has none.
    pub fault: Option<&'a Fault>,
}

impl<'a> Trace<'a> {
    pub fn of(fault: &'a Fault) -> Self {
        Self { run: &fault.run, cycle: &fault.cycle, fault: Some(fault) }
    }

    pub fn witness(outcome: &'a Outcome) -> Option<Self> {
        let cycle = outcome.pursuit.as_ref().map_or(&[][..], |pursuit| &pursuit.witness_cycle);
        Some(Self { run: outcome.witness.as_ref()?, cycle, fault: None })
    }

    pub fn len(self) -> usize {
        self.run.len() + self.cycle.len()
    }

    /// Each with its number.
    pub fn steps(self) -> impl Iterator<Item = (usize, &'a RunStep)> + Clone {
        (1..).zip(self.run.iter().chain(self.cycle))
    }

    pub fn is_of_process(self) -> bool {
        self.steps().any(|(_, step)| step.path().is_some())
    }

    /// Whether the step of this number is the one at which a fault happens. In a run that gets stuck, none is.
    pub fn goes_wrong_at(self, number: usize) -> bool {
        let is_last = number == self.len() && self.cycle.is_empty();
        is_last && self.fault.is_some_and(|fault| fault.stuck.is_empty() && fault.kind != super::FaultKind::Livelock)
    }

    /// The tasks and agents of these steps. Instances of one type stand together, in the order of their numbers.
    pub fn parties(steps: impl Iterator<Item = &'a RunStep>) -> Vec<&'a str> {
        let (mut ranks, mut types) = (AHashMap::new(), AHashMap::new());
        for name in steps.flat_map(|step| [&step.event.from, &step.event.to]).flatten() {
            let (agent, rest) = name.split_once(['[', '.']).unwrap_or((name, ""));
            let number = rest.split(']').next().and_then(|digits| digits.parse::<u32>().ok());
            let (next_type, next) = (types.len(), ranks.len());
            ranks.entry(name.as_str()).or_insert((*types.entry(agent).or_insert(next_type), number, next));
        }
        let mut parties = Vec::from_iter(ranks.keys().copied());
        parties.sort_by_key(|name| ranks[name]);
        parties
    }

    /// A number for each instance of a step of which the run has several, in the order in which they come up.
    pub fn instance_numbers(self) -> AHashMap<&'a InstancePath, usize> {
        let (mut numbers, mut counts) = (AHashMap::new(), AHashMap::<&str, usize>::new());
        for path in self.steps().filter_map(|(_, step)| step.path()) {
            if let Entry::Vacant(number) = numbers.entry(path) {
                number.insert(*counts.entry(path.name()).and_modify(|count| *count += 1).or_insert(1));
            }
        }
        numbers.retain(|&path, _| counts[path.name()] > 1);
        numbers
    }
}

impl RunStep {
    pub(crate) fn path(&self) -> Option<&InstancePath> {
        if let StepKind::Process { path } = &self.kind { Some(path) } else { None }
    }

    /// What tells its instance from others of the same step in a process.
    pub(crate) fn positions(&self) -> Vec<usize> {
        self.path().into_iter().flat_map(InstancePath::steps).map(|(_, position)| position).collect()
    }

    /// The steps above it in a process.
    pub(crate) fn depth(&self) -> usize {
        self.path().map_or(0, InstancePath::depth)
    }

    /// Who is responsible for it in a process, the variables that it changes, and the states that it enters or the
    /// events that come with it.
    pub(crate) fn effects(&self) -> impl Iterator<Item = String> {
        let agent = self.path().and(self.event.from.as_ref()).map(|agent| format!("by {agent}"));
        let plan = self.plan.as_ref().filter(|_| self.kind != StepKind::Token).map(|_| self.maker());
        let changes = self.changes.iter().map(ToString::to_string);
        let entered = self.entered.iter().filter(|_| self.path().is_none());
        let entered = entered.map(|entry| format!("{} enters {}", entry.name, entry.value));
        agent.into_iter().chain(plan).chain(changes).chain(entered).chain(self.further_events())
    }

    /// The events that come with a move of a process, such as `thrown Declined`.
    pub(crate) fn further_events(&self) -> impl Iterator<Item = String> {
        self.entered.iter().filter(|_| self.path().is_some()).map(|event| format!("{} {}", event.value, event.name))
    }
}
