//! What one task can do next. This is the only place that runs a transition; the search remembers its answers.

use super::Tasks;
use super::layout::{Position, Shape};
use super::program::{Action, Deed, OWN_SLOT, Pick, Receivers, Route, Sender, Task, Transmission, Trigger};
use super::queues::{Message, Party};
use super::slice::Slice;
use crate::data::{Choices, Trouble, Typed, Value, members};
use crate::source::Span;

/// The most ways in which one step of a task may go, by its picks and its `any`s.
pub(super) const MOST_WAYS: usize = 50_000;

/// Runs one mover.
#[derive(Clone, Copy)]
pub(super) struct Runner<'a> {
    tasks: &'a Tasks<'a>,
    mover: usize,
    task: &'a Task,
    shape: &'a Shape,
    slice: Option<&'a Slice>,
}

/// One way in which a mover's part of a step goes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Effect {
    pub transition: usize,
    /// Whether the transition's trigger and condition are taken in this step.
    pub fires: bool,
    /// Whether the condition holds however `any` falls.
    pub is_sure: bool,
    /// The values of the variables and the bound names afterwards.
    pub slots: Vec<Value>,
    /// The position afterwards, with the receivers if it is a transmission.
    pub position: (usize, Value),
    pub has_entered: bool,
    /// What it transmits.
    pub message: Option<Message>,
    pub failure: Option<Failure>,
}

/// What stops a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Failure {
    pub cause: Cause,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cause {
    Assertion,
    NoValue(Trouble),
    /// The variable in this slot cannot hold this value.
    Outside(usize, Value),
    NoReceiver,
    /// It is a limit, and no fault.
    TooManyWays,
}

impl<'a> Runner<'a> {
    pub fn new(tasks: &'a Tasks<'a>, mover: usize, slice: Option<&'a Slice>) -> Self {
        let task = tasks.layout.movers[mover].task;
        Self { tasks, mover, task: &tasks.program.tasks[task], shape: &tasks.layout.shapes[task], slice }
    }

    /// The values of `self`, the variables, and the names that are bound.
    pub fn slots(self, state: &[u64]) -> Vec<Value> {
        let layout = &self.tasks.layout;
        let bound = match layout.position(self.mover, state) {
            Position::Resting(_) => &[][..],
            Position::Transmitting { transition, .. } => &self.shape.transitions[transition].0,
        };
        let fields = self.shape.variables.iter().chain(bound);
        let own = layout.instances[layout.movers[self.mover].instance].number;
        [own].into_iter().chain(fields.map(|field| field.within(layout.origin(self.mover)).get(state))).collect()
    }

    /// Writes the mover, and the variables of its agent, as they are after `effect`. That is no failure.
    pub fn store(self, effect: &Effect, state: &mut [u64]) {
        let (mover, origin) = (self.tasks.layout.movers[self.mover], self.tasks.layout.origin(self.mover));
        mover.bits.fill(state, false);
        mover.position.set(state, effect.position.0 as u64);
        let mut bound = &[][..];
        if let Position::Transmitting { transition, receivers, .. } = self.shape.positions[effect.position.0] {
            receivers.within(origin).set(state, effect.position.1);
            bound = &self.shape.transitions[transition].0;
        }
        let fields = self.shape.variables.iter().chain(bound);
        fields.zip(&effect.slots[OWN_SLOT + 1..]).for_each(|(field, &value)| field.within(origin).set(state, value));
    }

    /// Enters the first state, with the variables of `state`.
    pub fn open(self, state: &[u64], choices: &mut Choices) -> Effect {
        let mut effect = Effect { slots: self.slots(state), ..Effect::default() };
        effect.failure = self.enter(0, &mut effect, choices).err();
        effect
    }

    /// What it can do without taking anything. A transmission needs a receiver, or room in a queue.
    pub fn options(self, state: &[u64]) -> Vec<Effect> {
        let slots = self.slots(state);
        match self.tasks.layout.position(self.mover, state) {
            Position::Resting(at) => {
                let free =
                    self.task.states[at].transitions.clone().filter(|&it| self.task.transitions[it].taken().is_none());
                free.flat_map(|transition| self.fire(transition, &slots, &slots, None)).collect()
            }
            Position::Transmitting { transition, action, receivers } => {
                let position = self.tasks.layout.movers[self.mover].position.get(state) as usize;
                let receivers = receivers.within(self.tasks.layout.origin(self.mover)).get(state);
                self.offer(Effect { transition, slots, position: (position, receivers), ..Effect::default() }, action)
            }
        }
    }

