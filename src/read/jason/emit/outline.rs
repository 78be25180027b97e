//! Which events, plans and variables the design gets.

use std::collections::{BTreeMap, BTreeSet};

use ahash::AHashSet;
use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::Kept;
use crate::model::Shape;
use crate::read::jason::cast::{AgentId, Cast};
use crate::read::jason::follow::{Arrival, Event, Facts, Variant};
use crate::read::jason::formula::{Fact, Formula};
use crate::read::jason::moves::{Change, Choice, EventId, Move, Moves, Party, every};
use crate::read::jason::syntax::Sort;

/// Each variable can double the states of a search. Beliefs beyond these are left open.
const MOST_FORMS: usize = 12;
/// The members of a set of the model.
const MOST_TELLERS: usize = 64;
/// Receipts name instances by their numbers, so each binding of a role is then a check of its own.
const MOST_RECEIPTS: usize = 5;

/// From each event to those whose plans wait for it.
pub(super) type Callers = DiGraphMap<EventId, (), ahash::RandomState>;

pub(super) struct Outline {
    /// Each agent's events that something raises, in the order of their plans.
    pub events: Vec<Vec<EventId>>,
    /// Each agent's arrivals, by the name of the message.
    pub arrivals: Vec<BTreeMap<String, Vec<usize>>>,
    /// Each agent's variables, with the greatest value of each count.
    pub kept: Vec<BTreeMap<Kept, usize>>,
    /// Whether a run may open with an event from outside.
    pub has_entries: bool,
    /// The plans that apply to some event.
    applicable: AHashSet<(AgentId, usize)>,
    failing: Vec<bool>,
    /// The events whose plans may never end.
    stalling: Vec<bool>,
    /// The events whose plan may be chosen later than the design delivers them.
    late: Vec<bool>,
}

impl Outline {
    pub fn new(cast: &Cast, facts: &Facts) -> Self {
        let applicable = facts.events.iter().flat_map(|event| {
            let choices = event.choices.iter().chain(&event.handlers);
            choices.filter(|it| it.context != Formula::FALSE).map(|it| (event.agent, it.plan))
        });
        let count = cast.agents.len();
        let mut outline = Self {
            events: vec![Vec::new(); count],
            arrivals: vec![BTreeMap::new(); count],
            kept: Vec::new(),
            has_entries: facts.events.iter().filter(|it| it.variant == Variant::Outside).count() > facts.unraised.len(),
            applicable: applicable.collect(),
            failing: vec![false; facts.events.len()],
            stalling: vec![false; facts.events.len()],
            late: vec![false; facts.events.len()],
        };
        for (id, it) in facts.arrivals.iter().enumerate() {
            outline.arrivals[it.agent].entry(it.purpose.message(&it.key)).or_default().push(id);
        }
        outline.find_events(facts);
        let callers = outline.callers(facts);
        outline.find_failures(cast, facts, &callers);
        outline.find_stalls(facts, &callers);
        outline.find_late(cast, facts, &callers);
        let recurring = super::tellers::recurring_messages(facts);
        outline.kept = (0..count).map(|agent| outline.variables(cast, facts, agent, &recurring)).collect();
        outline
    }

