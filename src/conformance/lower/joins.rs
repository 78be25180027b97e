//! Lowers a `par`. Two instances of a plan must never share its join.

use smallvec::smallvec;

use super::builder::{Builder, Next};
use super::calls::{Context, Switch};
use super::store::{Access, Wanted};
use super::{Deed, Meaning};
use crate::conformance::index::{BodyId, FormulaId, SiteId, Verb};
use crate::data::{Term, Type};
use crate::model::{Block, Shape, Step, leaves};
use crate::system::{Effect, PlaceId, Places, Transition};

/// A `par` whose regions have at most so many combinations of positions is written out as one thread.
const MOST_INTERLEAVED: usize = 256;

impl Builder<'_, '_> {
    pub(super) fn par(&mut self, regions: &[Block<SiteId>], next: Next, context: &Context) -> Next {
        let index = self.graph.wiring.index;
        let can_fail = regions.iter().flat_map(|region| leaves(region)).any(|(&site, _)| index.may_fail(site));
        let is_plain = !can_fail && regions.iter().all(|region| self.membership(region).is_none());
        if let ([only], true) = (regions, can_fail) {
            return self.block(only, next, context);
        }
        // Regions that can end each other, or that share what the fork has found, are joined even if nothing follows.
        let Some(next) = next.or_else(|| (!is_plain).then(|| self.dead_end(context))) else {
            let firsts: Places = regions.iter().filter_map(|region| self.block(region, None, context)).collect();
            if firsts.len() < 2 {
                return firsts.first().copied();
            }
            let fork = self.within(context);
            self.go(fork, firsts);
            return Some(fork);
        };
        let copies = if context.is_alone { 1 } else { self.extent.copies(Meaning::LastCopy(context.body)) };
        if copies > 1
            && is_plain
            && let Some(lines) = self.plain_lines(regions)
        {
            return Some(self.interleave(&lines, next, context));
        }
        let fork = self.within(context);
        // A copy is taken only while all before it are held, so that instances do not try every copy.
        let mut held = Places::new();
        for copy in 1..=copies {
            let (mut firsts, mut ends, mut findings) = (Places::new(), Places::new(), Access::default());
            let switch = can_fail.then(|| self.switch(context));
            for region in regions {
                let end = self.resting(context);
                let inside = self.region(
                    end,
                    switch,
                    Context { is_alone: context.is_alone || regions.len() > 1, ..context.clone() },
                );
                if let Some(first) = self.block(region, Some(end), &inside).filter(|&first| first != end) {
                    firsts.push(match self.membership(region) {
                        Some(formula) => self.if_among(formula, [first, end], &mut findings, &inside),
                        None => first,
                    });
                    ends.push(end);
                }
            }
            if firsts.is_empty() {
                return Some(next);
            }
            let is_locked = !context.is_alone && regions.len() > 1;
            let free = (is_locked && copy < copies).then(|| self.marked_place(Meaning::Lock(context.body)));
            let inputs = [fork].into_iter().chain(held.clone()).chain(free).collect();
            if is_locked {
                let meaning = if copy == copies { Meaning::LastCopy } else { Meaning::Lock };
                held.push(self.lock(meaning(context.body), context.body, copy));
                ends.extend(held.last().copied());
            }
            let outputs = firsts.into_iter().chain(held.clone()).chain(switch.map(|it| it.alive)).collect();
            let forking = self.made(inputs, outputs, Effect::Hidden, Deed::Control);
            self.push_with(forking, &findings);
            let ways_out = [(switch.map(|it| it.alive), Some(next))].into_iter();
            for (sign, after) in ways_out.chain(switch.map(|it| (Some(it.failed), context.call.fails))) {
                let inputs = ends.iter().copied().chain(sign).collect();
                self.transition(inputs, after.into_iter().chain(free).collect(), Effect::Hidden, Deed::Control);
            }
            if !is_locked {
                break;
            }
        }
        let memberships = Vec::from_iter(regions.iter().filter_map(|region| self.membership(region)));
        memberships.into_iter().for_each(|formula| self.add_misstep(fork, formula, context));
        Some(fork)
    }

    fn dead_end(&mut self, context: &Context) -> PlaceId {
        let end = self.within(context);
        self.go(end, None);
        end
    }

