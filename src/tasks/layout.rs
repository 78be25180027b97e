//! The instances of a system, and where each keeps what in a packed state.
//!
//! An instance's bits are adjacent: its variables, and then each task's position, variables and scratch. A transition
//! that is under way keeps its bound names and its receivers in the scratch. The queues come last.

use std::ops::Range;

use super::bits::{Bits, Field, bits_for};
use super::program::{Program, Receivers, Task, Transition};
use super::queues::Queues;
use crate::data::Value;
use crate::source::Diagnostic;

/// The most bits in a state.
pub(super) const MOST_BITS: usize = 1 << 16;

pub(super) struct Layout {
    /// Those of all agent types, in order.
    pub instances: Vec<Instance>,
    /// For each agent type, its first instance.
    first_instances: Vec<usize>,
    /// Each task of each instance, in order.
    pub movers: Vec<Mover>,
    /// One for each task.
    pub shapes: Vec<Shape>,
    pub queues: Queues,
    pub bits: usize,
}

pub(super) struct Instance {
    pub agent: usize,
    /// From 1.
    pub number: Value,
    pub bits: Bits,
    /// Those of the variables that its tasks share.
    pub shared: Bits,
    pub movers: Range<usize>,
}

/// One task of one instance.
#[derive(Clone, Copy)]
pub(super) struct Mover {
    pub instance: usize,
    pub task: usize,
    pub bits: Bits,
    /// Those of its position.
    pub position: Bits,
}

/// The fields of a task, from the start of its instance.
pub(super) struct Shape {
    /// By slot, from slot 1.
    pub variables: Vec<Field>,
    /// Its states, and then its transmissions.
    pub positions: Vec<Position>,
    /// For each transition, the fields of its bound names, and the position of its first transmission.
    pub transitions: Vec<(Vec<Field>, usize)>,
    /// The number of its first state, and of its first transition, among those of all tasks.
    pub first_state: usize,
    pub first_transition: usize,
    bits: Bits,
}

/// Where a task is.
#[derive(Clone, Copy)]
pub(super) enum Position {
    /// In this state.
    Resting(usize),
    /// At this action of this transition, which is a send or a post.
    Transmitting {
        transition: usize,
        action: usize,
        /// The next receiver, or for a set all that are left.
        receivers: Field,
    },
}

impl Layout {
    pub fn new(program: &Program) -> Result<Self, Diagnostic> {
        let (instances, first_instances, movers, shapes) = Default::default();
        let mut layout = Self { instances, first_instances, movers, shapes, queues: Queues::default(), bits: 0 };
        (0..program.agents.len()).for_each(|agent| layout.add_agent(program, agent));
        layout.queues = Queues::new(program, &layout);
        layout.bits = layout.queues.end;
        if layout.bits > MOST_BITS {
            let message = format!("a state of this system would pass the limit of {} bytes", MOST_BITS / 8);
            let help = "give it fewer instances, a smaller buffer, or narrower variables".to_owned();
            return Err(Diagnostic::new(message).at(program.system.name.span, "").help(help));
        }
        Ok(layout)
    }

    /// The instance of an agent type that has this number.
    pub fn instance(&self, agent: usize, number: Value) -> usize {
        self.first_instances[agent] + number as usize - 1
    }

    /// All instances of an agent type.
    pub fn instances_of(&self, agent: usize) -> Range<usize> {
        self.first_instances[agent]..self.first_instances.get(agent + 1).copied().unwrap_or(self.instances.len())
    }

    /// The mover that runs `task` in an instance of its agent.
    pub fn mover(&self, instance: usize, task: usize) -> usize {
        let first = self.instances[instance].movers.start;
        first + task - self.movers[first].task
    }

    pub fn position(&self, mover: usize, state: &[u64]) -> Position {
        let Mover { task, position, .. } = self.movers[mover];
        self.shapes[task].positions[position.get(state) as usize]
    }

    /// Where the fields of a mover's [`Shape`] are counted from.
    pub fn origin(&self, mover: usize) -> usize {
        self.instances[self.movers[mover].instance].bits.start
    }

