//! The faults of a system: what makes one entry, and how it is put into words.

use std::cell::LazyCell;

use ahash::AHashMap;

use super::Tasks;
use super::compiled::Compiled;
use super::layout::Position;
use super::runner::{Cause, Failure, MOST_WAYS};
use super::steps::Finder;
use crate::machine::{Flaw, Stop};
use crate::outcome::{Fault, FaultKind, Stuck};
use crate::source::Diagnostic;

/// A flaw is the position of its kind here, and then the offset of its statement, or its states or signals.
const KINDS: [FaultKind; 5] =
    [FaultKind::Deadlock, FaultKind::Unreceived, FaultKind::Livelock, FaultKind::Assertion, FaultKind::Range];

/// Any other cut is the offset of its transition.
pub(super) const CUT_IN_OPENING: u32 = u32::MAX;
/// The cut that refutes a hunch. No report has it.
pub(super) const CUT_OF_HUNCH: u32 = u32::MAX - 1;

fn flaw(kind: FaultKind, parts: impl Iterator<Item = usize>) -> Flaw {
    let mut parts = Vec::from_iter(parts.map(|part| part as u32));
    parts.sort_unstable();
    parts.dedup();
    parts.insert(0, KINDS.iter().position(|&it| it == kind).expect("a system has this kind") as u32);
    parts
}

pub(super) fn stop(failure: &Failure) -> Stop {
    let offset = failure.span.range().start;
    match failure.cause {
        Cause::TooManyWays => Stop::Cut(offset as u32),
        Cause::Assertion => Stop::Flaw(flaw(FaultKind::Assertion, [offset].into_iter())),
        _ => Stop::Flaw(flaw(FaultKind::Range, [offset].into_iter())),
    }
}

