//! What a step does: the actions from one place of a task to the next.

use super::code::Code;
use super::model::Mover;
use super::places::{Stop, turns};
use super::statement::{Sequence, Statement, assign, branch, one_of, simple, when};
use super::terms::{MOST_OUTCOMES, Outcome, fits, least, without_least};
use crate::data::Typed;
use crate::model::Verb;
use crate::tasks::program::{Action, Deed, Receivers, Transition};

/// What a task that waits to transmit has to give.
pub(super) struct Offer {
    pub receiver: Code,
    /// The arguments, for each way in which `any` falls, with whether they have values.
    pub messages: Vec<(Code, Vec<Code>)>,
}

/// A `range` fault, unless `condition` holds.
pub(super) fn in_range(condition: &Code) -> Sequence {
    require(condition, "in_range")
}

fn require(condition: &Code, fault: &str) -> Sequence {
    Vec::from_iter((!condition.is_true()).then(|| simple(format_args!("require({condition}, {fault})"))))
}

impl Mover<'_> {
    /// Keeps those of the values of a transition's names that its actions need.
    pub fn bind(self, transition: &Transition, values: &[Code]) -> Sequence {
        let names = transition.bound.iter().zip(values).enumerate().filter(|it| self.is_needed(transition, it.0, None));
        let pairs = names.map(|(_, (&(name, _), value))| (self.bound(name), value.to_string()));
        pairs.filter(|(place, value)| place != value).map(|(place, value)| assign(place, value)).collect()
    }

    /// Whether the transition will read its name number `at`, once it has `reached` an action and fixed its receivers.
    pub fn is_needed(self, transition: &Transition, at: usize, reached: Option<usize>) -> bool {
        let current = reached.and_then(|action| transition.actions.get(action)?.transmission());
        let later = transition.actions.iter().skip(reached.map_or(0, |action| action + 1));
        let mut terms = current.into_iter().flat_map(|it| &it.arguments).chain(later.flat_map(Action::terms));
        terms.any(|it| it.term.reads().contains(&(self.task.first_bound + at)))
    }

    /// Clears the names that are no longer needed, which would only tell equal states apart.
    fn forget(self, transition: &Transition, since: Option<usize>, reached: usize) -> Sequence {
        let is_over =
            |&at: &usize| self.is_needed(transition, at, since) && !self.is_needed(transition, at, Some(reached));
        (0..transition.bound.len()).filter(is_over).map(|at| assign(self.bound(transition.bound[at].0), 0)).collect()
    }

    /// Runs a transition from its action number `from` up to the next place. It has waited at the action `since`.
    fn run(self, index: usize, since: Option<usize>, from: usize) -> Sequence {
        let transition = &self.task.transitions[index];
        let (slots, mut steps) = (self.slots_in(transition), Sequence::new());
        for (at, action) in transition.actions.iter().enumerate().skip(from) {
            let Some(transmission) = action.transmission() else {
                steps.extend(self.act(action, &slots));
                continue;
            };
            let wait = |turn| {
                let stop = self.proctype.places.of(Stop { transition: index, action: at, turn });
                [self.forget(transition, since, at), vec![self.arrive(stop)]].concat()
            };
            let Some(to) = transmission.to.term() else { return [steps, wait(1)].concat() };
            let Outcome { value, is_defined } = self.model.outcome(&to.term, &slots, action.span);
            let rest = if let Receivers::Set(_) = transmission.to {
                let wait = [vec![assign(self.proctype.receivers.of(self.own), &value)], wait(1)].concat();
                [in_range(&is_defined), branch(&value.is_not(0), wait, self.run(index, since, at + 1))]
            } else {
                let receivers = (1..=turns(self.model.program, transmission)).filter(|&it| !value.is(it).is_false());
                let cases = Vec::from_iter(receivers.map(|receiver| when(&value.is(receiver), wait(receiver))));
                [in_range(&is_defined.and(&value.is_not(0))), if cases.is_empty() { wait(1) } else { one_of(cases) }]
            };
            return [steps, rest.concat()].concat();
        }
        [steps, self.forget(transition, since, transition.actions.len()), self.enter(transition.target)].concat()
    }

    /// Runs a transition whose names are bound.
    pub fn fire(self, transition: usize) -> Sequence {
        self.run(transition, None, 0)
    }

    /// Goes on once a message has gone.
    pub fn resume(self, stop: Stop) -> Sequence {
        let (transmission, place) = (stop.transmission(self.task), self.proctype.places.of(stop));
        let rest = || self.run(stop.transition, Some(stop.action), stop.action + 1);
        match &transmission.to {
            Receivers::All if stop.turn < turns(self.model.program, transmission) => vec![self.arrive(place + 1)],
            Receivers::Set(set) => {
                let cell = self.proctype.receivers.of(self.own);
                let left = Code::read(&cell, set.of);
                [vec![assign(cell, without_least(&left))], branch(&left.is_not(0), vec![self.arrive(place)], rest())]
                    .concat()
            }
            _ => rest(),
        }
    }

    pub fn offer(self, stop: Stop) -> Offer {
        let (transition, transmission) = (&self.task.transitions[stop.transition], stop.transmission(self.task));
        let (slots, span) = (self.slots_in(transition), transition.actions[stop.action].span);
        let receiver = match &transmission.to {
            Receivers::Own => self.own.clone(),
            Receivers::All | Receivers::One(_) => Code::number(stop.turn),
            Receivers::Set(set) => least(&Code::read(self.proctype.receivers.of(self.own), set.of)),
        };
        let mut messages = vec![(Code::truth(true), Vec::new())];
        for argument in &transmission.arguments {
            let outcomes = self.model.outcomes(&argument.term, &slots, span);
            if messages.len() * outcomes.len() > MOST_OUTCOMES {
                self.model.refuse(span, format!("this can carry more than {MOST_OUTCOMES} different messages at once"));
                messages.truncate(1);
            }
            let longer = |(is_defined, start): &(Code, Vec<Code>)| {
                let each = outcomes
                    .iter()
                    .map(|it| (is_defined.and(&it.is_defined), [&start[..], std::slice::from_ref(&it.value)].concat()));
                Vec::from_iter(each)
            };
            messages = messages.iter().flat_map(longer).collect();
        }
        let count = self.model.count(self.model.program.receiver(transmission.signal));
        Offer { receiver: receiver.narrowed(1, count), messages }
    }

    /// The statement that puts a message on its channel, with that channel.
    pub fn transmit(self, stop: Stop, receiver: &Code, arguments: &[Code]) -> (Statement, String) {
        let (channels, signal) =
            (&self.model.channels, &self.model.program.signals[stop.transmission(self.task).signal]);
        let channel = channels.from(signal.route, self.index);
        let fields = channel.fields(self.own.to_string(), arguments.iter().map(Code::to_string).collect(), "0");
        let element = channel.element(self.own, receiver);
        (simple(format_args!("{element}!{}{fields}", channels.kinds[&signal.name.name])), element)
    }

    pub fn enter(self, state: usize) -> Sequence {
        let slots = self.slots();
        let entry = self.task.states[state].entry.iter().flat_map(|action| self.act(action, &slots));
        self.announce(Verb::Enter, state).into_iter().chain(entry).chain([self.arrive(state)]).collect()
    }

    pub fn arrive(self, place: usize) -> Statement {
        if self.model.is_stepwise {
            return assign(self.proctype.at.of(self.own), place);
        }
        Statement::Goto(self.proctype.places.labels[place].clone())
    }

    /// A `set` or an `assert`.
    fn act(self, action: &Action, slots: &[Code]) -> Sequence {
        let outcomes = |typed: &Typed| self.model.outcomes(&typed.term, slots, action.span).into_iter();
        one_of(match &action.deed {
            Deed::Set(slot, typed) => {
                let (place, of) =
                    (self.proctype.variables[slot - 1].of(self.own), self.model.program.variable(self.task, *slot).of);
                let set = |Outcome { value, is_defined }| {
                    let is_fine = if typed.fits(of) { Code::truth(true) } else { is_defined.and(&fits(&value, of)) };
                    // SPIN refuses a constant that its variable cannot hold, even where no run gets to it.
                    [in_range(&is_fine), Vec::from_iter((!is_fine.is_false()).then(|| assign(&place, value)))].concat()
                };
                outcomes(typed).map(set).collect()
            }
            Deed::Assert(typed) => {
                outcomes(typed).map(|it| [in_range(&it.is_defined), require(&it.value, "asserted")].concat()).collect()
            }
            Deed::Transmit(_) => unreachable!("a transmission is a step of its own"),
        })
    }
}
