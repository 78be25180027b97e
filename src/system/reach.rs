//! Which transitions could fire if none used up a token. No other can.

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::net::{Effect, Net, PlaceId, TransitionId};

/// A net, indexed for that question.
pub struct Reach<'a> {
    net: &'a Net,
    /// For each place, the transitions that take from it.
    pub consumers: Vec<SmallVec<[TransitionId; 4]>>,
    /// The environment's transitions that need no token.
    sources: Vec<TransitionId>,
}

impl<'a> Reach<'a> {
    pub fn new(net: &'a Net) -> Self {
        let sources = net.numbered().filter(|(_, it)| it.inputs.is_empty() && matches!(it.effect, Effect::Given(_)));
        Self { net, consumers: net.by_place(|it| &it.inputs), sources: sources.map(|(id, _)| id).collect() }
    }

    /// Shows `visit` once each transition whose inputs could all be marked. It says whether that one may fire, or breaks off.
    pub fn visit(
        &self,
        marking: &[PlaceId],
        mut visit: impl FnMut(TransitionId) -> ControlFlow<(), bool>,
    ) -> ControlFlow<()> {
        let mut is_marked = FixedBitSet::with_capacity(self.net.places.len());
        let mut inputs_met = vec![0u32; self.net.transitions.len()];
        let (mut places, mut enabled) = (marking.to_vec(), self.sources.clone());
        loop {
            for id in enabled.drain(..) {
                if visit(id)? {
                    places.extend(&self.net.transitions[id as usize].outputs);
                }
            }
            let Some(place) = places.pop() else { return ControlFlow::Continue(()) };
            if !is_marked.put(place as usize) {
                enabled.extend(self.consumers[place as usize].iter().filter(|&&id| {
                    inputs_met[id as usize] += 1;
                    inputs_met[id as usize] as usize == self.net.transitions[id as usize].inputs.len()
                }));
            }
        }
    }

    /// The transitions whose inputs could all be marked, if only those fire of which `may_fire` says so.
    pub fn enabled(&self, marking: &[PlaceId], may_fire: impl Fn(Effect) -> bool) -> Vec<TransitionId> {
        let mut enabled = Vec::new();
        _ = self.visit(marking, |id| {
            enabled.push(id);
            ControlFlow::Continue(may_fire(self.net.transitions[id as usize].effect))
        });
        enabled
    }
}
