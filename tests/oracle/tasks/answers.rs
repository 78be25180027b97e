//! What a check of a system must report, by a search of all its states.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::model::{Claim, Deed, TaskState, Verb};
use plancheck::outcome::{FaultKind, WarningKind};
use plancheck::read::Input;
use plancheck::source::{Sources, Span};

use super::actions::Step;
use super::cast::{Cast, Event, State};
use crate::plain::claims::{Judge, Judgement};
use crate::plain::graph::{Edge, Graph};

pub type States = Graph<State, Event>;

/// What makes one entry among the faults: the kind, with its line, its stuck `Task.State`s or its unread messages.
pub type Entry = (FaultKind, BTreeSet<String>);

/// The first system of a design.
pub struct Searched<'d> {
    pub cast: Cast<'d>,
    pub graph: States,
    sources: &'d Sources,
}

impl<'d> Searched<'d> {
    /// Nothing, if there are more than `most` states.
    pub fn new(Input { design, sources, .. }: &'d Input, most: usize) -> Option<Self> {
        let cast = Cast::new(design, &design.systems[0]);
        let edge = |Step { label, events, movers, state, flaw, .. }| Edge {
            label,
            events,
            movers,
            target: flaw.is_none().then_some(state),
        };
        let edges = |steps: Vec<Step>| Vec::from_iter(steps.into_iter().map(edge));
        let graph = Graph::explore(edges(cast.openings()), |state| edges(cast.steps(state)), most)?;
        Some(Self { cast, graph, sources })
    }

    /// Each entry with the steps in its shortest runs.
    pub fn faults(&self) -> BTreeMap<Entry, usize> {
        let mut faults = BTreeMap::new();
        let mut add =
            |entry, steps: usize| _ = faults.entry(entry).and_modify(|it| *it = steps.min(*it)).or_insert(steps);
        self.cast.openings().iter().filter_map(|step| self.stop(step)).for_each(|entry| add(entry, 0));
        for node in &self.graph.nodes {
            self.at_rest(&node.state).filter(|_| node.is_finished).into_iter().for_each(|it| add(it, node.depth));
            if node.edges.iter().any(|edge| edge.target.is_none()) {
                self.cast
                    .steps(&node.state)
                    .iter()
                    .filter_map(|it| self.stop(it))
                    .for_each(|it| add(it, node.depth + 1));
            }
        }
        self.livelocks().into_iter().for_each(|(_, entry, steps)| add(entry, steps));
        faults
    }

    pub fn stop(&self, step: &Step) -> Option<Entry> {
        step.flaw.map(|(kind, span)| (kind, BTreeSet::from([self.line(span).to_string()])))
    }

    /// The fault of a state, given that it has no step.
    pub fn at_rest(&self, state: &State) -> Option<Entry> {
        let rests = |&actor: &usize| state.doings[actor].is_none() && self.cast.place(state, actor).is_end;
        let stuck = self.places(state, (0..self.cast.actors.len()).filter(|actor| !rests(actor)));
        let unread = state.queues.values().flatten().map(|it| self.cast.world.design.names[it.0].to_owned());
        [(FaultKind::Deadlock, stuck), (FaultKind::Unreceived, unread.collect())]
            .into_iter()
            .find(|it| !it.1.is_empty())
    }

    /// Each state in which a run becomes a livelock, with its entry and the fewest steps to it.
    pub fn livelocks(&self) -> Vec<(&State, Entry, usize)> {
        let is_marked = |state: &TaskState| state.is_end || state.is_progress;
        let meets = |state: &State, actor: usize| {
            state.doings[actor].is_none() && is_marked(self.cast.place(state, actor))
                || !self.cast.actors[actor].task.states.iter().any(is_marked)
        };
        let found = self.graph.livelocks(self.cast.actors.len(), meets).into_iter();
        Vec::from_iter(found.map(|livelock| {
            let state = &self.graph.nodes[livelock.node].state;
            (state, (FaultKind::Livelock, self.places(state, livelock.starved)), livelock.depth)
        }))
    }

    /// The lines of the states that no run enters, and of the transitions that none fires. Then the messages and
    /// events that none takes.
    pub fn warnings(&self) -> BTreeSet<(WarningKind, String)> {
        let (mut entered, mut fired, mut taken) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let later = self.graph.nodes.iter().flat_map(|node| self.cast.steps(&node.state));
        for step in self.cast.openings().into_iter().chain(later) {
            let entries = step.events.iter().filter(|event| event.verb == Verb::Enter);
            entered.extend(entries.map(|event| (self.cast.actors[event.actor].task.name.name, event.name)));
            fired.extend(step.fired);
            taken.extend(step.taken);
        }
        let (mut warnings, line) = (BTreeSet::new(), |span| self.line(span).to_string());
        for (task, state) in self.cast.actors.iter().flat_map(|it| it.task.states.iter().map(|state| (it.task, state)))
        {
            if !entered.contains(&(task.name.name, state.name.name)) {
                warnings.insert((WarningKind::NeverEntered, line(state.name.span)));
            }
            let idle = state.transitions.iter().filter(|transition| !fired.contains(&transition.span));
            warnings.extend(idle.map(|transition| (WarningKind::NeverFired, line(transition.span))));
            for action in state.transitions.iter().flat_map(|transition| &transition.actions) {
                if let Deed::Send { message: sent, .. } | Deed::Post { event: sent, .. } = &action.deed
                    && !taken.contains(&sent.name)
                {
                    warnings.insert((WarningKind::NeverReceived, self.cast.world.design.names[sent.name].to_owned()));
                }
            }
        }
        warnings
    }

    /// `graph` is this system's, or the part of it along a run.
    pub fn judge(&self, graph: &States, claim: &Claim, is_fair: bool) -> Judgement {
        let cast = &self.cast;
        let holds = |state: Option<&State>, condition: &_| state.is_some_and(|state| cast.holds(state, condition));
        Judge { graph, matches: &|event, pattern| cast.matches(event, pattern), holds: &holds, is_fair }.judge(claim)
    }

    pub fn line(&self, span: Span) -> usize {
        self.sources.locate(span).line
    }

    fn places(&self, state: &State, actors: impl IntoIterator<Item = usize>) -> BTreeSet<String> {
        let names = &self.cast.world.design.names;
        let place =
            |actor: usize| place(&self.cast.actors[actor].name, &names[self.cast.place(state, actor).name.name]);
        actors.into_iter().map(place).collect()
    }
}

/// A task in a state, without the number of its instance.
pub fn place(task: &str, state: &str) -> String {
    format!("{}.{state}", task.split(['[', ']']).step_by(2).collect::<String>())
}
