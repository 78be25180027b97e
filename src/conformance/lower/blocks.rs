//! Lowers blocks, choices and waits. Each is lowered after what follows it, and gives the place where it begins.

use smallvec::smallvec;

use super::Deed;
use super::builder::{Builder, Next};
use super::calls::Context;
use crate::conformance::Loops;
use crate::conformance::graph::Way;
use crate::conformance::index::{SiteId, Verb};
use crate::model::{Block, Shape, Step};
use crate::system::{Effect, PlaceId, Transition};

/// One way out of a choice: where it leads, and whether that begins with a wait.
type Exit = (Next, bool);

impl Builder<'_, '_> {
    /// A block that can affect no token has no places, and begins at `next`.
    pub(super) fn block(&mut self, block: &[Step<SiteId>], next: Next, context: &Context) -> Next {
        self.steps(block, next, context, false)
    }

    /// `has_rival` says that the block is a region beside one that opens with a wait that the reference names.
    fn steps(&mut self, block: &[Step<SiteId>], next: Next, context: &Context, has_rival: bool) -> Next {
        block.iter().enumerate().rev().fold(next, |next, (at, step)| {
            let rest = (next, self.begins_with_wait(&block[at + 1..]));
            match &step.shape {
                &Shape::Leaf(site) if self.is_wait(site) => Some(self.wait(site, next, context, has_rival && at == 0)),
                &Shape::Leaf(site) => self.statement(site, next, context),
                Shape::Par(regions) => self.par(regions, next, context),
                Shape::Alt(regions) => self.alt(regions, next, context),
                Shape::Opt(body) => {
                    let taken = (self.block(body, next, context), self.begins_with_wait(body));
                    self.choice(&[taken, rest], context)
                }
                Shape::Loop(body) | Shape::Forever(body) if self.settings.loops == Loops::Once => {
                    self.block(body, next, context)
                }
                Shape::Loop(body) => self.repeat(body, Some(rest), next, context),
                Shape::Forever(body) => self.repeat(body, None, next, context),
            }
        })
    }

    fn wait(&mut self, id: SiteId, next: Next, context: &Context, has_rival: bool) -> PlaceId {
        let wiring = &self.graph.wiring;
        let site = &wiring.index.sites[id];
        let here = self.within(context);
        self.waits.insert(here, vec![id]);
        let is_timeout =
            wiring.index.declared_percepts.contains(&site.name) && wiring.library.mentions(site.name).is_empty();
        let (inputs, deed) = if (!has_rival || is_timeout) && self.graph.is_served_elsewhere(id) {
            (smallvec![here], Deed::Assumed(id))
        } else {
            let mailbox = wiring.index.inbox(site.agent, site.name).and_then(|inbox| self.mailbox(inbox, false));
            ([here].into_iter().chain(mailbox).collect(), Deed::Statement(id, Way::default()))
        };
        self.transition(inputs, next.into_iter().collect(), Effect::Hidden, deed);
        here
    }

    fn alt(&mut self, regions: &[Block<SiteId>], next: Next, context: &Context) -> Next {
        let wiring = &self.graph.wiring;
        let has_rival = regions.iter().any(|region| match region.first() {
            Some(&Step { shape: Shape::Leaf(site), .. }) => {
                self.is_wait(site) && wiring.tokens.names(wiring.index.sites[site].name)
            }
            _ => false,
        });
        let option =
            |region: &Block<SiteId>| (self.steps(region, next, context, has_rival), self.begins_with_wait(region));
        let options: Vec<Exit> = regions.iter().map(option).collect();
        self.choice(&options, context)
    }

    fn choice(&mut self, options: &[Exit], context: &Context) -> Next {
        if options.iter().all(|option| option.0 == options[0].0)
            && !options.windows(2).any(|pair| pair[0].1 != pair[1].1)
        {
            return options[0].0;
        }
        let here = self.within(context);
        options.iter().for_each(|&option| self.offer(here, option));
        Some(here)
    }

    /// A blind option is a hidden step. One that begins with a wait is taken only as that wait passes.
    pub(super) fn offer(&mut self, here: PlaceId, option: Exit) {
        let (Some(first), true) = option else { return self.go(here, option.0) };
        for id in self.led[first as usize].clone() {
            let mut transition: Transition = self.net.transitions[id].clone();
            transition.inputs[0] = here;
            self.push(transition);
        }
        let waits = self.waits.get(&first).cloned().unwrap_or_default();
        self.waits.entry(here).or_default().extend(waits);
    }

    fn repeat(&mut self, body: &Block<SiteId>, way_out: Option<Exit>, next: Next, context: &Context) -> Next {
        let again = self.within(context);
        let first = self.block(body, Some(again), context);
        self.follows.extend(next.map(|next| (again, next)));
        // Going round an empty body changes nothing.
        if first != Some(again) {
            self.offer(again, (first, self.begins_with_wait(body)));
        }
        way_out.into_iter().for_each(|option| self.offer(again, option));
        first
    }

    pub(super) fn is_wait(&self, site: SiteId) -> bool {
        self.graph.wiring.index.sites[site].verb == Verb::Wait
    }

    fn begins_with_wait(&self, block: &[Step<SiteId>]) -> bool {
        block.first().is_some_and(|step| match &step.shape {
            &Shape::Leaf(site) => self.is_wait(site),
            Shape::Par(_) | Shape::Opt(_) => false,
            shape => shape.regions().iter().all(|region| self.begins_with_wait(region)),
        })
    }
}
