//! Puts what a search found into the designer's words.

mod absence;
mod assumptions;
mod deviation;
mod execution;
mod limit;
mod order;
mod replay;
mod story;
mod warnings;
mod words;

use std::collections::BTreeMap;

pub(super) use assumptions::assumptions;
pub(super) use execution::{changes, failure_span, is_worth_showing, step, stop, unhandled};
pub(super) use limit::{endless_work, limit, misstep};
pub(super) use warnings::{Observed, warnings};

use super::executions::Retracer;
use super::graph::PlanGraph;
use super::index::Formula;
use super::search::{Ending, Judge, Machine, Witness};
use crate::engine::{Count, Label};
use crate::outcome::{Cause, CauseKind, Event, Fault, FaultKind, RunStep};
use crate::source::Diagnostic;
use replay::{Replay, Replayer};
use story::Story;
use words::Words;

/// Later faults, whose runs are longer, are shown without their hidden steps.
const MOST_STORIES: usize = 20;

/// Replays each run on the unreduced net, and describes its fault. `is_exact` says that the search left nothing out.
pub(super) fn faults(
    judge: Judge,
    runs: &BTreeMap<Ending, Witness>,
    counts: Option<&BTreeMap<Ending, Count>>,
    is_exact: bool,
) -> Result<Vec<Fault>, Diagnostic> {
    if runs.is_empty() {
        return Ok(Vec::new());
    }
    let smaller = replay::smaller_net(judge, &Vec::from_iter(runs.values().map(|run| &run.labels[..])), is_exact);
    let lowered = smaller.as_ref().unwrap_or(judge.machine.lowered.sliced());
    let machine = Machine::new(lowered, lowered.net.clone());
    let mut replayer = Replayer::new(Judge { machine: &machine, ..judge }, is_exact);
    // The runs that are too short are reported under what they lack, unless the reference has no token to lack.
    let names_a_lack = runs.keys().any(|ending| matches!(ending, Ending::Lacks(_)));
    let mut shown: Vec<_> = runs.iter().filter(|(ending, _)| **ending != Ending::TooShort || !names_a_lack).collect();
    shown.sort_by_key(|&(ending, run)| (run.labels.len(), &run.labels, ending));
    let (mut faults, retracer) = (Vec::new(), Retracer::new(lowered.graph, &lowered.settings));
    for same in shown.chunk_by(|a, b| a.1.labels == b.1.labels && a.0.fault() == b.0.fault()) {
        let retracer = retracer.as_ref().filter(|_| faults.len() < MOST_STORIES);
        match replayer.replay(*same[0].0, &same[0].1.labels) {
            Some(replay) => faults.extend(same.iter().filter_map(|&(&ending, run)| {
                Some(Fault {
                    count: counts.map(|counts| counts[&ending].clone()),
                    shortest: is_exact && run.is_shortest,
                    ..describe(&replay, retracer, ending)?
                })
            })),
            None if is_exact => {
                return Err(Diagnostic::new("a failing run was found that the unreduced design cannot replay")
                    .at(lowered.graph.wiring.reference.name.span, "")
                    .help(
                        "this is a fault in plancheck; please report it, and meanwhile use `--reduce none`".to_owned(),
                    ));
            }
            // The limit that cut the search short has cut the replay short too.
            None => {}
        }
    }
    // A statement has a formula for each instance that runs it or that it may send to, but is one fault.
    let mut stopped = ahash::AHashSet::new();
    faults.retain(|fault| fault.kind != FaultKind::Range || stopped.insert(fault.span));
    Ok(faults)
}

/// A run that conforms so far, with a statement for each token. Nothing, if that takes too much effort.
pub(super) fn steps(judge: Judge, run: &[Label]) -> Option<Vec<RunStep>> {
    let lowered = judge.machine.lowered.sliced();
    let machine = Machine::new(lowered, lowered.net.clone());
    // That ending asks nothing of what follows the run.
    let replay = Replayer::new(Judge { machine: &machine, ..judge }, false).replay(Ending::NeverEnds, run)?;
    let mut run = Vec::from_iter(replay.steps.iter().map(|step| Words::new(lowered.graph).run_step(step)));
    let retracer = Retracer::new(lowered.graph, &lowered.settings);
    if let Some(story) = retracer.as_ref().and_then(|it| Story::new(it, &replay.steps, Ending::NeverEnds)) {
        story.tell(&mut run);
    }
    Some(run)
}

