//! The plans that no check's run starts. Where that is not certain, a plan counts as started.

use ahash::AHashSet;
use fixedbitset::FixedBitSet;

use super::survey::{Finish, survey};
use crate::conformance::Checker;
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{BodyId, Index};
use crate::conformance::lower::{Deed, Stage, Watched};
use crate::engine::{Label, Supervisor};
use crate::outcome::{Outcome, Warning, WarningKind};
use crate::source::{Diagnostic, Span};

/// For each check. It takes about a tenth of a second.
const EFFORT: usize = 400_000;

/// What the checks so far may have started.
#[derive(Default)]
pub(in crate::conformance) struct Life {
    /// The bodies that their plan graphs and their tokens do not rule out.
    bodies: FixedBitSet,
    /// Whether one has had no plan graph.
    is_unknown: bool,
}

impl Life {
    pub fn add(&mut self, graph: Option<&PlanGraph>, outcome: &Outcome) {
        match graph {
            None => self.is_unknown = true,
            Some(graph) if outcome.unseen.is_empty() => self.bodies.union_with(&graph.bodies),
            Some(graph) => self.bodies.union_with(&reached_without(graph, &outcome.unseen)),
        }
    }

    /// One for each plan, whatever its instances. Every reference must have had its check.
    pub fn dead_plans(&self, checker: &Checker, supervisor: &Supervisor) -> Vec<Warning> {
        let index = &checker.index;
        if self.is_unknown || index.design.references.is_empty() {
            return Vec::new();
        }
        let mut alive = AHashSet::from_iter(self.bodies.ones().map(|body| index.bodies[body].span));
        if !index.formulas.is_empty() || index.bodies.iter().any(|body| body.can_fail || body.handles_failure) {
            let mut doubtful = alive.clone();
            for reference in &index.design.references {
                checker.for_each_binding::<(), ()>(reference, |_, graph| {
                    graph.into_iter().for_each(|graph| strike_started(graph, checker, supervisor, &mut doubtful));
                });
            }
            alive.retain(|plan| !doubtful.contains(plan));
        }
        let plans = index.design.agents.iter().flat_map(|agent| agent.plans.iter().map(move |plan| (agent, plan)));
        let mut dead = Vec::from_iter(plans.filter(|(_, plan)| !alive.contains(&plan.name.span)));
        dead.sort_by_key(|(_, plan)| plan.name.span);
        let warnings = dead.into_iter().map(|(agent, plan)| {
            let [agent, name] = [agent.name, plan.name].map(|it| index.spelling(it.name));
            let diagnostic =
                Diagnostic::new(format!("no check's run starts {agent}'s plan `{name}`")).at(plan.name.span, "");
            Warning { kind: WarningKind::DeadPlan, diagnostic }
        });
        warnings.collect()
    }
}

/// The plan graph, but for what only the tokens of these names lead to.
fn reached_without(graph: &PlanGraph, unseen: &[String]) -> FixedBitSet {
    let (wiring, index) = (&graph.wiring, graph.wiring.index);
    let unseen = AHashSet::from_iter(unseen.iter().map(String::as_str));
    let occurs = |label: Label| !unseen.contains(index.spelling(wiring.tokens[label].name));
    let given = graph.environment.gifts.iter().filter(|gift| occurs(gift.0)).map(|gift| gift.1);
    let mut inboxes = Vec::from_iter(graph.entry_sets.iter().flatten().copied().chain(given));
    let (mut open, mut opened) = (graph.starts.clone(), AHashSet::new());
    let mut reached = FixedBitSet::with_capacity(index.bodies.len());
    while !open.is_empty() || !inboxes.is_empty() {
        open.extend(wiring.plans_on(inboxes.drain(..).filter(|&inbox| opened.insert(inbox))));
        for body in open.drain(..).filter(|&body| !reached.put(body)) {
            let ways = index.bodies[body].sites.clone().flat_map(|site| wiring.ways(site));
            inboxes.extend(ways.filter(|way| way.label.is_none_or(occurs)).filter_map(|way| way.inbox));
        }
    }
    reached
}

/// Takes from `doubtful` the plans that some execution of this check starts, or may start.
fn strike_started(graph: &PlanGraph, checker: &Checker, supervisor: &Supervisor, doubtful: &mut AHashSet<Span>) {
    let Index { bodies, .. } = &checker.index;
    let is_asked = |&body: &BodyId| bodies[body].plan.is_some() && doubtful.contains(&bodies[body].span);
    let asked = Vec::from_iter(graph.bodies.ones().filter(is_asked));
    let mut unstarted = AHashSet::from_iter(asked.iter().map(|&body| bodies[body].span));
    let mut watched = Watched::new();
    watched.add_stage(graph, Stage::Started, asked.iter().copied());
    let mut hear = |deed, _: &dyn Fn() -> _| {
        if let Deed::Plan(body, _) = deed {
            unstarted.remove(&bodies[body].span);
        }
        !unstarted.is_empty()
    };
    let is_certain = !asked.is_empty()
        && supervisor.reason_to_halt().is_none()
        && survey(graph, &checker.settings, &watched, EFFORT, &mut hear) == Finish::Complete;
    for span in asked.iter().map(|&body| bodies[body].span).filter(|span| !is_certain || !unstarted.contains(span)) {
        doubtful.remove(&span);
    }
}
