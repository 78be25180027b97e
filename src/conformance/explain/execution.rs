//! How the steps of a single execution are spoken of.

use super::words::Words;
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{AgentId, InboxId, VariableId, Verb};
use crate::conformance::lower::{Deed, Lowered, Meaning, Stage};
use crate::conformance::search::Ending;
use crate::outcome::{Change, Event, RunStep, StepKind, Warning, WarningKind};
use crate::source::{Diagnostic, Span};
use crate::system::{Marking, TransitionId};

/// What a choice, a fork or a join is called.
const CONTROL: &str = "goes on";

/// A warning shows only so many steps, from the end of its run.
const MOST_STEPS_OF_A_WARNING: usize = 20;

/// A step between two markings. With no transition, the run opens or finishes.
pub(in crate::conformance) fn step(
    lowered: &Lowered,
    by: Option<TransitionId>,
    [before, after]: [&Marking; 2],
) -> RunStep {
    let words = Words::new(lowered.graph);
    let step = match by {
        Some(id) => transition(lowered, id),
        None => local(words, None, CONTROL.to_owned(), words.graph.wiring.reference.name.span),
    };
    RunStep { changes: changes(lowered, Some(before), after), ..step }
}

/// The step at which the net ends.
pub(in crate::conformance) fn stop(lowered: &Lowered, ending: Ending) -> RunStep {
    let (words, nothing) = (Words::new(lowered.graph), Marking::new());
    let Ending::Range(formula) = ending else { return step(lowered, None, [&nothing; 2]) };
    let written = &words.index.formulas[formula as usize];
    local(words, Some(words.index.bodies[written.body].agent), "stops at a `range` fault".to_owned(), written.span)
}

pub(in crate::conformance) fn is_worth_showing(step: &RunStep) -> bool {
    step.kind != StepKind::Local || step.event.name != CONTROL || !step.changes.is_empty()
}

/// The variables that differ from `before`, or else all.
pub(in crate::conformance) fn changes(lowered: &Lowered, before: Option<&Marking>, after: &Marking) -> Vec<Change> {
    let index = lowered.graph.wiring.index;
    let differs =
        |&variable: &VariableId| before.is_none_or(|it| lowered.value(variable, it) != lowered.value(variable, after));
    let change = |id: VariableId| {
        let variable = &index.variables[id];
        let name = format!("{}.{}", index.agent_name(variable.agent), index.spelling(variable.name.name));
        Change { name, value: index.vocabulary.show(variable.of, lowered.value(id, after)) }
    };
    (0..index.variables.len()).filter(differs).map(change).collect()
}

/// Where the failure of a delivery is reported. It is the same for all instances and senders.
pub(in crate::conformance) fn failure_span(graph: &PlanGraph, inbox: InboxId) -> Span {
    Words::new(graph).inbox_span(inbox)
}

/// `deed` is the failure of a delivery or of a `start` block, and `run` ends in it.
pub(in crate::conformance) fn unhandled(graph: &PlanGraph, deed: Deed, run: &[RunStep]) -> Warning {
    let words = Words::new(graph);
    let (what, span) = match deed {
        Deed::Unhandled(inbox) => {
            let it = &words.index.inboxes[inbox];
            (format!("{} can fail at {}", words.name(it.name), words.agent(it.agent)), words.inbox_span(inbox))
        }
        Deed::Plan(start, _) => (format!("{} can fail", words.body(start)), words.index.bodies[start].span),
        _ => unreachable!("nothing else fails"),
    };
    let tell = |step: &RunStep| match &step.changes[..] {
        [] => step.to_string(),
        changes => Vec::from_iter(changes.iter().map(ToString::to_string)).join("; "),
    };
    let skipped = run.len().saturating_sub(MOST_STEPS_OF_A_WARNING);
    let steps = (skipped > 0).then(|| "...".to_owned()).into_iter().chain(run[skipped..].iter().map(tell));
    let help = format!("a run that shows it: {}", Vec::from_iter(steps).join("; "));
    let diagnostic = Diagnostic::new(format!("{what}, and nothing handles that")).at(span, "").help(help);
    Warning { kind: WarningKind::UnhandledFailure, diagnostic }
}

fn transition(lowered: &Lowered, id: TransitionId) -> RunStep {
    let (words, transition) = (Words::new(lowered.graph), &lowered.net.transitions[id as usize]);
    let index = words.index;
    let at_inbox = |inbox: usize, what: &str| {
        let it = &index.inboxes[inbox];
        local(words, Some(it.agent), format!("{what} {}", index.spelling(it.name)), words.inbox_span(inbox))
    };
    let in_body = |body: usize, name| local(words, Some(index.bodies[body].agent), name, index.bodies[body].span);
    match lowered.deed(id) {
        Deed::Statement(site, way) => statement(words, site, way.to),
        Deed::Assumed(site) => statement(words, site, None),
        Deed::Gift(inbox) => at_inbox(inbox, "gets"),
        Deed::Retry(inbox) => at_inbox(inbox, "retries"),
        Deed::Unhandled(inbox) => at_inbox(inbox, "no plan succeeds on"),
        Deed::Plan(body, stage) => {
            let verb = match stage {
                Stage::Started => "started",
                Stage::Completed => "completed",
                Stage::Failed => "failed",
            };
            in_body(body, format!("{verb} {}", index.body_name(body)))
        }
        Deed::Control | Deed::Abort => match lowered.meanings[transition.inputs[0] as usize] {
            Meaning::Within(body) => in_body(body, CONTROL.to_owned()),
            _ => local(words, None, CONTROL.to_owned(), words.graph.wiring.reference.name.span),
        },
    }
}

fn statement(words: Words, id: usize, to: Option<AgentId>) -> RunStep {
    let (index, site) = (words.index, &words.index.sites[id]);
    let name = index.spelling(site.name);
    let name = match site.verb {
        Verb::Send(_) if to.is_some() => name.to_owned(),
        Verb::Send(_) => format!("send {name}"),
        Verb::Post | Verb::Achieve => format!("post {name}"),
        Verb::Act => format!("act {name}"),
        Verb::Wait => format!("wait {name}"),
        Verb::Realise => format!("realises {name}"),
        Verb::Set(variable, _) => format!("set {}", index.spelling(index.variables[variable].name.name)),
        _ => CONTROL.to_owned(),
    };
    let mut step = local(words, Some(site.agent), name, site.span);
    if let Some(to) = to {
        (step.kind, step.event.to) = (StepKind::Exchange, Some(words.agent(to).to_owned()));
    }
    RunStep { plan: Some(index.body_name(site.body).to_owned()), ..step }
}

fn local(words: Words, agent: Option<AgentId>, name: String, span: Span) -> RunStep {
    RunStep::new(Event { name, from: agent.map(|it| words.agent(it).to_owned()), to: None, span }, StepKind::Local)
}
