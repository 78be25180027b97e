//! What the checks of a process must report, by a search of all its states.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::model::{Claim, Clause, Design, EventPattern, Expression, Form, Verb};
use plancheck::outcome::{FaultKind, WarningKind};
use plancheck::source::{Name, Span};

use super::instance::{Effects, Event, Instance, Move, Scene, Stage};
use super::script::{Script, Variables};
use crate::plain::claims::{Judge, Judgement};
use crate::plain::graph::{Edge, Graph};

/// The judge of fairness has a bit for each.
const MOST_MOVERS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// There is none past the bound, where nothing is known.
    root: Option<Instance>,
    variables: Variables,
}

pub type States = Graph<State, Event>;

/// What a judge takes to follow a move that the bound cuts.
#[derive(Clone, Copy, PartialEq)]
pub enum Beyond {
    Nothing,
    Idling,
}

/// What makes one entry among the faults: the kind, with its exception, its blocked steps or its place.
pub type Entry = (FaultKind, BTreeSet<String>);

/// A kind of warning, with the step, the resource or the variable that it names, or the place of a handler.
pub type Warned = BTreeSet<(WarningKind, String)>;

/// The first process of a design.
pub struct Searched<'d> {
    script: Script<'d>,
    pub graph: States,
    /// The states in which a run first cannot end.
    livelocks: Vec<State>,
}

pub fn place(span: Span) -> String {
    format!("{:?}", span.range())
}

impl<'d> Searched<'d> {
    /// Nothing, if there are more than `most` states.
    pub fn new(design: &'d Design, bound: usize, most: usize) -> Option<Self> {
        let (script, mut movers) = (Script::new(design, bound), BTreeMap::new());
        let start = State { root: None, variables: script.initial_values() };
        let root = script.process.steps[0].name.name;
        let mut edge = |state: &State, Move { after, effects }: Move| {
            let events = effects.events.iter().map(|event| format!("{} {}", event.verb.keyword(), event.name));
            let target = State {
                root: (!effects.is_cut).then_some(after),
                variables: effects.variables.unwrap_or_else(|| state.variables.clone()),
            };
            let next = movers.len();
            Edge {
                label: effects.words + &Vec::from_iter(events).join("; "),
                events: if effects.is_cut { Vec::new() } else { effects.events },
                movers: vec![*movers.entry(effects.mover).or_insert(next)],
                target: effects.range_fault.is_none().then_some(target),
            }
        };
        let opening = edge(&start, Scene { lineage: Vec::new(), ..scene(&script, &start, &[]) }.post(root));
        let steps = |state: &State| moves(&script, state).into_iter().map(|made| edge(state, made)).collect();
        let graph = Graph::explore(vec![opening], steps, most)?;
        let livelocks = graph.livelocks(1, |_, _| false).iter().map(|it| graph.nodes[it.node].state.clone()).collect();
        (movers.len() < MOST_MOVERS).then_some(Self { script, graph, livelocks })
    }

    pub fn is_cut(&self) -> bool {
        self.graph.nodes.iter().any(|node| node.state.root.is_none())
    }

    /// Each fault that a run can have in `graph`, with the moves of that run, the first included.
    pub fn faults(&self, graph: &States) -> BTreeSet<(Entry, usize)> {
        let mut faults = BTreeSet::new();
        for node in &graph.nodes {
            let mut add = |kind, parts, more: usize| _ = faults.insert(((kind, parts), node.depth + 1 + more));
            let Some(root) = &node.state.root else { continue };
            let (moves, all) = (moves(&self.script, &node.state), root.all());
            let posted = all.iter().filter(|it| it.stage == Stage::Posted).map(|it| self.script.spell(it.step));
            match &root.stage {
                Stage::Terminated(all) => all.iter().for_each(|it| add(FaultKind::Uncaught, [it.clone()].into(), 0)),
                Stage::Completed => {}
                _ if moves.is_empty() => add(FaultKind::Deadlock, posted.collect(), 0),
                _ if self.livelocks.contains(&node.state) => add(FaultKind::Livelock, [].into(), 0),
                _ => {}
            }
            for Move { effects, .. } in
                moves.iter().filter(|it| node.edges.iter().any(|edge| edge.label == it.effects.words))
            {
                effects.range_fault.into_iter().for_each(|span| add(FaultKind::Range, [place(span)].into(), 1));
            }
        }
        faults
    }

