//! What a check found, as plain data.

mod analysis;
mod exploration;
mod fault;
mod figures;
mod fix;
mod instance_path;
mod kind;
mod pursuit;
mod replay;
mod run;
mod severity;
mod step;
pub mod sweep;
mod trace;

pub use crate::engine::Count;
pub use analysis::{Analysis, Instance, Relation, Signature, SignatureScope};
pub use exploration::{Exploration, Extent};
pub use fault::{Cause, CauseKind, Fault, FaultKind, Stuck};
pub use figures::{Figures, MeasuredCheck, SearchSize};
pub use fix::{Fix, FixKind, Repair};
pub use instance_path::InstancePath;
pub use kind::{CheckKind, Premises};
pub use pursuit::{Pursuit, SuccessRate};
pub use replay::{Arrow, Exchange, Lapse, Replay, ReplayedProtocol, Unmatched};
pub use run::{ListedCheck, Run};
pub(crate) use severity::Severities;
pub use step::{Change, Event, RunStep, StepKind};
pub(crate) use trace::Trace;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{Design, Ident};
use crate::read::Suggestion;
use crate::source::{Diagnostic, Span};

/// The answer of a check. The greater of two verdicts decides the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Every run was checked, and none fails but in a way that is allowed.
    Pass,
    /// A limit was reached before any fault.
    Inconclusive,
    /// Some run fails.
    Fail,
    /// This check's input is wrong.
    Error,
}

/// What came of checking a system, a process or a property, or plans against one reference with one binding of roles
/// to agents.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The name of what is checked.
    pub name: String,
    /// What that is.
    pub kind: CheckKind,
    /// Where it is declared.
    pub span: Span,
    /// Each role that takes part, with the agent that plays it in this check.
    pub binding: Vec<(String, String)>,
    /// What is wrong with this check's input. If there is anything, nothing was searched.
    pub errors: Vec<Diagnostic>,
    /// The limit that cut the search short, with the flag that raises it.
    pub limit: Option<Diagnostic>,
    /// The numbers of runs, unless there is an error or a limit, or they are `uncounted`.
    pub counts: Option<Counts>,
    /// Why the runs were not counted, although the verdict holds for all of them. `faults` may then be incomplete.
    pub uncounted: Option<Diagnostic>,
    /// One for each kind and offending token, those with the shortest runs first.
    pub faults: Vec<Fault>,
    /// How much of the reference the design uses, if the check passes.
    pub coverage: Option<Coverage>,
    /// The triggers that open a run, each as `Agent.Trigger`.
    pub entries: Vec<String>,
    /// Whether the reference was checked as a conversation that is held again and again.
    pub repeated: bool,
    /// What was taken on trust about other conversations.
    pub assumptions: Vec<Diagnostic>,
    /// What looks wrong but is no fault.
    pub warnings: Vec<Warning>,
    /// The faults that `allow` has made warnings. They are not among `faults`, but `counts` has their runs as failing.
    #[serde(default)]
    pub allowed: Vec<Fault>,
    /// The warnings that `deny` has made faults. They are not among `warnings`.
    #[serde(default)]
    pub denied: Vec<Warning>,
    /// The run that shows a `possible` property, or a purpose, to hold.
    #[serde(default)]
    pub witness: Option<Vec<RunStep>>,
    /// What the verdict holds for. A protocol or a scenario has them if the design has constants.
    #[serde(default)]
    pub premises: Option<Premises>,
    /// What only a purpose has.
    #[serde(default)]
    pub pursuit: Option<Pursuit>,
    /// What only a `run` or a `check` of a relational model has.
    #[serde(default)]
    pub analysis: Option<Analysis>,
    /// The names of the tokens that no run has, if a protocol or a scenario passes.
    #[serde(default)]
    pub(crate) unseen: Vec<String>,
    /// What the check cost.
    pub stats: Stats,
}

