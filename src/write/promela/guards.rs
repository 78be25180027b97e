//! When a transition can fire.
//!
//! Promela cannot choose a value and then test it within one guard. So there is a way for each value that a transition
//! can pick, and for each value of an argument that it tests.

use super::channels::Channel;
use super::code::{Code, bounds};
use super::model::Mover;
use super::terms::has;
use crate::data::{Type, Value};
use crate::tasks::program::{Pick, Sender, Transition, Trigger};

/// The most ways of one transition.
const MOST_WAYS: usize = 4096;

pub(super) struct Guards {
    pub ways: Vec<Way>,
    /// Whether a guard has no value, which is a fault.
    pub fails: Code,
}

pub(super) struct Way {
    /// Whether it can fire, if each `any` falls its way.
    pub may: Code,
    /// Whether it can fire however they fall.
    pub must: Code,
    /// The values of the names that it binds.
    pub bound: Vec<Code>,
}

/// Some of the messages that a transition may find on a channel.
pub(super) struct Head<'a> {
    element: String,
    kind: &'a str,
    /// The other fields, as a receive writes them.
    fields: String,
    pub guards: Guards,
}

impl Head<'_> {
    /// Whether such a message is first in its queue.
    pub fn is_there(&self) -> Code {
        Code::flag(format!("{}?[{}{}]", self.element, self.kind, self.fields))
    }

    /// Takes it, but only if `guard` holds: no message is of kind 0.
    pub fn take(&self, guard: &Code) -> String {
        let Self { element, kind, fields, .. } = self;
        let kind = if guard.is_true() { (*kind).to_owned() } else { format!("eval(({guard} -> {kind} : 0))") };
        format!("{element}?{kind}{fields}")
    }
}

impl<'a> Mover<'a> {
    /// `message` holds the arguments and the sender, if the transition takes one.
    pub fn guards(self, transition: &Transition, message: Option<(&[Code], &Code)>) -> Guards {
        let (model, span, slots) = (self.model, transition.span, self.slots());
        let (mut guard, mut fails, mut bound) = (Code::truth(true), Code::truth(false), Vec::new());
        if let (Trigger::Take(_, sender), Some((arguments, from))) = (&transition.trigger, message) {
            bound.extend_from_slice(arguments);
            match sender {
                Sender::One(wanted) => {
                    let wanted = model.outcome(&wanted.term, &slots, span);
                    (guard, fails) = (wanted.is_defined.and(&wanted.value.equals(from)), wanted.is_defined.not());
                }
                Sender::Any => bound.push(from.clone()),
                Sender::Own => {}
            }
        }
        let mut partial = vec![(guard, bound)];
        for (pick, &(_, of)) in transition.picks.iter().zip(&transition.bound[partial[0].1.len()..]) {
            let values = self.values(of, partial.len(), transition);
            for (guard, bound) in std::mem::take(&mut partial) {
                let (is_defined, offers) = self.offers(pick, &[&slots[..], &bound].concat(), transition);
                fails = fails.or(&guard.and(&is_defined.not()));
                let each = values.iter().map(|value| (guard.and(&is_defined).and(&offers(value)), value));
                let each = each.filter(|(guard, _)| !guard.is_false());
                partial.extend(each.map(|(guard, value)| (guard, [&bound[..], std::slice::from_ref(value)].concat())));
            }
        }
        let mut ways = Vec::new();
        for (guard, bound) in partial {
            let slots = [&slots[..], &bound].concat();
            let outcomes = transition.condition.as_ref().map(|it| model.outcomes(&it.term, &slots, span));
            let holds = || outcomes.iter().flatten().map(|it| it.holds());
            fails = fails.or(&guard.and(&Code::any(outcomes.iter().flatten().map(|it| it.is_defined.not()))));
            let may = if outcomes.is_some() { guard.and(&Code::any(holds())) } else { guard.clone() };
            ways.extend((!may.is_false()).then(|| Way { may, must: guard.and(&Code::all(holds())), bound }));
        }
        Guards { ways, fails }
    }

