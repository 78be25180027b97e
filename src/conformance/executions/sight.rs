//! Which transitions of a net are the steps of an execution.
//!
//! A plan starts as its event is delivered, and ends as its last statement runs. In the net these are transitions of
//! their own, so they are *due*: nothing else fires before them, or before the choices and joins that lead to them.
//! Otherwise the ends of a server's plans could be put off, and pile up without bound.

use ahash::AHashSet;
use fixedbitset::FixedBitSet;

use crate::conformance::lower::{Deed, Lowered};
use crate::engine::Label;
use crate::system::{Effect, Marking, Net, PlaceId, Stepper, TransitionId};

pub(super) struct Sight {
    /// What becomes of plans and deliveries.
    due: FixedBitSet,
    /// The control that leads to that. It is part of the step before.
    folded: FixedBitSet,
}

impl Sight {
    /// With it comes the net in which each step has a label. Those that are no tokens share one.
    pub fn new(lowered: &Lowered, shown: &dyn Fn(Deed) -> bool) -> (Self, Net) {
        let mut net = lowered.net.clone();
        let deed = |id: usize| lowered.deed(id as TransitionId);
        let (mut led, mut producers) = (vec![Vec::new(); net.places.len()], vec![Vec::new(); net.places.len()]);
        for (id, transition) in net.transitions.iter().enumerate() {
            threads(&net, &transition.inputs).for_each(|place| led[place].push(id));
            threads(&net, &transition.outputs).for_each(|place| producers[place].push(id));
        }
        let all = 0..net.transitions.len();
        let due = FixedBitSet::from_iter(all.clone().filter(|&id| deed(id).is_consequence()));
        let mut steps = FixedBitSet::from_iter(all.filter(|&id| due[id] || shown(deed(id))));
        let is_plain = |id: usize| {
            deed(id) == Deed::Control && net.transitions[id].is_hidden() && !net.transitions[id].has_expression()
        };
        let (mut open, mut folded) = (Vec::from_iter(due.ones()), FixedBitSet::new());
        let mut prompt = FixedBitSet::with_capacity(net.places.len());
        while let Some(id) = open.pop() {
            for place in threads(&net, &net.transitions[id].inputs) {
                if led[place].iter().all(|&rival| due[rival] || is_plain(rival)) && !prompt.put(place) {
                    folded.extend(led[place].iter().copied().filter(|&rival| !due[rival]));
                    steps.extend(led[place].iter().chain(&producers[place]).copied());
                    open.extend(producers[place].iter().copied().filter(|&producer| is_plain(producer)));
                }
            }
        }
        let label = lowered.graph.wiring.tokens.all.len() as Label;
        for id in steps.ones().filter(|&id| lowered.net.transitions[id].is_hidden()) {
            net.transitions[id].effect = Effect::Makes(label);
        }
        (Self { due, folded }, net)
    }

    pub fn due(&self, stepper: &Stepper, marking: &Marking) -> Vec<TransitionId> {
        if self.due.is_empty() {
            Vec::new()
        } else {
            stepper.enabled(marking).filter(|&id| self.due[id as usize]).collect()
        }
    }

    /// The markings in which the folded transitions come to rest, or outgrow the net.
    pub fn settled(&self, stepper: &Stepper, marking: Marking) -> Vec<Marking> {
        if self.folded.is_empty() {
            return vec![marking];
        }
        let (mut open, mut seen, mut settled) = (vec![marking], AHashSet::new(), Vec::new());
        while let Some(marking) = open.pop() {
            let enabled = Vec::from_iter(stepper.enabled(&marking).filter(|&id| self.folded[id as usize]));
            let thread = |id: TransitionId| stepper.transition(id).inputs[0];
            match enabled.first().filter(|_| stepper.net.overflow(&marking).is_none()) {
                None => settled.push(marking),
                Some(&first) => {
                    let ways = enabled.iter().rev().filter(|&&id| thread(id) == thread(first));
                    open.extend(ways.map(|&id| stepper.fire(id, &marking)).filter(|next| seen.insert(next.clone())));
                }
            }
        }
        settled
    }
}

fn threads<'a>(net: &'a Net, places: &'a [PlaceId]) -> impl Iterator<Item = usize> {
    places.iter().map(|&place| place as usize).filter(|&place| net.places[place].is_control)
}
