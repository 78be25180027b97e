//! Lowers a `par`. Two instances of a plan must never share its join.

use super::builder::{Builder, Next};
use super::calls::Context;
use super::{Deed, Meaning};
use crate::conformance::index::{SiteId, Verb};
use crate::model::{Block, Shape, Step};
use crate::system::{Effect, PlaceId, Places};

/// A `par` whose regions have at most so many combinations of positions is written out as one thread.
const MOST_INTERLEAVED: usize = 256;

impl Builder<'_, '_> {
    pub(super) fn par(&mut self, regions: &[Block<SiteId>], next: Next, context: &Context) -> Next {
        let Some(next) = next else {
            let firsts: Places = regions.iter().filter_map(|region| self.block(region, None, context)).collect();
            if firsts.len() < 2 {
                return firsts.first().copied();
            }
            let fork = self.within(context);
            self.go(fork, firsts);
            return Some(fork);
        };
        let copies = if context.is_alone { 1 } else { self.extent.copies(context.body) };
        if copies > 1
            && let Some(lines) = self.plain_lines(regions)
        {
            return Some(self.interleave(&lines, next, context));
        }
        let fork = self.within(context);
        // A copy is taken only while all before it are held, so that instances do not try every copy.
        let mut held = Places::new();
        for copy in 1..=copies {
            let (mut firsts, mut ends) = (Places::new(), Places::new());
            for region in regions {
                let end = self.within(context);
                let inside = Context { is_alone: context.is_alone || regions.len() > 1, ..context.clone() };
                if let Some(first) = self.block(region, Some(end), &inside).filter(|&first| first != end) {
                    firsts.push(first);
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
                held.push(self.lock(context, copy, copies));
                ends.extend(held.last().copied());
            }
            self.transition(inputs, firsts.into_iter().chain(held.clone()).collect(), Effect::Hidden, Deed::Control);
            self.transition(ends, [next].into_iter().chain(free).collect(), Effect::Hidden, Deed::Control);
            if !is_locked {
                break;
            }
        }
        Some(fork)
    }

    /// The place that says that a copy is held. Nothing guards the last, so a second token there asks for more copies.
    fn lock(&mut self, context: &Context, copy: u32, copies: u32) -> PlaceId {
        let meaning = if copy == copies { Meaning::LastCopy } else { Meaning::Lock };
        let lock = self.place(meaning(context.body), false);
        let place = &mut self.net.places[lock as usize];
        place.capacity = 1;
        if copy > 1 && self.graph.recurring[context.body] {
            place.crowd = 1;
        }
        lock
    }

    /// The steps that matter in each region, if they are few, and none is a block or starts a plan that it waits for.
    fn plain_lines<'s>(&self, regions: &'s [Block<SiteId>]) -> Option<Vec<Vec<&'s Step<SiteId>>>> {
        let mut lines = vec![Vec::new(); regions.len()];
        for (line, region) in lines.iter_mut().zip(regions) {
            for step in region {
                let Shape::Leaf(site) = step.shape else { return None };
                if self.graph.wiring.index.sites[site].verb == Verb::Achieve {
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
