//! The meaning of a net: which labels can come next, and whether it can fall silent.
//!
//! Hidden transitions fire only on demand, when a labelled one needs them. The others could as well fire after it,
//! so no sequence is lost, and choices that are not yet shown cost nothing.

use ahash::{AHashMap, AHashSet, RandomState};
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::net::{Effect, Marking, Net, PlaceId, Timing, Transition, TransitionId};
use super::stubborn::{Arcs, Ids, Stamps};
use crate::engine::Leash;

/// Urgent steps can multiply. Those that are left over fire on demand, as any hidden step does.
const MOST_URGENT_STEPS: usize = 4096;

/// With more goals than this that only hidden steps could enable, it pays to look first which of them any do.
const GOALS_WORTH_A_LOOK: usize = 3;

/// Why a part of the net's behaviour was not looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cut {
    /// This place got more tokens than its capacity.
    Overflow(PlaceId),
    /// The net is not built beyond this place.
    Unbuilt(PlaceId),
    /// One step took more effort than it is allowed.
    Effort,
}

impl Cut {
    /// The place at which it happened.
    pub fn place(self) -> Option<PlaceId> {
        if let Cut::Overflow(place) | Cut::Unbuilt(place) = self { Some(place) } else { None }
    }
}

/// One worker's memory for a [`Stepper`], and what its steps have met since that was last taken.
pub struct Scratch {
    /// The parts left out.
    pub cuts: Vec<Cut>,
    /// The tokens in the crowded markings visited.
    pub effort: usize,
    most_effort: usize,
    places: Stamps,
    /// For each transition, how many of its inputs could be marked.
    inputs_met: Stamps,
    cone: Stamps,
    stubborn: Stamps,
}

impl Scratch {
    /// Whether more effort has been taken than is allowed. If so, that is noted as a cut.
    fn is_spent(&mut self) -> bool {
        let is_spent = self.effort > self.most_effort;
        self.cuts.extend(is_spent.then_some(Cut::Effort));
        is_spent
    }
}

/// A net, indexed for stepping.
pub struct Stepper {
    /// The net.
    pub net: Net,
    arcs: Arcs,
    has_urgent: bool,
    has_code: bool,
}

impl Stepper {
    /// Indexes `net`.
    pub fn new(net: Net) -> Self {
        let has_urgent = net.transitions.iter().any(|transition| transition.timing == Timing::Urgent);
        let has_code = net.transitions.iter().any(|transition| transition.code.is_some());
        Self { arcs: Arcs::new(&net), net, has_urgent, has_code }
    }

    /// Makes one worker's memory. Steps give up once its effort passes `most_effort`.
    pub fn scratch(&self, most_effort: usize) -> Scratch {
        let stamps = || Stamps::new(self.net.transitions.len());
        let places = Stamps::new(self.net.places.len());
        Scratch {
            cuts: Vec::new(),
            effort: 0,
            most_effort,
            places,
            inputs_met: stamps(),
            cone: stamps(),
            stubborn: stamps(),
        }
    }

    /// The transition with this id.
    pub fn transition(&self, id: TransitionId) -> &Transition {
        &self.net.transitions[id as usize]
    }

    /// The transitions that the net can fire by itself in `marking`, hidden or not.
    pub fn enabled(&self, marking: &Marking) -> impl Iterator<Item = TransitionId> {
        self.arcs.enabled(&self.net, marking)
    }

    /// Those that a thread at `place` can take, where their other inputs are marked.
    pub fn led_by(&self, place: PlaceId) -> impl Iterator<Item = &Transition> {
        self.arcs.consumers[place as usize]
            .iter()
            .map(|&id| self.transition(id))
            .filter(move |it| it.inputs[0] == place)
    }

    /// The marking after an enabled transition and the urgent ones that follow.
    pub fn fire(&self, id: TransitionId, marking: &Marking) -> Marking {
        let mut marking = self.transition(id).fire(marking);
        for _ in (0..MOST_URGENT_STEPS).take_while(|_| self.has_urgent) {
            let mut enabled = self.enabled(&marking).map(|id| self.transition(id));
            let Some(urgent) = enabled.find(|it| it.timing == Timing::Urgent) else { break };
            drop(enabled);
            marking = urgent.fire(&marking);
        }
        marking
    }

    /// Gives `each` every labelled transition that can fire next, with each least marking that it can leave.
    pub fn moves(&self, scratch: &mut Scratch, marking: &Marking, mut each: impl FnMut(TransitionId, Marking)) {
        if scratch.is_spent() {
            return;
        }
        let goals = self.goals(scratch, marking);
        scratch.effort += goals.len() * self.net.effort(marking);
        for goal in goals {
            self.demand(scratch, marking, goal, |before| {
                if !matches!(self.transition(goal).effect, Effect::Unbuilt(_)) {
                    each(goal, self.fire(goal, before));
                }
                false
            });
        }
    }

