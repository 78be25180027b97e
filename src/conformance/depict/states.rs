//! The reachability graph of a check, as the judge gives it: no reduction leaves a state out.

use crate::conformance::check::on_large_enough_net;
use crate::conformance::graph::PlanGraph;
use crate::conformance::search::{Ending, Judge, Phase, Situation};
use crate::conformance::{Settings, explain};
use crate::engine::Supervisor;
use crate::outcome::FaultKind;
use crate::picture::Graph;
use crate::picture::states::{End, Expansion, States, Target};
use crate::system::Cut;

/// The effort that the hidden steps of one state may take. Past it, the state is shown as not searched.
const EFFORT_OF_ONE_STATE: usize = 400_000;

pub(super) fn graph(source: &PlanGraph, settings: &Settings, most: usize, supervisor: &Supervisor) -> Graph {
    let mut states = on_large_enough_net(source, settings, false, supervisor, |check| {
        let (judge, calls_for_larger_net) = check.rules();
        let mut cuts = Vec::new();
        let states = search(judge, most, supervisor, |cut| {
            cuts.extend(calls_for_larger_net(cut).then_some(cut));
            !cuts.is_empty()
        });
        if cuts.is_empty() { Ok(states) } else { Err(cuts) }
    });
    states.mark_traps(FaultKind::NeverEnds.words());
    let tokens = source.wiring.tokens.all.iter().zip(explain::tokens(source));
    let names = tokens.map(|(token, event)| match (source.wiring.tokens.named(token.name), event.from, event.to) {
        ([_, _, ..], Some(from), Some(to)) => format!("{from} -> {to}: {}", event.name),
        _ => event.name,
    });
    states.graph(&Vec::from_iter(names), most)
}

/// `gives_up` hears of each cut, and says whether the rest of the search is of no use.
fn search(judge: Judge, most: usize, supervisor: &Supervisor, mut gives_up: impl FnMut(Cut) -> bool) -> States {
    let scratch = &mut judge.machine.stepper.scratch(EFFORT_OF_ONE_STATE);
    let key = |it: Situation| (it.phase == Phase::Opening, it.markings, it.positions);
    let mut has_given_up = false;
    States::search(key(judge.opening()), most, |(is_opening, markings, positions)| {
        if has_given_up {
            return Expansion { steps: Vec::new(), end: Some(End::Unknown), effort: 0 };
        }
        supervisor.progress.add(1);
        let phase = if *is_opening { Phase::Opening } else { Phase::Conforming };
        let prospect =
            judge.prospect(scratch, &Situation { phase, markings: markings.clone(), positions: positions.clone() });
        let words = prospect
            .next
            .iter()
            .map(|(_, next)| next.markings.iter().chain(&next.positions).map(|list| list.capacity()).sum::<usize>());
        let effort = std::mem::take(&mut scratch.effort) + words.sum::<usize>();
        let mut steps =
            Vec::from_iter(prospect.next.into_iter().map(|(label, next)| (label, Target::State(key(next)))));
        let mut end = None;
        for (ending, _) in prospect.endings {
            match ending {
                Ending::Deviates(kind, label) => steps.push((label, Target::Fault(kind.words()))),
                Ending::Passes => end = Some(End::Passes),
                Ending::TooShort => end = Some(End::Fails(FaultKind::TooShort.words())),
                Ending::Range(_) => end = Some(End::Fails(FaultKind::Range.words())),
                Ending::Cut(cut) => {
                    has_given_up |= gives_up(cut);
                    end = end.filter(|end| *end != End::Passes).or(Some(End::Unknown));
                }
                Ending::Lacks(_) | Ending::NeverEnds | Ending::Divides(_) => {}
            }
        }
        Expansion { steps, end, effort }
    })
}
