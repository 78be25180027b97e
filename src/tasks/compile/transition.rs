//! Checks one transition.

use super::Draft;
use super::signals::Signals;
use crate::data::{Family, Scope, Slots, Sort, Type, Typed};
use crate::model::{self, Expression, Form, Ident, Indexed, unknown};
use crate::source::{Diagnostic, Name};
use crate::tasks::program::{Action, Deed, Pick, Program, Receivers, Route, Sender, Transition, Transmission, Trigger};

/// The task that a transition is in.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub program: &'a Program<'a>,
    pub task: usize,
    pub draft: &'a Draft<'a>,
}

/// A task's variables, and the names that a transition has bound so far.
struct Bound<'a> {
    variables: &'a Slots,
    first_slot: usize,
    names: Vec<(Ident, Type)>,
}

impl Scope for Bound<'_> {
    fn variable(&self, path: &[Indexed]) -> Option<Result<(usize, Type), Diagnostic>> {
        let [Indexed { name, index: None }] = path else { return None };
        match self.names.iter().position(|(bound, _)| bound.name == name.name) {
            Some(at) => Some(Ok((self.first_slot + at, self.names[at].1))),
            None => self.variables.variable(path),
        }
    }

    fn names(&self) -> Vec<Name> {
        self.variables.names().into_iter().chain(self.names.iter().map(|(name, _)| name.name)).collect()
    }

    fn own(&self) -> Option<(usize, Type)> {
        self.variables.own
    }

    fn allows_any(&self) -> bool {
        true
    }
}

