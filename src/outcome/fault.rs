//! A way in which a design fails, with a run that shows it.

use serde::{Deserialize, Serialize};

use super::{Count, Event, Fix, RunStep};
use crate::source::{Diagnostic, Span};

/// The ways in which a run fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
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
    /// No step is possible, and something has not come to its end.
    Deadlock,
    /// All tasks rest, and a queue is not empty.
    Unreceived,
    /// Every continuation goes on for ever, and something never ends or makes progress again.
    Livelock,
    /// An `assert` is false.
    Assertion,
    /// A value leaves its type, a divisor is zero, or a message goes to `none`.
    Range,
    /// The root of a process terminates.
    Uncaught,
    /// A run breaks a property.
    Violation,
    /// No run has the event that a property says is possible, or ends as a purpose asks.
    Unreachable,
    /// A run of a purpose ends in `success`, and should not.
    ReachesSuccess,
    /// One ends in `failure`, likewise.
    ReachesFailure,
    /// A purpose allows no next event.
    Stuck,
    /// A relational model has an instance that it should not have, or a record breaks a claim.
    Counterexample,
    /// It has no instance where it should have one.
    NoInstance,
}

impl FaultKind {
    /// Every kind that a protocol or a scenario has, in the order of reports. `kind as usize` is a kind's position.
    pub const ALL: [FaultKind; 5] = [Self::TooShort, Self::TooLong, Self::Missing, Self::WrongOrder, Self::NeverEnds];

    /// The kinds of all checks.
    pub(crate) const EVERY: &[Self] = &[
        Self::TooShort,
        Self::TooLong,
        Self::Missing,
        Self::WrongOrder,
        Self::NeverEnds,
        Self::Deadlock,
        Self::Unreceived,
        Self::Livelock,
        Self::Assertion,
        Self::Range,
        Self::Uncaught,
        Self::Violation,
        Self::Unreachable,
        Self::ReachesSuccess,
        Self::ReachesFailure,
        Self::Stuck,
        Self::Counterexample,
        Self::NoInstance,
    ];

    /// The name in reports, such as `too_short`.
    pub fn name(self) -> &'static str {
        match self {
            Self::TooShort => "too_short",
            Self::TooLong => "too_long",
            Self::Missing => "missing",
            Self::WrongOrder => "wrong_order",
            Self::NeverEnds => "never_ends",
            Self::Deadlock => "deadlock",
            Self::Unreceived => "unreceived",
            Self::Livelock => "livelock",
            Self::Assertion => "assertion",
            Self::Range => "range",
            Self::Uncaught => "uncaught",
            Self::Violation => "violation",
            Self::Unreachable => "unreachable",
            Self::ReachesSuccess => "reaches_success",
            Self::ReachesFailure => "reaches_failure",
            Self::Stuck => "stuck",
            Self::Counterexample => "counterexample",
            Self::NoInstance => "no_instance",
        }
    }

    /// The name in prose.
    pub(crate) fn words(self) -> &'static str {
        ["too short", "too long", "missing", "wrong order", "never ends"].get(self as usize).unwrap_or(&self.name())
    }
}

/// The failing runs of one kind that have one offending token, or one line, or one set of stuck tasks or steps.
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
    /// The first of the shortest runs, in the order in which the reference names its tokens. Where instances were
    /// counted as alike, it is one of the shortest.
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
    /// What goes wrong in a system, a process or a property, as a clause.
    #[serde(default)]
    pub message: Option<String>,
    /// What goes round for ever after `run`, if the fault lies in that.
    #[serde(default)]
    pub cycle: Vec<RunStep>,
    /// The steps at the end of a livelock's `run` that come after it has become one, and only lead on to `cycle`.
    /// `shortest` and `stuck` speak of the run without them.
    #[serde(default)]
    pub lead_in: usize,
    /// The hidden steps that follow a run of tokens, as in [`RunStep::before`].
    #[serde(default)]
    pub after: Vec<String>,
    /// What cannot go on after `run`.
    #[serde(default)]
    pub stuck: Vec<Stuck>,
    /// The states of a purpose that some run reaches, if none ends as it should.
    #[serde(default)]
    pub reached: Vec<String>,
}

/// A task or a step of a process that does not come to its end, or a task's unread message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stuck {
    /// The task, such as `Bidder[1]`, or the step. For an unread message, its receiver.
    pub task: String,
    /// The task's state, or `posted` for a step.
    pub state: String,
    /// What it waits to do, such as `send Bid to Manager` or `locks Clerk`, or the message that it leaves unread.
    pub blocked: String,
    /// Where that is written.
    pub span: Span,
}

impl Fault {
    /// One with no run yet.
    pub(crate) fn new(kind: FaultKind, span: Span) -> Self {
        Self {
            kind,
            count: None,
            found: None,
            lacks: None,
            expected: Vec::new(),
            run: Vec::new(),
            shortest: true,
            span,
            causes: Vec::new(),
            fixes: Vec::new(),
            message: None,
            cycle: Vec::new(),
            lead_in: 0,
            after: Vec::new(),
            stuck: Vec::new(),
            reached: Vec::new(),
        }
    }

    /// Whether a run shows it, even one of no step.
    pub(crate) fn has_run(&self) -> bool {
        !matches!(self.kind, FaultKind::Unreachable | FaultKind::Counterexample | FaultKind::NoInstance)
    }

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
    /// The context of a plan that leads to the token does not hold.
    Context,
    /// A plan that leads to the token fails.
    Failed,
    /// The agent can answer with a message that no protocol names.
    OtherAnswer,
}
