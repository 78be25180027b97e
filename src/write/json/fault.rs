//! A fault and the steps of a run, in the JSON report.

use serde::Serialize;

use super::fix::Fix;
use super::{Kinded, Place};
use crate::outcome::{self, CauseKind, Change, Count, RunStep, Warning};
use crate::source::{Sources, Span};

#[derive(Serialize)]
pub(super) struct Fault<'a> {
    kind: &'static str,
    count: Option<String>,
    found: Option<&'a str>,
    expected: Vec<&'a str>,
    run: Vec<String>,
    #[serde(flatten)]
    place: Place<'a>,
    message: Option<&'a str>,
    cycle: Option<Vec<String>>,
    stuck: Vec<Stuck<'a>>,
    lacks: Option<&'a str>,
    shortest: bool,
    steps: Vec<Step<'a>>,
    after: &'a [String],
    cycle_steps: Option<Vec<Step<'a>>>,
    expected_steps: Vec<Step<'a>>,
    causes: Vec<Kinded<'a, CauseKind>>,
    fixes: Vec<Fix<'a>>,
    reached: &'a [String],
}

impl<'a> Fault<'a> {
    /// A warning that is denied. It has no run, and with no place of its own it has that of its `check`.
    pub fn of_denied(sources: &'a Sources, warning: &'a Warning, check: Span) -> Self {
        let (count, found, expected, run, cycle, stuck, lacks) = Default::default();
        let (steps, cycle_steps, expected_steps, causes, fixes) = Default::default();
        Self {
            kind: warning.kind.name(),
            place: Place::new(sources, warning.diagnostic.span().unwrap_or(check)),
            message: Some(&warning.diagnostic.message),
            shortest: true,
            after: &[],
            reached: &[],
            count,
            found,
            expected,
            run,
            cycle,
            stuck,
            lacks,
            steps,
            cycle_steps,
            expected_steps,
            causes,
            fixes,
        }
    }

    pub fn new(sources: &'a Sources, fault: &'a outcome::Fault) -> Self {
        let name = |event: &'a outcome::Event| event.name.as_str();
        let cycle = Some(&fault.cycle[..]).filter(|cycle| !cycle.is_empty());
        Self {
            kind: fault.kind.name(),
            count: fault.count.as_ref().map(Count::to_string),
            found: fault.found.as_ref().map(name),
            expected: fault.expected.iter().map(name).collect(),
            run: strings(&fault.run),
            place: Place::new(sources, fault.span),
            message: fault.message.as_deref(),
            cycle: cycle.map(strings),
            stuck: fault.stuck.iter().map(|stuck| Stuck::new(sources, stuck)).collect(),
            lacks: fault.lacks.as_ref().map(name),
            shortest: fault.shortest,
            steps: Step::all(sources, &fault.run),
            after: &fault.after,
            reached: &fault.reached,
            cycle_steps: cycle.map(|cycle| Step::all(sources, cycle)),
            expected_steps: fault.expected.iter().map(|event| Step::of_event(sources, event)).collect(),
            causes: fault.causes.iter().map(|cause| Kinded::new(sources, cause.kind, &cause.diagnostic)).collect(),
            fixes: fault.fixes.iter().map(|fix| Fix::new(sources, fix)).collect(),
        }
    }
}

/// One for each step, and one for each further event of a move of a process.
pub(super) fn strings(run: &[RunStep]) -> Vec<String> {
    run.iter().flat_map(|step| std::iter::once(step.to_string()).chain(step.further_events())).collect()
}

#[derive(Serialize)]
struct Stuck<'a> {
    task: &'a str,
    state: &'a str,
    blocked: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

impl<'a> Stuck<'a> {
    fn new(sources: &'a Sources, stuck: &'a outcome::Stuck) -> Self {
        Self { task: &stuck.task, state: &stuck.state, blocked: &stuck.blocked, place: Place::new(sources, stuck.span) }
    }
}

#[derive(Serialize)]
pub(super) struct Step<'a> {
    name: &'a str,
    from: Option<&'a str>,
    to: Option<&'a str>,
    plan: Option<&'a str>,
    #[serde(flatten)]
    place: Place<'a>,
    entered: Vec<Pair<'a>>,
    changes: Vec<Pair<'a>>,
    before: &'a [String],
    path: Vec<&'a str>,
    positions: Vec<usize>,
}

impl<'a> Step<'a> {
    pub fn all(sources: &'a Sources, run: &'a [RunStep]) -> Vec<Self> {
        let step = |step: &'a RunStep| Self {
            plan: step.plan.as_deref(),
            entered: Pair::all(&step.entered),
            changes: Pair::all(&step.changes),
            before: &step.before,
            path: step.path().into_iter().flat_map(|path| path.steps()).map(|(name, _)| name).collect(),
            positions: step.positions(),
            ..Self::of_event(sources, &step.event)
        };
        run.iter().map(step).collect()
    }

    fn of_event(sources: &'a Sources, event: &'a outcome::Event) -> Self {
        let (name, from, to) = (&event.name, event.from.as_deref(), event.to.as_deref());
        let (plan, entered, changes, before, path, positions) = Default::default();
        Self { name, from, to, plan, place: Place::new(sources, event.span), entered, changes, before, path, positions }
    }
}

#[derive(Serialize)]
pub(super) struct Pair<'a> {
    name: &'a str,
    value: &'a str,
}

impl<'a> Pair<'a> {
    pub fn all(changes: &'a [Change]) -> Vec<Self> {
        changes.iter().map(|Change { name, value }| Self { name, value }).collect()
    }
}