    /// The field of a mover's variable.
    pub fn variable(&self, mover: usize, slot: usize) -> Field {
        self.shapes[self.movers[mover].task].variables[slot - 1].within(self.origin(mover))
    }

    /// The states of all tasks.
    pub fn states(&self, program: &Program) -> usize {
        self.shapes.last().zip(program.tasks.last()).map_or(0, |(shape, task)| shape.first_state + task.states.len())
    }

    /// The transitions of all tasks.
    pub fn transitions(&self) -> usize {
        self.shapes.last().map_or(0, |shape| shape.first_transition + shape.transitions.len())
    }

    pub fn words(&self) -> usize {
        self.bits.div_ceil(64).max(1)
    }

    fn add_agent(&mut self, program: &Program, agent: usize) {
        let (tasks, mut size) = (program.agents[agent].tasks.clone(), 0);
        let variables = Vec::from_iter(program.agents[agent].variables.iter().map(|it| Field::take(&mut size, it.of)));
        let shared = Bits { start: 0, count: size };
        for task in tasks.clone() {
            let first_state =
                task.checked_sub(1).map_or(0, |it| self.shapes[it].first_state + program.tasks[it].states.len());
            let shape = Shape::new(program, &program.tasks[task], variables.clone(), &mut size);
            self.shapes.push(Shape { first_state, first_transition: self.transitions(), ..shape });
        }
        self.first_instances.push(self.instances.len());
        for number in 1..=program.vocabulary.agents[agent].count as Value {
            let (bits, instance, first) = (Bits::take(&mut self.bits, size), self.instances.len(), self.movers.len());
            self.movers.extend(tasks.clone().map(|task| {
                let (bits, positions) = (self.shapes[task].bits.within(bits.start), self.shapes[task].positions.len());
                Mover { instance, task, bits, position: Bits { count: bits_for(positions - 1), ..bits } }
            }));
            let (shared, movers) = (shared.within(bits.start), first..self.movers.len());
            self.instances.push(Instance { agent, number, bits, shared, movers });
        }
    }
}

impl Shape {
    /// All that it has at any position.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        let receivers = self.positions.iter().filter_map(|position| match position {
            Position::Resting(_) => None,
            Position::Transmitting { receivers, .. } => Some(receivers),
        });
        self.variables.iter().chain(self.transitions.iter().flat_map(|it| &it.0)).chain(receivers).copied()
    }

    fn new(program: &Program, task: &Task, mut variables: Vec<Field>, next: &mut usize) -> Self {
        let start = *next;
        *next += bits_for(task.states.len() + task.transmissions().count() - 1);
        variables.extend(task.variables.iter().map(|variable| Field::take(next, variable.of)));
        let (scratch, mut positions) = (*next, Vec::from_iter((0..task.states.len()).map(Position::Resting)));
        let mut lay_out = |(transition, written): (usize, &Transition)| {
            let (first, mut free) = (positions.len(), scratch);
            let bound = Vec::from_iter(written.bound.iter().map(|&(_, of)| Field::take(&mut free, of)));
            for (action, sent) in
                written.actions.iter().enumerate().filter_map(|(at, it)| Some((at, it.transmission()?)))
            {
                let instances = program.vocabulary.agents[program.receiver(sent.signal)].instances();
                let of = match &sent.to {
                    Receivers::Set(set) => set.of,
                    Receivers::One(_) | Receivers::All => instances,
                    Receivers::Own => crate::data::Type::UNKNOWN,
                };
                let receivers = Field::take(&mut free.clone(), of);
                *next = receivers.bits.end().max(*next);
                positions.push(Position::Transmitting { transition, action, receivers });
            }
            (bound, first)
        };
        let transitions = task.transitions.iter().enumerate().map(&mut lay_out).collect();
        let bits = Bits { start, count: *next - start };
        Self { variables, positions, transitions, first_state: 0, first_transition: 0, bits }
    }
}

impl Position {
    /// The state that the task counts as being in.
    pub fn state(self, task: &Task) -> usize {
        match self {
            Position::Resting(state) => state,
            Position::Transmitting { transition, .. } => task.transitions[transition].source,
        }
    }
}
