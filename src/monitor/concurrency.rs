//! Which labels of a pattern can change places.

use smallvec::SmallVec;

use super::Pattern;
use crate::engine::Label;

/// A region of a `par`, or the whole pattern.
#[derive(Clone, Copy, Default)]
struct Region {
    /// The region that its `par` stands in.
    outer: usize,
    /// The first region of its `par`.
    par: usize,
    depth: usize,
}

/// Where each label stands among the `par`s of a pattern that has no loop.
pub struct Concurrency {
    regions: Vec<Region>,
    /// For each label, the innermost regions in which it is written.
    homes: Vec<SmallVec<[usize; 1]>>,
}

impl Concurrency {
    /// `labels` is above every label.
    pub fn new(pattern: &Pattern, labels: usize) -> Self {
        let mut it = Self { regions: vec![Region::default()], homes: vec![SmallVec::new(); labels] };
        it.add(pattern, 0);
        it.homes.iter_mut().for_each(|homes| homes.dedup());
        it
    }

    /// Whether swapping the two, where they are next to each other, never changes what a sequence matches.
    pub fn commute(&self, one: Label, other: Label) -> bool {
        let (homes, others) = (&self.homes[one as usize], &self.homes[other as usize]);
        one != other && homes.iter().all(|&home| others.iter().all(|&other| self.are_side_by_side(home, other)))
    }

    fn add(&mut self, pattern: &Pattern, region: usize) {
        match pattern {
            Pattern::Token(label, _) => self.homes[*label as usize].push(region),
            // A stop cuts the other regions off.
            Pattern::Par(parts) if !pattern.has_stop() => {
                let (par, depth) = (self.regions.len(), self.regions[region].depth + 1);
                self.regions.extend(parts.iter().map(|_| Region { outer: region, par, depth }));
                parts.iter().zip(par..).for_each(|(part, region)| self.add(part, region));
            }
            _ => pattern.parts().iter().for_each(|part| self.add(part, region)),
        }
    }

    fn are_side_by_side(&self, mut one: usize, mut other: usize) -> bool {
        while one != other {
            let (first, second) = (self.regions[one], self.regions[other]);
            if first.par == second.par {
                return true;
            }
            if first.depth >= second.depth { one = first.outer } else { other = second.outer }
        }
        false
    }
}