    /// Gives `each` the least markings that a transition of the environment can leave. Only its guard can need hidden steps.
    pub fn given(&self, scratch: &mut Scratch, marking: &Marking, id: TransitionId, mut each: impl FnMut(Marking)) {
        if self.transition(id).code.is_some() {
            self.conceivable(scratch, marking);
            self.demand(scratch, marking, id, |before| (each(self.fire(id, before)), false).1);
        } else if self.transition(id).is_enabled(marking) {
            each(self.fire(id, marking));
        }
    }

    /// A marking that hidden steps can lead to and from which no label can come, if there is one.
    pub fn silence(&self, scratch: &mut Scratch, marking: &Marking) -> Option<Marking> {
        let (mut walk, mut in_reach) = (Walk::new(marking, scratch), AHashMap::new());
        while let Some(marking) = walk.next(self, scratch) {
            if self.enabled(&marking).any(|id| self.is_certain(id)) {
                continue;
            }
            let cuts = scratch.cuts.len();
            match in_reach.remove(&marking).or_else(|| self.goal_in_reach(scratch, &marking)) {
                Some(goal) => {
                    // What was cut on the way to an unreachable goal does not matter once another one is reached.
                    scratch.cuts.truncate(cuts);
                    let steps = self.arcs.stubborn(&self.net, &marking, goal, &mut scratch.stubborn, |_| true);
                    // Every way to the goal can begin with the only step towards it.
                    let keeps_goal = steps.len() == 1 && !self.transition(goal).is_enabled(&marking);
                    for next in steps.into_iter().map(|id| self.transition(id).fire(&marking)) {
                        in_reach.extend(keeps_goal.then(|| (next.clone(), goal)));
                        walk.add(next);
                    }
                }
                None if scratch.cuts.len() == cuts => {
                    scratch.cuts.truncate(walk.cuts_before);
                    return Some(marking);
                }
                None => {}
            }
        }
        None
    }

    /// Whether no label can come, whatever hidden steps are taken.
    pub fn is_silent(&self, scratch: &mut Scratch, marking: &Marking) -> bool {
        let cuts = scratch.cuts.len();
        self.goal_in_reach(scratch, marking).inspect(|_| scratch.cuts.truncate(cuts)).is_none()
    }

    /// A transition that is not hidden, and that can fire after hidden steps.
    fn goal_in_reach(&self, scratch: &mut Scratch, marking: &Marking) -> Option<TransitionId> {
        let mut goals = self.goals(scratch, marking);
        // An enabled goal must be disabled on the way to silence, which narrows the choice of steps most.
        goals.sort_by_key(|&goal| (!self.transition(goal).is_enabled(marking), goal));
        goals.into_iter().find(|&goal| self.demand(scratch, marking, goal, |_| true))
    }

    /// The hidden transitions that need be tried first on the ways from `marking` to `goal`.
    pub fn steps_towards(
        &self,
        scratch: &mut Scratch,
        marking: &Marking,
        goal: TransitionId,
    ) -> impl Iterator<Item = TransitionId> + use<> {
        self.arcs.stubborn(&self.net, marking, goal, &mut scratch.stubborn, |_| true).into_iter()
    }

    /// Whether the transition makes a label and, once enabled, can be neither disabled nor overtaken at a lock
    /// by a hidden one.
    pub fn is_certain(&self, id: TransitionId) -> bool {
        let transition = self.transition(id);
        matches!(transition.effect, Effect::Makes(_))
            && transition.inputs.iter().all(|&place| self.arcs.hidden_consumers[place as usize].is_empty())
            && self.net.locks_of(transition).all(|lock| self.arcs.hidden_producers[lock as usize].is_empty())
    }

    /// The [conceivable](Self::conceivable) goals. Arcs do not show what a guard rules out, so there may be far more than can fire.
    fn goals(&self, scratch: &mut Scratch, marking: &Marking) -> Ids {
        let mut goals = self.conceivable(scratch, marking);
        if self.has_code {
            let distant = goals.iter().filter(|&&goal| !self.transition(goal).is_enabled(marking)).count();
            if distant > GOALS_WORTH_A_LOOK
                && let Some(reached) = self.enabled_after_hidden_steps(marking, 4 * distant)
            {
                goals.retain(|goal| reached.contains(goal));
            }
        }
        goals
    }

    /// Tries every order of hidden steps. Nothing, if that takes more than `budget` of them, or if work piles up.
    fn enabled_after_hidden_steps(&self, marking: &Marking, mut budget: usize) -> Option<AHashSet<TransitionId>> {
        let (mut open, mut seen, mut reached) = (vec![marking.clone()], AHashSet::new(), AHashSet::new());
        while let Some(marking) = open.pop() {
            if self.net.effort(&marking) > 0 || self.net.overflow(&marking).is_some() {
                return None;
            }
            for id in self.enabled(&marking) {
                reached.insert(id);
                if self.transition(id).is_hidden() {
                    budget = budget.checked_sub(1)?;
                    open.extend(Some(self.transition(id).fire(&marking)).filter(|next| seen.insert(next.clone())));
                }
            }
        }
        Some(reached)
    }

