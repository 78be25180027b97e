//! Checks a property of a protocol or a scenario.

use fixedbitset::FixedBitSet;

use super::Executions;
use super::hearing::Hearing;
use super::subject::{Watching, too_small};
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{SiteId, Verb};
use crate::conformance::lower::{Deed, Extent, Lowered};
use crate::conformance::{Checker, Settings, explain};
use crate::engine::Supervisor;
use crate::model::{Design, Property, Reference};
use crate::monitor::property::Automaton;
use crate::outcome::{Outcome, Verdict};
use crate::source::Diagnostic;
use crate::verify::{self, Options};

/// Unless the user gives a bound, it starts here, and is doubled after each search that it cuts and that is this small.
const FIRST_BOUND: u32 = 4;
const MOST_STATES_TO_DEEPEN: u64 = 20_000;

/// What stays the same for all bindings.
struct Trial<'a> {
    automaton: Automaton<'a>,
    hearing: Hearing,
    settings: &'a Settings,
    options: &'a Options,
    supervisor: &'a Supervisor,
}

/// Checks `property` on the design as it runs in the check of `reference`. It fills in `blank` once for each binding.
pub fn check_property(
    design: &Design,
    (reference, property): (&Reference, &Property),
    (settings, options): (&Settings, &Options),
    supervisor: &Supervisor,
    blank: Outcome,
) -> Vec<Outcome> {
    // It has an index of its own, as an instance that only the property names is like the others to every other check.
    let mut checker = Checker::new(design, settings);
    let (automaton, hearing) = match prepare(&checker, property, options) {
        Ok(prepared) => prepared,
        Err(errors) => return vec![Outcome { errors, ..blank }],
    };
    hearing.singled_out.iter().for_each(|&kind| checker.index.is_singled_out[kind] = true);
    let trial = Trial { automaton, hearing, settings, options, supervisor };
    checker.for_each_binding(reference, |Outcome { binding, errors, .. }, graph| {
        let blank = Outcome { binding, errors, ..blank.clone() };
        match graph {
            Some(graph) => {
                let blank = Outcome { entries: graph.entry_names(), repeated: graph.is_repeated, ..blank };
                let mut outcome = trial.check(graph, blank);
                crate::conformance::caveats::heed(graph, &mut outcome);
                outcome
            }
            None => blank,
        }
    })
}

fn prepare<'a>(
    checker: &Checker<'a>,
    property: &'a Property,
    options: &Options,
) -> Result<(Automaton<'a>, Hearing), Vec<Diagnostic>> {
    let index = &checker.index;
    if !index.errors.is_empty() {
        return Err(index.errors.clone());
    }
    let automaton = Automaton::new(property, &index.design.names)?;
    let hearing = Hearing::new(index, &automaton.watch())?;
    if options.fair && automaton.needs_cycles() && automaton.counts_quiet() {
        let message = "on plans, `--fair` cannot be used with a formula that notices steps that it does not name";
        let help = "leave out `--fair`, or write it without `next`, and with `(not B) until A` for `until`";
        return Err(vec![Diagnostic::new(message).at(property.span, "").help(help.to_owned())]);
    }
    Ok((automaton, hearing))
}

impl Trial<'_> {
    fn check(&self, graph: &PlanGraph, blank: Outcome) -> Outcome {
        let Self { automaton, hearing, settings, options, supervisor } = self;
        let (monitor, steps) = (graph.monitor(), self.steps(graph));
        let mut watched = hearing.watched(graph);
        watched.add_sites(steps.ones());
        // Fairness asks who can move now, so no choice may be put off until it shows.
        let shows_all = options.fair && automaton.needs_cycles();
        let shown = |deed| match deed {
            Deed::Statement(site, _) | Deed::Assumed(site) if steps[site] => true,
            _ => shows_all || hearing.letter(deed) != 0,
        };
        let (mut extent, mut bound) = (Extent::new(graph), settings.bound.unwrap_or(FIRST_BOUND));
        for attempt in 0.. {
            let lowered =
                Lowered::watching(graph, &extent, &Settings { bound: Some(bound), ..(*settings).clone() }, &watched);
            let edition = serde_json::to_string(&(&blank.binding, attempt)).expect("it is plain data");
            let subject =
                Watching { executions: Executions::new(&lowered, &monitor, &shown), hearing, settings, edition };
            let blank = Outcome { assumptions: explain::assumptions(&lowered), ..blank.clone() };
            let names = &graph.wiring.index.design.names;
            let outcome = verify::check(&subject, Some(automaton.property), names, options, supervisor, blank);
            // Of all limits, only those of the net point at the design.
            let is_cut =
                outcome.verdict() == Verdict::Inconclusive && outcome.limit.iter().any(|it| it.span().is_some());
            if outcome.limit == Some(too_small()) {
                extent = lowered.widened_extent();
            } else if is_cut && bound < settings.bound() && outcome.stats.states <= MOST_STATES_TO_DEEPEN {
                bound *= 2;
            } else {
                return without_mere_control(outcome);
            }
        }
        unreachable!("the extent and the bound have limits")
    }

    /// The statements that are steps although the property does not name them.
    fn steps(&self, graph: &PlanGraph) -> FixedBitSet {
        let index = graph.wiring.index;
        let is_step = |&id: &SiteId| {
            let site = &index.sites[id];
            match site.verb {
                Verb::Post | Verb::Achieve | Verb::Send(_) | Verb::Act | Verb::Set(..)
                    if self.automaton.counts_quiet() =>
                {
                    true
                }
                // A run that goes round in hidden work is an endless run too.
                _ => self.automaton.needs_cycles() && (site.in_loop.is_some() || graph.cycles.contains(site.body)),
            }
        };
        graph.sites().filter(is_step).chain(self.hearing.writers(index)).collect()
    }
}

/// A cycle keeps its steps if it has no others.
fn without_mere_control(mut outcome: Outcome) -> Outcome {
    for run in outcome.faults.iter_mut().map(|fault| &mut fault.run).chain(&mut outcome.witness) {
        run.retain(explain::is_worth_showing);
    }
    for fault in outcome.faults.iter_mut().filter(|fault| fault.cycle.iter().any(explain::is_worth_showing)) {
        fault.cycle.retain(explain::is_worth_showing);
    }
    outcome
}
