//! A purpose, compiled: where each event leads from each of its states.

use ahash::AHashMap;

use super::roster::{Event, Roster, Signals};
use crate::model::purpose::{Cue, Demand, Destination, End, Purpose, PurposeState, PurposeTransition};
use crate::model::{Expression, Form, Ident, Indexed, Operator, declared_twice, unknown};
use crate::source::{Diagnostic, Name, Span};

/// Where a purpose stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// The position of a state.
    In(u32),
    At(End),
}

enum Condition {
    Truth(bool),
    Fact(u32),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

struct Transition {
    condition: Condition,
    /// `skip` has none.
    target: Option<Place>,
    span: Span,
}

#[derive(Default)]
struct State {
    transitions: Vec<Transition>,
    /// The positions of those on each cue. `any` and `other` have no event.
    on_event: AHashMap<Event, Vec<usize>>,
    on_any: Vec<usize>,
    on_other: Vec<usize>,
}

pub(super) struct Guide<'d> {
    pub purpose: &'d Purpose,
    states: Vec<State>,
}

struct Compiler<'a> {
    roster: &'a Roster<'a>,
    facts: &'a mut Signals,
    positions: AHashMap<Name, u32>,
    errors: Vec<Diagnostic>,
}

impl<'d> Guide<'d> {
    /// It adds the facts that it asks for to `facts`.
    pub fn new(purpose: &'d Purpose, roster: &Roster, facts: &mut Signals) -> Result<Self, Vec<Diagnostic>> {
        let names = purpose.states.iter().map(|state| state.name);
        let errors = declared_twice("state", names.clone(), roster.names).collect();
        let mut compiler = Compiler { roster, facts, positions: names.map(|it| it.name).zip(0..).collect(), errors };
        let states = purpose.states.iter().map(|state| compiler.state(state)).collect();
        if compiler.errors.is_empty() { Ok(Self { purpose, states }) } else { Err(compiler.errors) }
    }

    /// Where `event` leads from `state`, each place with the first transition to it. With none it is not simulated.
    pub fn targets(&self, state: u32, event: Event, has_fact: &dyn Fn(u32) -> bool) -> Vec<(Place, Span)> {
        let state = &self.states[state as usize];
        let holds = |&at: &usize| state.transitions[at].condition.holds(has_fact);
        let mut taken = Vec::from_iter(state.on_event.get(&event).into_iter().flatten().copied().filter(holds));
        let others = if taken.is_empty() { &state.on_other[..] } else { &[] };
        taken.extend(others.iter().chain(&state.on_any).copied().filter(holds));
        let mut targets = Vec::<(Place, Span)>::new();
        for Transition { target, span, .. } in taken.into_iter().map(|at| &state.transitions[at]) {
            targets.extend(target.filter(|&new| targets.iter().all(|&(known, _)| known != new)).map(|it| (it, *span)));
        }
        // A strong run has no event that could as well have led to the opposite end.
        let (relation, opposite) = (self.purpose.relation, Place::At(self.purpose.relation.end.opposite()));
        if relation.demand == Demand::Strongly && targets.iter().any(|&(target, _)| target == opposite) {
            targets.retain(|&(target, _)| target == opposite);
        }
        targets
    }

    /// Whether any transition leads there.
    pub fn can_end_in(&self, end: End) -> bool {
        self.states.iter().flat_map(|state| &state.transitions).any(|it| it.target == Some(Place::At(end)))
    }

    pub fn state_name(&self, state: u32) -> Ident {
        self.purpose.states[state as usize].name
    }
}

impl Condition {
    fn holds(&self, has_fact: &dyn Fn(u32) -> bool) -> bool {
        match self {
            Self::Truth(truth) => *truth,
            Self::Fact(fact) => has_fact(*fact),
            Self::Not(inner) => !inner.holds(has_fact),
            Self::All(parts) => parts.iter().all(|part| part.holds(has_fact)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(has_fact)),
        }
    }
}

impl Compiler<'_> {
    fn state(&mut self, written: &PurposeState) -> State {
        let mut state = State::default();
        for transition in &written.transitions {
            if let Err(error) = self.add(transition, &mut state) {
                self.errors.push(error);
            }
        }
        state
    }

    fn add(&mut self, written: &PurposeTransition, state: &mut State) -> Result<(), Diagnostic> {
        for &cue in &written.cues {
            let list = match cue {
                Cue::Any => &mut state.on_any,
                Cue::Other => &mut state.on_other,
                Cue::Commit => state.on_event.entry(Event::Commit).or_default(),
                Cue::Signal(shift, signal) => state.on_event.entry(self.roster.event(shift, signal)?).or_default(),
            };
            list.push(state.transitions.len());
        }
        let condition = written.condition.as_ref().map_or(Ok(Condition::Truth(true)), |it| self.condition(it))?;
        let target = match written.target {
            Destination::State(name) => Some(Place::In(self.position(name)?)),
            Destination::End(end) => Some(Place::At(end)),
            Destination::Skip => None,
        };
        state.transitions.push(Transition { condition, target, span: written.label });
        Ok(())
    }

    fn position(&self, state: Ident) -> Result<u32, Diagnostic> {
        self.positions.get(&state.name).copied().ok_or_else(|| {
            let error = unknown("state", state, self.positions.keys().copied(), self.roster.names);
            let help = "a transition leads to a state, or to `success`, `failure` or `skip`".to_owned();
            Diagnostic { help: error.help.or(Some(help)), ..error }
        })
    }

    fn condition(&mut self, written: &Expression) -> Result<Condition, Diagnostic> {
        Ok(match &written.form {
            Form::Truth(truth) => Condition::Truth(*truth),
            Form::Not(inner) => Condition::Not(self.condition(inner)?.into()),
            Form::Binary(operator @ (Operator::And | Operator::Or), operands) => {
                let parts = operands.iter().map(|operand| self.condition(operand)).collect::<Result<_, _>>()?;
                if *operator == Operator::And { Condition::All(parts) } else { Condition::Any(parts) }
            }
            Form::Path(path)
                if let [Indexed { name: member, index: None }, Indexed { name, index: None }] = path[..] =>
            {
                Condition::Fact(self.facts.add(self.roster.member(member)?, name))
            }
            _ => {
                let help = "a condition joins facts such as `Dog.Hungry` with `not`, `and` and `or`".to_owned();
                return Err(Diagnostic::new("this is no fact of a member").at(written.span, "").help(help));
            }
        })
    }
}
