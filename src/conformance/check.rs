//! One check, from its plan graph to its outcome.

use std::collections::{BTreeMap, BTreeSet};

use super::explain::Observed;
use super::graph::PlanGraph;
use super::lower::{Extent, Lowered};
use super::search::{Aim, Ending, Findings, Judge, Machine, Search};
use super::searched::Searched;
use super::{Engine, Settings, coverage, explain};
use crate::engine::{Count, Finish, Progress};
use crate::monitor::{Monitor, Pattern};
use crate::outcome::{Counts, Outcome, Verdict};
use crate::source::Diagnostic;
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
        let search = Search {
            gives_up: settings.bound.is_none(),
            stops_at: &stops_at,
            lists: settings.engine == Engine::Stream,
            progress,
        };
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
        let mut searched = self.search_all()?;
        let cuts = searched.cuts();
        (outcome.stats.states, outcome.stats.edges) = (searched.pruned.reached.states, searched.pruned.reached.edges);
        // After a limit there are no counts to give, so a walk would add nothing.
        if self.settings.engine == Engine::Stream && cuts.is_empty() {
            if !searched.is_finite() {
                outcome.errors.push(too_many_to_walk(outcome));
                return Ok(());
            }
            outcome.stats.tokens = Some(searched.walk(self.search.progress));
        }
        let findings = &searched.pruned;
        let is_exact = findings.cuts().next().is_none();
        outcome.limit = explain::limit(lowered, &cuts, findings.growth.is_some(), self.settings);
        let counts = cuts.is_empty().then(|| searched.counts());
        outcome.counts = counts.as_ref().map(totals);
        match explain::faults(self.judge, &findings.runs, counts.as_ref(), is_exact) {
            Ok(faults) => outcome.faults = faults,
            Err(error) => outcome.errors.push(error),
        }
        outcome.assumptions = explain::assumptions(lowered);

        let mut can_be_trapped = false;
        if outcome.verdict() == Verdict::Pass {
            // Each execution was part of the search that passed, so these can meet no limit that it did not.
            let search = Search { gives_up: false, lists: false, ..self.search };
            outcome.coverage =
                Some(coverage::measure(self.judge.machine, search, &findings.reached.labels, outcome.span));
            can_be_trapped = super::endless::can_be_trapped(self.judge, self.pattern, search, &findings);
        }
        outcome.warnings = explain::warnings(
            lowered.graph,
            outcome,
            &Observed { needed_percepts: searched.pruned.needed_percepts, can_be_trapped },
        );
        Ok(())
    }

    fn search_all(&self) -> Result<Searched, Vec<Cut>> {
        let pruned = self.find(Aim::Faults)?;
        let deviates = pruned.endings().any(|(ending, _)| matches!(ending, Ending::Deviates(..)));
        let goes_on = !self.settings.prune && deviates && pruned.cuts().next().is_none();
        Ok(Searched { pruned, continued: goes_on.then(|| self.find(Aim::Continuations)).transpose()? })
    }

    fn find(&self, aim: Aim) -> Result<Findings, Vec<Cut>> {
        let findings = self.search.run(Judge { aim, ..self.judge }, self.pattern);
        if findings.reached.finish == Finish::Stopped { Err(findings.cuts().collect()) } else { Ok(findings) }
    }
}

fn too_many_to_walk(outcome: &Outcome) -> Diagnostic {
    Diagnostic::new(format!("`{}` has infinitely many runs, and the stream engine walks every one", outcome.name))
        .at(outcome.span, "")
        .help("`--loops once` runs each loop once, and `--engine graph` checks loops as written".to_owned())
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
