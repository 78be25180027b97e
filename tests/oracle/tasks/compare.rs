//! Holds the product's outcomes for one system against the interpreter's answers.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::Verdict;
use plancheck::model::{Claim, Formula, Property};
use plancheck::outcome::{Fault, FaultKind, Outcome, RunStep, StepKind, WarningKind};

use super::answers::{Entry, Searched, States, place};
use super::cast::{Actor, Slot, State};
use crate::plain::claims::Judgement;
use crate::plain::trial::{Disagreement, same};

/// The answers for a system's own check, worked out once for all ways to run it.
pub struct Expected<'a> {
    pub faults: BTreeMap<Entry, usize>,
    warnings: BTreeSet<(WarningKind, String)>,
    livelocks: Vec<(&'a State, Entry, usize)>,
}

impl<'a> Expected<'a> {
    pub fn new(searched: &'a Searched) -> Self {
        Self { faults: searched.faults(), warnings: searched.warnings(), livelocks: searched.livelocks() }
    }
}

impl Searched<'_> {
    pub fn compare_system(&self, outcome: &Outcome, expected: &Expected) -> Result<(), Disagreement> {
        same_verdict(outcome, expected.faults.is_empty())?;
        let mut entries = Vec::from_iter(outcome.faults.iter().map(|fault| self.entry(fault)));
        entries.sort();
        same("the faults", entries, expected.faults.keys().cloned().collect())?;
        for fault in &outcome.faults {
            let entry = self.entry(fault);
            let fault = &self.without_way_to_cycle(fault)?;
            same_length(fault, expected.faults[&entry])?;
            same(
                &format!("the run has its {} fault", fault.kind.name()),
                self.ends_in(fault, &expected.livelocks),
                true,
            )
            .map_err(|it| format!("{it}\n  {:?}", labels(&fault.run)))?;
        }
        let warnings = outcome.warnings.iter().map(|warning| match (warning.kind, &warning.diagnostic) {
            (kind @ WarningKind::NeverReceived, it) => (kind, it.message.split('`').nth(1).unwrap().to_owned()),
            (kind, it) => (kind, self.line(it.span().unwrap()).to_string()),
        });
        same("the warnings", &warnings.collect(), &expected.warnings)
    }

    pub fn compare_property(
        &self,
        outcome: &Outcome,
        (Property { claim, .. }, is_fair): (&Property, bool),
        expected: Judgement,
    ) -> Result<(), Disagreement> {
        same_verdict(outcome, expected.is_kept)?;
        let shows = |run: &[RunStep]| self.judge(&self.graph.along(&labels(run), &[]), claim, is_fair).is_kept;
        if let Claim::Possible(_) = claim {
            let witness = outcome.witness.as_deref();
            same("the length of the witness", witness.map(|run| labels(run).len()), expected.shortest)?;
            same(
                "the fault",
                outcome.faults.first().map(|it| it.kind),
                witness.is_none().then_some(FaultKind::Unreachable),
            )?;
            return same("the witness shows it", witness.is_none_or(shows), true);
        }
        outcome.faults.iter().try_for_each(|fault| {
            same("the fault", fault.kind, FaultKind::Violation)?;
            expected.shortest.map_or(Ok(()), |steps| same_length(fault, steps))?;
            same("the run breaks the property", self.is_broken_by(fault, claim, is_fair), true)
                .map_err(|it| format!("{it}\n  {:?} then {:?}", labels(&fault.run), labels(&fault.cycle)))
        })
    }

    fn is_broken_by(&self, Fault { run, cycle, .. }: &Fault, claim: &Claim, is_fair: bool) -> bool {
        let along = self.graph.along(&labels(run), &labels(cycle));
        let (Claim::Ltl(formula), []) = (claim, &cycle[..]) else { return !self.judge(&along, claim, is_fair).is_kept };
        // Such a run breaks the formula however it goes on. But where its strings fit several runs, some may not.
        let onward = self.graph.beginning_with(&labels(run));
        let is_one_run = along.openings.len() == 1 && along.nodes.iter().all(|node| node.edges.len() <= 1);
        let opposite = Claim::Ltl(Formula::Not(formula.clone().into()));
        !self.judge(&onward, claim, is_fair).is_kept && (!is_one_run || self.judge(&onward, &opposite, is_fair).is_kept)
    }

    /// The run of a livelock goes on to a cycle. All that must be a real run.
    fn without_way_to_cycle(&self, fault: &Fault) -> Result<Fault, Disagreement> {
        let mut fault = fault.clone();
        if fault.kind == FaultKind::Livelock {
            let lasso = self.graph.along(&labels(&fault.run), &labels(&fault.cycle));
            same("the cycle can be taken for ever", lasso.has_cycle(), true)?;
            fault.run.truncate(fault.run.len() - fault.lead_in);
        }
        Ok(fault)
    }

    fn entry(&self, Fault { kind, span, stuck, .. }: &Fault) -> Entry {
        let names = &self.cast.world.design.names;
        let parts = match kind {
            FaultKind::Assertion | FaultKind::Range => BTreeSet::from([self.line(*span).to_string()]),
            FaultKind::Unreceived => {
                let words =
                    stuck.iter().filter_map(|it| it.blocked.split([' ', '(']).find(|it| names.get(it).is_some()));
                words.map(str::to_owned).collect()
            }
            _ => stuck.iter().map(|it| place(&it.task, &it.state)).collect(),
        };
        (*kind, parts)
    }

    /// Whether some run with the strings of the fault's has that fault, and gives the variables the values shown.
    pub fn ends_in(&self, fault @ Fault { kind, run, .. }: &Fault, livelocks: &[(&State, Entry, usize)]) -> bool {
        let (strings, entry) = (labels(run), &self.entry(fault));
        if let FaultKind::Assertion | FaultKind::Range = kind {
            let last = |steps: Vec<_>, label: &str| {
                steps.iter().any(|it| self.stop(it).as_ref() == Some(entry) && it.label == label)
            };
            let Some((label, before)) = strings.split_last() else { return last(self.cast.openings(), "") };
            let graph = self.graph.along(before, &[]);
            return self.ends(&graph, &run[..run.len() - 1]).any(|state| last(self.cast.steps(state), label));
        }
        self.ends(&self.graph.along(&strings, &[]), run).any(|state| match kind {
            FaultKind::Livelock => livelocks.iter().any(|it| (it.0, &it.1) == (state, entry)),
            _ => self.cast.steps(state).is_empty() && self.at_rest(state).as_ref() == Some(entry),
        })
    }

    /// The states at the end of a graph along `run`, in which the variables and tasks are as the run says.
    fn ends<'g>(&self, graph: &'g States, run: &[RunStep]) -> impl Iterator<Item = &'g State> {
        let (cast, mut said) = (&self.cast, BTreeMap::new());
        said.extend(run.iter().flat_map(|step| &step.changes).map(|it| (it.name.clone(), it.value.clone())));
        let entered = BTreeMap::from_iter(
            run.iter().flat_map(|step| &step.entered).map(|it| (it.name.clone(), it.value.clone())),
        );
        let (steps, blank, names) = (labels(run).len(), cast.blank(), &cast.world.design.names);
        let is_as_said = move |state: &&State| {
            let has_value = |(at, slot): (usize, &Slot)| {
                let (owner, name) = (cast.world.show(&slot.agent), &names[slot.variable.name.name]);
                let long = slot.task.map(|task| format!("{owner}.{}.{name}", &names[task]));
                let value = long.and_then(|long| said.get(&long)).or(said.get(&format!("{owner}.{name}")));
                cast.world.show(&state.values[at])
                    == value.cloned().unwrap_or_else(|| cast.world.show(&blank.values[at]))
            };
            let is_there = |(at, actor): (usize, &Actor)| match entered.get(&actor.name) {
                Some(place) => names[cast.place(state, at).name.name] == *place,
                None => state.places[at] == 0,
            };
            cast.slots.iter().enumerate().all(has_value) && cast.actors.iter().enumerate().all(is_there)
        };
        graph.nodes.iter().filter(move |node| node.depth == steps).map(|node| &node.state).filter(is_as_said)
    }
}

fn same_verdict(outcome: &Outcome, passes: bool) -> Result<(), Disagreement> {
    same("the verdict", outcome.verdict(), if passes { Verdict::Pass } else { Verdict::Fail })
        .map_err(|it| format!("{it}\n  {:?} {:?}", outcome.errors, outcome.limit))
}

fn same_length(fault: &Fault, steps: usize) -> Result<(), Disagreement> {
    same("the length of a shortest run", (labels(&fault.run).len(), fault.shortest), (steps, true))
}

/// The steps after the opening, as the interpreter labels them.
pub fn labels(run: &[RunStep]) -> Vec<String> {
    let label = |step: &RunStep| match step.kind {
        StepKind::Opening => None,
        StepKind::Local => step.event.from.clone(),
        _ => Some(step.to_string()),
    };
    run.iter().filter_map(label).collect()
}