    /// Whether what is picked from has a value, and whether it holds a given one.
    fn offers(self, pick: &Pick, slots: &[Code], transition: &Transition) -> (Code, impl Fn(&Code) -> Code + use<>) {
        let (first, last) = match pick {
            Pick::Set(set) => (set, None),
            Pick::Range(low, high) => (low, Some(high)),
        };
        let first = self.model.outcome(&first.term, slots, transition.span);
        let last = last.map(|it| self.model.outcome(&it.term, slots, transition.span));
        let is_defined = last.iter().fold(first.is_defined, |both, last| both.and(&last.is_defined));
        (is_defined, move |value: &Code| match &last {
            Some(last) => value.between(&first.value, &last.value),
            None => has(&first.value, value),
        })
    }

    /// All values of a type, each of which multiplies so many `ways`.
    fn values(self, of: Type, ways: usize, transition: &Transition) -> Vec<Code> {
        let [low, high] = bounds(of);
        if high.abs_diff(low) >= (MOST_WAYS / ways.max(1)) as u64 {
            let reason = format!("what this transition picks and tests can have more than {MOST_WAYS} values");
            self.model.refuse(transition.span, reason);
            return Vec::new();
        }
        (low..=high).filter(|&value| of.members == 0 || of.contains(value)).map(Code::number).collect()
    }

    /// The messages on channels that a transition may take.
    pub fn heads(self, transition: &Transition) -> Vec<Head<'a>> {
        let Some(signal) = transition.taken().map(|it| &self.model.program.signals[it]) else { return Vec::new() };
        let Some(kind) = self.model.channels.kinds.get(&signal.name.name) else { return Vec::new() };
        let mut heads = Vec::new();
        for channel in self.model.channels.all.iter().filter(|it| it.route == signal.route) {
            let senders = self.senders(transition, channel, signal.arguments.len());
            let mut messages = Vec::from_iter(senders.into_iter().map(|sender| vec![sender]));
            for (at, &(_, of)) in transition.bound[..signal.arguments.len()].iter().enumerate() {
                let fields = self.fields(transition, (at, of), messages.len());
                let longer = |start: &Vec<_>| {
                    Vec::from_iter(fields.iter().map(|it| [&start[..], std::slice::from_ref(it)].concat()))
                };
                messages = messages.iter().flat_map(longer).collect();
            }
            heads.extend(messages.into_iter().map(|message| {
                let (mut patterns, values): (Vec<_>, Vec<_>) = message.into_iter().unzip();
                let guards = self.guards(transition, Some((&values[1..], &values[0])));
                let fields = channel.fields(patterns.remove(0), patterns, "_");
                Head { element: channel.element(&values[0], self.own), kind, fields, guards }
            }));
        }
        heads
    }

    /// The senders to tell apart, each as a field of a receive and as a value.
    fn senders(self, transition: &Transition, channel: &Channel, arity: usize) -> Vec<(String, Code)> {
        match &transition.trigger {
            Trigger::Take(_, Sender::One(wanted)) if channel.names_sender => {
                vec![matching(self.model.outcome(&wanted.term, &self.slots(), transition.span).value)]
            }
            _ if channel.names_sender => self.fields(transition, (arity, transition.bound[arity].1), 1),
            _ => (1..=channel.sources as Value).map(Code::number).map(matching).collect(),
        }
    }

    /// The same for the field that binds the transition's name number `at`.
    fn fields(self, transition: &Transition, (at, of): (usize, Type), ways: usize) -> Vec<(String, Code)> {
        if transition.guards().any(|it| it.term.reads().contains(&(self.task.first_bound + at))) {
            return self.values(of, ways, transition).into_iter().map(matching).collect();
        }
        let place = self.bound(transition.bound[at].0);
        let pattern = if self.is_needed(transition, at, None) { place.clone() } else { "_".to_owned() };
        vec![(pattern, Code::read(place, of))]
    }
}

/// A field of a receive that takes only this value.
fn matching(value: Code) -> (String, Code) {
    (if value.known().is_some_and(|it| it >= 0) { value.to_string() } else { format!("eval({value})") }, value)
}