    /// The ways to take `message`. Guards see `before`, and actions the variables of `state`.
    pub fn takes(self, message: &Message, before: &[u64], state: &[u64]) -> Vec<Effect> {
        let Position::Resting(at) = self.tasks.layout.position(self.mover, state) else { return Vec::new() };
        let (seen, slots) = (self.slots(before), self.slots(state));
        let takers = self.task.states[at].transitions.clone();
        let takers = takers.filter(|&it| self.task.transitions[it].taken() == Some(message.signal));
        takers.flat_map(|transition| self.fire(transition, &seen, &slots, Some(message))).collect()
    }

    fn fire(self, transition: usize, seen: &[Value], slots: &[Value], message: Option<&Message>) -> Vec<Effect> {
        let (written, mut refused) = (&self.task.transitions[transition], ahash::AHashSet::new());
        let mut effects = self.each_way(transition, |choices| {
            let mut bound = seen.to_vec();
            let verdict = self.admits(transition, &mut bound, message, choices);
            if verdict != Ok(true) {
                refused.extend(self.task.has_priority.then_some(bound));
                let failure = Some(Failure { cause: Cause::NoValue(verdict.err()?), span: written.span });
                return Some(Effect { transition, slots: slots.to_vec(), failure, ..Effect::default() });
            }
            bound[..slots.len()].copy_from_slice(slots);
            let mut effect = Effect { transition, fires: true, slots: bound, ..Effect::default() };
            effect.failure = self.go_on(&mut effect, (0, self.shape.transitions[transition].1), choices).err();
            Some(effect)
        });
        if self.task.has_priority && matches!(written.trigger, Trigger::Nothing | Trigger::Take(..)) {
            for effect in effects.iter_mut().filter(|effect| effect.fires) {
                effect.is_sure = !refused.contains(&[seen, &effect.slots[seen.len()..]].concat());
            }
        }
        effects
    }

    /// Binds the transition's names, after `slots`, and says whether its guards hold.
    fn admits(
        self,
        transition: usize,
        slots: &mut Vec<Value>,
        message: Option<&Message>,
        choices: &mut Choices,
    ) -> Result<bool, Trouble> {
        let written = &self.task.transitions[transition];
        if let (Trigger::Take(_, sender), Some(message)) = (&written.trigger, message) {
            let from = self.tasks.layout.instances[message.from.instance(&self.tasks.layout)].number;
            slots.extend(&message.arguments);
            match sender {
                Sender::One(wanted) if wanted.term.evaluate(slots, choices)? != from => return Ok(false),
                Sender::Any => slots.push(from),
                Sender::One(_) | Sender::Own => {}
            }
        }
        for pick in &written.picks {
            let picked = match pick {
                Pick::Set(set) => {
                    let set = set.term.evaluate(slots, choices)?;
                    (set != 0).then(|| members(set).nth(choices.choose(set.count_ones().into()) as usize)).flatten()
                }
                Pick::Range(low, high) => {
                    let (low, high) = (low.term.evaluate(slots, choices)?, high.term.evaluate(slots, choices)?);
                    (low <= high)
                        .then(|| low.wrapping_add_unsigned(choices.choose(high.abs_diff(low).saturating_add(1))))
                }
            };
            let Some(picked) = picked else { return Ok(false) };
            slots.push(picked);
        }
        written.condition.as_ref().map_or(Ok(true), |condition| Ok(condition.term.evaluate(slots, choices)? == 1))
    }

