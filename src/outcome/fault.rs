//! A way in which a design fails, with a run that shows it.

use serde::{Deserialize, Serialize};

use super::{Count, Fix};
use crate::source::{Diagnostic, Span};

/// The ways in which a run fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum FaultKind {
    /// The design falls silent before the reference is complete.
    TooShort,
    /// The design goes on after the reference is complete.
    TooLong,
    /// A token comes in place of one that will never come, or a percept is ignored.
    Missing,
    /// A token comes before one that is still pending.
    WrongOrder,
    /// The design can only go round for ever.
    NeverEnds,
}

impl FaultKind {
    /// Every kind, in the order of reports. `kind as usize` is a kind's position.
    pub const ALL: [FaultKind; 5] = [Self::TooShort, Self::TooLong, Self::Missing, Self::WrongOrder, Self::NeverEnds];

    /// The name in reports, such as `too_short`.
    pub fn name(self) -> &'static str {
        ["too_short", "too_long", "missing", "wrong_order", "never_ends"][self as usize]
    }

    /// The name in prose.
    pub(crate) fn words(self) -> &'static str {
        ["too short", "too long", "missing", "wrong order", "never ends"][self as usize]
    }
}

/// A token: something that occurs and that the reference watches.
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

/// One token of a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunStep {
    /// What occurs.
    pub event: Event,
    /// The plan that makes it, or `start`. An outside token has none.
    pub plan: Option<String>,
}

impl RunStep {
    /// What makes it, as it stands after the token.
    pub(crate) fn maker(&self) -> String {
        match self.plan.as_deref() {
            None => "from outside".to_owned(),
            Some("start") => "at the start".to_owned(),
            Some(plan) => format!("by plan {plan}"),
        }
    }
}

/// The failing runs of one kind that have one offending token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// How the runs fail.
    pub kind: FaultKind,
    /// How many they are, unless the search was cut short.
    pub count: Option<Count>,
    /// The last token of `run`, if that is the deviation. `too_short` and `never_ends` have none.
    pub found: Option<Event>,
    /// For `too_short`, the token that does not come. A run that lacks several counts under each of them.
    pub lacks: Option<Event>,
    /// What the reference allows in place of `found`, or after a run that never ends. For `too_short`, what it lacks.
    pub expected: Vec<Event>,
    /// The first of the shortest runs, in the order in which the reference names its tokens.
    pub run: Vec<RunStep>,
    /// Whether no shorter run has this fault. Only a limit or a search for the first fault can make it false.
    pub shortest: bool,
    /// The line to look at first: the offending statement, a wait that blocks, or the step that nothing makes.
    pub span: Span,
    /// The likely causes, the likeliest first.
    pub causes: Vec<Cause>,
    /// The checked fixes, the best first, if they were looked for.
    #[serde(skip)]
    pub fixes: Vec<Fix>,
}

impl Fault {
    /// The only offending token that the reference allows is a percept that no agent takes.
    pub(crate) fn is_ignored_percept(&self) -> bool {
        let is_same =
            |one: &Event, other: &Event| (&one.name, &one.from, &one.to) == (&other.name, &other.from, &other.to);
        self.found.as_ref().is_some_and(|found| self.expected.iter().any(|expected| is_same(expected, found)))
            && self.run.last().is_some_and(|step| step.plan.is_none())
    }

    /// The place that the likeliest cause points at, or else the fault's own.
    pub(crate) fn suspect(&self) -> Span {
        self.causes.iter().find_map(|cause| cause.diagnostic.span()).unwrap_or(self.span)
    }
}

/// A likely cause of a fault, in the designer's words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    /// Its kind.
    pub kind: CauseKind,
    /// What and where, and how to mend it.
    pub diagnostic: Diagnostic,
}

/// The kinds of cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CauseKind {
    /// The agent has no plans yet.
    NoPlans,
    /// The agent owns the message or action, but none of its plans does.
    NotInAPlan,
    /// No statement makes the token.
    NothingMakes,
    /// A name looks like a misspelling of another.
    Misspelling,
    /// The message is sent, but between other agents.
    WrongParty,
    /// The plan that makes the token is not started in this run.
    NotTriggered,
    /// A `wait` blocks.
    Blocked,
    /// A choice can pass the token by.
    Skipped,
    /// Two tokens may come in either order.
    EitherOrder,
    /// Two tokens are written in the wrong order.
    Reversed,
    /// Both of two tokens can come, although the reference makes them alternatives.
    BothAlternatives,
    /// A token comes more often than the reference allows.
    Again,
    /// No agent can take the percept.
    IgnoredPercept,
    /// Another reference has the offending token or outcome.
    OtherReference,
    /// A loop or a cycle of plans has no way out.
    NoWayOut,
}
