//! Lowers the statements that deliver events, and the plans that those start.

use std::rc::Rc;

use smallvec::smallvec;

use super::builder::{Builder, Next};
use super::selection::{Attempt, Options};
use super::store::Access;
use super::{Deed, Meaning};
use crate::conformance::Loops;
use crate::conformance::graph::Way;
use crate::conformance::index::{BodyId, InboxId, SiteId, Verb};
use crate::system::{Effect, PlaceId, Places, Timing, Transition};

/// What tells one lowering of a plan from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Call {
    /// Where the plan that achieves it goes on.
    pub returns: Next,
    /// Where the thread goes if it fails.
    pub fails: Next,
    /// The `par`s that it runs in, and whose failure ends it.
    pub switches: Rc<[Switch]>,
    /// With `--loops once`, the plans on the chain that led here, as far as it could lead to them again. In order.
    pub chain: Rc<[BodyId]>,
}

/// While a `par` that can fail runs, one of these places is marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Switch {
    pub alive: PlaceId,
    pub failed: PlaceId,
}

/// The lowering of a body that a statement stands in.
#[derive(Clone)]
pub(super) struct Context {
    pub body: BodyId,
    /// Whether at most one instance can be here at a time.
    pub is_alone: bool,
    /// Whether a recursion has gone a few calls deep on the way here.
    pub is_nested: bool,
    /// As for the body, but within a region of a joined `par`, the places are those of the region's end and failure.
    pub call: Call,
    /// The plans of this one's cycle that wait for it to return, and itself.
    pub callers: Rc<[BodyId]>,
}

/// What has a place, and has yet to be lowered.
pub(super) enum Pending {
    Body(PlaceId, Context),
    /// It comes with the plan that achieves the event.
    Retry(PlaceId, Attempt, Option<Context>),
}

impl Context {
    /// The same step, which a failure in another region rules out.
    pub fn while_alive(&self, mut transition: Transition) -> Transition {
        for side in [&mut transition.inputs, &mut transition.outputs] {
            side.extend(self.call.switches.iter().map(|switch| switch.alive));
        }
        transition
    }
}

impl Builder<'_, '_> {
    pub(super) fn start(&mut self, body: BodyId) -> Next {
        self.enter(body, &Call::default(), None)
    }

    pub(super) fn lower(&mut self, pending: Pending) {
        match pending {
            Pending::Body(entry, context) => self.body(entry, &context),
            Pending::Retry(here, attempt, caller) => self.lower_retry(here, &attempt, caller.as_ref()),
        }
    }

    /// A statement that makes an event occur.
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

