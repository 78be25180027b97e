//! One check, from its plan graph to its outcome.

use std::collections::BTreeMap;
use std::time::Instant;

use super::executions::warn_of_failures;
use super::explain::Observed;
use super::graph::PlanGraph;
use super::lower::{Extent, Lowered};
use super::search::{Aim, Ending, Findings, Judge, Lookout, Machine, Search, Seen, Wish};
use super::searched::Searched;
use super::{Counting, Engine, Settings, coverage, explain, stuck};
use crate::engine::{Count, Supervisor};
use crate::monitor::Pattern;
use crate::outcome::{Counts, FaultKind, Outcome, Severities, Verdict, WarningKind};
use crate::source::Diagnostic;
use crate::system::{Cut, Net};

/// Fills in `outcome`, for a check that `began` then. A checkpoint may have it already.
pub(super) fn run(
    graph: &PlanGraph,
    settings: &Settings,
    supervisor: &Supervisor,
    mut outcome: Outcome,
    began: Instant,
) -> Outcome {
    outcome.entries = graph.entry_names();
    outcome.repeated = graph.is_repeated;

    let lookout = Lookout::new(&outcome.name, settings.most_states);
    let check = || {
        let mut outcome = outcome.clone();
        on_large_enough_net(graph, settings, settings.engine == Engine::Stream, supervisor, |check| {
            Check { search: Search { lookout: Some(&lookout), ..check.search }, ..*check }.conclude(&mut outcome)
        });
        if outcome.errors.is_empty() {
            warn_of_failures(graph, settings, &mut outcome);
        }
        super::caveats::heed(graph, &mut outcome);
        outcome.stats.elapsed = began.elapsed();
        outcome
    };
    let name = name_in_checkpoint(graph, &outcome);
    let halt = match supervisor.result_of(&name, check) {
        Ok(whole) => return whole,
        Err(halt) => halt,
    };
    let Seen { faults, first, states, .. } = lookout.into_seen();
    let untraced = first.filter(|_| faults.is_empty()).map(|it| format!(", before a run was traced to a fault: {it}"));
    let limit = Diagnostic::new(format!("{halt}{}", untraced.unwrap_or_default())).help(supervisor.remedy(&halt));
    (outcome.stats.states, outcome.stats.elapsed) = (states, began.elapsed());
    Outcome { faults, limit: Some(limit), ..outcome }
}

/// What tells the outcome of this check from any other that a checkpoint may hold.
fn name_in_checkpoint(graph: &PlanGraph, blank: &Outcome) -> String {
    let mut name = serde_json::to_string(&(blank.span, &blank.binding)).expect("it is plain data");
    // A job may resume with other `--allow`s and `--deny`s, and those on these kinds decide what the check does.
    let mut kinds = [WarningKind::Unmodelled, WarningKind::UnhandledFailure, WarningKind::OptionalPercept]
        .map(WarningKind::name)
        .to_vec();
    if graph.is_together() {
        // Two of these that begin with the same conversation have one place.
        name += &blank.name;
        kinds.extend(stuck::DEVIATIONS.map(FaultKind::name));
    }
    let flags = Severities::of(graph.wiring.index.design).on(&kinds).filter(|ruling| ruling.span.is_none());
    name.extend(flags.map(|it| format!("{:?}", (it.denies, &it.kind, &it.name))));
    name
}

/// Lowers the design and gives it to `work`, again and again for as long as that gives cuts that call for a larger net.
/// `lists` says whether the searches write their graphs out.
pub(super) fn on_large_enough_net<T>(
    graph: &PlanGraph,
    settings: &Settings,
    lists: bool,
    supervisor: &Supervisor,
    mut work: impl FnMut(&Check) -> Result<T, Vec<Cut>>,
) -> T {
    let pattern = graph.pattern();
    let monitor = graph.monitor();
    let mut extent = Extent::new(graph);
    loop {
        supervisor.poll();
        let lowered = Lowered::new(graph, &extent, settings);
        let machine = Machine::new(&lowered, lowered.reduced_net(&settings.reduce));
        let stops_at = |cut| lowered.can_extend(cut, &extent, settings);
        let mut search = Search {
            gives_up: settings.bound.is_none(),
            stops_at: &stops_at,
            lists,
            wish: if settings.first_fault { Wish::FirstFault } else { Wish::AllFaults },
            reductions: Some(&settings.reduce).filter(|it| settings.engine == Engine::Auto || it.are_named()),
            most_states: None,
            lookout: None,
            supervisor,
        };
        let judge = Judge::new(&machine, &monitor, Aim::Faults);
        search.most_states = match settings.counting {
            Counting::Auto if settings.engine == Engine::Auto || search.can_narrow(judge, &pattern) => {
                Some(settings.most_states_to_count)
            }
            Counting::Never => Some(0),
            _ => None,
        };
        let cuts = match work(&Check { judge, pattern: &pattern, search, settings }) {
            Ok(result) => return result,
            Err(cuts) => cuts,
        };
        let places = cuts.into_iter().filter(|&cut| stops_at(cut)).filter_map(Cut::place);
        extent.extend(Vec::from_iter(places.map(|place| lowered.meanings[place as usize])), graph, settings);
    }
}

