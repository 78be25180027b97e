//! Finds which regions of a `par` the design ties together.

use std::collections::BTreeMap;

use ahash::AHashMap;
use petgraph::unionfind::UnionFind;

use super::Part;
use crate::reduce::{Effect, Label, Marking, Net, Pattern, PlaceId};
use crate::system::{Reach, TransitionId};

/// The transitions that make the tokens of a `par`, with all that can enable or disable them while it lasts.
/// Two regions are in one group if they share a token, or such transitions of theirs share an input.
pub(super) struct Groups {
    regions: usize,
    label_regions: AHashMap<Label, usize>,
    /// For each input of those transitions, a region that needs it.
    place_regions: Vec<Option<usize>>,
    transition_regions: Vec<Option<usize>>,
    ties: UnionFind<usize>,
}

impl Groups {
    /// Nothing, if fewer than two groups have tokens.
    pub fn new(net: &Net, reach: &Reach, regions: &[Pattern], marking: &Marking) -> Option<Self> {
        let (mut ties, mut label_regions) = (UnionFind::new(regions.len()), AHashMap::new());
        let first_with_token = regions.iter().position(|region| region.labels().next().is_some())?;
        for (at, region) in regions.iter().enumerate() {
            region.labels().for_each(|label| _ = ties.union(at, *label_regions.entry(label).or_insert(at)));
            if region.labels().next().is_none() {
                ties.union(at, first_with_token);
            }
        }
        let region_of = |effect: Effect| label_regions.get(&effect.label()?).copied();
        let is_inside = |effect| effect == Effect::Hidden || region_of(effect).is_some();
        let (mut neighbours, mut open) = (vec![Vec::new(); net.places.len()], Vec::new());
        for id in reach.enabled(marking, is_inside) {
            let it = &net.transitions[id as usize];
            if is_inside(it.effect) {
                it.inputs.iter().chain(&it.outputs).for_each(|&place| neighbours[place as usize].push(id));
                open.extend(region_of(it.effect).map(|region| (id, region)));
            }
        }
        let (mut place_regions, mut transition_regions) =
            (vec![None; net.places.len()], vec![None; net.transitions.len()]);
        while let Some((id, region)) = open.pop() {
            if let Some(other) = transition_regions[id as usize].replace(region) {
                ties.union(region, other);
                continue;
            }
            for &place in &net.transitions[id as usize].inputs {
                ties.union(region, *place_regions[place as usize].get_or_insert(region));
                open.extend(neighbours[place as usize].drain(..).map(|id| (id, region)));
            }
        }
        let has_several = (1..regions.len()).any(|region| !ties.equiv(0, region));
        has_several.then_some(Self { regions: regions.len(), label_regions, place_regions, transition_regions, ties })
    }

    pub fn has_label(&self, label: Label) -> bool {
        self.label_regions.contains_key(&label)
    }

    pub fn has_place(&self, place: PlaceId) -> bool {
        self.place_regions[place as usize].is_some()
    }

    pub fn has_transition(&self, id: TransitionId) -> bool {
        self.transition_regions[id as usize].is_some()
    }

    /// A part for each group, with its share of `marking` and no exit, in the order of their first regions.
    pub fn into_parts(self, marking: &Marking) -> Vec<Part> {
        let (groups, mut parts) = (self.ties.into_labeling(), BTreeMap::<usize, Part>::new());
        (0..self.regions).for_each(|region| parts.entry(groups[region]).or_default().regions.push(region));
        for (id, region) in (0..).zip(self.transition_regions) {
            region.into_iter().for_each(|region| parts.entry(groups[region]).or_default().transitions.push(id));
        }
        for &place in marking {
            let region = self.place_regions[place as usize];
            region.into_iter().for_each(|region| parts.entry(groups[region]).or_default().marking.push(place));
        }
        let mut parts = Vec::from_iter(parts.into_values());
        parts.sort_by_key(|part| part.regions[0]);
        parts
    }
}