        let plans = |inbox: Option<InboxId>| {
            inbox
                .into_iter()
                .flat_map(|it| &index.inboxes[it].plans)
                .filter(|&&plan| !index.bodies[plan].handles_failure)
        };
        let is_ruled_out = |plan: &BodyId| context.call.chain.binary_search(plan).is_ok();
        // What the chain rules out still lies ahead as written, until the statement has run.
        let lingers = ways.iter().flat_map(|way| plans(way.inbox)).any(is_ruled_out);
        let timing = if lingers { Timing::Lingers } else { Timing::Free };
        ways.retain(|way| plans(way.inbox).next().is_none() || !plans(way.inbox).all(is_ruled_out));
        if ways.is_empty() {
            ways.push(Way::default());
        }
        let recurs =
            self.settings.loops == Loops::Exact && site.in_loop.is_some() || self.graph.recurring[context.body];
        for way in ways {
            let (after, options) = self.deliver(id, way.inbox, next, context);
            let kept = way.inbox.and_then(|inbox| self.mailbox(inbox, recurs));
            let effect = way.label.map_or(Effect::Hidden, Effect::Makes);
            for (access, first) in options {
                let outputs = [after, first, kept].into_iter().flatten().collect();
                let step = self.made(smallvec![here], outputs, effect, Deed::Statement(id, way));
                self.push_with(context.while_alive(Transition { timing, ..step }), &access);
            }
        }
        Some(here)
    }

    /// Where the thread goes on at once, and the ways in which a plan starts.
    fn deliver(&mut self, site: SiteId, inbox: Option<InboxId>, next: Next, context: &Context) -> (Next, Options) {
        let index = self.graph.wiring.index;
        match inbox {
            Some(inbox) if index.sites[site].verb == Verb::Achieve => {
                let fails = context.call.fails.filter(|_| index.inboxes[inbox].can_fail);
                (None, self.trigger(inbox, Call { returns: next, fails, ..context.call.clone() }, Some(context)))
            }
            Some(inbox) => {
                let call = Call { chain: context.call.chain.clone(), fails: self.unhandled(inbox), ..Call::default() };
                (next, self.trigger(inbox, call, None))
            }
            None => (next, vec![(Access::default(), None)]),
        }
    }

    /// Whether a `set`, or a statement that makes an event occur, is lowered.
    pub(super) fn matters(&self, site: SiteId) -> bool {
        let wiring = &self.graph.wiring;
        self.relevance.spared.contains(wiring.index.sites[site].body)
            || self.relevance.sets.contains(&site)
            || self.relevance.watched.sites[site]
            || wiring.ways(site).iter().any(|way| self.relevance.has(way))
    }

    /// A place between statements. Once a `par` around it has failed, its thread goes straight to its end.
    pub(super) fn within(&mut self, context: &Context) -> PlaceId {
        let place = self.resting(context);
        for Switch { failed, .. } in context.call.switches.iter().copied() {
            let outputs = context.call.returns.into_iter().chain([failed]).collect();
            self.transition(smallvec![place, failed], outputs, Effect::Hidden, Deed::Control);
        }
        place
    }

    /// A place that only what is added later can take a thread from.
    pub(super) fn resting(&mut self, context: &Context) -> PlaceId {
        let place = self.place(Meaning::Within(context.body), self.graph.recurring[context.body]);
        if context.is_nested {
            // Each call of a recursion has places of its own, so growth would not show as tokens that pile up.
            self.net.places[place as usize].crowd = 1;
        }
        place
    }

    /// `caller` is the plan that waits for this one.
    pub(super) fn enter(&mut self, body: BodyId, call: &Call, caller: Option<&Context>) -> Next {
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
        let key = (body, Call { chain, ..call.clone() });
        if let Some(&entry) = self.entered.get(&key) {
            return Some(entry);
        }
        let callers = on_cycle(caller.map_or(&[], |it| &it.callers));
        let depth = callers.iter().filter(|&&plan| plan == body).count() as u32;
        let is_too_deep = depth > self.settings.bound();
        let entry = if is_too_deep || self.net.places.len() > self.extent.most_places {
            let is_recursive = depth > 1 || call.chain.len() > 1 || caller.is_some_and(|it| it.is_nested);
            self.unbuilt(body, call, is_recursive, is_too_deep)
        } else {
            let is_start = self.graph.wiring.index.bodies[body].plan.is_none();
            let context = Context {
                body,
                is_nested: depth > 2 || caller.is_some_and(|it| it.is_nested),
                is_alone: caller.map_or(is_start, |it| it.is_alone),
                call: key.1.clone(),
                callers,
            };
            let entry = self.within(&context);
            self.pending.push_back(Pending::Body(entry, context));
            entry
        };
        self.entered.insert(key, entry);
        Some(entry)
    }

    /// The place at which the net ends, in place of a call of `plan`.
    pub(super) fn unbuilt(&mut self, plan: BodyId, call: &Call, is_recursive: bool, is_too_deep: bool) -> PlaceId {
        let entry = self.place(Meaning::Unbuilt { plan, is_recursive, is_too_deep }, false);
        self.transition(smallvec![entry], Places::new(), Effect::Unbuilt(entry), Deed::Control);
        self.standing.extend(self.graph.wiring.index.bodies[plan].sites.clone().map(|site| (entry, site)));
        self.follows.extend([call.returns, call.fails].into_iter().flatten().map(|after| (entry, after)));
        entry
    }
}
