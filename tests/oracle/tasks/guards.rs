//! Which transitions a task at rest can begin.

use plancheck::model::{Deed, Ident, Pick, Sender, Transition, Trigger};

use super::cast::{Bound, Cast, Packet, Party, State};
use crate::plain::values::Value;

/// A message or an event that is there to be taken: at the head of a queue, or in the hands of its sender.
pub struct Offer {
    pub from: Party,
    pub to: Party,
    pub packet: Packet,
    /// The actor that is sending it, unless it is in a queue.
    pub sender: Option<usize>,
}

/// One way to begin a transition.
pub struct Beginning<'o> {
    pub transition: usize,
    pub offer: Option<&'o Offer>,
    /// Nothing, if the trigger, a pick or the condition has no value.
    pub bound: Option<Bound>,
    /// Whether it owes nothing to `any`, to time or to a stall.
    is_sure: bool,
}

impl Cast<'_> {
    /// Those of the `stalled` transitions, or else those of the others.
    pub fn beginnings<'o>(&self, state: &State, actor: usize, offers: &'o [Offer], stalls: bool) -> Vec<Beginning<'o>> {
        let (transitions, mut all) = (&self.place(state, actor).transitions, Vec::new());
        for (at, Transition { trigger, picks, condition, .. }) in transitions.iter().enumerate() {
            let triggered = match trigger {
                _ if stalls != matches!(trigger, Some(Trigger::Stalled)) => continue,
                None | Some(Trigger::Timeout | Trigger::Stalled) => vec![(None, Some(Vec::new()))],
                Some(trigger) => Vec::from_iter(offers.iter().flat_map(|offer| {
                    self.takings(state, actor, trigger, offer).into_iter().map(move |bound| (Some(offer), bound))
                })),
            };
            for (offer, bound) in triggered {
                for bound in self.picked(state, actor, picks, bound) {
                    let truths = match (&bound, condition) {
                        (None, _) => vec![None],
                        (_, None) => vec![Some(Value::Truth(true))],
                        (Some(bound), Some(condition)) => self.values(state, actor, bound, condition),
                    };
                    let is_sure = truths.iter().all(|truth| *truth == Some(Value::Truth(true)))
                        && !matches!(trigger, Some(Trigger::Timeout | Trigger::Stalled));
                    let begin = |truth: Option<Value>| Beginning {
                        transition: at,
                        offer,
                        bound: truth.and(bound.clone()),
                        is_sure,
                    };
                    all.extend(truths.into_iter().filter(|truth| *truth != Some(Value::Truth(false))).map(begin));
                }
            }
        }
        let class = |beginning: &Beginning| class(&transitions[beginning.transition]);
        if let Some(first) = all.iter().filter(|it| it.is_sure && self.actors[actor].task.has_priority).map(class).min()
        {
            all.retain(|beginning| class(beginning) <= first);
        }
        all
    }

    /// The names that a trigger binds, in each way that it can take an offer.
    fn takings(&self, state: &State, actor: usize, trigger: &Trigger, offer: &Offer) -> Vec<Option<Bound>> {
        let Offer { from, to, packet: (name, arguments), .. } = offer;
        let bind = |names: &[Ident]| Bound::from_iter(names.iter().map(|it| it.name).zip(arguments.clone()));
        match (trigger, from) {
            (Trigger::On { event, parameters }, _) if event.name == *name && *to == Party::Actor(actor) => {
                vec![Some(bind(parameters))]
            }
            (Trigger::Receive { message, parameters, sender }, Party::Agent(from))
                if message.name == *name && *to == Party::Agent(self.actors[actor].agent.clone()) =>
            {
                match sender {
                    Sender::Any { name, agent } if self.world.instances(agent.name).contains(from) => {
                        vec![Some([bind(parameters), vec![(name.name, from.clone())]].concat())]
                    }
                    Sender::Any { .. } => Vec::new(),
                    Sender::One(sender) => {
                        let senders = self.values(state, actor, &Vec::new(), sender).into_iter();
                        let fitting = senders.filter(|sender| sender.as_ref().is_none_or(|it| it == from));
                        fitting.map(|sender| sender.map(|_| bind(parameters))).collect()
                    }
                }
            }
            _ => Vec::new(),
        }
    }

    fn picked(&self, state: &State, actor: usize, picks: &[Pick], bound: Option<Bound>) -> Vec<Option<Bound>> {
        let (Some((Pick { name, from, to }, later)), Some(bound)) = (picks.split_first(), &bound) else {
            return vec![bound];
        };
        let value = |expression| self.values(state, actor, bound, expression).remove(0);
        let members = value(from).and_then(|from| match to {
            Some(to) => Some(Vec::from_iter((from.number()..=value(to)?.number()).map(Value::Number))),
            None => Some(from.members().iter().cloned().collect()),
        });
        let Some(members) = members else { return vec![None] };
        let with = |member| self.picked(state, actor, later, Some([bound.clone(), vec![(name.name, member)]].concat()));
        members.into_iter().flat_map(with).collect()
    }
}

/// The least comes first in a task with `priority`.
fn class(Transition { trigger, picks, condition, actions, .. }: &Transition) -> u8 {
    let transmission = actions.iter().map(|it| &it.deed).find(|it| matches!(it, Deed::Send { .. } | Deed::Post { .. }));
    match (trigger, transmission, condition) {
        (Some(Trigger::On { .. }), ..) => 0,
        (_, Some(Deed::Post { .. }), _) => 1,
        (Some(Trigger::Receive { .. }), ..) => 2,
        (_, Some(_), _) => 3,
        (None, None, None) if picks.is_empty() => 5,
        _ => 4,
    }
}