impl Outcome {
    /// What is known before the check.
    pub(crate) fn blank(design: &Design, name: Ident, kind: CheckKind) -> Self {
        Outcome {
            name: design.names[name.name].to_owned(),
            kind,
            span: name.span,
            binding: Vec::new(),
            errors: Vec::new(),
            limit: None,
            counts: None,
            uncounted: None,
            faults: Vec::new(),
            coverage: None,
            entries: Vec::new(),
            repeated: false,
            assumptions: Vec::new(),
            warnings: Vec::new(),
            allowed: Vec::new(),
            denied: Vec::new(),
            witness: None,
            premises: None,
            pursuit: None,
            analysis: None,
            unseen: Vec::new(),
            stats: Stats::default(),
        }
    }

    /// The answer. It follows from the other fields, so it cannot contradict them.
    pub fn verdict(&self) -> Verdict {
        if !self.errors.is_empty() {
            Verdict::Error
        } else if !self.faults.is_empty() || !self.denied.is_empty() {
            Verdict::Fail
        } else if self.limit.is_some() {
            Verdict::Inconclusive
        } else {
            Verdict::Pass
        }
    }

    /// Whether a limit cut the search short after a fault, so that there may be more faults.
    pub fn is_partial(&self) -> bool {
        self.verdict() == Verdict::Fail && self.limit.is_some()
    }
}

/// Numbers of runs, counted as distinct sequences of tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// The runs that pass.
    pub passing: Count,
    /// The runs that fail, in the order of [`FaultKind::ALL`].
    pub by_kind: [Count; 5],
}

impl Counts {
    /// The runs that fail.
    pub fn failing(&self) -> Count {
        self.by_kind.iter().sum()
    }
}

/// How much of a reference the passing runs use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// What is counted.
    pub unit: CoverageUnit,
    /// How many the reference has.
    pub total: usize,
    /// Those that no passing run takes.
    pub uncovered: Vec<Uncovered>,
    /// The same, for each region of a choice, in order of place.
    pub regions: Vec<RegionCoverage>,
}

/// How many of the flows through one region the passing runs take. Where regions are counted, it is 1 or 0 of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegionCoverage {
    /// The `alt` or `opt`.
    pub choice: Span,
    /// Which of its regions, from 0. Skipping an `opt` is its region 1.
    pub region: usize,
    /// The flows through it.
    pub total: usize,
    /// Those that some passing run takes.
    pub covered: usize,
}

/// What coverage counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CoverageUnit {
    /// Ways to resolve every `alt` and `opt`.
    Flows,
    /// Regions of an `alt`, and the taking and the skipping of an `opt`. Used above 10,000 flows.
    Regions,
}

/// A flow or a region that no passing run takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Uncovered {
    /// The names of its tokens, in the order written.
    pub tokens: Vec<String>,
    /// The choice in the reference that sets it apart.
    pub span: Span,
}

/// Something that looks wrong but is no fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    /// Its kind.
    pub kind: WarningKind,
    /// What and where.
    pub diagnostic: Diagnostic,
}

/// What is found of a design as a whole, beside the outcomes of its checks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overall {
    /// What looks wrong but is no fault.
    pub warnings: Vec<Warning>,
    /// The warnings that `deny` has made faults. They are not among `warnings`.
    pub denied: Vec<Warning>,
    /// Declarations for the labels and lifelines that match nothing in the design. None is applied.
    pub suggestions: Vec<Suggestion>,
}

impl Overall {
    /// A fail if anything is denied.
    pub fn verdict(&self) -> Verdict {
        if self.denied.is_empty() { Verdict::Pass } else { Verdict::Fail }
    }

    /// Whether there is no warning and no fault.
    pub fn is_empty(&self) -> bool {
        self.warnings.is_empty() && self.denied.is_empty()
    }
}