/// The kind of a fault with its token, before there is a run to show.
pub(super) fn in_brief(graph: &PlanGraph, ending: Ending) -> Option<String> {
    let name = |label| graph.wiring.index.spelling(graph.wiring.tokens.all[label as usize].name);
    match ending {
        Ending::Deviates(kind, label) => Some(format!("{} at `{}`", kind.name(), name(label))),
        Ending::Lacks(label) => Some(format!("{} of `{}`", FaultKind::TooShort.name(), name(label))),
        Ending::NeverEnds => Some(FaultKind::NeverEnds.name().to_owned()),
        Ending::Range(_) => Some(FaultKind::Range.name().to_owned()),
        _ => None,
    }
}

/// Each token of a check, by its label.
pub(super) fn tokens(graph: &PlanGraph) -> Vec<Event> {
    let words = Words::new(graph);
    graph.wiring.tokens.labelled().map(|(label, token)| words.event(label, token.span)).collect()
}

/// The names that only the tokens outside `seen` have.
pub(super) fn unseen(graph: &PlanGraph, seen: &fixedbitset::FixedBitSet) -> Vec<String> {
    let tokens = &graph.wiring.tokens;
    let is_unseen =
        |&(label, name): &(Label, _)| !seen[label as usize] && tokens.named(name).iter().all(|&it| !seen[it as usize]);
    let names = tokens.labelled().map(|(label, token)| (label, token.name)).filter(is_unseen);
    names.map(|(_, name)| graph.wiring.index.spelling(name).to_owned()).collect()
}

fn describe(replay: &Replay, retracer: Option<&Retracer>, ending: Ending) -> Option<Fault> {
    let words = Words::new(replay.lowered.graph);
    let mut run: Vec<_> = replay.steps.iter().map(|step| words.run_step(step)).collect();
    let story = retracer.and_then(|retracer| Story::new(retracer, &replay.steps, ending));
    let after = story.as_ref().map(|story| story.tell(&mut run)).unwrap_or_default();
    let expected = |label| replay.outlook().taking(label).first().map(|it| words.event(label, it.span));
    let (found, lacks, mut causes) = match ending {
        Ending::Deviates(kind, _) => (run.last().map(|step| step.event.clone()), None, deviation::causes(replay, kind)),
        Ending::Lacks(label) => (None, expected(label), absence::causes(replay, label)),
        Ending::NeverEnds => (None, None, Vec::from_iter(limit::no_way_out(replay))),
        Ending::Range(formula) => {
            let Formula { span, .. } = words.index.formulas[formula as usize];
            return Some(Fault {
                run,
                after,
                message: story
                    .and_then(|it| it.misstep(formula as usize))
                    .or_else(|| Some(words.misstep(formula as usize))),
                ..Fault::new(FaultKind::Range, span)
            });
        }
        _ => (None, None, Vec::new()),
    };
    let absent = match ending {
        Ending::Lacks(label) => Some(label),
        Ending::Deviates(FaultKind::Missing, _) => replay.outlook().allowed().next().map(|it| it.label),
        _ => None,
    };
    if let Some(seen) = story.zip(absent).map(|(story, label)| story.causes(label)).filter(|seen| !seen.is_empty()) {
        // These are guesses from the text alone.
        causes.retain(|cause| !matches!(cause.kind, CauseKind::Skipped | CauseKind::NotTriggered));
        causes.splice(..0, seen);
    }
    causes.splice(..0, absent.and_then(|label| absence::other_answers(replay, label)));
    causes.extend(deviation::other_reference(replay, ending));
    let kind = ending.fault()?;
    let cause_span = || causes.iter().find_map(|cause| cause.diagnostic.span());
    let span = if kind == FaultKind::TooShort || kind == FaultKind::NeverEnds { cause_span() } else { None };
    let span =
        span.or(found.as_ref().or(lacks.as_ref()).map(|it| it.span)).unwrap_or(words.graph.wiring.reference.name.span);
    let allowed = || replay.outlook().allowed().filter_map(|it| expected(it.label)).collect();
    let expected = lacks.clone().map_or_else(allowed, |lacks| vec![lacks]);
    Some(Fault { found, lacks, expected, run, after, causes, ..Fault::new(kind, span) })
}

fn cause(kind: CauseKind, diagnostic: Diagnostic) -> Cause {
    Cause { kind, diagnostic }
}