    /// The transitions, hidden ones aside, that could fire after hidden steps if those used up no token.
    fn conceivable(&self, scratch: &mut Scratch, marking: &Marking) -> Ids {
        scratch.places.clear();
        scratch.inputs_met.clear();
        let (mut open, mut goals) = (Marking::from_slice(marking), Ids::new());
        while let Some(place) = open.pop() {
            if scratch.places.raise(place) > 1 {
                continue;
            }
            for &id in &self.arcs.consumers[place as usize] {
                let transition = self.transition(id);
                if scratch.inputs_met.raise(id) as usize == transition.inputs.len() {
                    if transition.is_hidden() { open.extend_from_slice(&transition.outputs) } else { goals.push(id) }
                }
            }
        }
        goals
    }

    /// Shows `enough` the least markings that enable `goal` after hidden steps, until it says yes.
    /// [`Self::conceivable`] must have been asked about `marking` last.
    fn demand(
        &self,
        scratch: &mut Scratch,
        marking: &Marking,
        goal: TransitionId,
        mut enough: impl FnMut(&Marking) -> bool,
    ) -> bool {
        let transition = self.transition(goal);
        let mut reach = |marking: &Marking, cuts: &mut Vec<Cut>| match transition.effect {
            _ if !transition.is_enabled(marking) => false,
            Effect::Unbuilt(place) => {
                cuts.push(Cut::Unbuilt(place));
                // Nothing is known beyond other edges. A fault is a known end, which hides no silence beside it.
                self.net.places[place as usize].is_fault && enough(marking)
            }
            _ => enough(marking),
        };
        if !self.mark_cone(scratch, goal) {
            return reach(marking, &mut scratch.cuts);
        }
        let mut walk = Walk::new(marking, scratch);
        while let Some(marking) = walk.next(self, scratch) {
            if reach(&marking, &mut scratch.cuts) {
                return true;
            }
            let in_cone = |id| scratch.cone.get(id) > 0;
            let (mut steps, mut is_one_choice) = (Ids::new(), true);
            for id in self.arcs.led_by(&marking).filter(|&id| in_cone(id) && self.transition(id).is_enabled(&marking)) {
                steps.push(id);
                if self.transition(id).inputs != self.transition(steps[0]).inputs {
                    is_one_choice = false;
                    break;
                }
            }
            if !steps.is_empty() && (!is_one_choice || transition.is_enabled(&marking)) {
                steps = self.arcs.stubborn(&self.net, &marking, goal, &mut scratch.stubborn, in_cone);
            }
            steps.into_iter().for_each(|id| walk.add(self.transition(id).fire(&marking)));
        }
        false
    }

    /// Marks the conceivable hidden transitions whose outputs can reach `goal`, and says whether there are any.
    fn mark_cone(&self, scratch: &mut Scratch, goal: TransitionId) -> bool {
        scratch.cone.clear();
        scratch.places.clear();
        let mut open = SmallVec::<[PlaceId; 16]>::from_slice(&self.transition(goal).inputs);
        let mut any = false;
        while let Some(place) = open.pop() {
            if scratch.places.raise(place) > 1 {
                continue;
            }
            for &id in &self.arcs.hidden_producers[place as usize] {
                let inputs = &self.transition(id).inputs;
                if scratch.inputs_met.get(id) as usize == inputs.len() && scratch.cone.raise(id) == 1 {
                    open.extend_from_slice(inputs);
                    any = true;
                }
            }
        }
        any
    }
}

/// A breadth-first walk over markings, which stays within the net's capacities and the effort allowed.
struct Walk {
    first: Option<Marking>,
    /// In the order met. Those from `visited` on are the queue.
    seen: IndexSet<Marking, RandomState>,
    visited: usize,
    cuts_before: usize,
}

impl Walk {
    fn new(first: &Marking, scratch: &Scratch) -> Self {
        Self { first: Some(first.clone()), seen: IndexSet::default(), visited: 0, cuts_before: scratch.cuts.len() }
    }

    fn add(&mut self, marking: Marking) {
        self.seen.insert(marking);
    }

    fn next(&mut self, stepper: &Stepper, scratch: &mut Scratch) -> Option<Marking> {
        if let Some(first) = self.first.take() {
            return (!scratch.is_spent()).then_some(first);
        }
        while let Some(marking) = self.seen.get_index(self.visited) {
            Leash::heed(self.seen.len());
            self.visited += 1;
            scratch.effort += stepper.net.effort(marking);
            if scratch.is_spent() {
                return None;
            }
            match stepper.net.overflow(marking) {
                Some(place) => scratch.cuts.push(Cut::Overflow(place)),
                None => return Some(marking.clone()),
            }
        }
        None
    }
}
