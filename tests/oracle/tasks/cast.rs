//! The tasks and variables of a system, one for each instance, and the states that they make together.

use std::collections::BTreeMap;

use plancheck::model::{Design, EventPattern, Expression, Indexed, System, Task, TaskAgent, TaskState, Variable, Verb};
use plancheck::source::Name;

use crate::plain::values::{Value, World};

pub struct Cast<'d> {
    pub world: World<'d>,
    pub buffer: usize,
    pub actors: Vec<Actor<'d>>,
    pub slots: Vec<Slot<'d>>,
}

/// One task of one instance.
pub struct Actor<'d> {
    pub agent: Value,
    pub task: &'d Task,
    /// What a run calls it.
    pub name: String,
}

/// One variable of one instance.
pub struct Slot<'d> {
    pub agent: Value,
    /// Its task, unless the agent's tasks share it.
    pub task: Option<Name>,
    pub variable: &'d Variable,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// For each actor, the position of its state.
    pub places: Vec<usize>,
    /// For each actor, the transition that it is in the middle of.
    pub doings: Vec<Option<Doing>>,
    /// For each slot.
    pub values: Vec<Value>,
    /// Those that are not empty, by sender and receiver.
    pub queues: BTreeMap<(Party, Party), Vec<Packet>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Doing {
    pub transition: usize,
    /// The position of the next action.
    pub action: usize,
    pub bound: Bound,
    /// Those that the send or post has yet to serve.
    pub receivers: Vec<Party>,
}

pub type Bound = Vec<(Name, Value)>;

/// Messages pass between agents, and events between actors.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Party {
    Agent(Value),
    Actor(usize),
}

/// A message or an event, with its arguments.
pub type Packet = (Name, Vec<Value>);

/// What a property can see.
#[derive(Clone, Debug)]
pub struct Event {
    pub verb: Verb,
    pub name: Name,
    pub actor: usize,
}

impl<'d> Cast<'d> {
    pub fn new(design: &'d Design, system: &'d System) -> Self {
        let mut world = World::new(design);
        let count = |agent: &TaskAgent| (agent.name.name, agent.count.as_ref().map(|it| world.constant(it).number()));
        world.agents = system.agents.iter().map(count).collect();
        let (mut actors, mut slots) = (Vec::new(), Vec::new());
        for declared in &system.agents {
            for agent in world.instances(declared.name.name) {
                let slot = |task| {
                    let agent = &agent;
                    move |variable| Slot { agent: agent.clone(), task, variable }
                };
                slots.extend(declared.variables.iter().map(slot(None)));
                for task in &declared.tasks {
                    slots.extend(task.variables.iter().map(slot(Some(task.name.name))));
                    let mut name = world.show(&agent);
                    if declared.tasks.len() > 1 {
                        name = format!("{name}.{}", &design.names[task.name.name]);
                    }
                    actors.push(Actor { agent: agent.clone(), task, name });
                }
            }
        }
        let buffer = system.buffer.as_ref().map_or(0, |buffer| world.constant(buffer).number() as usize);
        Self { world, buffer, actors, slots }
    }

    /// The state before the opening.
    pub fn blank(&self) -> State {
        let initial = |slot: &Slot| self.world.initial(slot.variable, &|it| it.is_empty().then(|| slot.agent.clone()));
        let (values, actors) = (self.slots.iter().map(initial).collect(), self.actors.len());
        State { places: vec![0; actors], doings: vec![None; actors], values, queues: BTreeMap::new() }
    }

    pub fn place(&self, state: &State, actor: usize) -> &'d TaskState {
        &self.actors[actor].task.states[state.places[actor]]
    }

    /// The slot that an actor means by a name.
    pub fn slot(&self, actor: usize, name: Name) -> Option<usize> {
        let Actor { agent, task, .. } = &self.actors[actor];
        let is_visible = |slot: &Slot| slot.agent == *agent && slot.task.is_none_or(|it| it == task.name.name);
        self.slots.iter().position(|slot| slot.variable.name.name == name && is_visible(slot))
    }

    /// All that an actor can find an expression to be.
    pub fn values(&self, state: &State, actor: usize, bound: &Bound, expression: &Expression) -> Vec<Option<Value>> {
        self.world.values(expression, &|path| {
            let Some(first) = path.first() else { return Some(self.actors[actor].agent.clone()) };
            let variable = self.slot(actor, first.name.name).map(|slot| &state.values[slot]);
            bound.iter().find(|it| it.0 == first.name.name).map(|it| &it.1).or(variable).cloned()
        })
    }

    pub fn party(&self, party: &Party) -> String {
        match party {
            Party::Agent(agent) => self.world.show(agent),
            Party::Actor(actor) => self.actors[*actor].name.clone(),
        }
    }

    pub fn matches(&self, event: &Event, pattern: &EventPattern) -> bool {
        let Actor { agent, task, .. } = &self.actors[event.actor];
        (event.verb, event.name) == (pattern.verb, pattern.name.name)
            && pattern.task.is_none_or(|it| it.name == task.name.name)
            && pattern.by.as_ref().is_none_or(|by| self.stands_for(by, agent))
    }

    /// Whether a property's condition holds, whichever instance each agent type without an index stands for.
    pub fn holds(&self, state: &State, condition: &Expression) -> bool {
        let choices = self.world.agents.keys().fold(vec![Vec::new()], |choices: Vec<Vec<Value>>, &agent| {
            let longer = |one: Value| choices.iter().map(move |others| [others, &[one.clone()][..]].concat());
            self.world.instances(agent).into_iter().flat_map(longer).collect()
        });
        choices.iter().all(|chosen| {
            self.world.holds(condition, &|path| {
                let is_meant =
                    |slot: &Slot| self.names(path, slot) && (path[0].index.is_some() || chosen.contains(&slot.agent));
                self.slots.iter().position(is_meant).map(|slot| state.values[slot].clone())
            })
        })
    }

    fn names(&self, path: &[Indexed], slot: &Slot) -> bool {
        let (last, owner) = path.split_last().expect("a property has no `self`");
        last.name.name == slot.variable.name.name
            && owner.first().is_none_or(|agent| self.stands_for(agent, &slot.agent))
            && owner.get(1).is_none_or(|task| Some(task.name.name) == slot.task)
    }

    fn stands_for(&self, Indexed { name, index }: &Indexed, agent: &Value) -> bool {
        let Value::Agent(of, number) = agent else { return false };
        name.name == *of && index.as_ref().is_none_or(|index| self.world.constant(index).number() == *number)
    }
}
