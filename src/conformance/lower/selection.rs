//! Lowers the choice of a plan for a delivery, and the choice of another when that fails.
//!
//! Where few plans can fail, each is lowered for every set of those that were tried before it, which needs no code and no
//! lock. For more there are [trials](super::trials).

use std::rc::Rc;

use smallvec::smallvec;

use super::builder::{Builder, Next};
use super::calls::{Call, Context, Pending};
use super::store::Access;
use super::trials::MOST_TRIALS;
use super::{Deed, Meaning};
use crate::conformance::index::{BodyId, InboxId};
use crate::system::{Effect, PlaceId};

/// A delivery that has yet to get a plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Attempt {
    pub inbox: InboxId,
    pub call: Call,
    /// The plans that have failed on it, in order.
    tried: Rc<[BodyId]>,
    /// Whether the event has failed, so that the plans on its failure have their turn.
    has_failed: bool,
}

/// The ways on from a delivery, each with what must hold as it is made. At any time one of them does.
pub(super) type Options = Vec<(Access, Next)>;

impl Builder<'_, '_> {
    /// Starts one of the plans on an outside token.
    pub(super) fn trigger_afresh(&mut self, inbox: InboxId) -> Options {
        let call = Call { fails: self.unhandled(inbox), ..Call::default() };
        self.trigger(inbox, call, None)
    }

    /// Starts one of the plans on an entry, before anything else has happened.
    pub(super) fn open(&mut self, inbox: InboxId) -> Next {
        let options = self.trigger_afresh(inbox).into_iter();
        let firsts = options.filter_map(|(access, first)| self.holds_at_first(&access).then_some(first)).collect();
        self.any_of(firsts, inbox).0
    }

    /// `caller` is the plan that achieves the event.
    pub(super) fn trigger(&mut self, inbox: InboxId, call: Call, caller: Option<&Context>) -> Options {
        let caller = caller.filter(|_| call.returns.is_some() || call.fails.is_some());
        let attempt = Attempt { inbox, call, tried: Rc::default(), has_failed: false };
        if self.untried(&attempt).is_empty() {
            vec![(Access::default(), attempt.call.returns)]
        } else {
            self.options(&attempt, caller)
        }
    }

    pub(super) fn lower_retry(&mut self, here: PlaceId, attempt: &Attempt, caller: Option<&Context>) {
        if self.net.places.len() > self.extent.most_places {
            let unbuilt = self.unbuilt(self.untried(attempt)[0], &attempt.call, false, false);
            return self.go(here, [unbuilt]);
        }
        let options = self.options(attempt, caller);
        self.offer_retries(here, attempt, options);
    }

    pub(super) fn offer_retries(&mut self, here: PlaceId, attempt: &Attempt, options: Options) {
        for (access, first) in options {
            let deed = self.if_watched(Deed::Retry(attempt.inbox));
            let retry = self.made(smallvec![here], first.into_iter().collect(), Effect::Hidden, deed);
            self.push_with(retry, &access);
        }
    }

    pub(super) fn untried(&self, attempt: &Attempt) -> Vec<BodyId> {
        let index = self.graph.wiring.index;
        let is_open = |plan: &BodyId| {
            index.bodies[*plan].handles_failure == attempt.has_failed
                && attempt.tried.binary_search(plan).is_err()
                && attempt.call.chain.binary_search(plan).is_err()
        };
        index.inboxes[attempt.inbox].plans.iter().copied().filter(is_open).collect()
    }