/// A check on one net.
pub(super) struct Check<'a> {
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
        let is_stopped = searched.pruned.endings().any(|(ending, _)| matches!(ending, Ending::Range(_)));
        let has_counts = searched.cuts().is_empty() && searched.is_counted() && !is_stopped;
        (outcome.stats.states, outcome.stats.edges) = (searched.pruned.reached.states, searched.pruned.reached.edges);
        // After a limit there are no counts to give, so a walk would add nothing.
        if self.settings.engine == Engine::Stream && has_counts {
            if !searched.is_finite() {
                outcome.errors.push(too_many_to_walk(outcome));
                return Ok(());
            }
            outcome.stats.tokens = Some(searched.walk(self.search.supervisor));
        }
        let findings = &searched.pruned;
        let is_caught = findings.is_first_fault && findings.runs.values().any(|run| !run.is_shortest);
        let is_exact = findings.cuts().next().is_none() && !is_caught;
        outcome.limit = self.limit(&searched);
        outcome.uncounted = (!has_counts && outcome.limit.is_none())
            .then(|| why_uncounted(self.settings, is_stopped && searched.is_counted()));
        let counts = has_counts.then(|| searched.counts());
        outcome.counts = counts.as_ref().map(totals);
        match explain::faults(self.judge, &findings.runs, counts.as_ref(), is_exact) {
            Ok(faults) => outcome.faults = faults,
            Err(error) => outcome.errors.push(error),
        }
        if findings.is_first_fault && outcome.errors.is_empty() {
            if outcome.faults.is_empty() {
                // A limit has cut the replay short, and a fault that is not replayed is no reason to stop.
                return Check { search: Search { wish: Wish::AllFaults, ..self.search }, ..*self }.conclude(outcome);
            }
            outcome.faults.truncate(1);
        }
        outcome.assumptions = explain::assumptions(lowered);

        if stuck::may_be_hidden(self.judge, findings, outcome) {
            stuck::look_for(self.judge, self.search, self.settings, outcome)?;
        }
        let mut can_be_trapped = false;
        if outcome.verdict() == Verdict::Pass {
            // Each execution was part of the search that passed, so these can meet no limit that it did not.
            let search = Search { gives_up: false, lists: false, wish: Wish::AllFaults, ..self.search };
            // Flows side by side multiply, and each conversation's own check has measured its own.
            outcome.coverage = (!lowered.graph.is_together())
                .then(|| coverage::measure(self.judge.machine, search, &findings.reached.labels, outcome.span));
            outcome.unseen = explain::unseen(lowered.graph, &findings.reached.labels);
            can_be_trapped = super::endless::can_be_trapped(self.judge, self.pattern, search, findings);
        }
        outcome.warnings = explain::warnings(
            lowered.graph,
            outcome,
            &Observed { needed_percepts: searched.pruned.needed_percepts.into_iter().collect(), can_be_trapped },
        );
        Ok(())
    }

    /// Why the searches may not have all runs.
    pub fn limit(&self, searched: &Searched) -> Option<Diagnostic> {
        if searched.pruned.is_first_fault {
            let help = "without `--first-fault` it finds every fault, and counts the runs".to_owned();
            return Some(Diagnostic::new("the search stopped at its first fault").help(help));
        }
        explain::limit(self.judge.machine.lowered, &searched.cuts(), searched.pruned.growth.is_some(), self.settings)
    }

    /// As [`Self::search_all`], for the size of the search alone. Nothing, if that is above `most_states`.
    pub fn search_smallest(&self, most_states: u64) -> Result<Option<Searched>, Vec<Cut>> {
        match self.search.smallest(self.judge, self.pattern, most_states) {
            Some(findings) if findings.is_too_small => Err(findings.cuts().collect()),
            findings => Ok(findings.map(|pruned| Searched { pruned, continued: None })),
        }
    }

    /// The net that is searched.
    pub fn net(&self) -> &Net {
        &self.judge.machine.stepper.net
    }

    /// How it searches.
    pub fn search(&self) -> Search<'_> {
        self.search
    }

    /// What follows a state, and which cuts call for a larger net.
    pub fn rules(&self) -> (Judge<'_>, &dyn Fn(Cut) -> bool) {
        (self.judge, self.search.stops_at)
    }

    /// The same check, with one graph that has all its runs.
    pub fn undivided(&self) -> Self {
        Self { search: Search { reductions: None, ..self.search }, ..*self }
    }

    /// Searches as the settings ask, or else gives the cuts that call for a larger net.
    pub fn search_all(&self) -> Result<Searched, Vec<Cut>> {
        let pruned = self.find(Aim::Faults)?;
        let deviates = pruned.endings().any(|(ending, _)| matches!(ending, Ending::Deviates(..)));
        let is_whole = pruned.cuts().next().is_none() && pruned.is_counted;
        let goes_on = !self.settings.prune && deviates && is_whole;
        if let Some(lookout) = self.search.lookout.filter(|_| goes_on || self.search.lists) {
            lookout.announce(self.judge, pruned.runs.keys().map(|ending| ending.class()), self.search.supervisor);
            lookout.keep(self.judge, &pruned.runs);
        }
        Ok(Searched { pruned, continued: goes_on.then(|| self.find(Aim::Continuations)).transpose()? })
    }

    fn find(&self, aim: Aim) -> Result<Findings, Vec<Cut>> {
        let findings = self.search.run(Judge { aim, ..self.judge }, self.pattern);
        if findings.is_too_small { Err(findings.cuts().collect()) } else { Ok(findings) }
    }
}

fn why_uncounted(settings: &Settings, is_stopped: bool) -> Diagnostic {
    if is_stopped {
        return Diagnostic::new("a `range` fault stops some runs short");
    }
    let reason = match settings.counting {
        Counting::Never => "counting was not asked for".to_owned(),
        _ => format!("counting the runs would take more than {} states", settings.most_states_to_count),
    };
    Diagnostic::new(reason).help("`--counts always` counts them".to_owned())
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
