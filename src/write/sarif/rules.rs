//! The kinds of result, each with what a viewer says of it.

use serde_json::{Value, json};

use crate::outcome::{FaultKind, WarningKind};

pub(super) struct Rule {
    /// The name that the kind has in the JSON report.
    pub id: String,
    pub level: &'static str,
    summary: &'static str,
}

impl Rule {
    pub fn fault(kind: FaultKind) -> Self {
        let summary = match kind {
            FaultKind::TooShort => "A run stops before the protocol or scenario is complete.",
            FaultKind::TooLong => "A run goes on after the protocol or scenario is complete.",
            FaultKind::Missing => "A run passes over a step that will never come, or ignores a percept.",
            FaultKind::WrongOrder => "A run passes over a step that is still to come.",
            FaultKind::NeverEnds => "A run can only go round for ever.",
            FaultKind::Deadlock => "No step is possible, and something has not come to its end.",
            FaultKind::Unreceived => "All tasks rest, and a message is unread.",
            FaultKind::Livelock => "No run can end, and something never makes progress again.",
            FaultKind::Assertion => "An assertion is false.",
            FaultKind::Range => "A value leaves its type, a divisor is zero, or a message goes to none.",
            FaultKind::Uncaught => "An exception terminates the root of a process.",
            FaultKind::Violation => "A run breaks a property.",
            FaultKind::Unreachable => "No run has an event that should be possible, or ends as a purpose asks.",
            FaultKind::ReachesSuccess => "A run of a purpose ends in success, and should not.",
            FaultKind::ReachesFailure => "A run of a purpose ends in failure, and should not.",
            FaultKind::Stuck => "A run is stuck where its purpose allows no next event.",
            FaultKind::Counterexample => "A relational model has an instance that it should not have.",
            FaultKind::NoInstance => "A relational model has no instance within the scope.",
        };
        Self { id: kind.name().to_owned(), level: "error", summary }
    }

    pub fn warning(kind: WarningKind) -> Self {
        let summary = match kind {
            WarningKind::Uncovered => "No run takes some flows of the protocol or scenario.",
            WarningKind::Misspelling => "A name that nothing serves is close to another name.",
            WarningKind::UnnamedMessage => "Two participants exchange a message that no protocol names.",
            WarningKind::UntakenMessage => "The receiver of a message cannot take it.",
            WarningKind::OutsidePlanGraph => "A statement that makes a step is never reached.",
            WarningKind::OptionalPercept => "The design goes on only if an optional percept comes.",
            WarningKind::Endless => "From some state the design can only go round for ever.",
            WarningKind::NeverEntered => "No run enters a state.",
            WarningKind::NeverFired => "No run fires a transition.",
            WarningKind::NeverReceived => "No run receives a message that is sent.",
            WarningKind::NeverStarted => "No run starts a step.",
            WarningKind::NeverHandled => "No run uses a handler.",
            WarningKind::NeverTaken => "No run takes some unit of a resource.",
            WarningKind::Race => "Two steps can work at once, and one sets a variable that the other uses.",
            WarningKind::Vacuous => "A property or an assertion holds only because its case never arises.",
            WarningKind::Unspecified => "No protocol or scenario names a reachable action, message or goal.",
            WarningKind::DeadPlan => "No check's run starts a plan.",
            WarningKind::Unmodelled => "The design leaves out something that could affect the check.",
            WarningKind::WrongParty => "A message of the protocol is sent only between other agents.",
            WarningKind::UnhandledFailure => "An event can fail, and nothing handles that.",
            WarningKind::Redundant => "Its types show that a term is always empty, or does nothing.",
            WarningKind::Overflow => "Integers that wrap round decide a verdict, or may.",
            WarningKind::HarmlessOverflow => "An integer can wrap round, but that does not decide the verdict.",
        };
        Self { id: kind.name().to_owned(), level: "warning", summary }
    }

    pub fn limit() -> Self {
        Self {
            id: "limit".to_owned(),
            level: "warning",
            summary: "A limit cut the search short, so it may miss faults.",
        }
    }

    pub fn input_error() -> Self {
        Self { id: "input_error".to_owned(), level: "error", summary: "A mistake in the input prevents a check." }
    }

    pub fn descriptor(&self) -> Value {
        json!({"id": self.id, "shortDescription": {"text": self.summary}, "defaultConfiguration": {"level": self.level}})
    }
}
