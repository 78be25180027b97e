//! Lowers blocks, choices and waits. Each is lowered after what follows it, and gives the place where it begins.

use super::Deed;
use super::builder::{Builder, Next};
use super::calls::Context;
use super::store::Access;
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
        // Where the rest of the block begins, from each step on.
        let mut firsts = vec![next; block.len() + 2];
        for (at, step) in block.iter().enumerate().rev() {
            let exit = |from: usize| (firsts[from], self.begins_with_wait(&block[from..]));
            let rest @ (next, _) = exit(at + 1);
            firsts[at] = match &step.shape {
                &Shape::Leaf(site) => match self.graph.wiring.index.sites[site].verb {
                    Verb::Wait => Some(self.wait(site, next, context, has_rival && at == 0)),
                    Verb::Set(variable, formula) => self.set(site, (variable, formula), next, context),
                    Verb::Guard(formula) if let Some(first) = next.filter(|_| next != firsts[at + 2]) => {
                        Some(self.guard(formula, first, context))
                    }
                    Verb::Test(formula, truth) => Some(self.test(site, (formula, truth), next, context)),
                    Verb::Guard(formula) => Some(self.test(site, (formula, true), next, context)),
                    Verb::Until(formula) => {
                        let here = self.test(site, (formula, true), next, context);
                        self.waits.insert(here, vec![site]);
                        Some(here)
                    }
                    Verb::MayLeave(skipped) => self.choice(&[rest, exit(at + 1 + skipped)], context),
                    Verb::Fail => context.call.fails,
                    // The fork has asked.
                    Verb::Among(_) => next,
                    _ => self.statement(site, next, context),
                },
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
                Shape::Derived(..) => unreachable!("the index has spelt it out"),
            };
        }
        firsts[0]
    }

    fn wait(&mut self, id: SiteId, next: Next, context: &Context, has_rival: bool) -> PlaceId {
        let wiring = &self.graph.wiring;
        let site = &wiring.index.sites[id];
        let here = self.within(context);
        self.waits.insert(here, vec![id]);
        let is_timeout =
            wiring.index.declared_percepts.contains(&site.name) && wiring.library.mentions(site.name).is_empty();
        let (mailboxes, deed) = if (!has_rival || is_timeout) && self.graph.is_served_elsewhere(id) {
            (vec![None], Deed::Assumed(id))
        } else {
            let mailboxes = wiring.index.awaited(id).map(|inbox| self.mailbox(inbox, false));
            (mailboxes.collect(), Deed::Statement(id, Way::default()))
        };
        for mailbox in mailboxes {
            let inputs = [here].into_iter().chain(mailbox).collect();
            let step = self.made(inputs, next.into_iter().collect(), Effect::Hidden, deed);
            self.push(context.while_alive(step));
        }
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
        let option = |region: &Block<SiteId>| {
            let is_tested = matches!(region.first(), Some(&Step { shape: Shape::Leaf(site), .. })
                if matches!(wiring.index.sites[site].verb, Verb::Test(..) | Verb::Guard(_)));
            (self.steps(region, next, context, has_rival), is_tested || self.begins_with_wait(region))
        };
        let options: Vec<Exit> = regions.iter().map(option).collect();
        let (usual, &[last_resort]) = options.split_at(wiring.index.split_last_resort(regions).0.len()) else {
            return self.choice(&options, context);
        };
        // A choice round a `some` takes it only as a wait passes, so it does not adopt the way in which that fails.
        let here = self.within(context);
        usual.iter().for_each(|&option| self.offer(here, option));
        let adoptable = self.led[here as usize].len();
        self.offer(here, last_resort);
        self.led[here as usize].truncate(adoptable);
        Some(here)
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
        self.adopt(here, first, &Access::default());
    }

    /// Lets a thread at `here` take each step that one at `first` can, if `access` holds.
    pub(super) fn adopt(&mut self, here: PlaceId, first: PlaceId, access: &Access) {
        for id in self.led[first as usize].clone() {
            let mut transition: Transition = self.net.transitions[id].clone();
            transition.inputs[0] = here;
            self.push_with(transition, access);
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
        self.graph.wiring.index.begins_with_wait(block)
    }
}
