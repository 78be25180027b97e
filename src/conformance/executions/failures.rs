//! Warns of the failures that nothing handles.

use std::collections::BTreeMap;

use super::survey::{Finish, survey};
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::Verb;
use crate::conformance::lower::{Deed, Stage, Watched};
use crate::conformance::{Settings, explain};
use crate::outcome::{Outcome, Severities, Warning, WarningKind};
use crate::source::Diagnostic;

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
    let doubtful = inboxes.iter().find(|&&inbox| found[&explain::failure_span(graph, inbox)].is_none());
    if let Some(&inbox) = doubtful.filter(|_| finish == Finish::Partial) {
        let name = index.spelling(index.inboxes[inbox].name);
        let message =
            format!("no further event, such as `{name}`, fails unhandled; not every run was searched for that");
        outcome.assumptions.push(Diagnostic::new(message).at(explain::failure_span(graph, inbox), ""));
    }
    let names = inboxes.iter().map(|&it| (explain::failure_span(graph, it), index.spelling(index.inboxes[it].name)));
    let subjects = names.chain(starts.iter().map(|&it| (index.bodies[it].span, index.body_name(it))));
    let mut open =
        subjects.filter(|(span, _)| finish == Finish::Partial && found[span].is_none()).map(|(span, name)| {
            let message = format!("not every run was searched for an unhandled failure of `{name}`, which is denied");
            Warning { kind: WarningKind::UnhandledFailure, diagnostic: Diagnostic::new(message).at(span, "") }
        });
    let denied = open.find(|it| Severities::of(index.design).is_denied(it, &[&outcome.name]));
    outcome.limit = outcome.limit.take().or(denied.map(|it| it.diagnostic));
    outcome.warnings.extend(found.into_values().flatten());
}