impl Tasks<'_> {
    pub(super) fn flaw_at_rest(&self, state: &[u64]) -> Option<Flaw> {
        if self.restless(state).next().is_some() {
            return Some(flaw(FaultKind::Deadlock, self.restless(state).map(|mover| self.fact_of_mover(mover, state))));
        }
        let queues = &self.layout.queues;
        let mut unread = (0..queues.all.len()).flat_map(|queue| queues.places(queue, state)).peekable();
        unread.peek()?;
        Some(flaw(FaultKind::Unreceived, unread.map(|(_, signal, _)| self.namesakes[signal])))
    }

    pub(super) fn flaw_of_livelock(&self, state: &[u64], starved: &[usize]) -> Flaw {
        flaw(FaultKind::Livelock, starved.iter().map(|&duty| self.fact_of_mover(self.dutiful[duty], state)))
    }

    /// These flaws of one state in words.
    pub(super) fn faults(&self, flaws: &[&[u32]], state: Option<&[u64]>) -> Vec<Fault> {
        let failures = LazyCell::new(|| self.failures(state));
        let fault = |&flaw: &&[u32]| match (state, KINDS[flaw[0] as usize]) {
            (Some(state), kind @ (FaultKind::Deadlock | FaultKind::Unreceived | FaultKind::Livelock)) => {
                self.standstill(kind, flaw, state)
            }
            (_, kind) => match failures.get(&Stop::Flaw(flaw.to_vec())) {
                Some(&(mover, failure)) => self.failed_statement(kind, mover, failure),
                None => Fault::new(kind, self.program.system.name.span),
            },
        };
        flaws.iter().map(fault).collect()
    }

    fn standstill(&self, kind: FaultKind, flaw: &[u32], state: &[u64]) -> Fault {
        let stuck = match kind {
            FaultKind::Unreceived => self.unread(state),
            _ => {
                let movers = self
                    .restless(state)
                    .filter(|&mover| flaw[1..].contains(&(self.fact_of_mover(mover, state) as u32)));
                movers.map(|mover| self.stuck(mover, state)).collect()
            }
        };
        let who = |stuck: &Stuck| match kind {
            FaultKind::Unreceived => format!("`{}`", stuck.blocked),
            _ => format!("`{}` in `{}`", stuck.task, stuck.state),
        };
        let listed = match &stuck[..] {
            [] => "a task".to_owned(),
            [one] => who(one),
            [one, other] => format!("{} and {}", who(one), who(other)),
            [one, other, rest @ ..] => format!("{}, {} and {} more", who(one), who(other), rest.len()),
        };
        let (is, reaches) = if stuck.len() > 1 { ("are", "reach") } else { ("is", "reaches") };
        let message = match kind {
            FaultKind::Deadlock => format!("no step is possible, and {listed} {is} stuck"),
            FaultKind::Unreceived => format!("all tasks rest, and {listed} {is} never taken"),
            _ => format!("every run goes on for ever, and {listed} never {reaches} an `end` or `progress` state again"),
        };
        let span = stuck.first().map_or(self.program.system.name.span, |first| first.span);
        Fault { message: Some(message), stuck, ..Fault::new(kind, span) }
    }

    pub(super) fn cut(&self, cut: u32) -> Diagnostic {
        let mut transitions = self.program.tasks.iter().flat_map(|task| &task.transitions);
        let span = transitions.find(|it| it.span.range().start == cut as usize).map(|transition| transition.span);
        let what = if span.is_some() { "one step of this transition" } else { "the start of this system" };
        Diagnostic::new(format!("{what} can go in more ways than the limit of {MOST_WAYS}"))
            .at(span.unwrap_or(self.program.system.name.span), "")
            .help("spread its picks and `any`s over several transitions".to_owned())
    }

    /// The movers that do not rest in an `end` state.
    fn restless(&self, state: &[u64]) -> impl Iterator<Item = usize> {
        (0..self.layout.movers.len()).filter(|&mover| !self.resting_in(mover, state).is_some_and(|it| it.is_end))
    }

    fn fact_of_mover(&self, mover: usize, state: &[u64]) -> usize {
        self.fact_of_state(
            self.layout.movers[mover].task,
            self.layout.position(mover, state).state(self.task_of(mover)),
        )
    }

    /// The first failure that gives each flaw, with its mover. A flaw says which statement fails, but not with what
    /// values, so the steps are made again.
    fn failures(&self, state: Option<&[u64]>) -> AHashMap<Stop, (usize, Failure)> {
        let machine = Compiled::plain(self);
        let failures: Vec<(usize, Failure)> = match state {
            None => {
                machine.openings().into_iter().flatten().filter_map(|it| Some((it.entered - 1, it.failure?))).collect()
            }
            Some(state) => {
                let mut finder = Finder::new(&machine);
                finder.find(state);
                let parts = finder.steps.iter().flat_map(|step| finder.parts_that_run(step));
                let failure = |act: u32| finder.tables.details[act as usize].failure.as_deref().copied();
                parts.filter_map(|part| Some((part.mover as usize, failure(part.act)?))).collect()
            }
        };
        failures.into_iter().rev().map(|(mover, failure)| (stop(&failure), (mover, failure))).collect()
    }

    fn failed_statement(&self, kind: FaultKind, mover: usize, Failure { cause, span }: Failure) -> Fault {
        let what = match cause {
            Cause::NoValue(trouble) => trouble.to_string(),
            Cause::NoReceiver => "a message is sent to `none`".to_owned(),
            Cause::Outside(slot, value) => {
                let variable = self.program.variable(self.task_of(mover), slot);
                self.program.vocabulary.outside(variable.name.name, variable.of, value)
            }
            Cause::Assertion | Cause::TooManyWays => "an assertion is false".to_owned(),
        };
        Fault { message: Some(format!("in `{}`, {what}", self.mover_name(mover))), ..Fault::new(kind, span) }
    }

    fn stuck(&self, mover: usize, state: &[u64]) -> Stuck {
        let (task, position) = (self.task_of(mover), self.layout.position(mover, state));
        let at = &task.states[position.state(task)];
        let span = match position {
            Position::Transmitting { transition, action, .. } => task.transitions[transition].actions[action].span,
            Position::Resting(_) => at.name.span,
        };
        let (blocked, state) = (self.awaited(mover, state), self.program.spelling(at.name).to_owned());
        Stuck { task: self.mover_name(mover), state, blocked, span }
    }

    fn unread(&self, state: &[u64]) -> Vec<Stuck> {
        let queues = &self.layout.queues;
        let unread = (0..queues.all.len()).flat_map(|queue| queues.messages(queue, state)).map(|message| {
            let sender = message.from.movers(&self.layout).flat_map(|mover| &self.task_of(mover).transitions);
            let mut sends = sender.flat_map(|transition| &transition.actions);
            let send = sends.find(|it| it.transmission().is_some_and(|it| it.signal == message.signal));
            let blocked = format!("{} from {}", self.message_name(&message), self.party_name(message.from));
            let takes =
                |&mover: &usize| self.task_of(mover).transitions.iter().any(|it| it.taken() == Some(message.signal));
            let receivers = message.to.movers(&self.layout);
            let resting = self.stuck(receivers.clone().find(takes).unwrap_or(receivers.start), state);
            Stuck { blocked, span: send.map_or(resting.span, |it| it.span), ..resting }
        });
        unread.collect()
    }
}
