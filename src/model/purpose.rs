//! Environments, in which agents are run, and the purposes that say which of their runs matter.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Block, Design, Expression, Ident};
use crate::source::Span;

/// Agents that sense and act, and what may happen around them.
#[derive(Clone, Debug)]
pub struct Environment {
    /// Its name.
    pub name: Ident,
    /// In the order written.
    pub members: Vec<Member>,
    /// The network at the start.
    pub links: Vec<Link>,
    /// Each `when` block, with the action that starts it.
    pub responses: Vec<(Signal, Block<Operation>)>,
    /// They run side by side from the start.
    pub behaviours: Vec<Block<Operation>>,
    /// The blocks that `do` runs, by name.
    pub operations: Vec<(Ident, Block<Operation>)>,
}

/// One agent of an environment.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name.
    pub name: Ident,
    /// What decides its actions.
    pub nature: Nature,
    /// Its stimuli.
    pub senses: Vec<Ident>,
    /// Its actions.
    pub does: Vec<Ident>,
}

/// What a member is.
#[derive(Clone, Debug)]
pub enum Nature {
    /// A copy of this agent of the design.
    Agent(Ident),
    /// A program, and then its arguments.
    Program(Vec<String>),
}

/// `MEMBER.NAME`: a stimulus, an action or a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal {
    /// Whose it is.
    pub member: Ident,
    /// What that member calls it.
    pub name: Ident,
}

/// An action that becomes a stimulus while it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The action.
    pub from: Signal,
    /// The stimulus.
    pub to: Signal,
}

/// One step of a behaviour or a response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Lets a stimulus begin.
    Begin(Signal),
    /// Lets it end.
    End(Signal),
    /// `begin`, `tick`, `end` and `tick`.
    Stimulate(Signal),
    /// Waits for the next commit.
    Tick,
    /// Adds to the network.
    Link(Link),
    /// Takes from it.
    Unlink(Link),
    /// Runs the operation of this name.
    Do(Ident),
}

/// An automaton over the events of an environment, and what is asked of it.
#[derive(Clone, Debug)]
pub struct Purpose {
    /// Its name.
    pub name: Ident,
    /// The name of its environment.
    pub environment: Ident,
    /// What must hold.
    pub relation: Relation,
    /// The first is the start. There is at least one.
    pub states: Vec<PurposeState>,
}

/// What is asked of the runs that a purpose allows. It displays as it is written, such as `not strongly feasible`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relation {
    /// Whether the opposite of the rest is asked.
    pub is_negated: bool,
    /// Which runs must come to `end`.
    pub demand: Demand,
    /// Where they must end.
    pub end: End,
}

/// Which runs a relation speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Demand {
    /// Some run: `feasible` or `refutable`.
    Some,
    /// Some run, no event of which could have led to the opposite end instead.
    Strongly,
    /// Every run: `certain` or `impossible`.
    Every,
}

/// Where a purpose ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum End {
    /// `success`
    Success,
    /// `failure`
    Failure,
}

/// A state of a purpose.
#[derive(Clone, Debug)]
pub struct PurposeState {
    /// Its name.
    pub name: Ident,
    /// All that match an event are followed.
    pub transitions: Vec<PurposeTransition>,
}

/// `EVENT, ... [if CONDITION] -> TARGET`
#[derive(Clone, Debug)]
pub struct PurposeTransition {
    /// At least one.
    pub cues: Vec<Cue>,
    /// It joins facts.
    pub condition: Option<Expression>,
    /// Where it leads.
    pub target: Destination,
    /// Its events and its condition.
    pub label: Span,
}

/// What a transition of a purpose is taken on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// Every event.
    Any,
    /// An event that no transition of the state names with a true condition.
    Other,
    /// The event `commit`.
    Commit,
    /// A change of a stimulus or an action.
    Signal(Shift, Signal),
}

/// How a stimulus or an action changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    /// A stimulus begins.
    Beginning,
    /// It has begun.
    Stable,
    /// It ends.
    Ending,
    /// It has ended.
    Absent,
    /// An action comes on.
    Emit,
    /// It goes off.
    Stop,
}

/// Where a transition of a purpose leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// To the state of this name.
    State(Ident),
    /// To an end.
    End(End),
    /// Nowhere. It only keeps `other` from matching.
    Skip,
}

impl Design {
    /// The environment of one of its purposes.
    pub(crate) fn environment_of(&self, purpose: &Purpose) -> &Environment {
        self.environments.iter().find(|it| it.name.name == purpose.environment.name).expect("the reader has checked it")
    }
}

impl Environment {
    /// The first member that is a program, if there is one.
    pub fn first_program(&self) -> Option<&Member> {
        self.members.iter().find(|member| member.agent().is_none())
    }
}

impl Member {
    /// What it is a copy of, unless it is a program.
    pub fn agent(&self) -> Option<Ident> {
        if let Nature::Agent(agent) = self.nature { Some(agent) } else { None }
    }
}

impl End {
    /// The word for it.
    pub fn keyword(self) -> &'static str {
        ["success", "failure"][self as usize]
    }

    /// The other one.
    pub fn opposite(self) -> Self {
        [Self::Failure, Self::Success][self as usize]
    }
}

impl Shift {
    /// Every one.
    pub const ALL: [Self; 6] = [Self::Beginning, Self::Stable, Self::Ending, Self::Absent, Self::Emit, Self::Stop];

    /// The word for it.
    pub fn keyword(self) -> &'static str {
        ["beginning", "stable", "ending", "absent", "emit", "stop"][self as usize]
    }

    /// Whether it is that of an action.
    pub fn is_of_action(self) -> bool {
        matches!(self, Self::Emit | Self::Stop)
    }
}

impl Relation {
    /// Its last word, such as `feasible`.
    pub fn adjective(self) -> &'static str {
        let words = if self.demand == Demand::Every { ["certain", "impossible"] } else { ["feasible", "refutable"] };
        words[self.end as usize]
    }

    /// Whether a single run can show that it holds. If not, one can show that it does not.
    pub fn is_shown_by_a_run(self) -> bool {
        self.is_negated == (self.demand == Demand::Every)
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let not = if self.is_negated { "not " } else { "" };
        let strongly = if self.demand == Demand::Strongly { "strongly " } else { "" };
        write!(f, "{not}{strongly}{}", self.adjective())
    }
}
