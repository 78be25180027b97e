//! The life of one instance. Unlike the product, it does at once whatever takes no move.

use std::collections::BTreeSet;

use plancheck::model::{Clause, Indexed, Verb};
use plancheck::source::{Name, Span};

use super::body::Body;
use super::script::{Script, Variables};
use crate::plain::values::Value;

pub type Exceptions = BTreeSet<String>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub step: Name,
    pub units: Vec<Name>,
    pub stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Posted,
    /// Those that have not completed, the first of which may be live.
    Requisites {
        after: bool,
        left: Vec<Name>,
        live: Option<Box<Instance>>,
    },
    Work,
    Body(Body),
    WorkDone,
    Completing,
    Terminating(Exceptions),
    Restarting,
    Completed,
    Terminated(Exceptions),
}

#[derive(Clone, Debug)]
pub struct Event {
    pub verb: Verb,
    pub name: String,
    pub agent: Option<Name>,
}

/// A move, with what the instance or the part of it that was asked has become.
#[derive(Clone)]
pub struct Move<T = Instance> {
    pub after: T,
    pub effects: Effects,
}

#[derive(Clone, Default)]
pub struct Effects {
    /// What a run says of a move that has no event.
    pub words: String,
    pub events: Vec<Event>,
    pub mover: Vec<usize>,
    pub variables: Option<Variables>,
    pub range_fault: Option<Span>,
    pub is_cut: bool,
    /// The handlers that it lets run.
    pub handlers: Vec<Span>,
}

/// Where an instance stands, and all that it can see.
#[derive(Clone)]
pub struct Scene<'a> {
    pub script: &'a Script<'a>,
    pub variables: &'a Variables,
    pub taken: &'a [Name],
    /// The steps from the root down to it, and the way there.
    pub lineage: Vec<Name>,
    pub path: Vec<usize>,
}

/// In a path, a requisite or a handler.
pub const ASIDE: usize = usize::MAX;

impl Scene<'_> {
    pub fn below(&self, position: usize, step: Name) -> Self {
        Self { lineage: [&self.lineage[..], &[step]].concat(), path: [&self.path[..], &[position]].concat(), ..*self }
    }

    pub fn step(&self) -> Name {
        *self.lineage.last().unwrap()
    }

    pub fn event(&self, verb: Verb) -> Effects {
        let event = Event { verb, name: self.script.spell(self.step()), agent: self.script.agent(&self.lineage) };
        Effects { events: vec![event], mover: self.path.clone(), ..Effects::default() }
    }

    pub fn quietly(&self, words: String) -> Effects {
        Effects { words, mover: self.path.clone(), ..Effects::default() }
    }

    /// This instance posts a child.
    pub fn post(&self, step: Name) -> Move {
        let is_cut = self.lineage.iter().filter(|&&it| it == step).count() >= self.script.bound;
        let effects = Effects { mover: self.path.clone(), is_cut, ..self.below(ASIDE, step).event(Verb::Posted) };
        Move { after: Instance::posted(step), effects }
    }

    /// This instance, a requisite or a handler, is posted if it is not live, and otherwise moves.
    pub fn run(&self, step: Name, live: Option<&Instance>) -> Vec<Move> {
        live.map_or_else(|| vec![self.post(step)], |live| live.moves(&self.below(ASIDE, step)))
    }
}

impl Instance {
    pub fn posted(step: Name) -> Self {
        Self { step, units: Vec::new(), stage: Stage::Posted }
    }

    /// It and all below it.
    pub fn all(&self) -> Vec<&Instance> {
        let children = match &self.stage {
            Stage::Requisites { live, .. } => live.as_deref().into_iter().collect(),
            Stage::Body(body) => body.children(),
            _ => Vec::new(),
        };
        children.into_iter().flat_map(Instance::all).chain([self]).collect()
    }

