//! Atomic plans that wait. Jason then stops the whole agent, while the design lets its other plans go on.

use std::collections::BTreeSet;

use ahash::{AHashMap, AHashSet};
use petgraph::visit::{Dfs, Reversed, Walker};

use super::outline::{Callers, Outline, cycles};
use crate::model::{Shape, steps};
use crate::read::jason::cast::{AgentId, Cast};
use crate::read::jason::follow::{Facts, Purpose};
use crate::read::jason::formula::Formula;
use crate::read::jason::moves::{About, Answer, Choice, EventId, Move, Moves, Remark, every};

/// What a plan may wait for, from the most harmless on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hold {
    /// The end of a loop or a recursion over values.
    Rounds,
    Answer,
    /// What another plan or the environment may have to bring about.
    Change,
}

struct Atomics<'a> {
    facts: &'a Facts,
    outline: &'a Outline,
    callers: Callers,
    recursions: AHashMap<EventId, Hold>,
}

/// Each with the event that has the plan.
pub(super) fn remarks(cast: &Cast, facts: &Facts, outline: &Outline) -> Vec<(EventId, Remark)> {
    let callers = outline.callers(facts);
    let recursions = cycles(&callers).flat_map(|cycle| {
        let cycle = AHashSet::from_iter(cycle);
        let can_end = cycle.iter().any(|&id| can_leave(&facts.events[id].choices, &cycle));
        cycle.into_iter().map(move |id| (id, if can_end { Hold::Rounds } else { Hold::Change }))
    });
    let atomics = Atomics { facts, outline, recursions: recursions.collect(), callers };
    let mut holders = Vec::new();
    for &id in outline.events.iter().flatten() {
        let event = &facts.events[id];
        for choice in outline.choices(event).filter(|it| it.context != Formula::FALSE && !event.inflow.is_empty()) {
            let plan = &cast.agents[event.agent].program.plans[choice.plan].0;
            let holds = if plan.is_atomic { atomics.holds(&choice.moves) } else { BTreeSet::new() };
            holders.extend(holds.into_iter().map(|hold| (id, plan.head, hold)));
        }
    }
    let held = AHashSet::from_iter(holders.iter().filter(|it| it.2 > Hold::Rounds).map(|it| facts.events[it.0].agent));
    let remarks = holders.into_iter().filter_map(|(id, span, hold)| {
        let (is_assumed, text) = match hold {
            Hold::Rounds => (true, "the loops and recursions of an `atomic` plan end"),
            Hold::Answer if atomics.is_always_answered(facts.events[id].agent, &held) => return None,
            Hold::Answer => (false, "this `atomic` plan stops its agent until an answer comes"),
            Hold::Change => (false, "this `atomic` plan stops its agent for as long as it waits or goes round"),
        };
        Some((id, Remark { is_assumed, text: text.to_owned(), span, about: atomics.held_up_by(id) }))
    });
    remarks.collect()
}

impl Atomics<'_> {
    /// What `moves` may wait for, with the plans below them.
    fn holds(&self, moves: &Moves) -> BTreeSet<Hold> {
        let (mut open, mut seen, mut holds) = (every(moves), AHashSet::new(), BTreeSet::new());
        while let Some(it) = open.pop() {
            holds.extend(match it {
                &Move::Raise { event, waits: true } if seen.insert(event) => {
                    open.extend(self.outline.choices(&self.facts.events[event]).flat_map(|it| every(&it.moves)));
                    self.recursions.get(&event).copied()
                }
                Move::Send { answer: Answer::Awaited, .. } => Some(Hold::Answer),
                Move::Until(Formula::Known(true)) | Move::While(Formula::Known(false), _) => None,
                Move::While(condition, _) if depends_on_values(condition) => Some(Hold::Rounds),
                Move::Until(_) | Move::Perceive(_) | Move::While(..) => Some(Hold::Change),
                _ => None,
            });
        }
        holds
    }

    /// Whether those that it asks answer from their beliefs, and are never `held` themselves.
    fn is_always_answered(&self, asker: AgentId, held: &AHashSet<AgentId>) -> bool {
        let questions = self.facts.arrivals.iter().filter(|it| it.purpose == Purpose::Ask { is_awaited: true });
        let mut own = questions.filter(|it| it.inflow.sites.contains_key(&asker));
        own.all(|it| !held.contains(&it.agent) && self.holds(&it.moves).is_empty())
    }

    /// All that the agent does, but for the intention that the plan on `id` is part of.
    fn held_up_by(&self, id: EventId) -> About {
        let (events, agent) = (&self.facts.events, self.facts.events[id].agent);
        let above = Dfs::new(&self.callers, id).iter(&self.callers);
        let below = Dfs::new(Reversed(&self.callers), id).iter(Reversed(&self.callers));
        let line = AHashSet::from_iter(above.chain(below));
        let is_shared = |&id: &EventId| {
            let event = &events[id];
            let mut moves = self.outline.choices(event).map(|it| &it.moves);
            event.inflow.repeats || !event.inflow.source.is_exact() || moves.any(has_fork)
        };
        let mut arrivals = self.outline.arrivals[agent].values().flatten().map(|&it| self.facts.arrivals[it].purpose);
        if line.iter().any(is_shared) || arrivals.any(|it| matches!(it, Purpose::Ask { .. } | Purpose::Untell)) {
            return About::Agents([agent].into());
        }
        let others = self.outline.events[agent].iter().filter(|it| !line.contains(it)).map(|&it| &events[it]);
        About::Events(others.map(|it| (agent, it.sort, it.key.clone())).collect())
    }
}

fn has_fork(moves: &Moves) -> bool {
    steps(moves).any(|step| match &step.shape {
        Shape::Leaf(Move::If(_, then, otherwise)) => has_fork(then) || has_fork(otherwise),
        Shape::Leaf(Move::While(_, body)) => has_fork(body),
        shape => matches!(shape, Shape::Par(_)),
    })
}

fn depends_on_values(condition: &Formula) -> bool {
    !matches!(condition, Formula::Known(_)) && !condition.reads_beliefs()
}

/// Whether values alone can lead to a plan that does not go round `cycle`.
fn can_leave(choices: &[Choice], cycle: &AHashSet<EventId>) -> bool {
    let applicable = choices.iter().filter(|it| it.context != Formula::FALSE);
    applicable.take_while(|it| !it.context.reads_beliefs()).any(|it| !goes_round(&it.moves, cycle))
}

fn goes_round(moves: &Moves, cycle: &AHashSet<EventId>) -> bool {
    moves.iter().any(|step| match &step.shape {
        Shape::Leaf(Move::Raise { event, waits }) => *waits && cycle.contains(event),
        Shape::Leaf(Move::If(condition, then, otherwise)) => {
            let (then, otherwise) = (goes_round(then, cycle), goes_round(otherwise, cycle));
            if depends_on_values(condition) { then && otherwise } else { then || otherwise }
        }
        shape => shape.regions().iter().any(|region| goes_round(region, cycle)),
    })
}
