//! Conversations that others keep from ever completing, while some token can always still come.
//!
//! The design then never falls silent, so no run is too short, and other executions with the same tokens may end well.

use super::check::on_large_enough_net;
use super::graph::PlanGraph;
use super::search::{Aim, Ending, Findings, Goal, Judge, Machine, Search, Wish, Witness};
use super::{Settings, explain};
use crate::outcome::{Fault, Outcome};
use crate::source::Diagnostic;
use crate::system::Cut;

/// In a larger net, the hidden steps have too many orders to try them all for the sake of a shorter run.
const MOST_TRANSITIONS: usize = 64;

/// Adds their faults to the `outcome` of a joint check that has no other, or else gives the cuts that call for a larger net.
pub(super) fn look_for(
    judge: Judge,
    search: Search,
    settings: &Settings,
    outcome: &mut Outcome,
) -> Result<(), Vec<Cut>> {
    let lowered = judge.machine.lowered;
    for (conversation, alone) in lowered.graph.alone.iter().enumerate() {
        let mut goal = Goal { conversation, takes_any_token: false };
        let mut found = find(judge, search, goal)?;
        if is_trapped(&found) && alone.as_ref().is_some_and(|it| goes_round_alone(it, search, settings)) {
            goal.takes_any_token = true;
            found = find(judge, search, goal)?;
        }
        let cuts = Vec::from_iter(found.cuts());
        outcome.limit =
            outcome.limit.take().or_else(|| explain::limit(lowered, &cuts, found.growth.is_some(), settings));
        let run = found.runs.remove(&Ending::NeverEnds);
        let run = run.map(|run| shortest_run(judge, search, goal).unwrap_or(Witness { is_shortest: false, ..run }));
        let runs = run.into_iter().map(|run| (Ending::NeverEnds, run)).collect();
        match explain::faults(judge, &runs, None, cuts.is_empty()) {
            Ok(faults) => outcome.faults.extend(faults.into_iter().map(|it| blame(it, lowered.graph, conversation))),
            Err(error) => outcome.errors.push(error),
        }
    }
    if settings.first_fault {
        outcome.faults.truncate(1);
    }
    if outcome.limit.is_some() {
        (outcome.counts, outcome.uncounted) = (None, None);
    } else if !outcome.faults.is_empty() {
        let reason = "a run may leave a conversation stuck in some executions, and not in others";
        (outcome.counts, outcome.uncounted) = (None, Some(Diagnostic::new(reason)));
    }
    Ok(())
}

fn find(judge: Judge, search: Search, goal: Goal) -> Result<Findings, Vec<Cut>> {
    let found = find_on(&Machine::keeping_choices(judge.machine.lowered), judge, search, goal);
    if found.is_too_small { Err(found.cuts().collect()) } else { Ok(found) }
}

fn find_on(machine: &Machine, judge: Judge, search: Search, goal: Goal) -> Findings {
    let search =
        Search { lists: false, wish: Wish::AllFaults, reductions: None, most_states: None, lookout: None, ..search };
    search.run(Judge { machine, aim: Aim::Completion(goal), ..judge }, &machine.lowered.graph.pattern())
}

/// Fusing can put a fatal step off until the next token, so this searches the net as written, if that is small.
fn shortest_run(judge: Judge, search: Search, goal: Goal) -> Option<Witness> {
    let lowered = Some(judge.machine.lowered.sliced()).filter(|it| it.net.transitions.len() <= MOST_TRANSITIONS)?;
    let search = Search { stops_at: &|_| false, ..search };
    let mut found = find_on(&Machine::new(lowered, lowered.net.clone()), judge, search, goal);
    found.runs.remove(&Ending::NeverEnds).filter(|_| found.cuts().next().is_none())
}

fn is_trapped(found: &Findings) -> bool {
    found.endings().any(|(ending, _)| ending == Ending::NeverEnds)
}

/// Whether some execution of a conversation's own check can only go round for ever, which is no fault there.
fn goes_round_alone(graph: &PlanGraph, search: Search, settings: &Settings) -> bool {
    let goal = Goal { conversation: 0, takes_any_token: false };
    graph.pattern().spread().is_none()
        && on_large_enough_net(graph, settings, false, search.supervisor, |check| {
            Ok(is_trapped(&find(check.rules().0, check.search(), goal)?))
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
