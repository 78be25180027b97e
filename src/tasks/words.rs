//! Tasks, messages, states and steps in the design's own names.

use indexmap::IndexSet;

use super::Tasks;
use super::compiled::Compiled;
use super::layout::Position;
use super::program::{Route, Sender, Transition, Trigger};
use super::queues::{Message, Party};
use super::runner::Runner;
use super::steps::{Finder, Part, Step};
use crate::data::Choices;
use crate::outcome::{Change, Event, RunStep, StepKind};

impl Tasks<'_> {
    pub(super) fn mover_name(&self, mover: usize) -> String {
        let instance = self.layout.movers[mover].instance;
        match self.layout.instances[instance].movers.len() {
            1 => self.instance_name(instance),
            _ => format!("{}.{}", self.instance_name(instance), self.program.spelling(self.task_of(mover).name)),
        }
    }

    pub(super) fn party_name(&self, party: Party) -> String {
        match party {
            Party::Instance(instance) => self.instance_name(instance),
            Party::Mover(mover) => self.mover_name(mover),
        }
    }

    /// With its arguments.
    pub(super) fn message_name(&self, message: &Message) -> String {
        let signal = &self.program.signals[message.signal];
        let arguments =
            signal.arguments.iter().zip(&message.arguments).map(|(&of, &it)| self.program.vocabulary.show(of, it));
        match (self.program.spelling(signal.name), Vec::from_iter(arguments)) {
            (name, arguments) if arguments.is_empty() => name.to_owned(),
            (name, arguments) => format!("{name}({})", arguments.join(", ")),
        }
    }

    /// What a mover waits to do.
    pub(super) fn awaited(&self, mover: usize, state: &[u64]) -> String {
        let (task, runner) = (self.task_of(mover), Runner::new(self, mover, None));
        let Position::Resting(at) = self.layout.position(mover, state) else {
            let message = runner.options(state).into_iter().find_map(|effect| effect.message);
            return message.map_or("a send".to_owned(), |message| {
                let verb = if let Party::Mover(_) = message.to { "post" } else { "send" };
                format!("{verb} {} to {}", self.message_name(&message), self.party_name(message.to))
            });
        };
        let (slots, transitions) = (runner.slots(state), &task.transitions[task.states[at].transitions.clone()]);
        let triggers = IndexSet::<_>::from_iter(transitions.iter().map(|it| self.trigger(it, &slots)));
        if triggers.is_empty() { "no transition".to_owned() } else { Vec::from_iter(triggers).join(" or ") }
    }

    pub(super) fn values(&self, state: &[u64]) -> Vec<Change> {
        let positions = (0..self.layout.movers.len()).map(|mover| {
            let (task, position) = (self.task_of(mover), self.layout.position(mover, state));
            let name = self.program.spelling(task.states[position.state(task)].name);
            let value = match position {
                Position::Resting(_) => name.to_owned(),
                Position::Transmitting { .. } => format!("{name}, about to {}", self.awaited(mover, state)),
            };
            Change { name: self.mover_name(mover), value }
        });
        let queues =
            self.layout.queues.all.iter().enumerate().filter(|(_, queue)| !queue.is_empty(state)).map(|(at, queue)| {
                let messages = Vec::from_iter(self.layout.queues.messages(at, state).map(|it| self.message_name(&it)));
                let name = format!("{} -> {}", self.party_name(queue.from), self.party_name(queue.to));
                Change { name, value: format!("[{}]", messages.join(", ")) }
            });
        positions.chain(self.variables(None, state)).chain(queues).collect()
    }

    pub(super) fn tell_openings(&self, positions: &[usize]) -> Vec<RunStep> {
        let event = Event { name: "start".to_owned(), from: None, to: None, span: self.program.system.name.span };
        let (openings, initial) = (Compiled::plain(self).openings().unwrap_or_default(), self.initial());
        let tell = |&position: &usize| {
            let changes = openings.get(position).map(|opening| self.variables(Some(&initial), &opening.state));
            RunStep { changes: changes.unwrap_or_default(), ..RunStep::new(event.clone(), StepKind::Opening) }
        };
        positions.iter().map(tell).collect()
    }

    pub(super) fn tell_steps(&self, state: &[u64], positions: &[usize]) -> Vec<RunStep> {
        let machine = Compiled::plain(self);
        let mut finder = Finder::new(&machine);
        finder.find(state);
        positions.iter().map(|&position| self.tell_step(&finder, &finder.steps[position], state)).collect()
    }

    fn tell_step(&self, finder: &Finder, step: &Step, state: &[u64]) -> RunStep {
        let (mut told, mut after) = (self.headline(finder, step, state), state.to_vec());
        for part in finder.parts_that_run(step) {
            finder.tables.apply(part.act, &mut after);
            let (task, detail) = (self.task_of(part.mover as usize), &finder.tables.details[part.act as usize]);
            let value =
                self.program.spelling(task.states[task.transitions[detail.transition as usize].target].name).to_owned();
            told.entered.extend(detail.entry.map(|_| Change { name: self.mover_name(part.mover as usize), value }));
        }
        RunStep { changes: self.variables(Some(state), &after), ..told }
    }

    fn headline(&self, finder: &Finder, step: &Step, state: &[u64]) -> RunStep {
        let Step { maker, taker, .. } = *step;
        let name_of = |part: Part, party| {
            if part.is_there() { self.mover_name(part.mover as usize) } else { self.party_name(party) }
        };
        let first = if maker.is_there() { maker } else { taker };
        let (task, detail) = (self.task_of(first.mover as usize), &finder.tables.details[first.act as usize]);
        let transition = &task.transitions[detail.transition as usize];
        let span = match self.layout.position(first.mover as usize, state) {
            Position::Transmitting { action, .. } => transition.actions[action].span,
            Position::Resting(_) => transition.span,
        };
        if let Some(parcel) = finder.tables.parcels.get(step.parcel as usize) {
            let (from, to) = (Some(name_of(maker, parcel.message.from)), Some(name_of(taker, parcel.message.to)));
            let kind = match (maker.is_there(), taker.is_there()) {
                (true, true) => StepKind::Exchange,
                (true, false) => StepKind::Enqueue,
                (false, _) => StepKind::Dequeue,
            };
            return RunStep::new(Event { name: self.message_name(&parcel.message), from, to, span }, kind);
        }
        let [source, target] =
            [transition.source, transition.target].map(|it| self.program.spelling(task.states[it].name));
        let mut name = match transition.trigger {
            Trigger::Timeout if detail.fires => format!("timeout in {source}"),
            Trigger::Stalled if detail.fires => format!("stalled in {source}"),
            _ => format!("{source} to {target}"),
        };
        let picked = &finder.tables.picked[detail.picked.start as usize..detail.picked.end as usize];
        for (&(bound, of), &value) in transition.bound[transition.bound.len() - picked.len()..].iter().zip(picked) {
            name += &format!(", {} = {}", self.program.spelling(bound), self.program.vocabulary.show(of, value));
        }
        RunStep::new(Event { name, from: Some(self.mover_name(first.mover as usize)), to: None, span }, StepKind::Local)
    }

    fn instance_name(&self, instance: usize) -> String {
        let (instance, words) = (&self.layout.instances[instance], &self.program.vocabulary);
        words.show(words.agents[instance.agent].instances(), instance.number)
    }

    fn trigger(&self, transition: &Transition, slots: &[i64]) -> String {
        let (words, signals) = (&self.program.vocabulary, &self.program.signals);
        let (signal, sender) = match &transition.trigger {
            Trigger::Take(signal, sender) => (&signals[*signal], sender),
            Trigger::Timeout => return "timeout".to_owned(),
            Trigger::Stalled => return "stalled".to_owned(),
            Trigger::Nothing if transition.guards().next().is_some() => return "a condition".to_owned(),
            Trigger::Nothing => return "its next step".to_owned(),
        };
        let name = self.program.spelling(signal.name);
        let condition = if transition.condition.is_some() { " if its condition holds" } else { "" };
        match (signal.route, sender) {
            (Route::Event(_), _) => format!("on {name}{condition}"),
            (_, Sender::One(one)) if let Ok(sender) = one.term.evaluate(slots, &mut Choices::default()) => {
                format!("receive {name} from {}{condition}", words.show(one.of, sender))
            }
            (Route::Message(from, _), _) => {
                format!("receive {name} from any {}{condition}", self.program.spelling(words.agents[from].name))
            }
        }
    }

    /// The variables of `state`, or those that differ from `before`.
    fn variables(&self, before: Option<&[u64]>, state: &[u64]) -> Vec<Change> {
        let changed =
            self.variable_fields().filter(|(_, _, field)| before.is_none_or(|it| field.get(it) != field.get(state)));
        let changes = changed.map(|(owner, variable, field)| Change {
            name: format!("{}.{}", self.party_name(owner), self.program.spelling(variable.name)),
            value: self.program.vocabulary.show(variable.of, field.get(state)),
        });
        changes.collect()
    }
}