    fn options(&mut self, attempt: &Attempt, caller: Option<&Context>) -> Options {
        let bodies = &self.graph.wiring.index.bodies;
        let untried = self.untried(attempt);
        let fallible = Vec::from_iter(untried.iter().copied().filter(|&plan| self.can_fail(plan)));
        if fallible.len() > 1 && self.wants_trials(attempt) && !self.first_tries.contains_key(attempt) {
            let firsts = self.add_trials(attempt, &fallible, caller);
            self.first_tries.insert(attempt.clone(), fallible.into_iter().zip(firsts).collect());
        }
        let (sure, doubtful): (Vec<_>, Vec<_>) = untried.into_iter().partition(|&it| bodies[it].context.is_none());
        let (mut options, mut none_holds) = (Options::new(), Access::default());
        for (plan, context) in doubtful.into_iter().filter_map(|plan| Some((plan, bodies[plan].context?))) {
            options.push((self.condition(context, true), self.try_plan(plan, attempt, caller)));
            options.extend(self.misstep(context).map(|(access, end)| (access, Some(end))));
            none_holds.require(self.condition(context, false));
        }
        options.push(match self.choosing.get(attempt) {
            _ if sure.is_empty() => (none_holds, self.give_up(attempt, caller)),
            Some(&choosing) => (Access::default(), Some(choosing)),
            None => {
                let firsts = sure.into_iter().map(|plan| self.try_plan(plan, attempt, caller)).collect();
                let (first, is_choice) = self.any_of(firsts, attempt.inbox);
                self.choosing.extend(first.filter(|_| is_choice).map(|choosing| (attempt.clone(), choosing)));
                (Access::default(), first)
            }
        });
        options
    }

    fn can_fail(&self, plan: BodyId) -> bool {
        self.graph.wiring.index.bodies[plan].can_fail && self.relevance.bodies[plan]
    }

    fn wants_trials(&self, attempt: &Attempt) -> bool {
        attempt.tried.is_empty()
            && self.crowded.contains(&attempt.inbox)
            && self.extent.copies(Meaning::Trial { inbox: attempt.inbox, is_last: true }) <= MOST_TRIALS
            && self.settings.marks_tried_plans
    }

    /// The place from which any of `firsts` follows, and whether that is a new one.
    fn any_of(&mut self, mut firsts: Vec<Next>, inbox: InboxId) -> (Next, bool) {
        firsts.sort_unstable();
        firsts.dedup();
        if firsts.len() < 2 {
            return (firsts.pop().flatten(), false);
        }
        let choosing = self.choosing_place(inbox);
        firsts.into_iter().for_each(|first| self.go(choosing, first));
        (Some(choosing), true)
    }

    pub(super) fn choosing_place(&mut self, inbox: InboxId) -> PlaceId {
        let plans = &self.graph.wiring.index.inboxes[inbox].plans;
        self.place(Meaning::Choosing(inbox), plans.iter().any(|&plan| self.graph.recurring[plan]))
    }

    fn try_plan(&mut self, plan: BodyId, attempt: &Attempt, caller: Option<&Context>) -> Next {
        let mut fails = None;
        if self.can_fail(plan) {
            if let Some(firsts) = self.first_tries.get(attempt) {
                return Some(firsts[&plan]);
            }
            let mut tried = [&attempt.tried[..], &[plan]].concat();
            tried.sort_unstable();
            fails = self.retry(Attempt { tried: tried.into(), ..attempt.clone() }, caller);
        }
        self.enter(plan, &Call { fails, ..attempt.call.clone() }, caller)
    }

    /// Where a delivery goes when none of its untried plans is a candidate.
    pub(super) fn give_up(&mut self, attempt: &Attempt, caller: Option<&Context>) -> Next {
        if attempt.has_failed {
            return attempt.call.fails;
        }
        self.retry(Attempt { tried: Rc::default(), has_failed: true, ..attempt.clone() }, caller)
    }

    /// Retries are lowered from the queue, as there can be one for each set of plans.
    fn retry(&mut self, attempt: Attempt, caller: Option<&Context>) -> Next {
        if self.untried(&attempt).is_empty() {
            return self.give_up(&attempt, caller);
        }
        if !self.retries.contains_key(&attempt) {
            let here = self.choosing_place(attempt.inbox);
            self.retries.insert(attempt.clone(), here);
            self.pending.push_back(Pending::Retry(here, attempt.clone(), caller.cloned()));
        }
        Some(self.retries[&attempt])
    }
}