    /// `waiting` is the mover at the transmission that is its transition's `action`.
    fn offer(self, waiting: Effect, action: usize) -> Vec<Effect> {
        let (layout, program) = (&self.tasks.layout, &self.tasks.program);
        let written = &self.task.transitions[waiting.transition].actions[action];
        let Some(Transmission { signal, to, arguments }) = written.transmission() else {
            unreachable!("it waits to transmit")
        };
        let ((position, receivers), own) = (waiting.position, layout.movers[self.mover].instance);
        let (next, left) = match to {
            Receivers::Set(_) => (members(receivers).next().unwrap_or(0), receivers & receivers.wrapping_sub(1)),
            Receivers::All if receivers < program.vocabulary.agents[program.receiver(*signal)].count as Value => {
                (receivers, receivers + 1)
            }
            _ => (receivers, 0),
        };
        let (from, to) = match program.signals[*signal].route {
            Route::Message(_, agent) => (Party::Instance(own), Party::Instance(layout.instance(agent, next))),
            Route::Event(task) => (Party::Mover(self.mover), Party::Mover(layout.mover(own, task))),
        };
        self.each_way(waiting.transition, |choices| {
            let mut effect = waiting.clone();
            match arguments.iter().map(|argument| value(argument, &effect.slots, written.span, choices)).collect() {
                Ok(arguments) => effect.message = Some(Message { signal: *signal, from, to, arguments }),
                Err(failure) => return Some(Effect { failure: Some(failure), ..effect }),
            }
            effect.position.1 = left;
            if left == 0 {
                effect.failure = self.go_on(&mut effect, (action + 1, position + 1), choices).err();
            }
            Some(effect)
        })
    }

    /// Runs a transition from `action` on, up to its next transmission, whose position is `position`, or to its end.
    fn go_on(
        self,
        effect: &mut Effect,
        (action, mut position): (usize, usize),
        choices: &mut Choices,
    ) -> Result<(), Failure> {
        let written = &self.task.transitions[effect.transition];
        for action in &written.actions[action..] {
            let Some(Transmission { to, .. }) = action.transmission() else {
                self.act(action, &mut effect.slots, choices)?;
                continue;
            };
            let receivers = to.term().map_or(Ok(1), |term| value(term, &effect.slots, action.span, choices))?;
            match (to, receivers) {
                (Receivers::Set(_), 0) => position += 1,
                (_, 0) => return Err(Failure { cause: Cause::NoReceiver, span: action.span }),
                _ => {
                    effect.position = (position, if let Receivers::Own = to { 0 } else { receivers });
                    return Ok(());
                }
            }
        }
        self.enter(written.target, effect, choices)
    }

    fn enter(self, state: usize, effect: &mut Effect, choices: &mut Choices) -> Result<(), Failure> {
        (effect.position, effect.has_entered) = ((state, 0), true);
        self.task.states[state].entry.iter().try_for_each(|action| self.act(action, &mut effect.slots, choices))
    }

    fn act(self, action: &Action, slots: &mut [Value], choices: &mut Choices) -> Result<(), Failure> {
        let fail = |cause| Err(Failure { cause, span: action.span });
        match &action.deed {
            Deed::Set(..) if self.slice.is_some_and(|slice| slice.drops(action)) => {}
            Deed::Set(slot, term) => match value(term, slots, action.span, choices)? {
                value if self.tasks.program.variable(self.task, *slot).of.contains(value) => slots[*slot] = value,
                value => return fail(Cause::Outside(*slot, value)),
            },
            Deed::Assert(condition) if value(condition, slots, action.span, choices)? == 0 => {
                return fail(Cause::Assertion);
            }
            Deed::Assert(_) | Deed::Transmit(_) => {}
        }
        Ok(())
    }

    /// The distinct effects that `way` gives for all of its choices, or a failure if there are too many.
    fn each_way(self, transition: usize, mut way: impl FnMut(&mut Choices) -> Option<Effect>) -> Vec<Effect> {
        let (mut effects, mut choices) = (Vec::new(), Choices::default());
        for _ in 0..MOST_WAYS {
            effects.extend(way(&mut choices));
            if !choices.advance() {
                effects.dedup();
                return effects;
            }
        }
        let failure = Failure { cause: Cause::TooManyWays, span: self.task.transitions[transition].span };
        vec![Effect { transition, failure: Some(failure), ..Effect::default() }]
    }
}

fn value(term: &Typed, slots: &[Value], span: Span, choices: &mut Choices) -> Result<Value, Failure> {
    term.term.evaluate(slots, choices).map_err(|trouble| Failure { cause: Cause::NoValue(trouble), span })
}
