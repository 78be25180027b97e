//! The faults that lie in endless runs: accepting cycles, and livelocks.

use super::ending::{Ending, Finding};
use super::findings::Trace;
use super::product::{Aim, Product, WHOLE, duty_mark, lacks};
use super::rules::Rules;
use super::search::Finish;
use crate::engine::{State, Tour, states_after};
use crate::machine::Stepper;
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
/// `may_ignore` says whether it must also be shown that no step is put off for ever.
///
/// # Errors
///
/// If the machine's shortcuts leave that open.
pub(super) fn livelocks<'a, const N: usize>(
    tour: Tour<Product<'a, N>, N>,
    rules: &'a Rules<'a>,
    may_ignore: bool,
) -> Result<Vec<Trace>, Finish> {
    let (tracer, duties) = (tour.tracer(), rules.check.duties());
    let rest = |wants_whole, wants_duties| Product { rules, aim: Aim::Rest { wants_whole, wants_duties } };
    let aims = [may_ignore.then(|| rest(true, false)), (duties > 0).then(|| rest(false, true))];
    let twin = rest(may_ignore, true);
    let Some(chart) = tour.into_traps(&twin, &Vec::from_iter(aims.into_iter().flatten())) else {
        return Ok(Vec::new());
    };
    let prospects = chart.prospects();
    if may_ignore && prospects.all().any(|marks| lacks(marks, WHOLE)) {
        return Err(Finish::Ignoring);
    }
    let starved = |marks| (0..duties).filter(move |&duty| lacks(marks, duty_mark(duty)));
    if prospects.all().flat_map(starved).next().is_none() {
        return Ok(Vec::new());
    }
    if rules.mixes_duties {
        return Err(Finish::Symmetric);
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
