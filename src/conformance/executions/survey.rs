//! A search of bounded effort for the steps that warnings speak of.
//!
//! It runs on one thread and in memory, so that it finds the same wherever it is made. It goes by breadth at first, for
//! short runs, and then by depth, to get to the ends of a wide design.

use std::collections::VecDeque;

use ahash::AHashSet;

use super::{Executions, State, Turn};
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{SiteId, Verb};
use crate::conformance::lower::{Deed, Extent, Lowered, Watched};
use crate::conformance::search::Ending;
use crate::conformance::{Settings, explain};
use crate::outcome::RunStep;
use crate::system::TransitionId;

const STATES_BY_BREADTH: usize = 2000;

/// How a survey has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Finish {
    /// It has seen every execution, or all that was wanted.
    Complete,
    /// The net or the effort has ended first.
    Partial,
    TooSmall,
}

/// Hears of a deed, and can ask for a run that ends in it. It says whether it wants to hear more.
pub(super) type Listener<'a> = &'a mut dyn FnMut(Deed, &dyn Fn() -> Vec<RunStep>) -> bool;

/// A state, with the position of the visit that has led to it, and the step.
struct Visit {
    state: State,
    source: Option<(usize, TransitionId)>,
}

/// Tells `listener` of each step that is `watched`. `effort` is the tokens in all the markings that it may make.
pub(super) fn survey(
    graph: &PlanGraph,
    settings: &Settings,
    watched: &Watched,
    mut effort: usize,
    listener: Listener,
) -> Finish {
    let (monitor, mut extent) = (graph.monitor(), Extent::new(graph));
    // A `set` is a step, as the orders of hidden ones would take an effort that nothing counts.
    let is_set = |site: SiteId| matches!(graph.wiring.index.sites[site].verb, Verb::Set(..));
    let is_step = |deed| matches!(deed, Deed::Statement(site, _) if is_set(site) || watched.sites[site]);
    loop {
        let lowered = Lowered::watching(graph, &extent, settings, watched);
        match search(&Executions::new(&lowered, &monitor, &is_step), &mut effort, listener) {
            Finish::TooSmall => extent = lowered.widened_extent(),
            finish => return finish,
        }
    }
}

fn search(executions: &Executions, effort: &mut usize, listener: Listener) -> Finish {
    let (lowered, scratch) = (executions.lowered, &mut executions.scratch(true));
    let (mut visits, mut seen, mut open) = (Vec::<Visit>::new(), AHashSet::new(), VecDeque::new());
    let (mut turns, mut at, mut finish) = (executions.openings(), None, Finish::Complete);
    loop {
        for turn in turns {
            match turn {
                Turn::Stops(cut) if lowered.is_extendable(cut) => return Finish::TooSmall,
                Turn::Stops(cut) if matches!(executions.machine.ending_at(cut), Ending::Range(_)) => {}
                Turn::Stops(_) => finish = Finish::Partial,
                Turn::Goes(by, state) => {
                    *effort = effort.saturating_sub(1 + state.marking.len());
                    let visit = Visit { state, source: at.zip(by) };
                    if by.is_some_and(|id| !listener(lowered.deed(id), &|| run_to(lowered, &visits, &visit))) {
                        return Finish::Complete;
                    }
                    if seen.insert(visit.state.clone()) {
                        open.push_back(visits.len());
                        visits.push(visit);
                    }
                }
            }
        }
        at = if visits.len() < STATES_BY_BREADTH { open.pop_front() } else { open.pop_back() };
        match at {
            None => return finish,
            Some(_) if *effort == 0 => return Finish::Partial,
            Some(at) => turns = executions.turns(scratch, &visits[at].state),
        }
    }
}

fn run_to(lowered: &Lowered, visits: &[Visit], last: &Visit) -> Vec<RunStep> {
    let back = std::iter::successors(Some(last), |visit| visit.source.map(|(at, _)| &visits[at]));
    let steps = back.filter_map(|visit| {
        visit.source.map(|(at, id)| explain::step(lowered, Some(id), [&visits[at].state.marking, &visit.state.marking]))
    });
    let mut run = Vec::from_iter(steps.filter(explain::is_worth_showing));
    run.reverse();
    run
}
