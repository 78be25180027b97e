//! Goes through every plan with sets of values for its terms, again and again until no set grows.
//!
//! The sets tell who may receive each message, and which contexts surely hold or surely do not. The moves of the last
//! round are the result. Code that cannot run is followed too, so that it is in the design, but it adds to no set.

mod beliefs;
mod bodies;
mod conditions;
mod control;
mod events;
mod facts;
mod library;
mod messages;
mod queries;
mod receivers;
mod scope;

pub(super) use control::reach;
pub(super) use facts::{Arrival, Event, Facts, Purpose, Variant};

use super::cast::{AgentId, Cast, Outside};
use super::moves::{About, EventId, Remark};
use super::program::Program;
use super::syntax::{Sort, Trigger};
use super::value::{Origin, Value};
use crate::read::errors::quote;
use crate::source::{Sources, Span};
use facts::Inflow;

/// Follows one agent's start, event or arrival.
struct Follower<'a> {
    cast: &'a Cast,
    sources: &'a Sources,
    facts: &'a mut Facts,
    agent: AgentId,
    event: Option<EventId>,
    is_dead: bool,
    /// Whether the statement can run more than once.
    repeats: bool,
    /// Whether a failure plan could handle its failure.
    is_guarded: bool,
    percept: Option<u64>,
    /// The change of belief whose plan the statement waits for.
    awaited: Option<Sort>,
    /// How often the loops around it have been written out.
    copies: usize,
    /// The rules that the condition has unfolded, and how many are open.
    rules: (usize, usize),
    remarks: Vec<Remark>,
}

pub(super) fn all(cast: &Cast, sources: &Sources) -> Facts {
    let mut rounds = Rounds { cast, sources, facts: Facts::default() };
    rounds.facts.starts.resize(cast.agents.len(), Vec::new());
    let plans =
        || (0..).zip(&cast.agents).flat_map(|(id, it)| it.program.plans.iter().map(move |it| (id, &it.0.trigger)));
    let triggers = || plans().filter(|(_, it)| can_come_from_outside(it));
    for (agent, Trigger { sort, literal }) in triggers() {
        let made_as = if *sort == Sort::Removal { Sort::Addition } else { *sort };
        if *sort != Sort::Test && (literal.is_from_outside() || !cast.makes(agent, made_as, &literal.key())) {
            rounds.open(agent, *sort, literal);
        }
    }
    rounds.settle();
    rounds.facts.is_settled = true;
    rounds.settle();
    // What nothing has raised after all is left to come from outside, like any other trigger that nothing delivers.
    for (agent, Trigger { sort, literal }) in triggers() {
        if rounds.facts.variants(agent, *sort, &literal.key()).is_empty() {
            let known = (rounds.facts.events.len(), rounds.facts.arrivals.len());
            rounds.open(agent, *sort, literal);
            rounds.follow_from(known);
        }
    }
    rounds.settle();
    rounds.facts.unraised = rounds.unraised();
    rounds.facts
}

fn can_come_from_outside(Trigger { sort, literal }: &Trigger) -> bool {
    !literal.is_variable && literal.name != "kqml_received" && !matches!(sort, Sort::Failure | Sort::GoalState)
}

struct Rounds<'a> {
    cast: &'a Cast,
    sources: &'a Sources,
    facts: Facts,
}

impl Rounds<'_> {
    fn follower(&mut self, agent: AgentId) -> Follower<'_> {
        let (event, is_dead, repeats, is_guarded, percept, awaited, rules, remarks) = Default::default();
        let Self { cast, sources, facts } = self;
        Follower {
            cast,
            sources,
            facts,
            agent,
            event,
            is_dead,
            repeats,
            is_guarded,
            percept,
            awaited,
            copies: 1,
            rules,
            remarks,
        }
    }

    fn open(&mut self, agent: AgentId, sort: Sort, literal: &super::syntax::Literal) {
        let id = self.facts.event(agent, sort, &literal.key(), Variant::Outside, literal.span);
        let inflow = &mut self.facts.events[id].inflow;
        if inflow.is_empty() {
            *inflow = Inflow::unknown(&literal.key());
            inflow.fields[0] = Value::default();
        }
        // It comes in the namespaces that the plans expect.
        let space = scope::Scope::default().fields(literal).swap_remove(0);
        inflow.fields[0].grow(&if space.is_free { Value::any() } else { space });
    }

    fn unraised(&self) -> Vec<EventId> {
        let events = &self.facts.events;
        let is_vague = |it: &Remark| !it.is_assumed && matches!(it.about, About::Anything | About::Agents(_));
        if events.iter().flat_map(|it| &it.remarks).any(is_vague) {
            return Vec::new();
        }
        let is_unraised = |event: &Event| {
            let needed = if event.sort == Sort::Goal { Outside::Anything } else { Outside::Percepts };
            // Jason itself raises `jag_sleeping` and its like.
            let is_own = event.sort == Sort::Test || event.key.0.starts_with("jag_");
            event.variant == Variant::Outside && !is_own && self.cast.outside < needed
        };
        (0..events.len()).filter(|&id| is_unraised(&events[id])).collect()
    }

    fn settle(&mut self) {
        loop {
            self.facts.has_grown = false;
            for agent in 0..self.cast.agents.len() {
                self.facts.starts[agent] = self.follower(agent).start();
            }
            self.follow_from((0, 0));
            if !self.facts.has_grown {
                return;
            }
            // Results go back from a goal to its caller, and would otherwise take a round for each level.
            (0..self.facts.events.len()).rev().for_each(|id| self.follower(self.facts.events[id].agent).event(id));
        }
    }

    /// Follows the events and the arrivals from these positions on, with those that they add.
    fn follow_from(&mut self, (mut event, mut arrival): (usize, usize)) {
        loop {
            if let Some(&Arrival { agent, .. }) = self.facts.arrivals.get(arrival) {
                self.facts.arrivals[arrival].moves = self.follower(agent).arrival(arrival);
                arrival += 1;
            } else if let Some(&Event { agent, .. }) = self.facts.events.get(event) {
                self.follower(agent).event(event);
                event += 1;
            } else {
                return;
            }
        }
    }
}

impl<'a> Follower<'a> {
    fn program(&self) -> &'a Program {
        &self.cast.agents[self.agent].program
    }

    fn own_name(&self) -> Value {
        Value::one_of(self.cast.names([self.agent])).from(Origin::Own)
    }

    /// What the statement at `span` passes on.
    fn outflow(&self, fields: Vec<Value>, source: Value, span: Span) -> Inflow {
        let sites = [(self.agent, (span, self.event))].into();
        Inflow { fields, source, repeats: self.repeats, percept: self.percept, sites }
    }

    /// Follows `part` as code that cannot run, if `is_dead`.
    fn dead_if<T>(&mut self, is_dead: bool, part: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_dead;
        self.is_dead |= is_dead;
        (part(self), self.is_dead = outer).0
    }

    fn repeating<T>(&mut self, part: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.repeats, true);
        (part(self), self.repeats = outer).0
    }

    fn quoted(&self, span: Span) -> String {
        quote(&super::emit::on_one_line(self.sources, span))
    }

    fn assume(&mut self, text: String, span: Span) {
        self.remarks.extend((!self.is_dead).then_some(Remark { is_assumed: true, text, span, about: About::Here }));
    }

    fn leave_out(&mut self, text: String, span: Span, about: About) {
        self.remarks.extend((!self.is_dead).then_some(Remark { is_assumed: false, text, span, about }));
    }
}
