//! One check, from its plan graph to its outcome.

use std::collections::{BTreeMap, BTreeSet};

use super::explain::Observed;
use super::graph::PlanGraph;
use super::lower::{Extent, Lowered};
use super::search::{Aim, Ending, Findings, Judge, Machine, Search};
use super::{Settings, coverage, explain};
use crate::engine::{Count, Finish, Progress};
use crate::monitor::{Monitor, Pattern};
use crate::outcome::{Counts, Outcome, Verdict};
use crate::system::{Cut, fuse};

/// Fills in `outcome`.
pub(super) fn run(graph: &PlanGraph, settings: &Settings, progress: &Progress, outcome: &mut Outcome) {
    let index = graph.wiring.index;
    let entries: BTreeSet<_> = graph.entry_sets.iter().flatten().collect();
    let entries = entries.into_iter().map(|&entry| &index.inboxes[entry]);
    outcome.entries = entries.map(|it| format!("{}.{}", index.agent_name(it.agent), index.spelling(it.name))).collect();
    outcome.repeated = graph.is_repeated;

    let pattern = graph.pattern();
    let monitor = Monitor::new(&pattern);
    let mut extent = Extent::new(graph);
    loop {
        let lowered = Lowered::new(graph, &extent, settings);
        let mut net = lowered.net.clone();
        if settings.reduce {
            fuse(&mut net);
        }
        let machine = Machine::new(&lowered, net);
        let stops_at = |cut| lowered.can_extend(cut, &extent, settings);
        let search = Search { gives_up: settings.bound.is_none(), stops_at: &stops_at, progress };
        let check = Check {
            judge: Judge { machine: &machine, monitor: &monitor, aim: Aim::Faults },
            pattern: &pattern,
            search,
            settings,
        };
        let Err(cuts) = check.conclude(outcome) else { return };
        let places = cuts.into_iter().filter(|&cut| stops_at(cut)).filter_map(Cut::place);
        extent.extend(Vec::from_iter(places.map(|place| lowered.meanings[place as usize])), graph, settings);
    }
}

struct Check<'a> {
    judge: Judge<'a>,
    pattern: &'a Pattern,
    search: Search<'a>,
    settings: &'a Settings,
}

impl Check<'_> {
    /// Fills in `outcome`, or else gives the cuts that call for a larger net.
    fn conclude(&self, outcome: &mut Outcome) -> Result<(), Vec<Cut>> {
        let lowered = self.judge.machine.lowered;
        let findings = self.find(Aim::Faults)?;
        let mut counts: BTreeMap<Ending, Count> =
            findings.endings().map(|(ending, count)| (ending, count.clone())).collect();
        let mut cuts: Vec<Cut> = findings.cuts().collect();
        let is_exact = cuts.is_empty();
        if !self.settings.prune && is_exact && counts.keys().any(|ending| matches!(ending, Ending::Deviates(..))) {
            let continued = self.find(Aim::Continuations)?;
            cuts.extend(continued.cuts());
            // A deviation after which the design never falls silent is still a fault, and keeps its own count.
            let deviations = continued.endings().filter(|(ending, _)| matches!(ending, Ending::Deviates(..)));
            counts.extend(deviations.map(|(ending, count)| (ending, count.clone())));
        }
        (outcome.stats.states, outcome.stats.edges) = (findings.reached.states, findings.reached.edges);
        outcome.limit = explain::limit(lowered, &cuts, findings.growth.is_some(), self.settings);
        let counts = cuts.is_empty().then_some(counts);
        outcome.counts = counts.as_ref().map(totals);
        match explain::faults(self.judge, &findings.runs, counts.as_ref(), is_exact) {
            Ok(faults) => outcome.faults = faults,
            Err(error) => outcome.errors.push(error),
        }
        outcome.assumptions = explain::assumptions(lowered);

        let mut can_be_trapped = false;
        if outcome.verdict() == Verdict::Pass {
            // Each execution was part of the search that passed, so these can meet no limit that it did not.
            let search = Search { gives_up: false, ..self.search };
            outcome.coverage =
                Some(coverage::measure(self.judge.machine, search, &findings.reached.labels, outcome.span));
            can_be_trapped = super::endless::can_be_trapped(self.judge, self.pattern, search, &findings);
        }
        outcome.warnings = explain::warnings(
            lowered.graph,
            outcome,
            &Observed { needed_percepts: findings.needed_percepts, can_be_trapped },
        );
        Ok(())
    }

    fn find(&self, aim: Aim) -> Result<Findings, Vec<Cut>> {
        let findings = self.search.run(Judge { aim, ..self.judge }, self.pattern);
        if findings.reached.finish == Finish::Stopped { Err(findings.cuts().collect()) } else { Ok(findings) }
    }
}

fn totals(counts: &BTreeMap<Ending, Count>) -> Counts {
    let mut totals = Counts::default();
    for (&ending, count) in counts {
        let total = match (ending, ending.fault()) {
            (Ending::Passes, _) => &mut totals.passing,
            (Ending::Lacks(_), _) | (_, None) => continue,
            (_, Some(kind)) => &mut totals.by_kind[kind as usize],
        };
        *total = [&*total, count].into_iter().sum();
    }
    totals
}