impl Context<'_> {
    pub fn transition(
        self,
        written: &model::Transition,
        source: usize,
        signals: &mut Signals,
    ) -> Result<Transition, Diagnostic> {
        let (words, first_slot) = (&self.program.vocabulary, self.program.tasks[self.task].first_bound);
        let mut scope = Bound { variables: &self.draft.scope, first_slot, names: Vec::new() };
        let trigger = self.trigger(written.trigger.as_ref(), &mut scope, signals)?;
        let picks = written.picks.iter().map(|pick| self.pick(pick, &mut scope)).collect::<Result<_, _>>()?;
        let condition = written.condition.as_ref().map(|it| words.condition(it, &scope)).transpose()?;
        let actions = self.actions(&written.actions, &scope, signals)?;
        let Some(&target) = self.draft.states.get(&written.target.name) else {
            let what = format!("state of `{}`", self.program.spelling(self.draft.written.name));
            return Err(unknown(&what, written.target, self.draft.states.keys().copied(), words.names));
        };
        Ok(Transition { span: written.span, source, target, trigger, bound: scope.names, picks, condition, actions })
    }

    pub fn actions(
        self,
        written: &[model::Action],
        scope: &dyn Scope,
        signals: &mut Signals,
    ) -> Result<Vec<Action>, Diagnostic> {
        written.iter().map(|it| Ok(Action { deed: self.deed(&it.deed, scope, signals)?, span: it.span })).collect()
    }

    fn agent(self) -> usize {
        self.program.tasks[self.task].agent
    }

    fn trigger(
        self,
        written: Option<&model::Trigger>,
        scope: &mut Bound,
        signals: &mut Signals,
    ) -> Result<Trigger, Diagnostic> {
        let words = &self.program.vocabulary;
        let (name, parameters, route, sender) = match written {
            None => return Ok(Trigger::Nothing),
            Some(model::Trigger::Timeout) => return Ok(Trigger::Timeout),
            Some(model::Trigger::Stalled) => return Ok(Trigger::Stalled),
            Some(model::Trigger::On { event, parameters }) => (event, parameters, Route::Event(self.task), Sender::Own),
            Some(model::Trigger::Receive { message, parameters, sender }) => {
                let (from, sender) = match sender {
                    model::Sender::Any { agent, .. } => (words.agent(*agent)?, Sender::Any),
                    model::Sender::One(sender) => match words.term(sender, scope)? {
                        it @ Typed { of: Type { sort: Sort::Member(Family::Agent(from)), .. }, .. } => {
                            (from, Sender::One(it))
                        }
                        other => return Err(words.mismatch("an agent, or `NAME: TYPE`", other.of, sender.span)),
                    },
                };
                (message, parameters, Route::Message(from, self.agent()), sender)
            }
        };
        let signal = signals.find(*name, route, parameters.len(), words)?;
        parameters.iter().zip(signals.take(signal)).try_for_each(|(&name, &of)| self.bind(name, of, scope))?;
        if let (
            Some(model::Trigger::Receive { sender: model::Sender::Any { name, .. }, .. }),
            Route::Message(from, _),
        ) = (written, route)
        {
            self.bind(*name, words.agents[from].instances(), scope)?;
        }
        Ok(Trigger::Take(signal, sender))
    }

    fn pick(self, written: &model::Pick, scope: &mut Bound) -> Result<Pick, Diagnostic> {
        let words = &self.program.vocabulary;
        let (pick, of) = if let Some(high) = &written.to {
            let (low, high) = (words.number(&written.from, scope)?, words.number(high, scope)?);
            let of = Type::numbers(low.of.low, high.of.high.max(low.of.low));
            (Pick::Range(low, high), of)
        } else {
            let set = words.term(&written.from, scope)?;
            let of = set.of.member().ok_or_else(|| words.mismatch("a set or a range", set.of, written.from.span))?;
            (Pick::Set(set), of)
        };
        self.bind(written.name, of, scope)?;
        Ok(pick)
    }

    /// A name may hide an agent type, as in `from bidder: Bidder`, but no value.
    fn bind(self, name: Ident, of: Type, scope: &mut Bound) -> Result<(), Diagnostic> {
        if self.program.vocabulary.agent(name).is_err() {
            self.program.vocabulary.ensure_unclaimed(name)?;
        }
        if scope.variable(&[Indexed { name, index: None }]).is_some() {
            let spelling = self.program.spelling(name);
            let help =
                format!("a transition binds new names; to keep a value, bind `x` and write `set {spelling} = x`");
            return Err(Diagnostic::new(format!("`{spelling}` already has a value here")).at(name.span, "").help(help));
        }
        scope.names.push((name, of));
        Ok(())
    }

    fn deed(self, written: &model::Deed, scope: &dyn Scope, signals: &mut Signals) -> Result<Deed, Diagnostic> {
        let words = &self.program.vocabulary;
        let (name, written, (route, to)) = match written {
            model::Deed::Assert(condition) => return words.condition(condition, scope).map(Deed::Assert),
            model::Deed::Set(set) => {
                let (slot, _, value) = words.assignment(set, scope)?;
                if slot >= self.program.tasks[self.task].first_bound {
                    let message =
                        format!("`{}` is no variable, so it cannot be set", self.program.spelling(set.variable));
                    return Err(Diagnostic::new(message).at(set.variable.span, "this transition binds it"));
                }
                return Ok(Deed::Set(slot, value));
            }
            model::Deed::Send { message, arguments, to } => (message, arguments, self.receivers(to, scope)?),
            model::Deed::Post { event, arguments, to } => {
                (event, arguments, (Some(self.sibling(*to)?), Receivers::Own))
            }
        };
        // Receivers of no known type come from a message that nothing sends, so no run gets here.
        let signal =
            signals.find(*name, route.unwrap_or(Route::Message(self.agent(), self.agent())), written.len(), words)?;
        let mut arguments = Vec::new();
        for (at, argument) in written.iter().enumerate() {
            arguments.push(words.term(argument, scope)?);
            if route.is_some() {
                signals.give((signal, at), (arguments[at].of, argument.span), words)?;
            }
        }
        Ok(Deed::Transmit(Transmission { signal, arguments, to }))
    }

    fn receivers(self, written: &Expression, scope: &dyn Scope) -> Result<(Option<Route>, Receivers), Diagnostic> {
        let (words, route) = (&self.program.vocabulary, |to| Some(Route::Message(self.agent(), to)));
        if let Form::All(agent) = written.form {
            return Ok((route(words.agent(agent)?), Receivers::All));
        }
        let typed = words.term(written, scope)?;
        match typed.of.sort {
            Sort::Member(Family::Agent(to)) => Ok((route(to), Receivers::One(typed))),
            Sort::Set(Family::Agent(to)) => Ok((route(to), Receivers::Set(typed))),
            Sort::Unknown | Sort::Nobody => Ok((None, Receivers::One(typed))),
            Sort::Empty => Ok((None, Receivers::Set(typed))),
            _ => Err(words.mismatch("an agent or a set of agents", typed.of, written.span)),
        }
    }

    fn sibling(self, name: Ident) -> Result<Route, Diagnostic> {
        let Program { agents, tasks, vocabulary, .. } = self.program;
        let siblings = agents[self.agent()].tasks.clone();
        siblings.clone().find(|&task| tasks[task].name.name == name.name).map(Route::Event).ok_or_else(|| {
            let what = format!("task of `{}`", self.program.spelling(vocabulary.agents[self.agent()].name));
            let error = unknown(&what, name, siblings.map(|task| tasks[task].name.name), vocabulary.names);
            let other = || "`post` stays within an agent; `send` reaches another".to_owned();
            Diagnostic { help: error.help.or_else(|| Some(other())), ..error }
        })
    }
}