    fn switch(&mut self, context: &Context) -> Switch {
        let [alive, failed] = [(); 2].map(|()| self.place(Meaning::Lock(context.body), false));
        Switch { alive, failed }
    }

    /// The context of a region that ends at `end`. If it fails, it throws the switch.
    fn region(&mut self, end: PlaceId, switch: Option<Switch>, mut inside: Context) -> Context {
        inside.call.returns = Some(end);
        if let Some(switch @ Switch { alive, failed }) = switch {
            inside.call.switches = inside.call.switches.iter().copied().chain([switch]).collect();
            let fails = self.within(&inside);
            self.transition(
                smallvec![fails, alive],
                smallvec![end, failed],
                Effect::Hidden,
                self.if_watched(Deed::Abort),
            );
            inside.call.fails = Some(fails);
        }
        inside
    }

    /// The condition on which a region of an `each` runs.
    fn membership(&self, region: &Block<SiteId>) -> Option<FormulaId> {
        let Shape::Leaf(site) = region.first()?.shape else { return None };
        if let Verb::Among(formula) = self.graph.wiring.index.sites[site].verb { Some(formula) } else { None }
    }

    /// The fork notes the condition's value in a flag of this copy, by which the region runs or ends.
    fn if_among(
        &mut self,
        formula: FormulaId,
        [first, end]: [PlaceId; 2],
        findings: &mut Access,
        inside: &Context,
    ) -> PlaceId {
        let (here, flag, index) = (self.resting(inside), self.flag(), self.graph.wiring.index);
        let condition = &index.formulas[formula].typed.term;
        if index.may_misstep(formula) {
            findings.require(Access::test(formula, condition, Wanted::Within(Type::TRUTH)));
        }
        *findings = std::mem::take(findings).writing(flag, formula, condition);
        let is_set = |truth| Access::test(formula, &Term::Slot(flag), Wanted::Truth(truth));
        self.push_with(
            Transition::hidden(here, smallvec![first]),
            &is_set(true).writing(flag, formula, &Term::Value(0)),
        );
        self.push_with(Transition::hidden(here, smallvec![end]), &is_set(false));
        here
    }

    /// The place that says that a copy is held. Nothing guards the last, so a second token there asks for more copies.
    pub(super) fn lock(&mut self, meaning: Meaning, body: BodyId, copy: u32) -> PlaceId {
        let lock = self.place(meaning, false);
        let place = &mut self.net.places[lock as usize];
        place.capacity = 1;
        if copy > 1 && self.graph.recurring[body] {
            place.crowd = 1;
        }
        lock
    }

    /// The steps that matter in each region, if they are few, and each has an event, and none starts a plan that it waits for.
    fn plain_lines<'s>(&self, regions: &'s [Block<SiteId>]) -> Option<Vec<Vec<&'s Step<SiteId>>>> {
        let mut lines = vec![Vec::new(); regions.len()];
        for (line, region) in lines.iter_mut().zip(regions) {
            for step in region {
                let Shape::Leaf(site) = step.shape else { return None };
                let verb = self.graph.wiring.index.sites[site].verb;
                if verb == Verb::Achieve || !verb.has_event() {
                    return None;
                }
                line.extend((self.is_wait(site) || self.matters(site)).then_some(step));
            }
        }
        let combinations = lines.iter().fold(1usize, |all, line| all.saturating_mul(line.len() + 1));
        (combinations <= MOST_INTERLEAVED).then_some(lines)
    }

    /// One place for each combination of the regions' positions. Instances then need no copies, which would be
    /// searched in every permutation.
    fn interleave(&mut self, lines: &[Vec<&Step<SiteId>>], next: PlaceId, context: &Context) -> PlaceId {
        // A combination's number has a digit for each region: how many of its steps are left.
        let mut places = vec![next];
        for combination in 1..lines.iter().map(|line| line.len() + 1).product() {
            let (here, mut unit) = (self.within(context), 1);
            for line in lines {
                if let Some(&step) = line.get(line.len() - combination / unit % (line.len() + 1)) {
                    let first = self.block(std::slice::from_ref(step), Some(places[combination - unit]), context);
                    self.follows.extend(first.map(|first| (here, first)));
                    self.offer(here, (first, true));
                }
                unit *= line.len() + 1;
            }
            places.push(here);
        }
        places[places.len() - 1]
    }
}
