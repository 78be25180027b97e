//! The places where a task can be between steps: its states, and then each of its sends and posts.

use super::names::Namer;
use crate::data::Value;
use crate::tasks::Program;
use crate::tasks::program::{Receivers, Task, Transmission};

pub(super) struct Places {
    /// One for each place.
    pub labels: Vec<String>,
    /// The places after the states. They are in order.
    pub stops: Vec<Stop>,
}

/// Where a task waits to transmit. A send to one agent or to `all` has a stop for each instance, so that no
/// variable must be cleared after it: in SPIN that would be one more step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stop {
    pub transition: usize,
    pub action: usize,
    /// The number of that instance, or else 1.
    pub turn: Value,
}

impl Places {
    pub fn new(program: &Program, task: &Task, mut namer: Namer) -> Self {
        let states = task.states.iter().map(|state| {
            let label = namer.word(program.spelling(state.name));
            if state.is_end { format!("end_{label}") } else { label }
        });
        let mut labels = Vec::from_iter(states);
        let stops = Vec::from_iter(stops(program, task));
        labels.extend(stops.iter().map(|stop| {
            let source = task.states[task.transitions[stop.transition].source].name;
            let signal = program.signals[stop.transmission(task).signal].name;
            namer.word(&format!("{}_{}", program.spelling(source), program.spelling(signal)))
        }));
        Self { labels, stops }
    }

    pub fn count(program: &Program, task: &Task) -> usize {
        task.states.len() + stops(program, task).count()
    }

    pub fn of(&self, stop: Stop) -> usize {
        self.labels.len() - self.stops.len() + self.stops.partition_point(|&other| other < stop)
    }
}

impl Stop {
    pub fn transmission(self, task: &Task) -> &Transmission {
        task.transitions[self.transition].actions[self.action].transmission().expect("a task stops only to transmit")
    }
}

/// The stops of a transmission.
pub(super) fn turns(program: &Program, transmission: &Transmission) -> Value {
    let receivers = program.vocabulary.agents[program.receiver(transmission.signal)].count;
    if let Receivers::All | Receivers::One(_) = transmission.to { receivers as Value } else { 1 }
}

fn stops(program: &Program, task: &Task) -> impl Iterator<Item = Stop> {
    task.transitions.iter().enumerate().flat_map(move |(transition, written)| {
        written.actions.iter().enumerate().flat_map(move |(action, written)| {
            (1..=written.transmission().map_or(0, |it| turns(program, it))).map(move |turn| Stop {
                transition,
                action,
                turn,
            })
        })
    })
}
