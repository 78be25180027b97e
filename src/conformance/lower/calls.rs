//! Lowers the statements that deliver events, and the plans that those start.

use std::rc::Rc;

use smallvec::smallvec;

use super::builder::{Builder, Next};
use super::{Deed, Meaning};
use crate::conformance::Loops;
use crate::conformance::graph::Way;
use crate::conformance::index::{BodyId, InboxId, SiteId, Verb};
use crate::system::{Effect, PlaceId, Places, Timing};

/// What tells one lowering of a plan from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Call {
    /// Where the plan that achieves it goes on.
    returns: Next,
    /// With `--loops once`, the plans on the chain that led here, as far as it could lead to them again. In order.
    chain: Rc<[BodyId]>,
}

/// The lowering of a body that a statement stands in.
#[derive(Clone)]
pub(super) struct Context {
    pub body: BodyId,
    /// Whether at most one instance can be here at a time.
    pub is_alone: bool,
    /// Whether a recursion has gone a few calls deep on the way here.
    pub is_nested: bool,
    pub chain: Rc<[BodyId]>,
    /// The plans of this one's cycle that wait for it to return, and itself.
    pub callers: Rc<[BodyId]>,
}

/// A body that has an entry place, and has yet to be lowered.
pub(super) struct Pending {
    entry: PlaceId,
    returns: Next,
    context: Context,
}

impl Builder<'_, '_> {
    pub(super) fn start(&mut self, body: BodyId) -> Next {
        self.enter(body, &Call::default(), None)
    }

    /// Starts one of the plans on an entry or an outside token.
    pub(super) fn trigger_afresh(&mut self, inbox: InboxId) -> Next {
        self.trigger(inbox, None, None)
    }

    pub(super) fn lower_body(&mut self, Pending { entry, returns, context }: Pending) {
        let first = self.block(&self.graph.wiring.index.bodies[context.body].steps, returns, &context);
        self.go(entry, first);
    }

    /// Any statement but a `wait`.
    pub(super) fn statement(&mut self, id: SiteId, next: Next, context: &Context) -> Next {
        let index = self.graph.wiring.index;
        let site = &index.sites[id];
        let mut ways = self.graph.wiring.ways(id);
        if !self.matters(id) {
            return next;
        }
        let here = self.within(context);
        self.standing.push((here, id));
        self.follows.extend(next.map(|next| (here, next)));

        let plans = |inbox: Option<InboxId>| inbox.map_or(&[][..], |inbox| &index.inboxes[inbox].plans);
        let is_ruled_out = |plan: &BodyId| context.chain.binary_search(plan).is_ok();
        // What the chain rules out still lies ahead as written, until the statement has run.
        let lingers = ways.iter().flat_map(|way| plans(way.inbox)).any(is_ruled_out);
        let timing = if lingers { Timing::Lingers } else { Timing::Free };
        ways.retain(|way| plans(way.inbox).is_empty() || !plans(way.inbox).iter().all(is_ruled_out));
        if ways.is_empty() {
            ways.push(Way::default());
        }
        let recurs =
            self.settings.loops == Loops::Exact && site.in_loop.is_some() || self.graph.recurring[context.body];
        for way in ways {
            let mut outputs: Places = match way.inbox {
                Some(inbox) if site.verb == Verb::Achieve => {
                    self.trigger(inbox, next, Some(context)).into_iter().collect()
                }
                Some(inbox) => next.into_iter().chain(self.trigger(inbox, None, Some(context))).collect(),
                None => next.into_iter().collect(),
            };
            outputs.extend(way.inbox.and_then(|inbox| self.mailbox(inbox, recurs)));
            let effect = way.label.map_or(Effect::Hidden, Effect::Makes);
            self.transition(smallvec![here], outputs, effect, Deed::Statement(id, way)).timing = timing;
        }
        Some(here)
    }

