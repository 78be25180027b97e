//! Lowers the retries among many plans with one copy of each, and a mark for each plan that has been tried.
//!
//! The marks belong to one delivery. It takes a lock as its first plan starts, and gives the lock back, with the marks
//! cleared, in the step after which no retry is ahead. A second delivery that comes before then asks for another copy.

use std::ops::Range;
use std::sync::Arc;

use ahash::{AHashMap, AHashSet};

use super::builder::Builder;
use super::calls::{Call, Context};
use super::selection::Attempt;
use super::store::Access;
use super::{Deed, Meaning};
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{BodyId, InboxId, VariableId, Verb};
use crate::system::{Code, Effect, Marking, PlaceId, Places, Transition};

/// More copies than this are searched in too many permutations, so each set of tried plans is lowered after all.
pub(super) const MOST_TRIALS: u32 = 4;

/// Without trials, a plan's copies double with each rival that can fail, and with each rival of a plan that achieves it.
const MOST_DOUBLINGS: usize = 6;

/// The events whose plans would have too many copies, or achieve such plans, and the goals that those achieve in turn.
pub(super) fn crowded(graph: &PlanGraph) -> AHashSet<InboxId> {
    let (wiring, index) = (&graph.wiring, graph.wiring.index);
    let mut own = AHashMap::<InboxId, [usize; 2]>::new();
    for body in graph.bodies.ones().map(|body| &index.bodies[body]).filter(|body| body.can_fail) {
        body.triggers.iter().for_each(|&inbox| own.entry(inbox).or_default()[usize::from(body.handles_failure)] += 1);
    }
    let own: AHashMap<InboxId, usize> =
        AHashMap::from_iter(own.into_iter().map(|(inbox, [usual, last])| (inbox, usual.max(last) - 1)));
    let (mut open, mut doublings) = (Vec::from_iter(own.clone()), AHashMap::<InboxId, usize>::new());
    while let Some((inbox, count)) = open.pop() {
        let known = doublings.entry(inbox).or_default();
        if *known < count && *known <= MOST_DOUBLINGS {
            *known = count;
            let achievers = graph.deliverers(inbox).filter(|&site| index.sites[site].verb == Verb::Achieve);
            let above = achievers.flat_map(|site| wiring.triggers(site));
            open.extend(above.map(|above| (above, count + own.get(&above).unwrap_or(&0))));
        }
    }
    let mut open = Vec::from_iter(doublings.into_iter().filter(|it| it.1 > MOST_DOUBLINGS).map(|it| it.0));
    let mut crowded = AHashSet::new();
    while let Some(inbox) = open.pop() {
        if crowded.insert(inbox) {
            let sites = wiring.plans_on([inbox]).flat_map(|plan| index.bodies[plan].sites.clone());
            open.extend(sites.filter_map(|site| index.achieved(site)));
        }
    }
    crowded
}

/// The marks and the plans for one delivery at a time.
pub(super) struct Trial {
    held: PlaceId,
    /// The last copy has none, as nothing guards it.
    free: Option<PlaceId>,
    /// For each plan that can fail, the place at which it has been chosen, and is not yet marked.
    pub chosen: Vec<PlaceId>,
    /// The places of their marks, in the same order.
    pub marks: Range<PlaceId>,
}

/// Clears the marks of a trial, beside what a transition did before.
#[derive(Debug)]
struct Clearing {
    marks: Range<PlaceId>,
    beside: Option<Arc<dyn Code>>,
}

impl Code for Clearing {
    fn holds(&self, marking: &Marking) -> bool {
        self.beside.as_ref().is_none_or(|code| code.holds(marking))
    }

    fn apply(&self, marking: &mut Marking) {
        marking.retain(|place| !self.marks.contains(place));
        self.beside.iter().for_each(|code| code.apply(marking));
    }

    fn uses(&self) -> Vec<(usize, u8)> {
        self.beside.iter().flat_map(|code| code.uses()).collect()
    }
}

