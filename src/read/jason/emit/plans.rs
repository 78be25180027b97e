//! The plans on an event, chosen as Jason chooses them, and those that take in messages.

use super::Emitter;
use super::blocks::leaf;
use super::expressions::{expression, joined};
use super::naming::{on_one_line, trigger};
use super::outline::{leave_none_out, needs_a_plan};
use crate::model::{Block, Expression, Form, Ident, Operator, Plan, Statement};
use crate::read::blocks::one_of;
use crate::read::jason::follow::{Event, Variant};
use crate::read::jason::formula::{Fact, Formula};
use crate::read::jason::moves::{Choice, EventId, Move, every};
use crate::read::jason::syntax::{self, Sort};
use crate::source::{Name, Span};

/// A plan's condition rules out so many of the plans before it.
const MOST_RULED_OUT: usize = 16;

/// The plans on an event, or those on its failure.
struct Selection<'f> {
    event: &'f Event,
    name: Name,
    are_handlers: bool,
    /// Each with where it may be the first that applies.
    choices: Vec<(&'f Choice, Formula)>,
    /// Where none may apply.
    none: Formula,
}

impl<'a> Emitter<'a, '_> {
    fn written(&self, choice: &Choice) -> &'a syntax::Plan {
        &self.cast.agents[self.id].program.plans[choice.plan].0
    }

    pub(super) fn plans(&mut self, id: EventId) {
        let (event, first) = (&self.facts.events[id], self.agent.plans.len());
        let name = self.events[id].expect("it is in the design");
        let is_heeded = event.variant != Variant::Sent || !event.handlers.is_empty() || !event.choices.is_empty();
        let is_unread = event.choices.is_empty() && self.cast.agents[self.id].program.may_borrow(&event.key);
        if is_heeded && !is_unread {
            self.select(id, name, false);
        }
        // A scenario names a goal by its functor, whatever the event is called.
        let goal = self.naming.ident(&event.key.0, event.span);
        if event.sort == Sort::Goal && matches!(event.variant, Variant::Own { .. }) && goal.name != name {
            let own = self.agent.plans[first..].iter_mut().filter(|plan| plan.triggers[0].name == name);
            own.for_each(|plan| plan.realises.push(Ident { span: plan.name.span, ..goal }));
        }
        if !event.handlers.is_empty() && !is_unread {
            self.select(id, name, true);
        }
    }

    fn select(&mut self, id: EventId, name: Name, are_handlers: bool) {
        let event = &self.facts.events[id];
        let all = if are_handlers { &event.handlers } else { &event.choices };
        let (mut choices, mut earlier) = (Vec::new(), Vec::new());
        for choice in self.outline.shown(self.id, all) {
            let ruled_out = earlier
                .iter()
                .take(if self.cast.agents[self.id].keeps_plan_order { MOST_RULED_OUT } else { 0 })
                .cloned();
            choices.push((choice, Formula::all([self.bound(&choice.context, true)].into_iter().chain(ruled_out))));
            earlier.extend(Some(self.bound(&choice.context, false).negated()).filter(|it| *it != Formula::TRUE));
        }
        let none = if leave_none_out(all) { Formula::FALSE } else { Formula::all(earlier) };
        let selection = Selection { event, name, are_handlers, choices, none };
        let applicable = || selection.choices.iter().filter(|it| it.1 != Formula::FALSE);
        let is_late = self.outline.is_late(id) && applicable().any(|it| it.1.reads_beliefs());
        if selection.choices.is_empty() {
            let body = if needs_a_plan(event) { leaf(Statement::Fail, event.span) } else { Vec::new() };
            (!are_handlers).then(|| self.stand_in(&selection, "no plan applies", None, body));
        } else if is_late || applicable().count() > 1 && applicable().any(|it| self.outline.can_fail(&it.0.moves)) {
            self.select_once(&selection);
        } else {
            self.select_by_contexts(&selection);
        }
    }

    fn select_by_contexts(&mut self, selection: &Selection) {
        let Selection { event, name, are_handlers, ref choices, ref none } = *selection;
        let may_fail = *none != Formula::FALSE && (are_handlers || needs_a_plan(event));
        // One plan that is always a candidate lets the others be left open, with no failure for want of one.
        let sure = choices
            .iter()
            .map(|it| &it.1)
            .chain([none])
            .enumerate()
            .filter(|it| *it.1 == Formula::TRUE)
            .last()
            .map(|it| it.0);
        for (at, (choice, first)) in choices.iter().enumerate() {
            let written = self.written(choice);
            let span = written.context.as_ref().map_or(written.head, |context| context.span);
            let must = self.bound(&choice.context, false);
            let context = match first {
                _ if may_fail && must != self.bound(&choice.context, true) => Some(self.between(&must, first, span)),
                Formula::Known(true) => (sure != Some(at)).then(|| expression(Form::Any, span)),
                _ => Some(self.exactly(first, span)),
            };
            self.plan(choice, name, are_handlers, context);
        }
        if !may_fail && *none != Formula::FALSE {
            let context = (*none != Formula::TRUE).then(|| self.exactly(none, self.written(choices[0].0).head));
            self.stand_in(selection, "no plan applies", context, Vec::new());
        }
    }

    /// The model tests contexts as an event is delivered, and tries another plan when one fails. Jason tests them when
    /// the event's turn has come, and tries no other. So one plan makes the choice, once, in a step of its own.
    fn select_once(&mut self, selection: &Selection) {
        let (event, mut regions) = (selection.event, Vec::new());
        for (number, (choice, first)) in (1..).zip(&selection.choices) {
            let span = self.written(choice).head;
            let stem = format!(
                "{} ({} {number})",
                trigger(event),
                if selection.are_handlers { "failure plan" } else { "plan" }
            );
            let chosen = self.naming.unique(self.id, &stem, span).name;
            self.plan(choice, chosen, false, None);
            let mut region = self.until(first, span);
            // A check would open at the chosen plan, and never test its context, if the plan needed nothing from here.
            if self.outline.has_entries && !region.is_empty() {
                let leave = self.naming.unique(self.id, &format!("{stem} applies"), span).name;
                region.extend(leaf(Statement::Post(leave), span));
                let plan = self.agent.plans.last_mut().expect("it has just been added");
                plan.body.splice(..0, leaf(Statement::Wait(leave), span));
            }
            regions.push([region, leaf(Statement::Achieve(chosen), span)].concat());
        }
        let span = self.written(selection.choices[0].0).head;
        if selection.none != Formula::FALSE {
            let fails = (selection.are_handlers || needs_a_plan(event)).then(|| leaf(Statement::Fail, span));
            regions.push([self.until(&selection.none, span), fails.unwrap_or_default()].concat());
        }
        let what = if selection.are_handlers { "choice of failure plan" } else { "choice of plan" };
        // Where no plan may apply, only this name can show the contexts along the run.
        let contexts = selection.choices.iter().filter(|it| it.1 != Formula::FALSE && selection.none != Formula::FALSE);
        let contexts = contexts.filter_map(|it| self.written(it.0).context.as_ref());
        let contexts = String::from_iter(contexts.map(|it| format!(", if {}", on_one_line(self.sources, it.span))));
        self.stand_in(selection, &format!("{what}{contexts}"), None, one_of(regions, span));
    }

    fn plan(&mut self, choice: &Choice, event: Name, is_handler: bool, context: Option<Expression>) {
        let written = self.written(choice);
        let name = self.naming.plan(&on_one_line(self.sources, written.head), written.head);
        let body = self.block(&choice.moves);
        self.add(name, Ident { name: event, span: written.trigger.literal.span }, is_handler, context, body);
    }

    /// A plan that the program does not have.
    fn stand_in(&mut self, selection: &Selection, what: &str, context: Option<Expression>, body: Block<Statement>) {
        let span = selection.choices.first().map_or(selection.event.span, |it| self.written(it.0).trigger.literal.span);
        let name = self.naming.plan(&format!("{} ({what})", trigger(selection.event)), span);
        self.add(name, Ident { name: selection.name, span }, selection.are_handlers, context, body);
    }

    fn add(
        &mut self,
        name: Ident,
        event: Ident,
        is_handler: bool,
        context: Option<Expression>,
        body: Block<Statement>,
    ) {
        let mut plan = Plan { context, ..Plan::new(name, Vec::new(), body) };
        if is_handler { &mut plan.failures } else { &mut plan.triggers }.push(event);
        self.agent.plans.push(plan);
    }

    /// The plans for the messages that do more than raise the event of their name.
    pub(super) fn relays(&mut self) {
        for (message, ids) in &self.outline.arrivals[self.id] {
            let arrivals = Vec::from_iter(ids.iter().map(|&id| &self.facts.arrivals[id]));
            let asks_sender = arrivals.iter().any(|it| it.inflow.sites.keys().ne(arrivals[0].inflow.sites.keys()));
            for arrival in arrivals {
                let raised = every(&arrival.moves)
                    .into_iter()
                    .find_map(|it| if let Move::Raise { event, .. } = *it { Some(event) } else { None });
                let first = raised.and_then(|event| self.facts.events[event].choices.first());
                let span = first.map_or(arrival.span, |choice| self.written(choice).trigger.literal.span);
                let event = self.naming.ident(message, span);
                if raised.is_some_and(|raised| self.events[raised] == Some(event.name)) {
                    continue;
                }
                raised.into_iter().for_each(|raised| self.take_turns(raised, span));
                let body = self.block(&arrival.moves);
                let is_read = self.facts.beliefs.get(&(self.id, arrival.key.clone())).is_some_and(|it| it.is_read);
                if !body.is_empty() || is_read || ids.len() > 1 {
                    let senders = arrival.inflow.sites.keys().map(|&agent| self.sender_is_a(agent, span));
                    let context = asks_sender.then(|| joined(Operator::Or, senders.collect()));
                    let name = self.naming.plan(&format!("{message} (on arrival)"), span);
                    self.add(name, event, false, context, body);
                }
            }
        }
    }

    /// Atomic plans that count beliefs rely on running one at a time. Elsewhere it is enough that they may.
    fn take_turns(&mut self, id: EventId, span: Span) {
        let event = &self.facts.events[id];
        let counts =
            event.choices.iter().flat_map(|it| it.context.facts()).any(|(fact, _)| matches!(fact, Fact::AtLeast(..)));
        let are_atomic = event.sort == Sort::Addition
            && event.choices.iter().all(|it| self.written(it).is_atomic || it.moves.is_empty());
        if counts && are_atomic && !self.turns.contains_key(&id) {
            let turn = self.naming.unique(self.id, &format!("{} (turn)", trigger(event)), span).name;
            self.turns.insert(id, turn);
            if event.choices.iter().any(|it| self.outline.can_fail(&it.moves)) {
                let name = self.naming.plan(&format!("{} (has failed)", trigger(event)), span);
                self.add(name, Ident { name: self.events[id].expect("it is raised"), span }, true, None, Vec::new());
            }
        }
    }
}
