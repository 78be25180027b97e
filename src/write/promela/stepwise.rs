//! The steps of the stepwise encoding, in which each step of the design is one atomic step of the model.
//!
//! Every variable is global, and so is the place of each task. In a rendezvous, the sender's process does the
//! receiver's part too.

use super::actions::in_range;
use super::code::Code;
use super::guards::Guards;
use super::model::Mover;
use super::places::Stop;
use super::statement::{Sequence, assign, one_of, simple, when};
use crate::data::{Type, Value};
use crate::model::Verb;
use crate::tasks::program::{Route, Trigger};

/// One way in which a task can move.
pub(super) struct Step {
    pub guard: Code,
    /// The number of the mover that it meets.
    pub partner: Option<Code>,
    pub body: Sequence,
}

/// What makes a transition fire, apart from its own guards.
struct Occasion<'a> {
    guard: Code,
    partner: Option<Code>,
    /// What happens even if a guard has no value.
    first: Sequence,
    /// What happens between the binding of names and the transition's actions.
    meanwhile: Sequence,
    /// Who takes the transition, once the step has begun.
    actor: Mover<'a>,
}

impl Mover<'_> {
    pub fn is_at(self, place: usize) -> Code {
        let places = Type::numbers(0, self.proctype.places.labels.len() as Value);
        Code::read(self.proctype.at.of(self.own), places).is(place as Value)
    }

    pub fn steps(self) -> Vec<Step> {
        let mut steps = Vec::new();
        for (index, transition) in self.task.transitions.iter().enumerate() {
            let is_open = self.is_at(transition.source).and(&self.is_shut_out(transition).not());
            let alone = |guard, first| Occasion { guard, partner: None, first, meanwhile: Vec::new(), actor: self };
            let Some(signal) = transition.taken() else {
                let is_stalled = matches!(transition.trigger, Trigger::Stalled);
                let guard = if is_stalled { Code::flag("quiet").and(&is_open) } else { is_open };
                steps.extend(alone(guard, Vec::new()).steps(index, self.guards(transition, None)));
                continue;
            };
            for head in if self.model.program.buffer > 0 { self.heads(transition) } else { Vec::new() } {
                let first = [vec![simple(head.take(&Code::truth(true)))], self.received(signal)].concat();
                steps.extend(alone(is_open.and(&head.is_there()), first).steps(index, head.guards));
            }
        }
        steps.extend(self.proctype.places.stops.iter().flat_map(|&stop| self.transmissions(stop)));
        steps.retain(|step| !step.guard.is_false());
        steps
    }

    fn transmissions(self, stop: Stop) -> Vec<Step> {
        let (offer, waits) = (self.offer(stop), self.is_at(self.proctype.places.of(stop)));
        let fails = Code::any(offer.messages.iter().map(|(is_defined, _)| is_defined.not()));
        let mut steps = vec![Step { guard: waits.and(&fails), partner: None, body: in_range(&Code::truth(false)) }];
        for (is_defined, arguments) in &offer.messages {
            let (guard, buffer) = (waits.and(is_defined), self.model.program.buffer);
            if buffer == 0 {
                steps.extend(self.meetings(stop, &guard, &offer.receiver, arguments));
                continue;
            }
            let (send, channel) = self.transmit(stop, &offer.receiver, arguments);
            let guard = guard.and(&Code::flag(format!("(len({channel}) < {buffer})")));
            steps.push(Step { guard, partner: None, body: [vec![send], self.sent(stop), self.resume(stop)].concat() });
        }
        steps
    }

    /// The ways to hand a message to a task of the instance `receiver`.
    fn meetings(self, stop: Stop, waits: &Code, receiver: &Code, arguments: &[Code]) -> Vec<Step> {
        let (model, signal, mut steps) = (self.model, stop.transmission(self.task).signal, Vec::new());
        // The sender's actions may change what `receiver` reads.
        let is_fixed = receiver.known().is_some() || receiver == self.own;
        let peer =
            if is_fixed { receiver.clone() } else { Code::read("peer", Type::numbers(receiver.low, receiver.high)) };
        let keep = Vec::from_iter((!is_fixed).then(|| assign("peer", receiver)));
        for task in model.program.agents[model.program.receiver(signal)].tasks.clone() {
            let (taker, actor) = (model.mover(task, receiver), model.mover(task, &peer));
            for (index, transition) in
                taker.task.transitions.iter().enumerate().filter(|it| it.1.taken() == Some(signal))
            {
                let guard = waits.and(&taker.is_at(transition.source)).and(&taker.is_shut_out(transition).not());
                let first = [keep.clone(), self.sent(stop), actor.received(signal)].concat();
                let occasion =
                    Occasion { guard, partner: Some(taker.number()), first, meanwhile: self.resume(stop), actor };
                steps.extend(occasion.steps(index, taker.guards(transition, Some((arguments, self.own)))));
            }
        }
        steps
    }

    fn sent(self, stop: Stop) -> Sequence {
        let signal = stop.transmission(self.task).signal;
        self.announce(if self.is_message(signal) { Verb::Send } else { Verb::Post }, signal)
    }

    fn received(self, signal: usize) -> Sequence {
        if self.is_message(signal) { self.announce(Verb::Receive, signal) } else { Vec::new() }
    }

    fn is_message(self, signal: usize) -> bool {
        matches!(self.model.program.signals[signal].route, Route::Message(..))
    }
}

impl Occasion<'_> {
    /// The step in which the actor's transition number `index` fires, and that in which its guards are a fault.
    fn steps(self, index: usize, guards: Guards) -> Vec<Step> {
        let Self { guard, partner, first, meanwhile, actor } = self;
        let transition = &actor.task.transitions[index];
        let body = [first.clone(), in_range(&Code::truth(false))].concat();
        let mut steps = vec![Step { guard: guard.and(&guards.fails), partner: partner.clone(), body }];
        let binding = match &guards.ways[..] {
            [] => return steps,
            [only] => actor.bind(transition, &only.bound),
            ways => one_of(ways.iter().map(|way| when(&way.may, actor.bind(transition, &way.bound))).collect()),
        };
        let guard = guard.and(&Code::any(guards.ways.into_iter().map(|way| way.may)));
        steps.push(Step { guard, partner, body: [first, binding, meanwhile, actor.fire(index)].concat() });
        steps
    }
}
