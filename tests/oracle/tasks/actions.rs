//! A step in the making: a task's actions up to its next send or post, or into its next state.

use plancheck::model::{Action, Deed, Expression, Transition, Verb};
use plancheck::outcome::FaultKind;
use plancheck::source::{Name, Span};

use super::cast::{Bound, Cast, Doing, Event, Party, State};
use crate::plain::values::Value;

#[derive(Clone)]
pub struct Step {
    /// Its string in a run. For a step of one task alone it is only that task's name.
    pub label: String,
    pub events: Vec<Event>,
    pub movers: Vec<usize>,
    /// The transition that it begins.
    pub fired: Option<Span>,
    /// The message or event that the transition takes.
    pub taken: Option<Name>,
    pub state: State,
    /// The fault that stops it.
    pub flaw: Option<(FaultKind, Span)>,
}

impl Step {
    pub fn new(label: String, movers: &[usize], state: &State) -> Self {
        let (movers, state) = (movers.to_vec(), state.clone());
        Self { label, events: Vec::new(), movers, fired: None, taken: None, state, flaw: None }
    }

    pub fn with(mut self, verb: Verb, name: Name, actor: usize) -> Self {
        self.events.push(Event { verb, name, actor });
        self
    }

    pub fn out_of_range(self, span: Span) -> Self {
        Self { flaw: Some((FaultKind::Range, span)), ..self }
    }
}

/// Goes on with each step that no fault has stopped.
pub fn then(steps: Vec<Step>, mut next: impl FnMut(Step) -> Vec<Step>) -> Vec<Step> {
    steps.into_iter().flat_map(|step| if step.flaw.is_some() { vec![step] } else { next(step) }).collect()
}

impl Cast<'_> {
    pub fn openings(&self) -> Vec<Step> {
        let start = vec![Step::new(String::new(), &[], &self.blank())];
        (0..self.actors.len()).fold(start, |steps, actor| then(steps, |step| self.enter(step, actor, 0)))
    }

    /// Runs the actions from that of `doing` on.
    pub fn proceed(&self, step: Step, actor: usize, doing: Doing) -> Vec<Step> {
        let Transition { actions, target, .. } = &self.place(&step.state, actor).transitions[doing.transition];
        let Some(action) = actions.get(doing.action) else {
            let target = self.actors[actor].task.states.iter().position(|state| state.name.name == target.name);
            return self.enter(step, actor, target.expect("the target is a state"));
        };
        let onward = |step| self.proceed(step, actor, Doing { action: doing.action + 1, ..doing.clone() });
        let halt = |mut step: Step, receivers: Vec<Party>| {
            step.state.doings[actor] = Some(Doing { receivers, ..doing.clone() });
            vec![step]
        };
        match &action.deed {
            Deed::Send { to, .. } => self.using(step, (actor, &doing.bound), (to, action.span), &|step, to| match to {
                Value::Nobody => vec![step.out_of_range(action.span)],
                Value::Set(set) if set.is_empty() => onward(step),
                Value::Set(set) => halt(step, set.into_iter().map(Party::Agent).collect()),
                agent => halt(step, vec![Party::Agent(agent)]),
            }),
            Deed::Post { to, .. } => {
                let own = &self.actors[actor].agent;
                let sibling = self.actors.iter().position(|it| it.agent == *own && it.task.name.name == to.name);
                halt(step, vec![Party::Actor(sibling.expect("the agent has that task"))])
            }
            _ => then(self.act(step, (actor, &doing.bound), action), onward),
        }
    }

    fn enter(&self, mut step: Step, actor: usize, target: usize) -> Vec<Step> {
        (step.state.places[actor], step.state.doings[actor]) = (target, None);
        let place = self.place(&step.state, actor);
        let entered = vec![step.with(Verb::Enter, place.name.name, actor)];
        place.entry.iter().fold(entered, |steps, it| then(steps, |step| self.act(step, (actor, &Vec::new()), it)))
    }

    fn act(&self, step: Step, (actor, bound): (usize, &Bound), Action { deed, span }: &Action) -> Vec<Step> {
        match deed {
            Deed::Assert(condition) => self.using(step, (actor, bound), (condition, *span), &|step, truth| {
                vec![Step { flaw: (truth == Value::Truth(false)).then_some((FaultKind::Assertion, *span)), ..step }]
            }),
            Deed::Set(set) => self.using(step, (actor, bound), (&set.value, *span), &|mut step, value| {
                let slot = self.slot(actor, set.variable.name).expect("only a variable is set");
                if !self.world.fits(self.slots[slot].variable, &value) {
                    return vec![step.out_of_range(*span)];
                }
                step.state.values[slot] = value;
                vec![step]
            }),
            _ => unreachable!("a `do` has no send and no post"),
        }
    }

    /// Goes on with each value of an expression.
    fn using(
        &self,
        step: Step,
        (actor, bound): (usize, &Bound),
        (expression, span): (&Expression, Span),
        next: &dyn Fn(Step, Value) -> Vec<Step>,
    ) -> Vec<Step> {
        let go_on = |value| match value {
            Some(value) => next(step.clone(), value),
            None => vec![step.clone().out_of_range(span)],
        };
        self.values(&step.state, actor, bound, expression).into_iter().flat_map(go_on).collect()
    }
}
