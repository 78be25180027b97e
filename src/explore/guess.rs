//! How many tokens each place is taken to hold.

use super::dependents::{Dependent, dependents};
use super::groups::groups;
use super::layout::{Content, Layout, Slot};
use super::{Misfit, initial, shift};
use crate::model::PetriNet;

/// The transitions that the sample of runs may test. It takes about a millisecond.
const SAMPLE_TESTS: usize = 150_000;

/// A search of so many states costs more than laying the net out again.
const MANY_STATES: u64 = 10_000;

pub(super) struct Guess {
    /// Sets of places that hold at most one token together.
    pub groups: Vec<Vec<usize>>,
    /// For each place, the fewest bits that its tokens are known to need.
    pub bits: Vec<u32>,
    /// Whether a wrong guess has wasted much work, so that room to grow is worth more than quick steps.
    pub has_failed_late: bool,
    /// The places whose tokens follow from those of others. They are worked out when first needed.
    dependents: std::cell::OnceCell<Vec<Dependent>>,
}

impl Guess {
    pub fn new(net: &PetriNet) -> Self {
        let most = sample(net);
        let groups = groups(net, &most);
        Self {
            groups,
            bits: most.into_iter().map(bits_for).collect(),
            has_failed_late: false,
            dependents: Default::default(),
        }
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
        self.has_failed_late |= misfit.states > MANY_STATES;
        let (mut broken, mut full) = (Vec::new(), Vec::new());
        for slot in slots {
            let (field, width) = (slot.field, slot.field.max.count_ones());
            match slot.content {
                Content::Count(place) if misfit.carries[field.word as usize] >> (field.shift + width) & 1 == 1 => {
                    // Doubling keeps the searches few, but must not carry a count that would fit past the limit.
                    self.bits[place] = (2 * width).min(Layout::MOST_BITS).max(width + 1);
                }
                Content::Count(place) => {
                    self.bits[place] = self.bits[place].max(bits_for(field.get(&misfit.bits)));
                    full.extend((width > 1 && field.get(&misfit.bits) > field.max / 2).then_some(place));
                }
                Content::OneOf(ref places) if field.get(&misfit.clashes) != 0 => broken.push(places[0]),
                Content::OneOf(_) => {}
            }
        }
        // Counts that have filled their fields are likely to overflow next, and each search that is thrown away costs.
        full.into_iter().for_each(|place: usize| self.bits[place] = (self.bits[place] + 1).min(Layout::MOST_BITS));
        self.groups.retain(|group| !group.iter().any(|place| broken.contains(place)));
    }
}

pub(super) fn bits_for(value: u64) -> u32 {
    value.max(1).ilog2() + 1
}

/// The most tokens that each place gets in some seeded random runs.
///
/// Tokens pile up before a transition that is slow to fire, so each run neglects another set of transitions.
fn sample(net: &PetriNet) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(1);
    let (transitions, mut most) = (net.transitions.len(), initial(net));
    let tests = SAMPLE_TESTS.min(4000 * transitions);
    let runs = (tests / (100 * transitions + 1)).max(1);
    for run in 0..runs {
        let is_neglected: Vec<bool> = (0..transitions).map(|at| at % runs == run || random.u8(..8) == 0).collect();
        let (mut marking, mut refusals) = (initial(net), 0);
        for _ in 0..tests / runs {
            let at = random.usize(..transitions);
            let transition = &net.transitions[at];
            let is_due = !is_neglected[at] || refusals > 2 * transitions;
            if is_due && shift(&mut marking, &transition.inputs, &transition.outputs) {
                transition.outputs.iter().for_each(|&(place, _)| most[place] = most[place].max(marking[place]));
                refusals = 0;
            } else if refusals > 8 * transitions {
                (marking, refusals) = (initial(net), 0);
            } else {
                refusals += 1;
            }
        }
    }
    most
}
