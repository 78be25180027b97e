//! Which tokens are still pending in a marking: those that stand, as written, ahead of one of its threads.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use crate::conformance::graph::PlanGraph;
use crate::conformance::index::SiteId;
use crate::engine::Label;
use crate::system::{Marking, Net, PlaceId};

pub(in crate::conformance) struct Lookahead<'a> {
    graph: &'a PlanGraph<'a>,
    /// For each place, those that it follows.
    before: Vec<Vec<PlaceId>>,
    standing: Vec<(PlaceId, SiteId)>,
    /// For each token, the places that it is ahead of. Only the tokens that a fault expects are worked out.
    ahead_of: Vec<OnceLock<FixedBitSet>>,
}

impl<'a> Lookahead<'a> {
    pub(super) fn new(
        graph: &'a PlanGraph<'a>,
        net: &Net,
        standing: Vec<(PlaceId, SiteId)>,
        follows: Vec<(PlaceId, PlaceId)>,
    ) -> Self {
        let mut before = vec![Vec::new(); net.places.len()];
        let is_control = |place: &&PlaceId| net.places[**place as usize].is_control;
        for transition in &net.transitions {
            for &output in transition.outputs.iter().filter(is_control) {
                before[output as usize].extend(transition.inputs.iter().filter(is_control));
            }
        }
        follows.into_iter().for_each(|(place, next)| before[next as usize].push(place));
        Self { graph, before, standing, ahead_of: graph.wiring.tokens.all.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn is_pending(&self, label: Label, marking: &Marking) -> bool {
        marking.iter().any(|&place| self.is_ahead_of(label, place))
    }

    pub fn is_ahead_of(&self, label: Label, place: PlaceId) -> bool {
        self.ahead_of[label as usize].get_or_init(|| self.places_before([label]))[place as usize]
    }

    pub(super) fn places_before(&self, labels: impl IntoIterator<Item = Label>) -> FixedBitSet {
        let sites = self.graph.leading_to(labels);
        let mut open: Vec<PlaceId> =
            self.standing.iter().filter(|(_, site)| sites[*site]).map(|(place, _)| *place).collect();
        let mut places = FixedBitSet::with_capacity(self.before.len());
        while let Some(place) = open.pop() {
            if !places.put(place as usize) {
                open.extend(&self.before[place as usize]);
            }
        }
        places
    }
}
