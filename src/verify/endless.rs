//! The faults that lie in endless runs: accepting cycles, and livelocks.

use super::ending::{Ending, Finding};
use super::findings::Trace;
use super::product::{Aim, Product, WHOLE};
use super::search::Finish;
use crate::engine::{State, Tour, states_after};
use crate::machine::{Order, Stepper};
use crate::monitor::property::Decision;

/// A run into an accepting cycle among the states met so far, if there is one. No stem to such a cycle is shorter.
pub(super) fn lasso<'a, const N: usize>(
    tour: &mut Tour<Product<'a, N>, N>,
    cycles: &Product<'a, N>,
    is_planned: bool,
) -> Vec<Trace> {
    let (rules, tracer, states) = (cycles.rules, tour.tracer(), tour.states);
    let may_recur = |&(mut state): &State<N>| {
        let (state, place) = rules.untag(&mut state);
        state.and(rules.check.automaton).is_some_and(|automaton| automaton.may_recur(place))
    };
    let lasso = tour.look(cycles, &may_recur, is_planned, |chart| {
        let accepting = chart.accepting()?;
        let targets = |state: &State<N>, _: &[u64], _: &mut dyn Stepper| accepting.has(state).then_some(Ending::Goal);
        let (twin, title) = (Product { rules, aim: Aim::Targets(&targets) }, format!("stem {states} {}", chart.size()));
        let stem = tracer.shortest_run(&twin, rules.classes.class(&Ending::Goal), &title);
        let start = states_after(cycles, &stem).into_iter().find(|state| accepting.has(state));
        Some((stem, accepting.cycle(&start.expect("the stem leads to one"))))
    });
    let trace = |(stem, cycle)| Trace { cycle, ..Trace::new(Ending::In(Finding::Decision(Decision::Never)), stem) };
    Vec::from_iter(lasso.map(trace))
}

/// Ends a complete search, and gives a run for each flaw of the states at which a run first becomes a livelock.
///
/// # Errors
///
/// If the machine's shortcuts leave that open.
pub(super) fn livelocks<'a, const N: usize>(
    tour: Tour<Product<'a, N>, N>,
    rest: &Product<'a, N>,
) -> Result<Vec<Trace>, Finish> {
    let (rules, tracer) = (rest.rules, tour.tracer());
    let Some(chart) = tour.into_traps(rest) else { return Ok(Vec::new()) };
    let (prospects, duties) = (chart.prospects(), rules.check.duties());
    let lacks = |marks: &[u64], mark: usize| marks[mark / 64] >> (mark % 64) & 1 == 0;
    if rules.order == Order::Few && prospects.all().any(|marks| lacks(marks, WHOLE)) {
        return Err(Finish::Ignoring);
    }
    if rules.machine.shortcuts().symmetry && duties > 1 && chart.has_traps() {
        return Err(Finish::Symmetric);
    }
    let starved = |marks| (0..duties).filter(move |duty| lacks(marks, WHOLE + 1 + duty));
    if prospects.all().flat_map(starved).next().is_none() {
        return Ok(Vec::new());
    }
    let targets = |tagged: &State<N>, state: &[u64], stepper: &mut dyn Stepper| {
        let starved = Vec::from_iter(starved(prospects.of(tagged)?));
        (!starved.is_empty()).then(|| Ending::In(Finding::Flaw(stepper.flaw_of_livelock(state, &starved))))
    };
    let runs = tracer.all_shortest_runs(&Product { rules, aim: Aim::Targets(&targets) }, "livelocks");
    let trace = |(class, stem): (_, Vec<_>)| {
        let first = states_after(&Product { rules, aim: Aim::Findings }, &stem)[0];
        let [approach, cycle] = chart.nearest_cycle(&first);
        Trace { approach, cycle, ..Trace::new(rules.classes.ending(class), stem) }
    };
    Ok(runs.into_iter().map(trace).collect())
}
