//! Who sends, does and takes what, by the plans of a design.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ahash::{AHashMap, AHashSet};

use super::likeness::{Likeness, Wording};
use crate::model::{Agent, Design, Expression, Form, Statement, leaves};
use crate::read::syntax::written;
use crate::source::{Name, Names};

/// No further name is compared after so many comparisons, which take a fraction of a second.
const MOST_COMPARISONS: usize = 1_000_000;

/// The instances of one type that are offered to lifelines.
const MOST_SEATS: i64 = 100;

/// The Jason reader has these in the events that it makes up for an agent's own work.
const INTERNAL_MARKS: [char; 5] = ['+', '!', '?', '(', '/'];

/// An agent or a role.
#[derive(Default)]
pub(super) struct Party {
    /// The agents and instances that it may stand for, each as a declaration writes it.
    pub seats: Vec<String>,
    /// The agents or types of those.
    pub agents: BTreeSet<Name>,
    /// Each message, with the receivers that are named. `None` is one that a plan works out.
    pub sends: BTreeMap<Name, BTreeSet<Option<Name>>>,
    pub acts: BTreeSet<Name>,
    pub takes: BTreeSet<Name>,
}

pub(super) struct Traffic<'d> {
    pub names: &'d Names,
    pub parties: BTreeMap<Name, Party>,
    pub actors: AHashSet<Name>,
    /// All agents as one.
    pub anyone: Party,
    /// The events that some statement delivers, so that they are no percepts.
    pub delivered: AHashSet<Name>,
    events: Vec<Wording>,
    participants: Vec<Wording>,
    alike_events: AHashMap<Name, Rc<[(Name, Likeness)]>>,
    comparisons: usize,
}

impl<'d> Traffic<'d> {
    pub fn new(design: &'d Design) -> Self {
        let (names, mut parties, mut anyone) = (&design.names, BTreeMap::<_, Party>::new(), Party::default());
        let roles = |agent: &Agent| BTreeSet::from_iter(agent.roles.iter().chain([&agent.name]).map(|it| it.name));
        let known = AHashSet::from_iter(design.agents.iter().flat_map(roles));
        for agent in &design.agents {
            anyone.add(agent, &known);
            for name in roles(agent) {
                let party = parties.entry(name).or_default();
                party.add(agent, &known);
                party.seats.extend(seats(agent, design));
            }
        }
        let statements = design.agents.iter().flat_map(Agent::bodies).flat_map(|body| leaves(body));
        let posted = design.agents.iter().flat_map(|it| &it.beliefs).flat_map(|it| &it.posts).map(|it| it.name);
        let triggers = anyone.takes.iter().filter(|&&event| !names[event].contains(INTERNAL_MARKS));
        let events = BTreeSet::from_iter(anyone.sends.keys().chain(&anyone.acts).chain(triggers));
        Self {
            names,
            actors: design.actors.iter().map(|actor| actor.name).collect(),
            delivered: statements.filter_map(|(statement, _)| statement.made()).chain(posted).collect(),
            events: events.into_iter().map(|&name| Wording::new(name, names)).collect(),
            participants: parties.keys().map(|&name| Wording::new(name, names)).collect(),
            parties,
            anyone,
            alike_events: AHashMap::new(),
            comparisons: 0,
        }
    }

    /// The messages, actions and triggers whose names are like `label`.
    pub fn events_like(&mut self, label: Name) -> Rc<[(Name, Likeness)]> {
        let compared = || alike(label, &self.events, self.names, &mut self.comparisons).into();
        self.alike_events.entry(label).or_insert_with(compared).clone()
    }

    /// The agents and roles whose names are like `lifeline`.
    pub fn parties_like(&mut self, lifeline: Name) -> Vec<(Name, Likeness)> {
        alike(lifeline, &self.participants, self.names, &mut self.comparisons)
    }

    pub fn is_exhausted(&self) -> bool {
        self.comparisons > MOST_COMPARISONS
    }

    /// Whether `from` has a `send` of this message that may go to `to`, which takes it or is named.
    pub fn has_route(&self, from: &Party, message: Name, to: &Party) -> bool {
        let reaches = |receiver: &Option<Name>| match receiver {
            Some(receiver) => !self.parties[receiver].agents.is_disjoint(&to.agents),
            None => to.takes.contains(&message) || !self.anyone.takes.contains(&message),
        };
        from.sends.get(&message).is_some_and(|receivers| receivers.iter().any(reaches))
    }
}

fn alike(name: Name, known: &[Wording], names: &Names, comparisons: &mut usize) -> Vec<(Name, Likeness)> {
    if *comparisons > MOST_COMPARISONS {
        return Vec::new();
    }
    *comparisons += known.len();
    let wording = Wording::new(name, names);
    known.iter().filter_map(|it| Some((it.name, wording.likeness(it, names)?))).collect()
}

impl Party {
    fn add(&mut self, agent: &Agent, parties: &AHashSet<Name>) {
        self.agents.insert(agent.name.name);
        self.takes.extend(agent.plans.iter().flat_map(|plan| &plan.triggers).map(|it| it.name));
        for (statement, _) in agent.bodies().flat_map(|body| leaves(body)) {
            match *statement {
                Statement::Send { message, to } => self
                    .sends
                    .entry(message)
                    .or_default()
                    .insert(to.map(|it| it.name).filter(|it| parties.contains(it))),
                Statement::SendTo(message, _) => self.sends.entry(message).or_default().insert(None),
                Statement::Act(action) => self.acts.insert(action),
                Statement::Wait(event) | Statement::WaitFrom(event, _) => self.takes.insert(event),
                _ => false,
            };
        }
    }
}

/// A count that takes working out is taken to be enough. The check says so if it is not.
fn seats(agent: &Agent, design: &Design) -> Vec<String> {
    let name = written(&design.names[agent.name.name]);
    let Some(count) = agent.counts.first() else { return vec![name] };
    let constant = design.constants.iter().find(|it| count.name().is_some_and(|count| count.name == it.name.name));
    let count = match constant.map_or(count, |it| &it.value) {
        &Expression { form: Form::Number(count), .. } => count.min(MOST_SEATS),
        _ => MOST_SEATS,
    };
    (1..=count).map(|number| format!("{name}[{number}]")).collect()
}
