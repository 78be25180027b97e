//! The steps of a run that is shown.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::InstancePath;
use crate::source::Span;

/// Something that occurs. In a check of a protocol or a scenario it is a token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// What occurs.
    pub name: String,
    /// The agent or actor that makes it occur, where that is known. A scenario's outside tokens have none.
    pub from: Option<String>,
    /// The agent or actor that it goes to, where that is known.
    pub to: Option<String>,
    /// In a run, the statement that makes it, or for an outside token the step of the reference.
    /// For an expected token, the step of the reference.
    pub span: Span,
}

/// One token or step of a run. It displays as the string that stands for it in a JSON report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunStep {
    /// What occurs. [`StepKind`] says what its parts are.
    pub event: Event,
    /// The plan that makes a token, or `start`. An outside token has none.
    pub plan: Option<String>,
    /// What kind of step it is.
    #[serde(default)]
    pub kind: StepKind,
    /// The states that tasks enter, each as a change of the task. In a process, the further events of the move, each
    /// with its verb as the value.
    #[serde(default)]
    pub entered: Vec<Change>,
    /// The variables that it changes. For a token, those that the hidden steps before it change.
    #[serde(default)]
    pub changes: Vec<Change>,
    /// For a token, the hidden steps since the last one, each as a clause: the plans that start or fail, and the new
    /// values of variables. Only plans that have conditions, variables or failure get any.
    #[serde(default)]
    pub before: Vec<String>,
}

/// The kinds of step. A task is called `Manager`, `Bidder[2]`, or `Bidder[2].Listen` if its agent has others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StepKind {
    /// A token of a protocol or a scenario.
    #[default]
    Token,
    /// The start of all tasks. A run shows it only if it chooses, changes a variable or fails.
    Opening,
    /// A message or an event, with its arguments, passes from one task to another. In a step that fails it may have
    /// no receiver.
    Exchange,
    /// It is put into a queue, from a task to an agent or a task.
    Enqueue,
    /// It is taken from a queue, from an agent or a task to a task.
    Dequeue,
    /// The task `from` takes a transition by itself. The name says which, as in `timeout in Wait`.
    Local,
    /// An event of a process, such as `started Pay`. It is from the responsible agent, if there is one.
    Process {
        /// The instance and those above it.
        path: InstancePath,
    },
    /// An event of an environment, such as `emit Dog.Bark`. It is from the member that it concerns, if there is one.
    Environment,
}

/// A new value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// What has it, such as `Bidder[2].price`.
    pub name: String,
    /// The value, as it is written.
    pub value: String,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.value)
    }
}

impl RunStep {
    pub(crate) fn new(event: Event, kind: StepKind) -> Self {
        Self { event, plan: None, kind, entered: Vec::new(), changes: Vec::new(), before: Vec::new() }
    }

    /// What it is, where a lifeline or an arrow says who takes part.
    pub(crate) fn deed(&self) -> String {
        match (&self.kind, &self.event.from) {
            (StepKind::Dequeue, Some(sender)) => format!("takes {} from {sender}", self.event.name),
            _ => self.event.name.clone(),
        }
    }

    /// What stands after it: for a token what makes it, and for any other step its effects.
    pub(crate) fn remark(&self) -> String {
        if self.kind == StepKind::Token { self.maker() } else { Vec::from_iter(self.effects()).join("; ") }
    }

    /// What makes a token, or a step of a plan.
    pub(super) fn maker(&self) -> String {
        match self.plan.as_deref() {
            None => "from outside".to_owned(),
            Some("start") => "at the start".to_owned(),
            Some(plan) => format!("by plan {plan}"),
        }
    }
}

impl fmt::Display for RunStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Event { name, from, to, .. } = &self.event;
        let [from, to] = [from, to].map(|party| party.as_deref().unwrap_or("none"));
        match self.kind {
            StepKind::Token | StepKind::Opening | StepKind::Process { .. } | StepKind::Environment => f.write_str(name),
            StepKind::Exchange | StepKind::Enqueue => write!(f, "{from} -> {to}: {name}"),
            StepKind::Dequeue => write!(f, "{to} <- {from}: {name}"),
            StepKind::Local => write!(f, "{from}: {name}"),
        }
    }
}