    /// Whether a statement that is no `wait` is lowered.
    pub(super) fn matters(&self, site: SiteId) -> bool {
        let wiring = &self.graph.wiring;
        self.relevance.spared.contains(wiring.index.sites[site].body)
            || wiring.ways(site).iter().any(|way| self.relevance.has(way))
    }

    pub(super) fn within(&mut self, context: &Context) -> PlaceId {
        let place = self.place(Meaning::Within(context.body), self.graph.recurring[context.body]);
        if context.is_nested {
            // Each call of a recursion has places of its own, so growth would not show as tokens that pile up.
            self.net.places[place as usize].crowd = 1;
        }
        place
    }

    /// The place from which one of the plans on `inbox` runs, and then goes on at `returns`.
    fn trigger(&mut self, inbox: InboxId, returns: Next, caller: Option<&Context>) -> Next {
        let call = Call { returns, chain: caller.map(|it| it.chain.clone()).unwrap_or_default() };
        if let Some(&choosing) = self.choosing.get(&(inbox, call.clone())) {
            return Some(choosing);
        }
        let plans = &self.graph.wiring.index.inboxes[inbox].plans;
        let candidates = plans.iter().filter(|plan| call.chain.binary_search(plan).is_err());
        let mut firsts: Vec<Next> = candidates.map(|&plan| self.enter(plan, &call, caller)).collect();
        firsts.sort_unstable();
        firsts.dedup();
        if firsts.len() < 2 {
            return firsts.pop().unwrap_or(returns);
        }
        let choosing = self.place(Meaning::Choosing(inbox), plans.iter().any(|&plan| self.graph.recurring[plan]));
        firsts.into_iter().for_each(|first| self.go(choosing, first));
        self.choosing.insert((inbox, call), choosing);
        Some(choosing)
    }

    fn enter(&mut self, body: BodyId, call: &Call, caller: Option<&Context>) -> Next {
        if !self.relevance.bodies[body] {
            return call.returns;
        }
        let cycles = &self.graph.cycles;
        let on_cycle = |earlier: &[BodyId]| -> Rc<[BodyId]> {
            let mut plans: Vec<_> = earlier.iter().copied().chain([body]).filter(|&it| cycles.join(it, body)).collect();
            plans.sort_unstable();
            plans.into()
        };
        let chain = if self.settings.loops == Loops::Once { on_cycle(&call.chain) } else { Rc::default() };
        let key = (body, Call { returns: call.returns, chain: chain.clone() });
        if let Some(&entry) = self.entered.get(&key) {
            return Some(entry);
        }
        let caller = caller.filter(|_| call.returns.is_some());
        let callers = on_cycle(caller.map_or(&[], |it| &it.callers));
        let depth = callers.iter().filter(|&&plan| plan == body).count() as u32;
        let is_too_deep = depth > self.settings.bound();
        let entry = if is_too_deep || self.net.places.len() > self.extent.most_places {
            let is_recursive = depth > 1 || call.chain.len() > 1 || caller.is_some_and(|it| it.is_nested);
            let entry = self.place(Meaning::Unbuilt { plan: body, is_recursive, is_too_deep }, false);
            self.transition(smallvec![entry], Places::new(), Effect::Unbuilt(entry), Deed::Control);
            self.standing.extend(self.graph.wiring.index.bodies[body].sites.clone().map(|site| (entry, site)));
            self.follows.extend(call.returns.map(|returns| (entry, returns)));
            entry
        } else {
            let is_start = self.graph.wiring.index.bodies[body].plan.is_none();
            let context = Context {
                body,
                is_nested: depth > 2 || caller.is_some_and(|it| it.is_nested),
                is_alone: caller.map_or(is_start, |it| it.is_alone),
                chain,
                callers,
            };
            let entry = self.within(&context);
            self.pending.push_back(Pending { entry, returns: call.returns, context });
            entry
        };
        self.entered.insert(key, entry);
        Some(entry)
    }
}