/// The kinds of warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    /// Some flows of the reference are taken by no run.
    Uncovered,
    /// A trigger, `wait` or `achieve` that nothing serves is close to another name.
    Misspelling,
    /// Two participants exchange a message that no protocol names.
    UnnamedMessage,
    /// The receiver of a message of the protocol cannot take it.
    UntakenMessage,
    /// A statement outside the plan graph makes a token that no other reference has.
    OutsidePlanGraph,
    /// The design goes on only if an optional percept comes.
    OptionalPercept,
    /// From some state the design can only go round for ever.
    Endless,
    /// No run enters a task's state.
    NeverEntered,
    /// No run fires a transition.
    NeverFired,
    /// No run receives a message or an event that is sent.
    NeverReceived,
    /// No run starts a step of a process.
    NeverStarted,
    /// No run uses a handler.
    NeverHandled,
    /// No run takes some unit of a resource.
    NeverTaken,
    /// Two steps can work at once, and one sets a variable that the other uses.
    Race,
    /// A property holds because one of its events never occurs, or an assertion because its facts or premise never hold.
    Vacuous,
    /// A reachable action, message or declared goal is in no reference. It is given for the whole design.
    Unspecified,
    /// No check's run starts a plan. It is given for the whole design.
    DeadPlan,
    /// A delivery that no plan waits for, or a `start` block, can fail.
    UnhandledFailure,
    /// Its types show that a term of a relational model is always empty, or does nothing.
    Redundant,
    /// Integers that wrap round decide a verdict, or may.
    Overflow,
    /// An integer can wrap round, but that does not decide the verdict.
    HarmlessOverflow,
    /// The design leaves out something that could affect the check. Unless that is allowed, the check cannot pass.
    Unmodelled,
    /// No plan sends a message of the protocol between its participants, but one sends it between others.
    WrongParty,
}

impl WarningKind {
    /// Those that are given for the design as a whole, and for no check.
    pub(crate) const OVERALL: [Self; 2] = [Self::DeadPlan, Self::Unspecified];

    /// Every kind.
    pub(crate) const ALL: &[Self] = &[
        Self::Uncovered,
        Self::Misspelling,
        Self::UnnamedMessage,
        Self::UntakenMessage,
        Self::OutsidePlanGraph,
        Self::OptionalPercept,
        Self::Endless,
        Self::NeverEntered,
        Self::NeverFired,
        Self::NeverReceived,
        Self::NeverStarted,
        Self::NeverHandled,
        Self::NeverTaken,
        Self::Race,
        Self::Vacuous,
        Self::Unspecified,
        Self::DeadPlan,
        Self::UnhandledFailure,
        Self::Redundant,
        Self::Overflow,
        Self::HarmlessOverflow,
        Self::Unmodelled,
        Self::WrongParty,
    ];

    /// The name in reports, such as `unnamed_message`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uncovered => "uncovered",
            Self::Misspelling => "misspelling",
            Self::UnnamedMessage => "unnamed_message",
            Self::UntakenMessage => "untaken_message",
            Self::OutsidePlanGraph => "outside_plan_graph",
            Self::OptionalPercept => "optional_percept",
            Self::Endless => "endless",
            Self::NeverEntered => "never_entered",
            Self::NeverFired => "never_fired",
            Self::NeverReceived => "never_received",
            Self::NeverStarted => "never_started",
            Self::NeverHandled => "never_handled",
            Self::NeverTaken => "never_taken",
            Self::Race => "race",
            Self::Vacuous => "vacuous",
            Self::Unspecified => "unspecified",
            Self::DeadPlan => "dead_plan",
            Self::UnhandledFailure => "unhandled_failure",
            Self::Redundant => "redundant",
            Self::Overflow => "overflow",
            Self::HarmlessOverflow => "harmless_overflow",
            Self::Unmodelled => "unmodelled",
            Self::WrongParty => "wrong_party",
        }
    }
}

/// What a check cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// States of the product of design and reference.
    pub states: u64,
    /// Steps between them.
    pub edges: u64,
    /// The tokens that the stream engine fed to the monitor, if it walked the runs.
    pub tokens: Option<u128>,
    /// Time on the clock.
    pub elapsed: Duration,
}
