//! Which tokens are still pending in a marking: those that stand, as written, ahead of one of its threads.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use ahash::{AHashMap, AHashSet};
use fixedbitset::FixedBitSet;

use super::trials::Trial;
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::SiteId;
use crate::engine::Label;
use crate::system::{Marking, Net, PlaceId};

pub(in crate::conformance) struct Lookahead<'a> {
    graph: &'a PlanGraph<'a>,
    /// For each place, those that it follows.
    before: Vec<Vec<PlaceId>>,
    /// The same the other way round, which only a marking with tried plans needs.
    after: OnceLock<Vec<Vec<PlaceId>>>,
    standing: Vec<(PlaceId, SiteId)>,
    /// For the mark of each tried plan, the step from its trial's retry that it bars.
    bars: AHashMap<PlaceId, (PlaceId, PlaceId)>,
    /// For each token, where it stands. Only the tokens that a fault expects are worked out.
    sightings: Vec<OnceLock<Sighting>>,
}

struct Sighting {
    /// The places at which the next statement leads to the token.
    next: FixedBitSet,
    /// Those and the places before them.
    ahead_of: FixedBitSet,
}

impl<'a> Lookahead<'a> {
    pub(super) fn new(
        graph: &'a PlanGraph<'a>,
        net: &Net,
        standing: Vec<(PlaceId, SiteId)>,
        follows: &[(PlaceId, PlaceId)],
        trials: &BTreeMap<PlaceId, Trial>,
    ) -> Self {
        let mut bars = AHashMap::new();
        for (&retry, trial) in trials {
            bars.extend(trial.marks.clone().zip(trial.chosen.iter().map(|&chosen| (retry, chosen))));
        }
        let sightings = graph.wiring.tokens.all.iter().map(|_| OnceLock::new()).collect();
        Self { graph, before: predecessors(net, follows), after: OnceLock::new(), standing, bars, sightings }
    }

    pub fn is_pending(&self, label: Label, marking: &Marking) -> bool {
        self.is_pending_at(label, marking.iter().copied())
    }

    /// Likewise for the places of one marking, in any order.
    pub fn is_pending_at(&self, label: Label, mut places: impl Iterator<Item = PlaceId> + Clone) -> bool {
        let Sighting { next, ahead_of } = self.sighting(label);
        let leads_there = |place: &PlaceId| ahead_of[*place as usize];
        let barred = AHashSet::from_iter(places.clone().filter_map(|place| self.bars.get(&place)));
        if barred.is_empty() {
            return places.any(|place| leads_there(&place));
        }
        let after = self.after.get_or_init(|| {
            let mut after = vec![Vec::new(); self.before.len()];
            for (place, before) in (0..).zip(&self.before) {
                before.iter().for_each(|&earlier| after[earlier as usize].push(place));
            }
            after
        });
        let (mut open, mut seen) = (Vec::from_iter(places.filter(leads_there)), AHashSet::new());
        while let Some(place) = open.pop() {
            if next[place as usize] {
                return true;
            }
            let ways = after[place as usize].iter().filter(|&&later| !barred.contains(&(place, later)));
            open.extend(ways.filter(|later| leads_there(later) && seen.insert(**later)));
        }
        false
    }

    /// As if no plan had been tried.
    pub fn is_ahead_of(&self, label: Label, place: PlaceId) -> bool {
        self.sighting(label).ahead_of[place as usize]
    }

    pub(super) fn places_before(&self, labels: impl IntoIterator<Item = Label>) -> FixedBitSet {
        self.look_for(labels).ahead_of
    }

    fn sighting(&self, label: Label) -> &Sighting {
        self.sightings[label as usize].get_or_init(|| self.look_for([label]))
    }

    fn look_for(&self, labels: impl IntoIterator<Item = Label>) -> Sighting {
        let sites = self.graph.leading_to(labels);
        let mut open: Vec<PlaceId> =
            self.standing.iter().filter(|(_, site)| sites[*site]).map(|(place, _)| *place).collect();
        let next = open.iter().map(|&place| place as usize).collect();
        let mut ahead_of = FixedBitSet::with_capacity(self.before.len());
        while let Some(place) = open.pop() {
            if !ahead_of.put(place as usize) {
                open.extend(&self.before[place as usize]);
            }
        }
        Sighting { next, ahead_of }
    }
}

/// For each place, those from which a thread comes to it: by a transition, or as it `follows` them as written.
pub(super) fn predecessors(net: &Net, follows: &[(PlaceId, PlaceId)]) -> Vec<Vec<PlaceId>> {
    let mut before = vec![Vec::new(); net.places.len()];
    let is_control = |place: &&PlaceId| net.places[**place as usize].is_control;
    for transition in &net.transitions {
        for &output in transition.outputs.iter().filter(is_control) {
            before[output as usize].extend(transition.inputs.iter().filter(is_control));
        }
    }
    follows.iter().for_each(|&(place, next)| before[next as usize].push(place));
    before
}