    /// A plan that never applies is shown all the same, so that what it leads to does not seem to come from outside.
    pub fn shown<'f>(&self, agent: AgentId, choices: &'f [Choice]) -> Vec<&'f Choice> {
        let is_shown = |it: &&Choice| it.context != Formula::FALSE || !self.applicable.contains(&(agent, it.plan));
        choices.iter().filter(is_shown).collect()
    }

    pub fn choices<'f>(&self, event: &'f Event) -> impl Iterator<Item = &'f Choice> + use<'f> {
        self.shown(event.agent, &event.choices).into_iter().chain(self.shown(event.agent, &event.handlers))
    }

    fn find_events(&mut self, facts: &Facts) {
        let raised = |moves| {
            every(moves)
                .into_iter()
                .filter_map(|it| if let Move::Raise { event, .. } = *it { Some(event) } else { None })
        };
        let mut open =
            Vec::from_iter(facts.starts.iter().chain(facts.arrivals.iter().map(|it| &it.moves)).flat_map(raised));
        open.extend((0..facts.events.len()).filter(|&id| facts.events[id].variant == Variant::Outside));
        let mut seen = vec![false; facts.events.len()];
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut seen[id], true) {
                self.events[facts.events[id].agent].push(id);
                open.extend(self.choices(&facts.events[id]).flat_map(|it| raised(&it.moves)));
            }
        }
        let first_plan = |&id: &EventId| (facts.events[id].choices.first().map(|it| it.plan), id);
        self.events.iter_mut().for_each(|events| events.sort_by_key(first_plan));
    }

    pub fn can_fail(&self, moves: &Moves) -> bool {
        every(moves).into_iter().any(|it| match *it {
            Move::Raise { event, waits } => waits && self.failing[event],
            ref other => *other == Move::Fail,
        })
    }

    /// Whether a statement that waits for the event is sure to go on.
    pub fn always_succeeds(&self, event: EventId) -> bool {
        !self.failing[event] && !self.stalling[event]
    }

    pub fn callers(&self, facts: &Facts) -> Callers {
        let mut callers = Callers::default();
        for &id in self.events.iter().flatten() {
            callers.add_node(id);
            for it in self.choices(&facts.events[id]).flat_map(|it| every(&it.moves)) {
                if let Move::Raise { event, waits: true } = *it {
                    callers.add_edge(event, id, ());
                }
            }
        }
        callers
    }

    fn find_stalls(&mut self, facts: &Facts, callers: &Callers) {
        let blocks = |&id: &EventId| {
            let mut moves = self.choices(&facts.events[id]).flat_map(|it| every(&it.moves));
            moves.any(|it| matches!(it, Move::Until(_) | Move::Perceive(_) | Move::While(..)))
        };
        let recursions = cycles(callers).flatten().filter(|&id| facts.events[id].sort == Sort::Goal);
        let mut open = Vec::from_iter(callers.nodes().filter(blocks).chain(recursions));
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut self.stalling[id], true) {
                open.extend(callers.neighbors(id));
            }
        }
    }

    pub fn is_late(&self, event: EventId) -> bool {
        self.late[event]
    }

    /// An event waits in Jason's queue while its agent goes on. Only the first events are sure to be ahead of all others.
    /// What a late event leads to is late too, since a check may open there, on the first values of the variables.
    fn find_late(&mut self, cast: &Cast, facts: &Facts, callers: &Callers) {
        let mut open = Vec::new();
        for id in callers.nodes() {
            let event = &facts.events[id];
            if !matches!(event.variant, Variant::Own { .. }) || !cast.agents[event.agent].keeps_plan_order {
                open.push(id);
            }
            let moves = self.choices(event).flat_map(|it| every(&it.moves));
            open.extend(
                moves.filter_map(|it| if let Move::Raise { event, waits: false } = *it { Some(event) } else { None }),
            );
        }
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut self.late[id], true) {
                open.extend(callers.neighbors_directed(id, Direction::Incoming));
            }
        }
    }

    fn find_failures(&mut self, cast: &Cast, facts: &Facts, callers: &Callers) {
        let mut open = self.events.concat();
        while let Some(id) = open.pop() {
            let event = &facts.events[id];
            let fails = |all: &[Choice], needs_one: bool| {
                needs_one && !leave_none_out(all) || all.iter().any(|it| self.can_fail(&it.moves))
            };
            let is_unread = event.choices.is_empty() && cast.agents[event.agent].program.may_borrow(&event.key);
            if !self.failing[id]
                && !is_unread
                && fails(&event.choices, !event.sort.is_of_belief())
                && fails(&event.handlers, true)
            {
                self.failing[id] = true;
                open.extend(callers.neighbors(id));
            }
        }
    }

    fn variables(
        &self,
        cast: &Cast,
        facts: &Facts,
        agent: AgentId,
        recurring: &AHashSet<&str>,
    ) -> BTreeMap<Kept, usize> {
        let choices = Vec::from_iter(self.events[agent].iter().flat_map(|&id| self.choices(&facts.events[id])));
        let arrivals = self.arrivals[agent].values().flatten().map(|&id| &facts.arrivals[id].moves);
        let mut formulas = Vec::from_iter(choices.iter().map(|it| &it.context));
        let (mut kept, mut forms) = (BTreeMap::new(), BTreeSet::new());
        for it in choices.iter().map(|it| &it.moves).chain(arrivals).flat_map(every) {
            match it {
                Move::If(formula, then, otherwise) if !then.is_empty() || !otherwise.is_empty() => {
                    formulas.push(formula)
                }
                Move::Until(formula) | Move::While(formula, _) => formulas.push(formula),
                Move::Send { to: Party::OneOf(among, Some(key)), .. } => {
                    let tellers = among.iter().map(|it| it.0).filter(|&it| cast.agents[it].instances <= MOST_TELLERS);
                    kept.extend(tellers.map(|teller| {
                        let are_few =
                            cast.agents[teller].instances <= MOST_RECEIPTS && !recurring.contains(key.0.as_str());
                        (if are_few { Kept::Receipts } else { Kept::Tellers }(key.clone(), teller), 1)
                    }));
                }
                _ => {}
            }
        }
        for (fact, _) in formulas.into_iter().flat_map(Formula::facts) {
            match fact {
                Fact::Believes(key, form) => _ = forms.insert(Kept::Form(key.clone(), *form)),
                Fact::AtLeast(key, least) => {
                    let top = kept.entry(Kept::Count(key.clone())).or_default();
                    *top = *least.max(top);
                }
                _ => {}
            }
        }
        kept.extend(forms.into_iter().take(MOST_FORMS).map(|form| (form, 1)));
        kept
    }

    /// The event that an arrival raises, if the design needs no more of it than that.
    pub fn only_raises(&self, arrival: &Arrival) -> Option<EventId> {
        let is_kept = |kept: Kept| self.kept[arrival.agent].contains_key(&kept);
        let mut needed = arrival.moves.iter().filter(|step| match &step.shape {
            Shape::Leaf(Move::Change(key, Change::Form(form, _))) => is_kept(Kept::Form(key.clone(), *form)),
            Shape::Leaf(Move::Change(key, Change::Told)) => arrival
                .inflow
                .sites
                .keys()
                .any(|&teller| [Kept::Tellers, Kept::Receipts].iter().any(|it| is_kept(it(key.clone(), teller)))),
            Shape::Leaf(Move::Change(key, _)) => is_kept(Kept::Count(key.clone())),
            _ => true,
        });
        match (needed.next().map(|step| &step.shape), needed.next()) {
            (Some(&Shape::Leaf(Move::Raise { event, waits: false })), None) => Some(event),
            _ => None,
        }
    }
}

/// The groups of events whose plans wait for each other.
pub(super) fn cycles(callers: &Callers) -> impl Iterator<Item = Vec<EventId>> {
    kosaraju_scc(callers).into_iter().filter(|it| it.len() > 1 || callers.contains_edge(it[0], it[0]))
}

/// Whether some plan always applies.
pub(super) fn leave_none_out(choices: &[Choice]) -> bool {
    Formula::any(choices.iter().map(|it| it.context.clone())).always_holds()
}

/// Whether it is a failure that no plan applies. A question is answered all the same.
pub(super) fn needs_a_plan(event: &Event) -> bool {
    event.sort == Sort::Goal || event.sort == Sort::Test && event.variant != Variant::Sent
}
