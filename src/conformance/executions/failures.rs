//! Warns of the failures that nothing handles.

use std::collections::BTreeMap;

use super::survey::{Finish, survey};
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::Verb;
use crate::conformance::lower::{Deed, Stage, Watched};
use crate::conformance::{Settings, explain};
use crate::outcome::{Outcome, Severities, Warning, WarningKind};
use crate::source::{Diagnostic, Span};

/// It takes about a second.
const EFFORT: usize = 4_000_000;
/// A `start` block that achieves a goal with many contexts seems able to fail, and should not cost a large design much.
const EFFORT_FOR_START_BLOCKS: usize = 200_000;

/// Adds a warning for each event, and each `start` block, that some run lets fail. Instances share one.
/// A check cannot pass while such a warning is denied and not ruled out.
pub(in crate::conformance) fn warn_of_failures(graph: &PlanGraph, settings: &Settings, outcome: &mut Outcome) {
    let (wiring, index) = (&graph.wiring, graph.wiring.index);
    if !graph.bodies.ones().any(|body| index.bodies[body].can_fail || index.bodies[body].context.is_some()) {
        return;
    }
    let mut watched = Watched::new();
    let unawaited = graph.sites().filter(|&site| index.sites[site].verb != Verb::Achieve);
    let given = graph.environment.gifts.iter().map(|gift| gift.1).chain(graph.entry_sets.iter().flatten().copied());
    let inboxes = unawaited.flat_map(|site| wiring.deliveries(site)).chain(given);
    watched.failures.extend(inboxes.filter(|&inbox| index.inboxes[inbox].can_fail));
    let inboxes = Vec::from_iter(watched.failures.ones());
    let starts = Vec::from_iter(graph.starts.iter().copied().filter(|&start| index.bodies[start].can_fail));
    watched.add_stage(graph, Stage::Started, wiring.plans_on(inboxes.iter().copied()));
    watched.add_stage(graph, Stage::Failed, starts.iter().copied());

    let subject = |deed| match deed {
        Deed::Unhandled(inbox) => Some(explain::failure_span(graph, inbox)),
        Deed::Plan(start, Stage::Failed) => Some(index.bodies[start].span),
        _ => None,
    };
    let deeds =
        inboxes.iter().map(|&it| Deed::Unhandled(it)).chain(starts.iter().map(|&it| Deed::Plan(it, Stage::Failed)));
    let mut found = BTreeMap::from_iter(deeds.filter_map(subject).map(|span| (span, None)));
    let mut left = found.len();
    if left == 0 {
        return;
    }
    let effort = if inboxes.is_empty() { EFFORT_FOR_START_BLOCKS } else { EFFORT };
    let finish = survey(graph, settings, &watched, effort, &mut |deed, run| {
        if let Some(warning @ None) = subject(deed).and_then(|span| found.get_mut(&span)) {
            (*warning, left) = (Some(explain::unhandled(graph, deed, &run())), left - 1);
        }
        left > 0
    });
    let is_open = |(span, _): &(Span, &str)| finish == Finish::Partial && found[span].is_none();
    let events = inboxes.iter().map(|&it| (explain::failure_span(graph, it), index.spelling(index.inboxes[it].name)));
    if let Some((span, name)) = events.clone().find(is_open) {
        let message =
            format!("no further event, such as `{name}`, fails unhandled; not every run was searched for that");
        outcome.assumptions.push(Diagnostic::new(message).at(span, ""));
    }
    let blocks = starts.iter().map(|&it| (index.bodies[it].span, index.body_name(it)));
    let mut doubts = events.chain(blocks).filter(is_open).map(doubt);
    let denied = doubts.find(|it| Severities::of(index.design).is_denied(it, &[&outcome.name]));
    outcome.limit = outcome.limit.take().or(denied.map(|it| it.diagnostic));
    outcome.warnings.extend(found.into_values().flatten());
}

/// Stands for the warning that a whole search might have given, so that a `deny` that names it fits.
fn doubt((span, name): (Span, &str)) -> Warning {
    let message = format!("not every run was searched for an unhandled failure of `{name}`, which is denied");
    Warning { kind: WarningKind::UnhandledFailure, diagnostic: Diagnostic::new(message).at(span, "") }
}
