//! Which variables and resources each step may touch, itself or through its descendants.

use fixedbitset::FixedBitSet;

use super::quiet::Quiet;
use crate::machine::Order;
use crate::model::Sequencing;
use crate::process::letters::Letters;
use crate::process::program::{Access, Claim, Program};

/// The most bits in all footprints. Past that, several things share a bit, which only makes more moves clash.
const MOST_BITS: usize = 1 << 28;

pub struct Conflicts {
    pub order: Order,
    pub quiet: Quiet,
    variables: usize,
    /// The number of the variables and resources that are told apart.
    things: usize,
    /// For each step, the position of its group.
    groups: Vec<usize>,
    /// For each group, the touches that clash with something that it may do.
    footprints: Vec<FixedBitSet>,
    /// For each step, whether its work can change a condition or stop the run.
    visible_work: Vec<bool>,
}

/// A use of a variable or a resource. Two of one thing clash, unless both only read it.
#[derive(Clone, Copy)]
pub struct Touch {
    thing: usize,
    changes: bool,
}

impl Touch {
    pub fn number(self) -> usize {
        2 * self.thing + usize::from(self.changes)
    }
}

impl Conflicts {
    /// Nothing, if no order can be left out.
    pub fn new(program: &Program, letters: &Letters, order: Order) -> Option<Self> {
        let forks = || program.steps.iter().any(|step| step.is(Sequencing::Parallel) && step.substeps.len() > 1);
        if order == Order::Every || letters.counts_all_events || !forks() {
            return None;
        }
        let is_watched = |it: &Access| it.sets && letters.variables.binary_search(&it.variable).is_ok();
        let visible_work = (program.steps.iter())
            .map(|step| step.accesses.iter().any(is_watched) || step.actions.iter().any(|action| !action.is_safe));
        let variables = program.variables.len();
        let mut conflicts = Self {
            order,
            quiet: Quiet::new(program, letters, order),
            variables,
            things: (variables + program.resources.len()).min(MOST_BITS / 2 / program.groups.len()).max(1),
            groups: vec![0; program.steps.len()],
            footprints: Vec::new(),
            visible_work: visible_work.collect(),
        };
        program.groups.iter().for_each(|group| conflicts.add_group(program, group));
        Some(conflicts)
    }

    fn add_group(&mut self, program: &Program, group: &[usize]) {
        group.iter().for_each(|&step| self.groups[step] = self.footprints.len());
        let mut footprint = FixedBitSet::with_capacity(self.touches());
        for step in group.iter().map(|&step| &program.steps[step]) {
            let claims = step.claims.iter().map(|claim| self.claim(claim));
            for touch in claims.chain(step.accesses.iter().map(|&access| self.access(access))) {
                footprint.insert(Touch { changes: true, ..touch }.number());
                footprint.insert(Touch { changes: !touch.changes, ..touch }.number());
            }
            let used = step.children().filter_map(|child| self.footprints.get(self.groups[child]));
            used.for_each(|used| footprint.union_with(used));
        }
        self.footprints.push(footprint);
    }

    /// Every [`Touch::number`] is less.
    pub fn touches(&self) -> usize {
        2 * self.things
    }

    pub fn claim(&self, claim: &Claim) -> Touch {
        Touch { thing: (self.variables + claim.resource) % self.things, changes: true }
    }

    pub fn access(&self, access: Access) -> Touch {
        Touch { thing: access.variable % self.things, changes: access.sets }
    }

    pub fn clashes(&self, step: usize, touch: Touch) -> bool {
        self.footprints[self.groups[step]].contains(touch.number())
    }

    pub fn has_visible_work(&self, step: usize) -> bool {
        self.visible_work[step]
    }
}
