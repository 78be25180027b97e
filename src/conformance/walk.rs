//! One run of a design against a reference, a token at a time, with no search.

use std::collections::BTreeMap;

use super::check::on_large_enough_net;
use super::graph::PlanGraph;
use super::search::{EFFORT_OF_ONE_STEP, Ending, Judge, Situation, Witness};
use super::{Settings, explain};
use crate::engine::{Label, Supervisor};
use crate::outcome::{Event, Fault, RunStep, StepKind};
use crate::source::Diagnostic;
use crate::system::{Cut, Scratch};

/// The rules of one check, on one net.
pub(crate) struct Walk<'a> {
    judge: Judge<'a>,
    calls_for_larger_net: &'a dyn Fn(Cut) -> bool,
    settings: &'a Settings,
    tokens: Vec<Event>,
    scratch: Scratch,
}

/// Where a run stands.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    /// The token that has led here, unless the run has begun or ended without one.
    token: Option<Label>,
    /// What is known of the run, or else how it has ended.
    standing: Result<Situation, Vec<Ending>>,
}

/// The run needs a larger net, and must be made again on that. It has the same choices there.
#[derive(Debug)]
pub(crate) struct Outgrown(pub(super) Vec<Cut>);

/// Tells by its number, from 1, and by its roles whether a binding is the one to walk.
pub(crate) type IsWanted<'a> = &'a dyn Fn(usize, &[(String, String)]) -> bool;

/// Gives `work` a walk, again and again for as long as it outgrows its net.
pub(super) fn on<T>(
    graph: &PlanGraph,
    settings: &Settings,
    mut work: impl FnMut(&mut Walk) -> Result<T, Outgrown>,
) -> T {
    on_large_enough_net(graph, settings, false, &Supervisor::default(), |check| {
        let (judge, calls_for_larger_net) = check.rules();
        let scratch = judge.machine.stepper.scratch(settings.bound.map_or(EFFORT_OF_ONE_STEP, |_| usize::MAX));
        let mut walk = Walk { judge, calls_for_larger_net, settings, tokens: explain::tokens(graph), scratch };
        work(&mut walk).map_err(|outgrown| outgrown.0)
    })
}

impl Walk<'_> {
    pub fn opening(&self) -> Spot {
        Spot { token: None, standing: Ok(self.judge.opening()) }
    }

    /// A spot for each token that can come next, in the reference's order, and then for each way to end without one.
    pub fn after(&mut self, spot: &Spot) -> Result<Vec<Spot>, Outgrown> {
        let Ok(situation) = &spot.standing else { return Ok(Vec::new()) };
        self.scratch.effort = 0;
        let prospect = self.judge.prospect(&mut self.scratch, situation);
        let cuts = cuts(prospect.endings.iter().map(|(ending, _)| ending));
        if cuts.iter().any(|&cut| (self.calls_for_larger_net)(cut)) {
            return Err(Outgrown(cuts));
        }
        // A run that is too short also lacks some tokens, and that is all one way to end.
        let mut endings = BTreeMap::<_, Vec<Ending>>::new();
        for (ending, token) in prospect.endings {
            endings.entry((token, matches!(ending, Ending::Cut(_)))).or_default().push(ending);
        }
        let going = prospect.next.into_iter().map(|(label, next)| Spot { token: Some(label), standing: Ok(next) });
        let over = endings.into_iter().map(|((token, _), endings)| Spot { token, standing: Err(endings) });
        let mut spots = Vec::from_iter(going.chain(over));
        spots.sort_by_key(|spot| (spot.token.is_none(), spot.token));
        Ok(spots)
    }

    /// The token that has led to `spot`, as the reference has it.
    pub fn token(&self, spot: &Spot) -> Option<RunStep> {
        Some(RunStep::new(self.tokens[spot.token? as usize].clone(), StepKind::Token))
    }

    /// The tokens of a run, each with a statement that can have made it.
    pub fn steps(&self, run: &[&Spot]) -> Vec<RunStep> {
        let plain = || run.iter().filter_map(|spot| self.token(spot)).collect();
        explain::steps(self.judge, &labels(run)).unwrap_or_else(plain)
    }

    /// The limit that has ended the run at `spot`, if one has.
    pub fn limit(&self, spot: &Spot) -> Option<Diagnostic> {
        explain::limit(self.judge.machine.lowered, &cuts(spot.standing.as_ref().err()?.iter()), false, self.settings)
    }

    /// The faults in which a run has ended.
    pub fn faults(&self, run: &[&Spot]) -> Vec<Fault> {
        let endings = run.last().and_then(|spot| spot.standing.as_ref().err()).into_iter().flatten();
        self.explain(run, endings.copied().filter(|ending| ending.fault().is_some()).collect())
    }

    /// The fault of a run after which the design can only go round.
    pub fn never_ends(&self, run: &[&Spot]) -> Option<Fault> {
        self.explain(run, vec![Ending::NeverEnds]).pop()
    }

    fn explain(&self, run: &[&Spot], endings: Vec<Ending>) -> Vec<Fault> {
        let witness = Witness { labels: labels(run), is_shortest: false };
        let runs = endings.iter().map(|&ending| (ending, witness.clone())).collect();
        match explain::faults(self.judge, &runs, None, false) {
            Ok(faults) if !faults.is_empty() => faults,
            // The unreduced net has taken too much effort, so there are no causes to give.
            _ => {
                let span = self.judge.machine.lowered.graph.wiring.reference.name.span;
                endings
                    .first()
                    .and_then(|ending| ending.fault())
                    .map(|kind| Fault::new(kind, span))
                    .into_iter()
                    .collect()
            }
        }
    }
}

fn labels(run: &[&Spot]) -> Vec<Label> {
    run.iter().filter_map(|spot| spot.token).collect()
}

fn cuts<'a>(endings: impl Iterator<Item = &'a Ending>) -> Vec<Cut> {
    endings.filter_map(|ending| ending.cut()).collect()
}
