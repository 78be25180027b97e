//! The plans and statements that no check's run reaches. Where that is not certain, one counts as reached.

use ahash::AHashSet;
use fixedbitset::FixedBitSet;

use super::survey::{Finish, survey};
use crate::conformance::Checker;
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{BodyId, Index, SiteId};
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
        let alive = reached(self.bodies.ones().map(|body| index.bodies[body].span).collect(), checker, supervisor);
        // A purpose's runs may start any plan of a member.
        let members = index.design.purposes.iter().flat_map(|purpose| &index.design.environment_of(purpose).members);
        let simulated = AHashSet::from_iter(members.filter_map(|member| Some(member.agent()?.name)));
        let agents = index.design.agents.iter().filter(|agent| !simulated.contains(&agent.name.name));
        let plans = agents.flat_map(|agent| agent.plans.iter().map(move |plan| (agent, plan)));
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

    /// Those of `sites` that a run may reach. Every reference must have had its check.
    pub fn reachable(&self, mut sites: Vec<SiteId>, checker: &Checker, supervisor: &Supervisor) -> Vec<SiteId> {
        let all = &checker.index.sites;
        sites.retain(|&site| self.bodies.contains(all[site].body));
        let spans = reached(sites.iter().map(|&site| all[site].span).collect(), checker, supervisor);
        sites.retain(|&site| spans.contains(&all[site].span));
        sites
    }
}

/// Those of these plans or statements that no search rules out. It is made only where conditions or failure could.
fn reached(spans: AHashSet<Span>, checker: &Checker, supervisor: &Supervisor) -> AHashSet<Span> {
    let index = &checker.index;
    let has_failure = index.bodies.iter().any(|body| body.can_fail || body.handles_failure);
    if spans.is_empty() || index.formulas.is_empty() && !has_failure {
        return spans;
    }
    let mut doubtful = spans.clone();
    for reference in &index.design.references {
        checker.for_each_binding::<(), ()>(reference, |_, graph| {
            graph.into_iter().for_each(|graph| strike_reached(graph, checker, supervisor, &mut doubtful));
        });
    }
    &spans - &doubtful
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

/// Takes from `doubtful` the plans and statements that some execution of this check reaches, or may reach.
fn strike_reached(graph: &PlanGraph, checker: &Checker, supervisor: &Supervisor, doubtful: &mut AHashSet<Span>) {
    let Index { bodies, sites, .. } = &checker.index;
    let is_asked = |&body: &BodyId| bodies[body].plan.is_some() && doubtful.contains(&bodies[body].span);
    let plans = Vec::from_iter(graph.bodies.ones().filter(is_asked));
    let mut watched = Watched::new();
    watched.add_stage(graph, Stage::Started, plans.iter().copied());
    watched.add_sites(graph.sites().filter(|&site| doubtful.contains(&sites[site].span)));
    let statements = watched.sites.ones().map(|site| sites[site].span);
    let asked = AHashSet::from_iter(plans.iter().map(|&body| bodies[body].span).chain(statements));
    let mut unreached = asked.clone();
    let mut hear = |deed, _: &dyn Fn() -> _| {
        match deed {
            Deed::Plan(body, _) => _ = unreached.remove(&bodies[body].span),
            Deed::Statement(site, _) => _ = unreached.remove(&sites[site].span),
            _ => {}
        }
        !unreached.is_empty()
    };
    let is_certain = !asked.is_empty()
        && supervisor.reason_to_halt().is_none()
        && survey(graph, &checker.settings, &watched, EFFORT, &mut hear) == Finish::Complete;
    doubtful.retain(|span| !asked.contains(span) || is_certain && unreached.contains(span));
}
