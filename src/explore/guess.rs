//! How many tokens each place is taken to hold.

use super::dependents::{Dependent, dependents};
use super::groups::groups;
use super::layout::{Content, Layout, Slot};
use super::{Misfit, effect, initial, shift};
use crate::model::PetriNet;

/// The transitions that the sample of runs may test. It takes about a millisecond.
const SAMPLE_TESTS: usize = 150_000;

pub(super) struct Guess {
    /// Sets of places that hold at most one token together.
    pub groups: Vec<Vec<usize>>,
    /// For each place, the fewest bits that its tokens are known to need.
    pub bits: Vec<u32>,
    /// The places whose tokens follow from those of others. They are worked out when first needed.
    dependents: std::cell::OnceCell<Vec<Dependent>>,
}

impl Guess {
    pub fn new(net: &PetriNet) -> Self {
        let mut most = sample(net);
        let groups = groups(net, &most);
        // What one firing adds must fit, or it would spill past the bit that shows an overflow.
        for (place, change) in net.transitions.iter().flat_map(effect) {
            most[place] = most[place].max(u64::try_from(change).unwrap_or(0));
        }
        Self { groups, bits: most.into_iter().map(bits_for).collect(), dependents: Default::default() }
    }

    pub fn dependents(&self, net: &PetriNet) -> &[Dependent] {
        self.dependents.get_or_init(|| {
            let mut is_grouped = vec![false; net.places.len()];
            self.groups.iter().flatten().for_each(|&place| is_grouped[place] = true);
            // A place is dropped in favour of those before it, so the places that cost the most bits come last.
            let mut by_size: Vec<&Vec<usize>> = self.groups.iter().collect();
            by_size.sort_by_key(|group| std::cmp::Reverse(group.len()));
            let mut lone: Vec<usize> = (0..net.places.len()).filter(|&place| !is_grouped[place]).collect();
            lone.sort_by_key(|&place| self.bits[place]);
            dependents(net, by_size.into_iter().flatten().copied().chain(lone))
        })
    }

    pub fn widen(&mut self, slots: Vec<Slot>, misfit: &Misfit) {
        let mut broken = Vec::new();
        for slot in slots {
            let (field, width) = (slot.field, slot.field.max.count_ones());
            match slot.content {
                Content::Count(place) if misfit.carries[field.word as usize] >> (field.shift + width) & 1 == 1 => {
                    // Doubling keeps the searches few, but must not carry a count that would fit past the limit.
                    self.bits[place] = (2 * width).min(Layout::MOST_BITS).max(width + 1);
                }
                Content::Count(place) => self.bits[place] = self.bits[place].max(bits_for(field.get(&misfit.bits))),
                Content::OneOf(ref places) if field.get(&misfit.clashes) != 0 => broken.push(places[0]),
                Content::OneOf(_) => {}
            }
        }
        self.groups.retain(|group| !group.iter().any(|place| broken.contains(place)));
    }
}

pub(super) fn bits_for(value: u64) -> u32 {
    value.max(1).ilog2() + 1
}

/// The most tokens that each place gets in some seeded random runs.
fn sample(net: &PetriNet) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut most, mut marking) = (initial(net), initial(net));
    let mut refusals = 0;
    for _ in 0..SAMPLE_TESTS.min(1000 * net.transitions.len()) {
        let transition = &net.transitions[random.usize(..net.transitions.len())];
        if shift(&mut marking, &transition.inputs, &transition.outputs) {
            transition.outputs.iter().for_each(|&(place, _)| most[place] = most[place].max(marking[place]));
            refusals = 0;
        } else if refusals > 8 * net.transitions.len() {
            (marking, refusals) = (initial(net), 0);
        } else {
            refusals += 1;
        }
    }
    most
}
