//! Raising an event, and the plans that it may start.

use super::Follower;
use super::facts::{Inflow, Variant, grow_all, raise_flag};
use super::scope::{Scope, hash};
use crate::read::blocks::one_of;
use crate::read::jason::formula::{Fact, Formula};
use crate::read::jason::moves::{About, Choice, EventId, Move, Moves};
use crate::read::jason::syntax::{Deed, Key, Literal, Plan, Sort, Term, deeds};
use crate::read::jason::value::{Origin, Value};
use crate::source::Span;

/// The plans of one event are copied for so many kinds of arguments.
const MOST_VARIANTS: usize = 12;

impl Follower<'_> {
    /// Notes the initial beliefs, and raises them and the initial goals.
    pub fn start(&mut self) -> Moves {
        let (program, scope) = (self.program(), &mut Scope::default());
        let mut moves = Vec::from_iter(program.beliefs.iter().flat_map(|belief| self.initial_belief(belief)));
        moves.extend(self.subscriptions());
        moves.extend(program.goals.iter().flat_map(|goal| self.pursue(Sort::Goal, goal, false, scope, goal.span)));
        moves
    }

    /// Raises a literal of a plan, which may be a variable, and takes its results if it `waits`.
    pub fn pursue(&mut self, sort: Sort, literal: &Literal, waits: bool, scope: &mut Scope, span: Span) -> Moves {
        let (mut regions, mut results) = (Vec::new(), Value::default());
        for (key, fields) in self.literals(literal, scope) {
            let inflow = self.outflow(fields, self.source(literal, scope), span);
            let Some(event) = self.raise(sort, &key, &inflow, false, span) else { continue };
            regions.push(self.start_on(event, waits, span));
            let it = &self.facts.events[event];
            if !it.results.is_empty() {
                results.grow(&Value::literal(key, it.results.clone()));
            }
        }
        if waits {
            scope.bind_literal(literal, &results, hash(span));
        }
        one_of(regions, span)
    }

    /// A failure plan that guards the statement guards what it waits for too.
    pub fn start_on(&mut self, event: EventId, waits: bool, span: Span) -> Moves {
        let is_guarded = waits && self.is_guarded && !self.is_dead;
        self.facts.has_grown |= raise_flag(&mut self.facts.events[event].is_guarded, is_guarded);
        Move::Raise { event, waits }.at(span)
    }

    /// What a goal or a belief of a plan may be.
    pub fn literals(&mut self, literal: &Literal, scope: &Scope) -> Vec<(Key, Vec<Value>)> {
        if !literal.is_variable {
            return vec![(literal.key(), scope.fields(literal))];
        }
        let value = scope.literal(literal);
        if value.is_any {
            let text = format!("{} may be any goal or belief", self.quoted(literal.span));
            self.leave_out(text, literal.span, About::Agents([self.agent].into()));
        }
        value.literals()
    }

    pub fn source(&self, literal: &Literal, scope: &Scope) -> Value {
        literal.source().map_or_else(|| Value::constant("self"), |source| scope.value(source))
    }

    /// The event that `inflow` goes to. A change of belief that no plan heeds has none.
    pub fn raise(&mut self, sort: Sort, key: &Key, inflow: &Inflow, is_sent: bool, span: Span) -> Option<EventId> {
        let plans = self.program().plans_on(sort, key);
        if plans.is_empty() && sort != Sort::Goal {
            return None;
        }
        let (known, general) = (self.facts.variants(self.agent, sort, key), vec![None; key.1 + 1]);
        if self.is_dead {
            let is_plain =
                |&id: &EventId| matches!(self.facts.events[id].variant, Variant::Own { has_sender: false, .. });
            let (found, variant) =
                (known.iter().copied().find(is_plain), Variant::Own { functors: general, has_sender: false });
            return found
                .or_else(|| self.facts.is_settled.then(|| self.facts.event(self.agent, sort, key, variant, span)));
        }
        let has_sender =
            inflow.fields.iter().chain([&inflow.source]).any(|it| it.has(&|it| it.origin == Some(Origin::Sender)));
        let functor = |(at, field): (usize, &Value)| {
            let matters = at == 0 || plans.iter().any(|&plan| decides(&self.program().plans[plan].0, at - 1));
            let only = field.structures.keys().next().filter(|_| field.cases().len() == 1).map(|key| key.0.as_str());
            field.only_constant().or(only).filter(|_| matters).map(str::to_owned)
        };
        let special = Variant::Own { functors: inflow.fields.iter().enumerate().map(functor).collect(), has_sender };
        let variant =
            match known.len() < MOST_VARIANTS || known.iter().any(|&id| self.facts.events[id].variant == special) {
                _ if is_sent => Variant::Sent,
                true => special,
                false => Variant::Own { functors: general, has_sender },
            };
        let event = self.facts.event(self.agent, sort, key, variant, span);
        self.facts.has_grown |= self.facts.events[event].inflow.absorb(inflow);
        Some(event)
    }

    pub fn event(mut self, id: EventId) {
        let event = &self.facts.events[id];
        let (sort, key, is_dead) = (event.sort, event.key.clone(), event.inflow.is_empty());
        let inflow = if is_dead { Inflow::unknown(&key) } else { event.inflow.clone() };
        let handlers = if matches!(sort, Sort::Goal | Sort::Test) {
            self.program().plans_on(Sort::Failure, &key)
        } else {
            Vec::new()
        };
        let is_guarded = event.is_guarded;
        (self.event, self.is_dead, self.percept) = (Some(id), is_dead, inflow.percept);
        self.repeats = inflow.repeats || inflow.source.constants.len() > 1;
        self.is_guarded = is_guarded || !handlers.is_empty();
        let choices = self.choices(id, self.program().plans_on(sort, &key), &inflow);
        self.is_guarded = is_guarded;
        let handlers = self.choices(id, handlers, &inflow);
        let is_told = sort == Sort::Addition && self.facts.events[id].variant == Variant::Sent;
        let is_kept = self
            .facts
            .beliefs
            .get(&(self.agent, key.clone()))
            .is_some_and(|it| !it.is_dropped && !it.is_retold && !it.tellers.is_empty());
        let may_be_old = is_told && is_kept && inflow.repeats && !inflow.fields.iter().all(Value::is_exact);
        if let Some(first) = choices.first().filter(|_| may_be_old) {
            let text = format!("no agent tells the same `{}` twice, which would raise no second event", key.0);
            self.assume(text, self.program().plans[first.plan].0.head);
        }
        let event = &mut self.facts.events[id];
        if choices.is_empty() {
            self.facts.has_grown |= grow_all(&mut event.results, &vec![Value::any(); key.1 + 1]);
        }
        (event.choices, event.handlers, event.remarks) = (choices, handlers, self.remarks);
    }

    fn choices(&mut self, event: EventId, plans: Vec<usize>, inflow: &Inflow) -> Vec<Choice> {
        let parent = |&plan: &usize| self.program().plans[plan].1;
        let has_rivals = plans.iter().any(|plan| parent(plan) != parent(&plans[0]));
        let (mut choices, mut is_taken) = (Vec::new(), false);
        for position in plans {
            let (plan, parent) = &self.program().plans[position];
            let head = Term::from(plan.trigger.literal.clone());
            let inherited = parent.and_then(|parent| self.facts.scopes.get(&(self.agent, parent)));
            let scope = &mut inherited.cloned().unwrap_or_default().without(&head.variables());
            if self.facts.events[event].variant == Variant::Outside {
                self.percept =
                    (plan.trigger.sort == Sort::Addition && head.variables().is_empty()).then(|| scope.identity(&head));
            }
            let mut context = if is_taken { Formula::FALSE } else { self.head(plan, event, inflow, scope) };
            if let Some(written) = plan.context.as_ref().filter(|_| context != Formula::FALSE) {
                context = context.and(self.condition(written, scope));
            }
            // A sub-plan counts only while its parent runs, which it surely does if the parent raises the goal.
            if parent.is_some() && (has_rivals || plan.trigger.sort != Sort::Goal) {
                context = context.and(Fact::Open(hash(parent)).into());
            }
            if parent.is_some() && has_rivals && plan.trigger.sort == Sort::Addition {
                self.leave_out(
                    "this sub-plan may run beside another plan on its event".to_owned(),
                    plan.head,
                    About::Here,
                );
            }
            is_taken |= context == Formula::TRUE && self.cast.agents[self.agent].keeps_plan_order;
            let moves = self.dead_if(context == Formula::FALSE, |it| it.plan(event, position, scope));
            choices.push(Choice { plan: position, context, moves });
        }
        choices
    }

    fn plan(&mut self, event: EventId, position: usize, scope: &mut Scope) -> Moves {
        let plans = &self.program().plans;
        let plan = &plans[position].0;
        let mut moves = self.body(&plan.body, scope);
        if let Some(condition) = &plan.goal_condition {
            let holds = self.condition(condition, scope);
            if !moves.is_empty() && holds != Formula::FALSE {
                self.leave_out("this goal condition may end the plan early".to_owned(), condition.span, About::Here);
            }
            moves.extend(Move::Until(holds).at(condition.span));
        }
        if !self.is_dead {
            let literal = &plan.trigger.literal;
            let it = &mut self.facts.events[event];
            let results = if literal.is_variable { vec![Value::any(); it.key.1 + 1] } else { scope.fields(literal) };
            self.facts.has_grown |= grow_all(&mut it.results, &results);
            if plans.get(position + 1).is_some_and(|next| next.1 == Some(position)) {
                self.facts.has_grown |= self.facts.scopes.entry((self.agent, position)).or_default().absorb(scope);
            }
        }
        moves
    }

    /// When a plan's trigger matches.
    fn head(&mut self, plan: &Plan, event: EventId, inflow: &Inflow, scope: &mut Scope) -> Formula {
        let (literal, mut parts) = (&plan.trigger.literal, Vec::new());
        if literal.is_variable {
            let whole = Value::literal(self.facts.events[event].key.clone(), inflow.fields.clone());
            scope.bind_literal(literal, &whole, hash("event"));
        } else {
            let space = scope.fields(literal).swap_remove(0);
            parts.push(self.same((&inflow.fields[0], hash("space")), (&space, hash(&literal.space))));
            scope.bind_fields(&Literal { arguments: Vec::new(), ..literal.clone() }, &inflow.fields, hash("space"));
        }
        for (at, (argument, field)) in literal.arguments.iter().zip(&inflow.fields[1..]).enumerate() {
            parts.push(self.unify(argument, field, hash(("argument", at)), scope));
        }
        let is_outside = self.facts.events[event].variant == Variant::Outside;
        for annotation in
            literal.source().into_iter().map(|it| (it, true)).chain(literal.remarks().map(|it| (it, false)))
        {
            let is_given = |it: &Term| scope.value(it).is_only_free();
            let holds = match annotation {
                (source, true) => self.unify(source, &inflow.source, hash("source"), scope),
                // Jason gives every failure its `error` and `code` annotations.
                (it, _) if plan.trigger.sort == Sort::Failure && it.parts().into_iter().all(is_given) => Formula::TRUE,
                (it, _) => Fact::Open(scope.identity(it)).into(),
            };
            scope.bind_unknown([annotation.0], hash(annotation.0.span));
            parts.push(holds);
        }
        // What comes from outside is taken to be what the plans are written for, so it matches unless another does.
        let matches = Formula::all(parts);
        match is_outside && self.program().plans_on(plan.trigger.sort, &literal.key()).len() == 1 {
            true => matches.bound(true, &|_| false),
            false => matches,
        }
    }
}

/// Whether an argument can decide which way a plan goes, or what it sends.
fn decides(plan: &Plan, argument: usize) -> bool {
    let Some(term) = plan.trigger.literal.arguments.get(argument) else { return false };
    let Some(name) = term.variable() else { return true };
    let is_in = |term: &Term| term.variables().contains(&name);
    let is_used = |deed: &Deed| match deed {
        Deed::If(condition, ..) => is_in(condition),
        Deed::Achieve { goal, .. } => goal.name == name,
        Deed::Do(call) => {
            let sends = call.literal().is_some_and(|it| [".send", ".broadcast"].contains(&it.name.as_str()));
            sends && call.parts().iter().any(|it| it.variable() == Some(name))
        }
        _ => false,
    };
    plan.context.iter().any(is_in) || deeds(&plan.body).into_iter().any(is_used)
}
