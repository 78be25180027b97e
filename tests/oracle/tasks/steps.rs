//! All steps of a state.

use plancheck::model::{Action, Deed, Expression, Verb};
use plancheck::source::Name;

use super::actions::{Step, then};
use super::cast::{Cast, Doing, Packet, Party, State};
use super::guards::{Beginning, Offer};
use crate::plain::values::Value;

impl Cast<'_> {
    pub fn steps(&self, state: &State) -> Vec<Step> {
        let (mut steps, mut offers) = (Vec::new(), Vec::new());
        for ((from, to), queue) in &state.queues {
            offers.push(Offer { from: from.clone(), to: to.clone(), packet: queue[0].clone(), sender: None });
        }
        for (actor, doing) in state.doings.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
            self.transmit(state, actor, doing, &mut steps, &mut offers);
        }
        for stalls in [false, true] {
            if stalls && !steps.is_empty() {
                break;
            }
            for actor in (0..self.actors.len()).filter(|&actor| state.doings[actor].is_none()) {
                let beginnings = self.beginnings(state, actor, &offers, stalls);
                steps.extend(beginnings.into_iter().flat_map(|beginning| self.begin(state, actor, beginning)));
            }
        }
        steps
    }

    /// Puts an actor's message or event into its queue, or else offers it.
    fn transmit(&self, state: &State, actor: usize, doing: &Doing, steps: &mut Vec<Step>, offers: &mut Vec<Offer>) {
        let (action, to) = (self.pending(state, actor), doing.receivers[0].clone());
        let (verb, name, arguments) = transmission(action);
        let from =
            if verb == Verb::Send { Party::Agent(self.actors[actor].agent.clone()) } else { Party::Actor(actor) };
        let channel = (from.clone(), to.clone());
        let is_full = state.queues.get(&channel).is_some_and(|queue| queue.len() == self.buffer);
        let lists = arguments.iter().fold(vec![Some(Vec::new())], |lists: Vec<Option<Vec<Value>>>, argument| {
            let values = self.values(state, actor, &doing.bound, argument);
            let longer = |list: Option<Vec<Value>>| {
                values.iter().map(move |it| Some([list.clone()?, vec![it.clone()?]].concat()))
            };
            lists.into_iter().flat_map(longer).collect()
        });
        for list in lists {
            let label = |packet| format!("{} -> {}: {}", self.actors[actor].name, self.party(&to), self.packet(packet));
            match list.map(|list| (name, list)) {
                None => {
                    steps.push(Step::new(self.actors[actor].name.clone(), &[actor], state).out_of_range(action.span))
                }
                Some(packet) if self.buffer == 0 => {
                    offers.push(Offer { from: from.clone(), to: to.clone(), packet, sender: Some(actor) });
                }
                Some(_) if is_full => {}
                Some(packet) => {
                    let mut step = Step::new(label(&packet), &[actor], state).with(verb, name, actor);
                    step.state.queues.entry(channel.clone()).or_default().push(packet);
                    steps.extend(self.after_sending(step, actor));
                }
            }
        }
    }

    fn begin(&self, state: &State, actor: usize, Beginning { transition, offer, bound, .. }: Beginning) -> Vec<Step> {
        let (name, span) = (&self.actors[actor].name, self.place(state, actor).transitions[transition].span);
        let mut step = match offer {
            None => Step::new(name.clone(), &[actor], state),
            Some(Offer { packet, sender: Some(sender), .. }) => {
                let label = format!("{} -> {name}: {}", self.actors[*sender].name, self.packet(packet));
                let verb = transmission(self.pending(state, *sender)).0;
                Step::new(label, &[*sender, actor], state).with(verb, packet.0, *sender)
            }
            Some(Offer { from, to, packet, sender: None }) => {
                let mut step =
                    Step::new(format!("{name} <- {}: {}", self.party(from), self.packet(packet)), &[actor], state);
                step.state.queues.get_mut(&(from.clone(), to.clone())).unwrap().remove(0);
                step.state.queues.retain(|_, queue| !queue.is_empty());
                step
            }
        };
        if let Some(Offer { to: Party::Agent(_), packet, .. }) = offer {
            step = step.with(Verb::Receive, packet.0, actor);
        }
        let Some(bound) = bound else { return vec![step.out_of_range(span)] };
        step.fired = Some(span);
        step.taken = offer.map(|offer| offer.packet.0);
        let sent = match offer.and_then(|offer| offer.sender) {
            Some(sender) => self.after_sending(step, sender),
            None => vec![step],
        };
        let doing = Doing { transition, action: 0, bound, receivers: Vec::new() };
        then(sent, |step| self.proceed(step, actor, doing.clone()))
    }

    fn after_sending(&self, mut step: Step, actor: usize) -> Vec<Step> {
        let doing = step.state.doings[actor].as_mut().unwrap();
        doing.receivers.remove(0);
        if !doing.receivers.is_empty() {
            return vec![step];
        }
        let next = Doing { action: doing.action + 1, ..doing.clone() };
        self.proceed(step, actor, next)
    }

    /// The send or post of an actor that is in the middle of a transition.
    fn pending(&self, state: &State, actor: usize) -> &Action {
        let doing = state.doings[actor].as_ref().unwrap();
        &self.place(state, actor).transitions[doing.transition].actions[doing.action]
    }

    fn packet(&self, (name, arguments): &Packet) -> String {
        let arguments = Vec::from_iter(arguments.iter().map(|value| self.world.show(value))).join(", ");
        let name = &self.world.design.names[*name];
        if arguments.is_empty() { name.to_owned() } else { format!("{name}({arguments})") }
    }
}

fn transmission(action: &Action) -> (Verb, Name, &[Expression]) {
    match &action.deed {
        Deed::Send { message, arguments, .. } => (Verb::Send, message.name, arguments),
        Deed::Post { event, arguments, .. } => (Verb::Post, event.name, arguments),
        _ => unreachable!("a task halts only at a send or a post"),
    }
}
