//! The kinds of check, and what the verdict on a system or a process holds for.

use serde::{Deserialize, Serialize};

use super::Change;
use crate::model::ReferenceKind;

/// What a check is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CheckKind {
    /// Whether the plans follow a protocol.
    Protocol,
    /// Whether the plans follow a scenario.
    Scenario,
    /// Whether a system of tasks has a fault.
    Tasks,
    /// Whether a process has a fault.
    Process,
    /// Whether a property holds.
    Property,
    /// Whether the plans follow several protocols and scenarios side by side.
    Together,
    /// Whether the runs of an environment stand in a relation to a purpose.
    Purpose,
    /// No check is of this kind. A simulation is, if it has no purpose.
    Environment,
    /// A `run` of a relational model.
    Run,
    /// A `check` of one.
    Check,
    /// Whether a record satisfies the facts of one, or an assertion or a predicate.
    Recorded,
}

impl CheckKind {
    /// The name in a JSON report, such as `tasks`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tasks => "tasks",
            Self::Together => "together",
            Self::Recorded => "recorded",
            _ => self.keyword(),
        }
    }

    /// The word that declares it, such as `system`.
    pub fn keyword(self) -> &'static str {
        [
            "protocol",
            "scenario",
            "system",
            "process",
            "property",
            "joint conversation",
            "purpose",
            "environment",
            "run",
            "check",
            "claim",
        ][self as usize]
    }

    /// Whether it is of a relational model.
    pub fn is_relational(self) -> bool {
        matches!(self, Self::Run | Self::Check | Self::Recorded)
    }

    /// Whether it checks plans against a protocol or a scenario. Only such a check counts runs, or has fixes.
    pub fn is_conformance(self) -> bool {
        matches!(self, Self::Protocol | Self::Scenario | Self::Together)
    }
}

impl From<ReferenceKind> for CheckKind {
    fn from(kind: ReferenceKind) -> Self {
        match kind {
            ReferenceKind::Protocol => Self::Protocol,
            ReferenceKind::Scenario => Self::Scenario,
            ReferenceKind::Together => Self::Together,
        }
    }
}

/// What the verdict on a system, a process or a property holds for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Premises {
    /// The name of the system or the process, or of what a property speaks of.
    pub subject: String,
    /// The design's constants, in the order written.
    pub constants: Vec<Change>,
    /// For a system, the messages that each queue holds.
    pub buffer: Option<u64>,
    /// For a formula of temporal logic, whether it is asked of the weakly fair runs alone.
    pub fair: Option<bool>,
}
