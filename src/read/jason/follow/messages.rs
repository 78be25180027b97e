//! Sending a message, and what Jason does when one arrives.

use std::collections::BTreeSet;

use super::Follower;
use super::beliefs::{MOST_FORMS, Removal};
use super::facts::{Inflow, Purpose, grow_all, raise_flag};
use super::receivers::{Receivers, leaf};
use super::scope::{Scope, hash};
use crate::model::{Shape, Step, leaves};
use crate::read::blocks::{maybe, one_of, rounds};
use crate::read::jason::cast::AgentId;
use crate::read::jason::formula::{Fact, Formula};
use crate::read::jason::moves::{About, Answer, Move, Moves, Party};
use crate::read::jason::syntax::{Key, Sort, Term};
use crate::read::jason::value::{Origin, Truth, Value};
use crate::source::Span;

/// One `.send` or `.broadcast`.
struct Sending {
    purpose: Purpose,
    answer: Answer,
    /// With its place. A broadcast has none.
    to: Option<(Value, Span)>,
    span: Span,
    answers: Value,
}

impl Follower<'_> {
    /// `rest` has the answer and the time-out of a question.
    pub fn send(
        &mut self,
        to: Option<&Term>,
        performative: &Term,
        content: &Term,
        rest: &[Term],
        scope: &mut Scope,
        span: Span,
    ) -> Moves {
        let mut to = to.map(|to| (scope.value(to), to.span));
        let performative = scope.value(performative);
        let (purpose, answer) = match performative.only_constant().unwrap_or("message") {
            _ if performative.is_empty() => return Vec::new(),
            "tell" => (Purpose::Tell, Answer::Ignored),
            "signal" => (Purpose::Signal, Answer::Ignored),
            "untell" => (Purpose::Untell, Answer::Ignored),
            "achieve" => (Purpose::Achieve, Answer::Ignored),
            "unachieve" => (Purpose::Unachieve, Answer::Ignored),
            "askOne" | "askAll" => {
                let answer = [Answer::Ignored, Answer::Awaited, Answer::AwaitedForATime][rest.len().min(2)];
                (Purpose::Ask { is_awaited: !rest.is_empty() }, answer)
            }
            name => {
                scope.bind_unknown(rest, hash(span));
                return self.send_unmodelled(name, &to, content, span);
            }
        };
        // All are asked before any answer is waited for.
        to.iter_mut().flat_map(|to| &mut to.0.list).for_each(|list| list.is_shuffled |= answer != Answer::Ignored);
        let mut sending = Sending { purpose, answer, to, span, answers: Value::default() };
        let mut moves = self.contents(&scope.value(content), &mut sending);
        if let Some(reply) = rest.first().filter(|_| answer != Answer::Ignored) {
            let may_decline = sending.answers.constants.remove("false");
            let is_from_many = sending.to.is_none_or(|(to, _)| to.list.is_some());
            // A question fails if its answer does not fit the fourth argument.
            if performative.only_constant() == Some("askOne") && !is_from_many && !self.is_dead {
                let fits = |answers: &Value| scope.value(reply).unifies(answers) != Truth::No;
                if !fits(&Value::constant("false")) && (may_decline || !fits(&sending.answers)) {
                    let is_certain = answer == Answer::Awaited && !fits(&sending.answers);
                    moves.extend(if is_certain { Move::Fail.at(span) } else { maybe(Move::Fail.at(span), span) });
                }
            }
            let answers = match performative.only_constant() {
                Some("askAll") => Value::list(Vec::new(), Some(sending.answers)),
                _ => sending.answers.or(&Value::constant("false")),
            };
            let timeout = Value::one_of((answer == Answer::AwaitedForATime).then(|| "timeout".to_owned()));
            scope.bind(reply, &if is_from_many { Value::any() } else { answers.or(&timeout) }, hash(span));
        }
        moves
    }

    /// A message about plans, or one of the program's own kind. It is named after its performative.
    fn send_unmodelled(&mut self, performative: &str, to: &Option<(Value, Span)>, content: &Term, span: Span) -> Moves {
        let receivers = self.addressed(to, &(performative.to_owned(), 0), span);
        let mut agents = reached(&receivers);
        match performative {
            "tellHow" => _ = self.edit_plans(&agents, std::slice::from_ref(content), span),
            "untellHow" => _ = self.edit_plans(&agents, &[], span),
            "askHow" => self.leave_out("`askHow` brings plans that are not known".to_owned(), span, About::Anything),
            _ => {
                agents.push(self.agent);
                let text = format!("{} has a performative that is not known", self.quoted(span));
                self.leave_out(text, span, About::Agents(agents.into_iter().collect()));
            }
        }
        sends(&receivers, performative, Answer::Ignored)
    }

    fn addressed(&mut self, to: &Option<(Value, Span)>, key: &Key, span: Span) -> Receivers {
        match to {
            Some((to, written)) => self.receivers(to, key, *written, span),
            None => self.everyone_else(span),
        }
    }

    /// A list is sent item by item.
    fn contents(&mut self, content: &Value, sending: &mut Sending) -> Moves {
        let span = sending.span;
        let mut regions = Vec::from_iter(content.literals().into_iter().map(|(key, fields)| {
            let receivers = self.addressed(&sending.to, &key, span);
            if sending.purpose == Purpose::Unachieve {
                let goals = reached(&receivers).into_iter().map(|agent| (agent, Sort::Goal, key.clone())).collect();
                self.leave_out("`unachieve` stops a goal from outside its plan".to_owned(), span, About::Events(goals));
            }
            sending.answers.grow(&self.deliver(&receivers, sending.purpose, &key, fields, span));
            sends(&receivers, &sending.purpose.message(&key), sending.answer)
        }));
        if let Some(list) = content.list.as_ref().map(|list| list.in_order()) {
            let mut moves = Vec::from_iter(list.items.iter().flat_map(|item| self.contents(item, sending)));
            moves.extend(
                list.rest.iter().flat_map(|rest| rounds(self.repeating(|it| it.contents(rest, sending)), span)),
            );
            regions.push(moves);
        }
        if content.is_any || content.is_only_free() {
            let receivers = self.dead_if(true, |it| it.addressed(&sending.to, &Key::default(), span));
            let agents = reached(&receivers).into_iter().chain([self.agent]).collect();
            self.leave_out(format!("{} may send any message", self.quoted(span)), span, About::Agents(agents));
            sending.answers.is_any = true;
        }
        one_of(regions, span)
    }

    /// Notes the arrivals, and gives what they may be answered with.
    fn deliver(&mut self, receivers: &Receivers, purpose: Purpose, key: &Key, fields: Vec<Value>, span: Span) -> Value {
        let mut answers = Value::default();
        let origin = |it: &Value| (it.origin == Some(Origin::Own)).then_some(Origin::Sender);
        let fields = fields.into_iter().map(|it| it.with_origins(&origin)).collect();
        let mut inflow = self.outflow(fields, self.own_name().from(Origin::Sender), span);
        inflow.repeats |= crate::model::steps(receivers).any(|step| matches!(step.shape, Shape::Loop(_)));
        for agent in reached(receivers).into_iter().filter(|_| !self.is_dead) {
            let inflow = match agent == self.agent {
                true => &Inflow { source: self.source_at_home(receivers), ..inflow.clone() },
                false => &inflow,
            };
            let arrival = self.facts.arrival(agent, purpose, key, span);
            if !arrival.results.is_empty() {
                answers.grow(&Value::literal(key.clone(), arrival.results.clone()).with_origins(&|_| None));
            }
            answers.constants.extend(arrival.may_decline.then(|| "false".to_owned()));
            let mut has_grown = arrival.inflow.absorb(inflow);
            if purpose == Purpose::Tell && inflow.fields.iter().all(Value::is_exact) {
                match arrival.literals.iter().find(|it| it.1 == self.agent && it.0 == inflow.fields) {
                    None if arrival.literals.len() < MOST_FORMS => {
                        arrival.literals.push((inflow.fields.clone(), self.agent, span))
                    }
                    Some(first) if first.2 != span => {
                        let belief = self.facts.beliefs.entry((agent, key.clone())).or_default();
                        has_grown |= raise_flag(&mut belief.is_retold, true);
                    }
                    _ => {}
                }
            }
            self.facts.has_grown |= has_grown;
        }
        answers
    }

    /// The source that the sender's own declaration sees. What an agent sends to itself comes from `self`.
    fn source_at_home(&self, receivers: &Receivers) -> Value {
        let sends = leaves(receivers).flat_map(|it| it.0).filter(|(_, agents)| agents.contains(&self.agent));
        let has_twins = self.cast.agents[self.agent].instances > 1;
        let sources = sends.flat_map(|(party, _)| {
            let twins = self.cast.names((has_twins && *party != Party::Own).then_some(self.agent));
            twins.chain((*party != Party::Others).then(|| "self".to_owned()))
        });
        Value::one_of(sources).from(Origin::Sender)
    }

    pub fn arrival(&mut self, id: usize) -> Moves {
        let arrival = &self.facts.arrivals[id];
        let (purpose, key, span) = (arrival.purpose, arrival.key.clone(), arrival.span);
        let inflow = arrival.inflow.clone();
        (self.repeats, self.percept) = (inflow.repeats, inflow.percept);
        let mut raise = |sort| {
            self.raise(sort, &key, &inflow, true, span).map(|event| Move::Raise { event, waits: false }.at(span))
        };
        match purpose {
            Purpose::Achieve => raise(Sort::Goal).unwrap_or_default(),
            Purpose::Signal => raise(Sort::Addition).unwrap_or_default(),
            Purpose::Tell => self.add(&key, &inflow, false, span),
            Purpose::Untell => self.remove(&key, &inflow, Removal::One, None, span),
            Purpose::Ask { is_awaited } => self.answer(id, &key, &inflow, is_awaited, span),
            Purpose::Unachieve | Purpose::Answer => Vec::new(),
        }
    }

    /// A question is always answered: from the beliefs, by a plan for the test goal, or with `false`.
    fn answer(&mut self, id: usize, key: &Key, question: &Inflow, is_awaited: bool, span: Span) -> Moves {
        let pattern = [&question.fields[..], &[Value::free()]].concat();
        let (knows, mut fields) = match self.cast.perceives(self.agent, key) {
            true => (Fact::Open(hash(span)).into(), Inflow::unknown(key).fields),
            false => self.query(key, &pattern, &Vec::from_iter((0..pattern.len()).map(|at| hash((span, at))))),
        };
        fields.truncate(key.1 + 1);
        let goal = self.raise(Sort::Test, key, question, true, span).filter(|_| knows != Formula::TRUE);
        goal.into_iter().for_each(|goal| _ = grow_all(&mut fields, &self.facts.events[goal].results));
        self.facts.has_grown |= grow_all(&mut self.facts.arrivals[id].results, &fields);
        let may_decline = goal.is_none() && knows.bound(true, &|it| !matches!(it, Fact::Open(_))) != Formula::TRUE;
        self.facts.has_grown |=
            raise_flag(&mut self.facts.arrivals[id].may_decline, may_decline && self.facts.is_settled);

        let askers = leaf(Party::Sender, question.sites.keys().copied(), span);
        let mut reply = |purpose, fields: &[Value]| {
            self.dead_if(fields.is_empty(), |it| it.deliver(&askers, purpose, key, fields.to_vec(), span));
            sends(&askers, &purpose.message(key), Answer::Ignored)
        };
        let pursuit = goal.map(|event| Move::Raise { event, waits: true }.at(span)).unwrap_or_default();
        if is_awaited {
            let pursuit = Move::If(knows.negated(), pursuit, Vec::new()).at(span);
            return [pursuit, reply(Purpose::Answer, &question.fields)].concat();
        }
        let (yes, no) = (reply(Purpose::Tell, &fields), reply(Purpose::Untell, &question.fields));
        let otherwise = if pursuit.is_empty() { no } else { [pursuit, yes.clone()].concat() };
        Move::If(knows, yes, otherwise).at(span)
    }
}

fn reached(receivers: &Receivers) -> Vec<AgentId> {
    Vec::from_iter(BTreeSet::from_iter(
        leaves(receivers).flat_map(|it| it.0).flat_map(|(_, agents)| agents.iter().copied()),
    ))
}

fn sends(receivers: &Receivers, message: &str, answer: Answer) -> Moves {
    let send = |to: &Option<(Party, _)>| {
        Shape::Leaf(to.as_ref().map_or(Move::Fail, |(to, _)| Move::Send {
            message: message.to_owned(),
            to: to.clone(),
            answer,
        }))
    };
    let step = |step: &Step<_>| Step { shape: step.shape.map(send, |it| sends(it, message, answer)), span: step.span };
    receivers.iter().map(step).collect()
}
