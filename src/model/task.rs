//! Agents as communicating state machines.

use super::{Assignment, Expression, Ident, Variable};
use crate::source::Span;

/// `system NAME { ... }`
#[derive(Clone, Debug)]
pub struct System {
    /// Its name.
    pub name: Ident,
    /// The messages that each queue holds. With none, a send waits for its receiver.
    pub buffer: Option<Expression>,
    /// Its agent types. A `task` that stands alone is an agent with one task of the same name.
    pub agents: Vec<TaskAgent>,
}

/// `agent NAME[COUNT] { ... }`
#[derive(Clone, Debug)]
pub struct TaskAgent {
    /// Its name.
    pub name: Ident,
    /// The number of its instances, if it has numbered ones.
    pub count: Option<Expression>,
    /// Those that the tasks of an instance share.
    pub variables: Vec<Variable>,
    /// What each instance runs, side by side.
    pub tasks: Vec<Task>,
}

/// `task NAME [priority] { ... }`
#[derive(Clone, Debug)]
pub struct Task {
    /// Its name.
    pub name: Ident,
    /// Whether only the transitions of the first enabled class may fire.
    pub has_priority: bool,
    /// Its own variables.
    pub variables: Vec<Variable>,
    /// It starts in the first.
    pub states: Vec<TaskState>,
}

/// `[end] [progress] state NAME { [do { ... }] TRANSITION... }`
#[derive(Clone, Debug)]
pub struct TaskState {
    /// Its name.
    pub name: Ident,
    /// Whether the task may rest here.
    pub is_end: bool,
    /// Whether being here counts against a livelock.
    pub is_progress: bool,
    /// What runs on each entry. It holds no send and no post.
    pub entry: Vec<Action>,
    /// The ways out.
    pub transitions: Vec<Transition>,
}

/// `[TRIGGER] [pick x in SET] [if CONDITION] ACTION... -> STATE`
#[derive(Clone, Debug)]
pub struct Transition {
    /// All of its text.
    pub span: Span,
    /// What it waits for.
    pub trigger: Option<Trigger>,
    /// Each may use the names that those before it bind.
    pub picks: Vec<Pick>,
    /// What must hold.
    pub condition: Option<Expression>,
    /// What it does, in order.
    pub actions: Vec<Action>,
    /// The state that it enters.
    pub target: Ident,
}

/// What a transition waits for.
#[derive(Clone, Debug)]
pub enum Trigger {
    /// `receive MESSAGE(NAMES) from SENDER`
    Receive {
        /// What it takes.
        message: Ident,
        /// The names that it binds to the arguments.
        parameters: Vec<Ident>,
        /// Whose it takes.
        sender: Sender,
    },
    /// `on EVENT(NAMES)`
    On {
        /// What it takes.
        event: Ident,
        /// The names that it binds to the arguments.
        parameters: Vec<Ident>,
    },
    /// `timeout`, which may fire at any moment.
    Timeout,
    /// `stalled`, which fires only when nothing else in the system can.
    Stalled,
}

/// Whose message a transition takes.
#[derive(Clone, Debug)]
pub enum Sender {
    /// That of the agent which this gives.
    One(Expression),
    /// `NAME: TYPE`: that of any instance.
    Any {
        /// It is bound to the instance.
        name: Ident,
        /// The agent type.
        agent: Ident,
    },
}

/// `pick NAME in SET`, or `pick NAME in LOW..HIGH`
#[derive(Clone, Debug)]
pub struct Pick {
    /// It is bound to each member in turn.
    pub name: Ident,
    /// The set, or the range's low end.
    pub from: Expression,
    /// The range's high end.
    pub to: Option<Expression>,
}

/// One thing that a transition does.
#[derive(Clone, Debug)]
pub struct Action {
    /// What it is.
    pub deed: Deed,
    /// All of its text.
    pub span: Span,
}

/// The kinds of action.
#[derive(Clone, Debug)]
pub enum Deed {
    /// `send MESSAGE(ARGUMENTS) to RECEIVERS`
    Send {
        /// What is sent.
        message: Ident,
        /// What it carries.
        arguments: Vec<Expression>,
        /// An agent, or a set of them.
        to: Expression,
    },
    /// `post EVENT(ARGUMENTS) to TASK`
    Post {
        /// What is posted.
        event: Ident,
        /// What it carries.
        arguments: Vec<Expression>,
        /// A task of the same agent.
        to: Ident,
    },
    /// `set VARIABLE = VALUE`
    Set(Assignment),
    /// `assert CONDITION`
    Assert(Expression),
}