impl Builder<'_, '_> {
    /// Lowers `plans`, which are those of `attempt` that can fail. Gives the place at which each starts as the first.
    pub(super) fn add_trials(&mut self, attempt: &Attempt, plans: &[BodyId], caller: Option<&Context>) -> Vec<PlaceId> {
        let inbox = attempt.inbox;
        let firsts = Vec::from_iter(plans.iter().map(|&plan| self.before_plan(plan)));
        // Whichever starts has the others ahead, whatever another delivery has tried.
        let possible = plans.iter().zip(&firsts).filter(|it| self.can_be_candidate(*it.0));
        let possible = Vec::from_iter(possible.map(|it| *it.1));
        self.follows.extend(possible.iter().copied().zip(possible.iter().copied().cycle().skip(1)));

        let is_under_lock = attempt.call.fails.is_some_and(|fails| self.trials.contains_key(&fails));
        let copies = if is_under_lock { 1 } else { self.extent.copies(Meaning::Trial { inbox, is_last: true }) };
        // As for a `par`, a copy is taken only while all before it are held.
        let mut before = Places::new();
        for copy in 1..=copies {
            let held = self.lock(Meaning::Trial { inbox, is_last: copy == copies }, plans[0], copy);
            let free = (copy < copies).then(|| self.marked_place(Meaning::Trial { inbox, is_last: false }));
            let chosen = Vec::from_iter(plans.iter().map(|&plan| self.before_plan(plan)));
            for (&first, &chosen) in firsts.iter().zip(&chosen) {
                let inputs = [first].into_iter().chain(before.clone()).chain(free).collect();
                let outputs = [chosen, held].into_iter().chain(before.clone()).collect();
                self.transition(inputs, outputs, Effect::Hidden, Deed::Control);
            }
            before.push(held);

            let (retry, first_mark) = (self.choosing_place(inbox), self.net.places.len() as PlaceId);
            let mut marked = AHashMap::new();
            marked.extend(plans.iter().zip(&chosen).map(|(&plan, &chosen)| (plan, (self.mark(chosen, held), chosen))));
            let marks = first_mark..self.net.places.len() as PlaceId;
            self.trials.insert(retry, Trial { held, free, chosen, marks });
            for plan in plans {
                let (mark, chosen) = marked[plan];
                let entry = self.enter(*plan, &Call { fails: Some(retry), ..attempt.call.clone() }, caller);
                self.push_with(Transition::hidden(chosen, entry.into_iter().collect()), &Access::raising(mark));
            }
            self.add_retries(retry, attempt, &marked, caller);
        }
        firsts
    }

    fn before_plan(&mut self, plan: BodyId) -> PlaceId {
        self.place(Meaning::Within(plan), self.graph.recurring[plan])
    }

    /// Whether its context, if it has one, is anything but a constant that is false.
    fn can_be_candidate(&self, plan: BodyId) -> bool {
        let index = self.graph.wiring.index;
        let context = index.bodies[plan].context.filter(|&it| index.reads(it).is_empty());
        context.is_none_or(|it| index.formulas[it].typed.term.can(&[], |value| value == Ok(1)))
    }

    /// `marked` has the mark of each plan that can fail, and the place at which it has been chosen.
    fn add_retries(
        &mut self,
        retry: PlaceId,
        attempt: &Attempt,
        marked: &AHashMap<BodyId, (VariableId, PlaceId)>,
        caller: Option<&Context>,
    ) {
        let (mut options, mut none_is_left) = (Vec::new(), Some(Access::default()));
        for plan in self.untried(attempt) {
            let context = self.graph.wiring.index.bodies[plan].context;
            let mark = marked.get(&plan).map(|it| it.0);
            if self.can_be_candidate(plan) {
                let first = match marked.get(&plan) {
                    Some(&(_, chosen)) => Some(chosen),
                    None => self.enter(plan, &Call { fails: None, ..attempt.call.clone() }, caller),
                };
                let holds = context.map(|it| self.condition(it, true)).unwrap_or_default();
                options.push((holds.unless(mark), first));
            }
            options.extend(context.and_then(|it| self.misstep(it)).map(|(it, end)| (it.unless(mark), Some(end))));
            match (Access::ruling_out(mark, context.map(|it| self.condition(it, false))), &mut none_is_left) {
                (Some(is_out), Some(all)) => all.require(is_out),
                _ => none_is_left = None,
            }
        }
        options.extend(none_is_left.map(|access| (access, self.give_up(attempt, caller))));
        self.offer_retries(retry, attempt, options);
    }

    /// Makes each step that leaves the retries of a trial behind give its lock back. The net must have all its plans.
    pub(super) fn end_trials(&mut self) {
        if self.trials.is_empty() {
            return;
        }
        let before = super::lookahead::predecessors(&self.net, &self.follows);
        let led = self.net.by_place(|it| it.inputs.get(..1).unwrap_or_default());
        for (retry, Trial { held, free, chosen, marks }) in &self.trials {
            let (mut inside, mut open) = (AHashSet::from_iter(chosen.iter().copied()), vec![*retry]);
            while let Some(place) = open.pop() {
                if inside.insert(place) {
                    open.extend(&before[place as usize]);
                }
            }
            for &id in inside.iter().flat_map(|&place| &led[place as usize]) {
                let step = &mut self.net.transitions[id as usize];
                // A `range` fault ends one thread, and those beside it in a `par` still need the lock.
                if !step.outputs.iter().any(|it| inside.contains(it) || self.net.places[*it as usize].is_fault) {
                    step.inputs.extend((!step.inputs.contains(held)).then_some(*held));
                    step.outputs.retain(|place| place != held);
                    step.outputs.extend(*free);
                    step.code = Some(Arc::new(Clearing { marks: marks.clone(), beside: step.code.take() }));
                }
            }
        }
    }
}
