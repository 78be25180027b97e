//! Which of a design's caveats concern one check, and what they do to its verdict.

use ahash::AHashSet;
use fixedbitset::FixedBitSet;

use super::graph::PlanGraph;
use super::index::{AgentId, InboxId, Verb};
use super::lower::bodies_that_count;
use crate::model::{Caveat, Place};
use crate::outcome::{CheckKind, Outcome, Severities, Warning, WarningKind};
use crate::source::{Diagnostic, Name};

/// An agent's declaration, and perhaps one of its triggers.
type Spot = (Name, Option<Name>);

/// Lists what is assumed, and keeps the check from passing if it may depend on what is not modelled.
pub(super) fn heed(graph: &PlanGraph, outcome: &mut Outcome) {
    let design = graph.wiring.index.design;
    if design.caveats.is_empty() || !outcome.errors.is_empty() {
        return;
    }
    // A property may watch any plan that runs.
    let counting = if outcome.kind == CheckKind::Property { graph.bodies.clone() } else { bodies_that_count(graph) };
    let (mut exposed, running) = (exposed(graph, &counting), running(graph));
    exposed.extend(graph.wiring.conversations.iter().map(|&reference| (reference, None)));
    let concerns = |it: &&Caveat| it.about.is_empty() || it.about.iter().any(|place| exposed.contains(&spot(place)));
    let (mut said, mut gaps) = (AHashSet::new(), Vec::new());
    for caveat in design.caveats.iter().filter(concerns) {
        let runs = caveat.after.is_none_or(|place| running.contains(&spot(&place)));
        if !said.insert((&caveat.text, runs.then_some(caveat.span))) {
            continue;
        }
        let diagnostic = |text: String| Diagnostic::new(text).at(caveat.span, "");
        match (caveat.is_assumed, runs) {
            (true, true) => outcome.assumptions.push(diagnostic(caveat.text.clone())),
            (true, false) => {}
            (false, true) => {
                gaps.push(Warning { kind: WarningKind::Unmodelled, diagnostic: diagnostic(caveat.text.clone()) })
            }
            (false, false) => {
                outcome.assumptions.push(diagnostic(format!("nothing else starts the plan in which {}", caveat.text)))
            }
        }
    }
    let is_open = |gap: &Warning| !Severities::of(design).rules_on(gap, &outcome.name);
    let open = Vec::from_iter(gaps.extract_if(.., |gap| is_open(gap)).map(|gap| gap.diagnostic));
    outcome.warnings.extend(gaps);
    if !open.is_empty() && outcome.limit.is_none() {
        let limit = Diagnostic::new("the design leaves out something that could change this answer")
            .help("if it does not matter here, say `allow unmodelled` or give `--allow unmodelled`".to_owned());
        outcome.limit = Some(open.into_iter().fold(limit, |limit, gap| limit.at(gap.labels[0].span, gap.message)));
    } else {
        outcome.warnings.extend(open.into_iter().map(|it| Warning { kind: WarningKind::Unmodelled, diagnostic: it }));
    }
}

fn spot(place: &Place) -> Spot {
    (place.agent.name, place.event.map(|event| event.name))
}

/// The plans that count or that one of them waits for, and the agents that take part or could lead to a token.
fn exposed(graph: &PlanGraph, counting: &FixedBitSet) -> AHashSet<Spot> {
    let (wiring, index) = (&graph.wiring, graph.wiring.index);
    let (mut open, mut inboxes) = (Vec::from_iter(counting.ones()), AHashSet::new());
    inboxes.extend(counting.ones().flat_map(|body| &index.bodies[body].triggers));
    let mut awaited = AHashSet::new();
    while let Some(body) = open.pop() {
        let goals = index.bodies[body].sites.clone().filter_map(|site| index.achieved(site));
        open.extend(wiring.plans_on(goals.filter(|&goal| awaited.insert(goal))));
    }
    let makers = wiring.tokens.labelled().flat_map(|(label, _)| wiring.makers(label));
    let leading = wiring.upstream(makers, |_| true, |_| true);
    let agents = leading.ones().map(|site| index.sites[site].agent);
    let agents = agents.chain(counting.ones().map(|body| index.bodies[body].agent));
    let agents = agents.chain(wiring.tokens.all.iter().flat_map(|token| token.kind.agents()));
    spots(graph, agents, inboxes.into_iter().chain(awaited))
}

/// The plans of the plan graph, and those that an entry was moved down from.
fn running(graph: &PlanGraph) -> AHashSet<Spot> {
    let (wiring, index) = (&graph.wiring, graph.wiring.index);
    let above = graph.entry_sets.iter().flatten().flat_map(|&entry| wiring.deliverers(entry));
    let above = wiring.upstream(above, |site| index.sites[site].verb != Verb::Act, |_| true);
    let bodies = wiring.downstream(graph.bodies.ones().chain(above.ones().map(|site| index.sites[site].body)));
    let bodies = || bodies.ones().map(|body| &index.bodies[body]);
    spots(graph, bodies().map(|body| body.agent), bodies().flat_map(|body| body.triggers.iter().copied()))
}

fn spots(
    graph: &PlanGraph,
    agents: impl Iterator<Item = AgentId>,
    inboxes: impl Iterator<Item = InboxId>,
) -> AHashSet<Spot> {
    let index = graph.wiring.index;
    let declared = |agent| index.declaration(agent).name.name;
    let triggers = inboxes.map(|it| (declared(index.inboxes[it].agent), Some(index.inboxes[it].name)));
    agents.map(|agent| (declared(agent), None)).chain(triggers).collect()
}