    pub fn moves(&self, scene: &Scene) -> Vec<Move> {
        let (script, step) = (scene.script, self.step);
        let into = |Move { after: stage, effects }| Move { after: Self { stage, ..self.clone() }, effects };
        let release = |stage, effects| vec![Move { after: Self { stage, ..Self::posted(step) }, effects }];
        let as_if = |stage| Self { stage, ..self.clone() }.moves(scene);
        let fail = |exception: String| as_if(Stage::Terminating([exception].into()));
        match &self.stage {
            Stage::Posted => self.start(scene).into_iter().collect(),
            Stage::Requisites { after, left, live } => {
                let moves = scene.run(left[0], live.as_deref()).into_iter();
                Vec::from_iter(moves.map(|Move { after: child, effects }| {
                    let stage = match child.stage {
                        Stage::Completed => requisites(script, step, *after, &left[1..]),
                        Stage::Terminated(exceptions) => Stage::Terminating(exceptions),
                        _ => Stage::Requisites { after: *after, left: left.clone(), live: Some(child.into()) },
                    };
                    into(Move { after: stage, effects })
                }))
            }
            Stage::Work => {
                let mut moves = match script.clauses(step).any(|it| matches!(it, Clause::Set(_) | Clause::Require(..)))
                {
                    true => work(scene, &script.step(step).clauses, scene.variables).into_iter().map(into).collect(),
                    false => as_if(Stage::WorkDone),
                };
                for clause in script.clauses(step) {
                    let Clause::Throws(exceptions) = clause else { continue };
                    moves.extend(exceptions.iter().flat_map(|it| fail(script.spell(it.name))));
                }
                moves
            }
            Stage::Body(body) => body.moves(scene).into_iter().map(into).collect(),
            Stage::WorkDone => {
                let late = script.clauses(step).filter(|it| matches!(it, Clause::Deadline));
                let timely = as_if(requisites(script, step, true, &script.requisites(step, true)));
                late.flat_map(|_| fail("DeadlineExpired".to_owned())).chain(timely).collect()
            }
            Stage::Completing => release(Stage::Completed, scene.event(Verb::Completed)),
            Stage::Terminating(exceptions) => {
                let mut effects = scene.event(Verb::Terminated);
                let thrown = |name: &String| Event { verb: Verb::Thrown, name: name.clone(), ..effects.events[0] };
                effects.events.extend(Vec::from_iter(script.in_order(exceptions).iter().map(thrown)));
                release(Stage::Terminated(exceptions.clone()), effects)
            }
            Stage::Restarting => release(Stage::Posted, scene.event(Verb::Posted)),
            Stage::Completed | Stage::Terminated(_) => Vec::new(),
        }
    }

    fn start(&self, scene: &Scene) -> Option<Move> {
        let (script, step) = (scene.script, self.step);
        let started = |units, stage| Move { after: Self { step, units, stage }, effects: scene.event(Verb::Started) };
        let mut units = Vec::new();
        for (resource, otherwise) in script.claims(step) {
            if scene.taken.iter().chain(&units).filter(|&&it| it == resource).count() == script.units(resource) {
                return Some(started(Vec::new(), Stage::Terminating([otherwise?].into())));
            }
            units.push(resource);
        }
        Some(started(units, requisites(script, step, false, &script.requisites(step, false))))
    }
}

/// The stage of a step that has these requisites left.
fn requisites(script: &Script, step: Name, after: bool, left: &[Name]) -> Stage {
    match left {
        [] if after => Stage::Completing,
        [] if script.kind(step).is_none() => Stage::Work,
        [] => Body::begin(script, step),
        _ => Stage::Requisites { after, left: left.to_vec(), live: None },
    }
}

/// Every way in which the rest of a leaf's clauses can go.
fn work(scene: &Scene, clauses: &[(Clause, Span)], variables: &Variables) -> Vec<Move<Stage>> {
    let script = scene.script;
    let finish = |after, failure: String| {
        let changed =
            script.process.variables.iter().map(|it| it.name.name).filter(|it| variables[it] != scene.variables[it]);
        let changes = changed.map(|it| format!("; {} = {}", script.spell(it), script.world.show(&variables[&it])));
        let words = format!("work of {}{failure}{}", script.spell(scene.step()), String::from_iter(changes));
        vec![Move { after, effects: Effects { variables: Some(variables.clone()), ..scene.quietly(words) } }]
    };
    let Some(((clause, span), rest)) = clauses.split_first() else { return finish(Stage::WorkDone, String::new()) };
    let fault = || {
        let effects = scene.quietly(format!("work of {}", script.spell(scene.step())));
        vec![Move { after: Stage::WorkDone, effects: Effects { range_fault: Some(*span), ..effects } }]
    };
    let values = |it| script.world.values(it, &|path: &[Indexed]| variables.get(&path[0].name.name).cloned());
    match clause {
        Clause::Require(condition, otherwise) => Vec::from_iter(values(condition).into_iter().flat_map(|value| {
            let exception = script.spell(otherwise.name);
            match value {
                Some(Value::Truth(true)) => work(scene, rest, variables),
                Some(_) => finish(Stage::Terminating([exception.clone()].into()), format!(" fails with {exception}")),
                None => fault(),
            }
        })),
        Clause::Set(set) => Vec::from_iter(values(&set.value).into_iter().flat_map(|value| {
            let variable = script.process.variables.iter().find(|it| it.name.name == set.variable.name).unwrap();
            let Some(value) = value.filter(|value| script.world.fits(variable, value)) else { return fault() };
            work(scene, rest, &variables.clone().into_iter().chain([(set.variable.name, value)]).collect())
        })),
        _ => work(scene, rest, variables),
    }
}
