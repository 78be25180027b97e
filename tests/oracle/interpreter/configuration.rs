//! All that a design is at one moment: its threads, its kept deliveries and its variables.

use super::paths::Place;
use super::program::{Address, NodeId, Program};
use super::scope::{Slot, Store};
use super::term::Token;
use crate::plain::values::Value;

/// What remains of a running plan, or of a region of a `par`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Task {
    /// What must end first: the regions of a `par`, or the plan that an `achieve` started.
    pub awaited: Vec<Task>,
    pub rest: Vec<NodeId>,
    /// The plans that led here, this one too. Only `--loops once` keeps them.
    pub chain: Vec<usize>,
    pub role: Role,
}

/// What a task has to do with failure.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// It passes a failure on to the task that awaits it.
    #[default]
    Part,
    /// A `start` block, which ends if it fails.
    Start,
    /// A plan, whose agent tries another if it fails.
    Trying(Attempt),
    /// Its next step looks for another plan.
    Choosing(Attempt),
    /// Its next step fails the task that awaits it.
    Failed,
    /// A `range` fault has stopped it.
    Stopped,
}

/// How far an agent has come with one delivery.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attempt {
    pub event: Address,
    /// Whether the event has failed, so that it is the turn of its failure plans.
    pub has_failed: bool,
    pub tried: Vec<usize>,
    /// The chain of the statement that made the delivery.
    pub led_by: Vec<usize>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Configuration {
    pub tasks: Vec<Task>,
    /// The deliveries that are kept for waits.
    pub mail: Vec<Address>,
    pub store: Store,
}

/// One step of one task.
#[derive(Default)]
pub struct Move {
    pub token: Option<Token>,
    pub becomes: Task,
    /// Whether the task ends as failed.
    pub fails: bool,
    pub starts: Vec<Task>,
    pub keeps: Option<Address>,
    pub uses: Option<Address>,
    pub sets: Option<(Slot, Value)>,
}

impl Configuration {
    /// The statements that remain of the running plans, with those of the plans that may be tried in their place.
    pub fn remaining(&self, program: &Program) -> Vec<Place> {
        self.tasks.iter().flat_map(|task| task.remaining(program)).collect()
    }

    /// The tasks with their statements, and the deliveries that are kept.
    pub fn size(&self) -> usize {
        self.tasks.iter().map(Task::size).sum::<usize>() + self.mail.len()
    }

    pub fn has_range_fault(&self) -> bool {
        self.tasks.iter().any(Task::is_stopped)
    }

    pub fn with(mut self, step: Move) -> Self {
        self.tasks.push(step.becomes);
        self.tasks.extend(step.starts);
        self.mail.extend(step.keeps);
        if let Some(at) = self.mail.iter().position(|&it| Some(it) == step.uses) {
            self.mail.remove(at);
        }
        self.mail.sort();
        self.store.extend(step.sets);
        Self { tasks: tidy(self.tasks), ..self }
    }
}

impl Task {
    pub fn of(role: Role) -> Self {
        Self { role, ..Self::default() }
    }

    fn remaining(&self, program: &Program) -> Vec<Place> {
        let mut places: Vec<Place> = self.awaited.iter().flat_map(|it| it.remaining(program)).collect();
        places.extend(self.rest.iter().copied().map(Place::Node));
        if let Role::Trying(attempt) | Role::Choosing(attempt) = &self.role {
            let plans = program.plans_on(attempt.event).iter();
            let untried = plans.filter(|it| match it.on_failure == attempt.has_failed {
                true => !attempt.tried.contains(&it.plan),
                false => it.on_failure,
            });
            places.extend(untried.flat_map(|it| &it.body).copied().map(Place::Node));
        }
        places
    }

    fn size(&self) -> usize {
        self.awaited.iter().map(Task::size).sum::<usize>() + self.rest.len() + 4 * usize::from(self.role != Role::Part)
    }

    fn is_stopped(&self) -> bool {
        self.role == Role::Stopped || self.awaited.iter().any(Task::is_stopped)
    }
}

/// The same work in a fixed order. A task with nothing left of its own gives way to the tasks that it awaits.
fn tidy(tasks: Vec<Task>) -> Vec<Task> {
    let mut tidied = Vec::new();
    for task in tasks {
        let awaited = tidy(task.awaited);
        let has_role = match task.role {
            Role::Part => false,
            Role::Start | Role::Trying(_) => !awaited.is_empty(),
            Role::Choosing(_) | Role::Failed | Role::Stopped => true,
        };
        if task.rest.is_empty() && !has_role {
            tidied.extend(awaited);
        } else {
            tidied.push(Task { awaited, ..task });
        }
    }
    tidied.sort();
    tidied
}
