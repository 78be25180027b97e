//! Conversations that others keep from ever completing, while some token can always still come.
//!
//! The design then never falls silent, so no run is too short, and other executions with the same tokens may end well.

use super::check::on_large_enough_net;
use super::graph::PlanGraph;
use super::search::{Aim, Ending, Findings, Goal, Judge, Machine, Search, Wish, Witness};
use super::{Settings, explain};
use crate::machine::Order;
use crate::outcome::{Fault, FaultKind, Outcome, Severities};
use crate::source::Diagnostic;
use crate::system::{Cut, Timing};

/// In a larger net, the hidden steps have too many orders to try them all for the sake of a shorter run.
const MOST_TRANSITIONS: usize = 64;

/// A joint check whose faults are of these kinds, and allowed, is still searched. To allow any other kind is to accept a
/// conversation that does not complete.
pub(super) const DEVIATIONS: [FaultKind; 3] = [FaultKind::TooLong, FaultKind::WrongOrder, FaultKind::Missing];

/// Whether a joint check that would pass with this `outcome` may yet have one of these.
pub(super) fn may_be_hidden(judge: Judge, findings: &Findings, outcome: &Outcome) -> bool {
    let (graph, net) = (judge.machine.lowered.graph, &judge.machine.stepper.net);
    let (severities, has_counts) = (Severities::of(graph.wiring.index.design), outcome.counts.is_some());
    let is_excused =
        |fault: &Fault| has_counts && DEVIATIONS.contains(&fault.kind) && severities.allows(fault, outcome);
    let would_pass = outcome.errors.is_empty() && outcome.limit.is_none() && outcome.faults.iter().all(is_excused);
    if !graph.is_together() || !would_pass {
        return false;
    }
    // Where no run goes round, a conversation that is stuck has made some run too short.
    let may_go_round = findings.reached.has_cycle || !has_counts && graph.pattern().spread().is_none();
    // Where the tokens tell the whole state, that search has seen that each execution can go on to an ending.
    let has_choices = findings.has_sets
        || net.is_factored()
        || judge.opening().has_several_openings()
        || net.transitions.iter().any(|it| it.is_hidden() && it.timing != Timing::Urgent);
    let passes_too_easily = graph.has_spare_gifts
        || graph.is_repeated
            && (0..graph.regions().len()).any(|conversation| graph.may_never_fall_silent(conversation));
    may_go_round && (!has_counts || has_choices || passes_too_easily)
}

/// Adds their faults to the `outcome` of a joint check, or else gives the cuts that call for a larger net.
pub(super) fn look_for(
    judge: Judge,
    search: Search,
    settings: &Settings,
    outcome: &mut Outcome,
) -> Result<(), Vec<Cut>> {
    let lowered = judge.machine.lowered;
    let (machine, allowed) = (Machine::keeping_choices(lowered), outcome.faults.len());
    // A deviation of any conversation ends a run, so where there is one, every token bears on the goal.
    let narrows = narrows(settings) && allowed == 0;
    for (conversation, alone) in lowered.graph.alone.iter().enumerate() {
        let mut goal = Goal::new(&machine, conversation, narrows);
        let mut found = find(&machine, judge, search, &goal)?;
        if is_trapped(&found) && alone.as_ref().is_some_and(|it| goes_round_alone(it, search, settings)) {
            goal.takes_any_token = true;
            found = find(&machine, judge, search, &goal)?;
        }
        let cuts = Vec::from_iter(found.cuts());
        outcome.limit =
            outcome.limit.take().or_else(|| explain::limit(lowered, &cuts, found.growth.is_some(), settings));
        let run = found.runs.remove(&Ending::NeverEnds);
        let run = run.map(|run| {
            shortest_run(judge, search, conversation, goal.takes_any_token)
                .unwrap_or(Witness { is_shortest: false, ..run })
        });
        let runs = run.into_iter().map(|run| (Ending::NeverEnds, run)).collect();
        match explain::faults(judge, &runs, None, cuts.is_empty()) {
            Ok(faults) => outcome.faults.extend(faults.into_iter().map(|it| blame(it, lowered.graph, conversation))),
            Err(error) => outcome.errors.push(error),
        }
    }
    if settings.first_fault {
        outcome.faults.truncate(1);
    }
    if outcome.limit.is_some() || outcome.faults.len() > allowed {
        let reason = "a run may leave a conversation stuck in some executions, and not in others";
        (outcome.counts, outcome.uncounted) = (None, outcome.limit.is_none().then(|| Diagnostic::new(reason)));
        outcome.faults.iter_mut().for_each(|fault| fault.count = None);
    }
    Ok(())
}

fn narrows(settings: &Settings) -> bool {
    settings.reduce.shortcuts().order != Order::Every
}

fn find(machine: &Machine, judge: Judge, search: Search, goal: &Goal) -> Result<Findings, Vec<Cut>> {
    let search =
        Search { lists: false, wish: Wish::AllFaults, reductions: None, most_states: None, lookout: None, ..search };
    let judge = Judge { machine, aim: Aim::Completion, goal: Some(goal), ..judge };
    let mut found = search.run(judge, &machine.lowered.graph.pattern());
    found.runs.values_mut().for_each(|run| run.labels.retain(|&label| label != judge.no_token()));
    if found.is_too_small { Err(found.cuts().collect()) } else { Ok(found) }
}

/// Fusing can put a fatal step off until the next token, so this searches the net as written, if that is small.
fn shortest_run(judge: Judge, search: Search, conversation: usize, takes_any_token: bool) -> Option<Witness> {
    let lowered = Some(judge.machine.lowered.sliced()).filter(|it| it.net.transitions.len() <= MOST_TRANSITIONS)?;
    let machine = Machine::new(lowered, lowered.net.clone());
    let mut goal = Goal::new(&machine, conversation, false);
    (goal.takes_any_token, goal.wants_fewest_tokens) = (takes_any_token, true);
    let mut found = find(&machine, judge, Search { stops_at: &|_| false, ..search }, &goal).ok()?;
    found.runs.remove(&Ending::NeverEnds).filter(|_| found.cuts().next().is_none())
}

fn is_trapped(found: &Findings) -> bool {
    found.endings().any(|(ending, _)| ending == Ending::NeverEnds)
}

/// Whether some execution of a conversation's own check can only go round for ever, and that is no fault there.
fn goes_round_alone(graph: &PlanGraph, search: Search, settings: &Settings) -> bool {
    graph.pattern().spread().is_none()
        && on_large_enough_net(graph, settings, false, search.supervisor, |check| {
            let judge = check.rules().0;
            let machine = Machine::keeping_choices(judge.machine.lowered);
            let found = find(&machine, judge, check.search(), &Goal::new(&machine, 0, narrows(settings)))?;
            Ok(is_trapped(&found) && !is_trapped(&check.search_all()?.pruned))
        })
}

/// Turns a fault of the whole to one of its conversations.
fn blame(mut fault: Fault, graph: &PlanGraph, conversation: usize) -> Fault {
    let (wiring, region) = (&graph.wiring, &graph.regions()[conversation]);
    let name = wiring.conversations[conversation];
    fault.expected.retain(|it| region.labels().any(|own| wiring.index.spelling(wiring.tokens[own].name) == it.name));
    Fault {
        message: Some(format!("`{}` can be kept from ever completing", wiring.index.spelling(name))),
        span: fault.expected.first().map_or(fault.span, |it| it.span),
        causes: Vec::new(),
        ..fault
    }
}
