//! Lowers the gates that keep a conversation from opening both by an entry and from outside.

use super::Meaning;
use super::builder::Builder;
use crate::conformance::graph::Gate;
use crate::conformance::index::InboxId;
use crate::system::{Effect, PlaceId, Transition};

/// One of the two is marked.
pub(super) struct GatePlaces<'a> {
    gate: &'a Gate,
    shut: PlaceId,
    open: PlaceId,
}

impl GatePlaces<'_> {
    /// The place that an opening with these entries marks.
    pub fn after(&self, entries: &[InboxId]) -> PlaceId {
        if self.gate.entries.iter().any(|entry| entries.contains(entry)) { self.shut } else { self.open }
    }
}

impl<'a> Builder<'a, '_> {
    /// Every first token leaves the gate open, and only the design's can come while it is shut. The net must have all
    /// its labelled transitions.
    pub fn lower_gate(&mut self, gate: &'a Gate) -> GatePlaces<'a> {
        let [shut, open] = [(); 2].map(|()| self.place(Meaning::Other, false));
        let pass = |transition: &mut Transition, from: PlaceId| {
            transition.inputs.push(from);
            transition.outputs.push(open);
        };
        let is_first = |it: &&mut Transition| it.effect.label().is_some_and(|label| gate.has_first(label));
        let mut openers = Vec::new();
        for transition in self.net.transitions.iter_mut().filter(is_first) {
            openers.extend(matches!(transition.effect, Effect::Makes(_)).then(|| transition.clone()));
            pass(transition, open);
        }
        for mut opener in openers {
            pass(&mut opener, shut);
            self.push(opener);
        }
        GatePlaces { gate, shut, open }
    }
}