    pub fn warnings(&self) -> Warned {
        let (script, process) = (&self.script, self.script.process);
        let handlers = process.steps.iter().flat_map(|step| script.handlers(step.name.name));
        let mut warned = Warned::from_iter(handlers.map(|it| (WarningKind::NeverHandled, place(it.span))));
        warned.extend(process.steps.iter().map(|it| (WarningKind::NeverStarted, script.spell(it.name.name))));
        warned.extend(process.resources.iter().map(|it| (WarningKind::NeverTaken, script.spell(it.name.name))));
        for state in self.graph.nodes.iter().map(|node| &node.state) {
            for Move { effects: Effects { events, handlers, .. }, .. } in moves(script, state) {
                handlers.into_iter().for_each(|span| _ = warned.remove(&(WarningKind::NeverHandled, place(span))));
                let started = events.into_iter().filter(|event| event.verb == Verb::Started);
                started.for_each(|event| _ = warned.remove(&(WarningKind::NeverStarted, event.name)));
            }
            for resource in process.resources.iter().map(|it| it.name.name) {
                if taken(state).iter().filter(|&&it| it == resource).count() == script.units(resource) {
                    warned.remove(&(WarningKind::NeverTaken, script.spell(resource)));
                }
            }
            warned.extend(self.races(state).into_iter().map(|variable| (WarningKind::Race, script.spell(variable))));
        }
        warned
    }

    fn races(&self, state: &State) -> Vec<Name> {
        let working = Vec::from_iter(state.root.iter().flat_map(Instance::all).filter(|it| it.stage == Stage::Work));
        let sets = |leaf: &Instance, variable| {
            self.script.clauses(leaf.step).any(|it| matches!(it, Clause::Set(set) if set.variable.name == variable))
        };
        let uses = |leaf: &Instance, variable| {
            self.script.clauses(leaf.step).any(|clause| match clause {
                Clause::Set(set) => set.variable.name == variable || mentions(&set.value, variable),
                Clause::Require(condition, _) => mentions(condition, variable),
                _ => false,
            })
        };
        let pairs = || (0..working.len()).flat_map(|one| (0..working.len()).map(move |other| (one, other)));
        let is_raced = |&it: &Name| pairs().any(|(a, b)| a != b && sets(working[a], it) && uses(working[b], it));
        state.variables.keys().copied().filter(is_raced).collect()
    }

    /// Judges `graph`, which is this process's or a part of it.
    pub fn judge(&self, mut graph: States, claim: &Claim, is_fair: bool, past_the_bound: Beyond) -> Judgement {
        // Only a run whose root has ended is finished, but a formula lets a deadlocked one idle too.
        let is_finished = |root: &Option<Instance>| match root {
            None => past_the_bound == Beyond::Idling,
            Some(root) => {
                matches!(root.stage, Stage::Completed | Stage::Terminated(_)) || matches!(claim, Claim::Ltl(_))
            }
        };
        graph.nodes.iter_mut().for_each(|node| node.is_finished &= is_finished(&node.state.root));
        // Nor is one that a `range` fault stops, in a move that has no event.
        if matches!(claim, Claim::LeadsTo(..) | Claim::Automaton(_)) {
            graph.nodes.iter_mut().for_each(|node| node.edges.retain(|edge| edge.target.is_some()));
        }
        let script = &self.script;
        let matches = |event: &Event, pattern: &EventPattern| {
            let has_ended = pattern.verb == Verb::Ended && matches!(event.verb, Verb::Completed | Verb::Terminated);
            (event.verb == pattern.verb || has_ended)
                && event.name == script.spell(pattern.name.name)
                && pattern.by.as_ref().is_none_or(|by| event.agent == Some(by.name.name))
        };
        let holds = |state: Option<&State>, condition: &Expression| {
            state.is_some_and(|it| script.world.holds(condition, &|path| it.variables.get(&path[0].name.name).cloned()))
        };
        Judge { graph: &graph, matches: &matches, holds: &holds, is_fair }.judge(claim)
    }
}

fn scene<'a>(script: &'a Script, state: &'a State, taken: &'a [Name]) -> Scene<'a> {
    let lineage = vec![script.process.steps[0].name.name];
    Scene { script, variables: &state.variables, taken, lineage, path: Vec::new() }
}

fn taken(state: &State) -> Vec<Name> {
    state.root.iter().flat_map(Instance::all).flat_map(|instance| instance.units.clone()).collect()
}

fn moves(script: &Script, state: &State) -> Vec<Move> {
    state.root.iter().flat_map(|root| root.moves(&scene(script, state, &taken(state)))).collect()
}

fn mentions(expression: &Expression, variable: Name) -> bool {
    match &expression.form {
        Form::Path(path) => path[0].name.name == variable,
        Form::Set(members) => members.iter().any(|member| mentions(member, variable)),
        Form::Size(inner) | Form::Not(inner) | Form::Negative(inner) => mentions(inner, variable),
        Form::Binary(_, operands) => operands.iter().any(|operand| mentions(operand, variable)),
        _ => false,
    }
}
