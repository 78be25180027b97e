//! Which transitions of a task with `priority` are shut out.

use super::code::Code;
use super::guards::Guards;
use super::model::Mover;
use crate::tasks::program::{Route, Transition, Trigger};

impl Mover<'_> {
    /// Whether a transition of an earlier class is sure to be enabled.
    pub fn is_shut_out(self, transition: &Transition) -> Code {
        let rivals = self.task.transitions[self.task.states[transition.source].transitions.clone()].iter();
        Code::any(
            rivals.filter(|it| self.task.has_priority && it.class() < transition.class()).map(|it| self.is_sure(it)),
        )
    }

    fn is_sure(self, transition: &Transition) -> Code {
        match transition.trigger {
            Trigger::Timeout | Trigger::Stalled => Code::truth(false),
            Trigger::Nothing => surely(self.guards(transition, None)),
            Trigger::Take(signal, _) if self.model.program.buffer == 0 => self.has_sender(transition, signal),
            Trigger::Take(..) => {
                Code::any(self.heads(transition).into_iter().map(|it| it.is_there().and(&surely(it.guards))))
            }
        }
    }

    /// Whether some task waits to hand it a signal that it is sure to take.
    fn has_sender(self, transition: &Transition, signal: usize) -> Code {
        let (model, mut cases) = (self.model, Vec::new());
        let is_event = matches!(model.program.signals[signal].route, Route::Event(_));
        for (task, number) in model.movers().into_iter().filter(|(_, number)| !is_event || number.is_true()) {
            let sender = model.mover(task, if is_event { self.own } else { &number });
            for &stop in sender.proctype.places.stops.iter().filter(|it| it.transmission(sender.task).signal == signal)
            {
                let offer = sender.offer(stop);
                let is_offered = sender.is_at(sender.proctype.places.of(stop)).and(&offer.receiver.equals(self.own));
                let is_taken = offer.messages.iter().map(|(is_defined, arguments)| {
                    is_defined.and(&surely(self.guards(transition, Some((arguments, sender.own)))))
                });
                cases.push(is_offered.and(&Code::any(is_taken)));
            }
        }
        Code::any(cases)
    }
}

fn surely(guards: Guards) -> Code {
    Code::any(guards.ways.into_iter().map(|way| way.must))
}
