//! Measures a check before any reduction, and after each one in turn.

mod executions;

use std::collections::BTreeSet;

use super::check::on_large_enough_net;
use super::graph::PlanGraph;
use super::lower::{Extent, Lowered, reduced_plan_graph};
use super::search::Ending;
use super::{Settings, explain};
use crate::engine::{Count, Finish, Reached, Supervisor, survey};
use crate::outcome::{Figures, SearchSize};
use crate::reduce::{Reduction, Size, Symmetry};
use crate::source::Diagnostic;
use crate::system::{Cut, Effect, Net};
use executions::Executions;

/// The states past which a search for a figure is given up, unless the caller says otherwise.
pub const DEFAULT_MOST_STATES: u64 = 100_000;

/// One row for no reduction, and one more for each of the settings that can apply.
pub(super) fn rows(graph: &PlanGraph, settings: &Settings, most_states: u64, supervisor: &Supervisor) -> Vec<Figures> {
    let has_instances = graph.wiring.index.instances.iter().any(|instance| instance.number > 1);
    let reductions =
        (1..).zip(settings.reduce.iter()).filter(|(_, reduction)| has_instances || reduction.name() != Symmetry.name());
    let names = [(0, "none")].into_iter().chain(reductions.map(|(count, reduction)| (count, reduction.name())));
    let row = |(count, name)| {
        let settings = Settings { reduce: settings.reduce.first(count), first_fault: false, ..settings.clone() };
        Meter { graph, settings: &settings, most_states, supervisor }.figures(name)
    };
    names.map(row).collect()
}

/// Measures a check with one choice of reductions.
#[derive(Clone, Copy)]
struct Meter<'a> {
    graph: &'a PlanGraph<'a>,
    settings: &'a Settings,
    most_states: u64,
    supervisor: &'a Supervisor,
}

impl Meter<'_> {
    fn figures(&self, reduction: &str) -> Figures {
        let Size { plans, events, depth, forking_plans } = reduced_plan_graph(self.graph, &self.settings.reduce).size();
        let (net, search) = self.search();
        let places = net.transitions.iter().flat_map(|it| it.inputs.iter().chain(&it.outputs));
        Figures {
            reduction: reduction.to_owned(),
            plans,
            events,
            depth,
            forking_plans,
            places: BTreeSet::from_iter(places).len(),
            transitions: net.transitions.iter().filter(|it| !matches!(it.effect, Effect::Opens { .. })).count(),
            search,
            executions: self.executions(),
        }
    }

    /// Runs the check's search, and gives the net that was large enough for it.
    fn search(&self) -> (Net, Result<SearchSize, Diagnostic>) {
        on_large_enough_net(self.graph, self.settings, false, self.supervisor, |check| {
            let size = check.search_smallest(self.most_states)?.ok_or_else(|| too_many_states(self.most_states));
            let size = size.and_then(|searched| {
                let Reached { states, edges, .. } = searched.pruned.reached;
                let limit = check.limit(&searched).map(with_growth_help);
                limit.map_or(Ok(SearchSize { states, edges }), Err)
            });
            Ok((check.net().clone(), size))
        })
    }

    fn executions(&self) -> Result<Count, Diagnostic> {
        let Meter { graph, settings, most_states, supervisor } = *self;
        let monitor = graph.monitor();
        let mut extent = Extent::new(graph);
        loop {
            let lowered = Lowered::new(graph, &extent, settings);
            let net = lowered.reduced_net(&settings.reduce);
            let space = Executions::new(&lowered, net, &monitor, settings.prune, most_states);
            let reached = survey(&space, supervisor).reached;
            let cuts = Vec::from_iter(reached.runs.keys().filter_map(|&class| Ending::of(class).cut()));
            let places = cuts.iter().copied().filter(|&cut| lowered.can_extend(cut, &extent, settings));
            let too_small = Vec::from_iter(places.filter_map(Cut::place).map(|it| lowered.meanings[it as usize]));
            if !too_small.is_empty() {
                extent.extend(too_small, graph, settings);
                continue;
            }
            return match explain::limit(&lowered, &cuts, false, settings) {
                Some(limit) => Err(with_growth_help(limit)),
                None if reached.finish != Finish::Complete => Err(too_many_states(most_states)),
                None if reached.has_cycle => Ok(Count::Infinite),
                None => Ok(reached.runs.values().sum()),
            };
        }
    }
}

fn with_growth_help(limit: Diagnostic) -> Diagnostic {
    limit.help("`--bound N` allows more at a time, and `--loops once` goes round once".to_owned())
}

fn too_many_states(most: u64) -> Diagnostic {
    Diagnostic::new(format!("the search passes its limit of {most} states"))
        .help("`--max-states N` raises it".to_owned())
}
