//! Finds one execution, with all its hidden steps, for a run of tokens.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ahash::AHashSet;

use crate::conformance::Settings;
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::Verb;
use crate::conformance::lower::{Deed, Extent, Lowered, Meaning, Stage, Watched};
use crate::conformance::search::{EFFORT_OF_ONE_STEP, Ending};
use crate::outcome::FaultKind;
use crate::system::{Cut, Effect, Marking, Scratch, Stepper, TransitionId};

/// A fault is shown without its hidden steps if they take more than this to find.
const MOST_MARKINGS: usize = 20_000;
const MOST_WIDENINGS: usize = 2;
const MOST_STEPS_AFTER_THE_RUN: usize = 200;

/// A net in which every plan and every variable is watched.
pub(in crate::conformance) struct Retracer<'a> {
    pub lowered: Lowered<'a>,
    stepper: Stepper,
}

/// A transition, with the marking before it and the one after.
pub(in crate::conformance) type Move = (TransitionId, [Marking; 2]);

struct Node {
    marking: Marking,
    source: Option<(usize, TransitionId)>,
}

impl<'a> Retracer<'a> {
    /// Nothing, if the plan graph has no condition, variable or failure to tell of.
    pub fn new(graph: &'a PlanGraph<'a>, settings: &Settings) -> Option<Self> {
        let index = graph.wiring.index;
        let has_choice = graph.bodies.ones().any(|it| index.bodies[it].context.is_some() || index.bodies[it].can_fail);
        if !has_choice && graph.sites().all(|site| index.sites[site].verb.formula().is_none()) {
            return None;
        }
        let mut watched = Watched::new();
        watched.add_sites(graph.sites().filter(|&site| matches!(index.sites[site].verb, Verb::Set(..))));
        watched.add_stage(graph, Stage::Started, graph.bodies.ones().filter(|&it| index.bodies[it].plan.is_some()));
        watched.add_stage(graph, Stage::Failed, graph.bodies.ones().filter(|&it| index.bodies[it].can_fail));
        let triggers = graph.bodies.ones().flat_map(|body| &index.bodies[body].triggers).copied();
        watched.failures.extend(triggers.filter(|&inbox| index.inboxes[inbox].can_fail));
        let mut lowered = Lowered::watching(graph, &Extent::new(graph), settings, &watched);
        for _ in 0..MOST_WIDENINGS {
            if (0..lowered.meanings.len() as u32).any(|place| lowered.is_extendable(Cut::Unbuilt(place))) {
                lowered = Lowered::watching(graph, &lowered.widened_extent(), settings, &watched);
            }
        }
        Some(Self { stepper: Stepper::new(lowered.net.clone()), lowered })
    }

    /// An execution whose tokens are made by `deeds`, and that ends so.
    pub fn execution(&self, deeds: &[Deed], ending: Ending) -> Option<Vec<Move>> {
        let Self { lowered, stepper } = self;
        let those = |fits: &dyn Fn(TransitionId, Effect) -> bool| {
            Vec::from_iter(lowered.net.numbered().filter(|(id, it)| fits(*id, it.effect)).map(|(id, _)| id))
        };
        let mut makers = ahash::AHashMap::<Deed, Vec<TransitionId>>::new();
        for id in those(&|_, effect| effect.label().is_some()) {
            makers.entry(lowered.deed(id)).or_default().push(id);
        }
        let mut goals: Vec<_> = deeds.iter().map(|deed| makers.get(deed).cloned()).collect::<Option<_>>()?;
        if let Ending::Range(formula) = ending {
            let misstep = Meaning::Misstep(formula as usize);
            goals.push(those(
                &|_, effect| matches!(effect, Effect::Unbuilt(at) if lowered.meanings[at as usize] == misstep),
            ));
        }
        let (scratch, falls_silent) =
            (&mut stepper.scratch(EFFORT_OF_ONE_STEP), ending.fault() == Some(FaultKind::TooShort));
        let must_listen = matches!(deeds.first(), Some(Deed::Gift(_)));
        let openings = lowered.net.openings().filter(|&(_, listens)| listens || !must_listen);
        let mut nodes = Vec::from_iter(openings.map(|(marking, _)| Node { marking, source: None }));
        let (mut open, mut seen) =
            (BinaryHeap::from_iter((0..nodes.len()).map(|at| (0, Reverse(at)))), AHashSet::new());
        while let Some((done, Reverse(at))) = open.pop().filter(|_| nodes.len() < MOST_MARKINGS + 100 * goals.len()) {
            let marking = nodes[at].marking.clone();
            let Some(goals) = goals.get(done) else {
                if falls_silent && !self.can_fall_silent(scratch, &marking) {
                    continue;
                }
                let mut moves = moves_to(&nodes, at);
                moves.extend(falls_silent.then(|| self.way_to_silence(scratch, marking)).into_iter().flatten());
                return Some(moves);
            };
            for &goal in goals {
                let reached = stepper.transition(goal).is_enabled(&marking).then_some((goal, done + 1));
                for (id, done) in stepper.steps_towards(scratch, &marking, goal).map(|id| (id, done)).chain(reached) {
                    let marking = stepper.fire(id, &marking);
                    if lowered.net.overflow(&marking).is_none() && seen.insert((done, marking.clone())) {
                        open.push((done, Reverse(nodes.len())));
                        nodes.push(Node { marking, source: Some((at, id)) });
                    }
                }
            }
        }
        None
    }

    fn can_fall_silent(&self, scratch: &mut Scratch, marking: &Marking) -> bool {
        scratch.cuts.clear();
        self.stepper.silence(scratch, marking).is_some()
    }

    /// Hidden steps after which no token need come. None is taken twice, as hidden work may go on for ever.
    fn way_to_silence(&self, scratch: &mut Scratch, mut marking: Marking) -> Vec<Move> {
        let (stepper, mut moves) = (&self.stepper, Vec::<Move>::new());
        while moves.len() < MOST_STEPS_AFTER_THE_RUN {
            let is_new = |&id: &TransitionId| stepper.transition(id).is_hidden() && moves.iter().all(|it| it.0 != id);
            let steps = stepper.enabled(&marking).filter(is_new).map(|id| (id, stepper.fire(id, &marking)));
            let Some((id, next)) = { steps }.find(|(_, next)| self.can_fall_silent(scratch, next)) else { break };
            moves.push((id, [std::mem::replace(&mut marking, next.clone()), next]));
        }
        moves
    }
}

fn moves_to(nodes: &[Node], last: usize) -> Vec<Move> {
    let back = std::iter::successors(Some(&nodes[last]), |node| node.source.map(|(at, _)| &nodes[at]));
    let step = |node: &Node| node.source.map(|(at, id)| (id, [nodes[at].marking.clone(), node.marking.clone()]));
    let mut moves = Vec::from_iter(back.filter_map(step));
    moves.reverse();
    moves
}
