//! Which enabled transitions need be fired to reach every marking. All of them are still counted.
//!
//! Let `t` lead to a marking that enables an earlier `u`, where `u` and then `t` is sure to work as well. Then `u` is
//! not fired. No marking is lost, nor found later: of the firings that reach it from the layer before, the one latest in
//! the order is never left out, or swapping the two would give a later one. Of transitions with one effect, one is enough.

use std::collections::BTreeMap;

use super::effect;
use super::sieve::{BLOCK, Block};
use crate::engine::Label;
use crate::model::{NetTransition, PetriNet};

/// The table of what to leave out has a bit for each pair of transitions, so a larger net goes without.
const MOST_TRANSITIONS_TO_PAIR: usize = 8192;

pub(super) struct Firing<'a> {
    /// The transitions, with those of one effect next to each other. A label is a position here.
    pub order: Vec<&'a NetTransition>,
    /// For each label, the bits below it in its word that have another effect.
    pub others_below: Vec<u64>,
    /// For each label that a marking may be reached by, and last for none, the transitions to fire there.
    awake: Vec<Block>,
    blocks: usize,
}

impl<'a> Firing<'a> {
    pub fn new(net: &'a PetriNet) -> Self {
        let mut classes = BTreeMap::new();
        let mut class_of = |(at, transition)| (*classes.entry(effect(transition)).or_insert(at), transition);
        let mut classed: Vec<(usize, &NetTransition)> = net.transitions.iter().enumerate().map(&mut class_of).collect();
        classed.sort_by_key(|(class, _)| *class);
        let others_below = (0..classed.len()).map(|label| {
            let first_of_class = classed.partition_point(|other| other.0 < classed[label].0);
            (1u64 << first_of_class.saturating_sub(label / 64 * 64)) - 1
        });
        let order: Vec<&NetTransition> = classed.iter().map(|(_, transition)| *transition).collect();

        let blocks = order.len().div_ceil(BLOCK);
        let mut changing = vec![Block::default(); blocks];
        let mut takers = vec![Vec::new(); net.places.len()];
        for (label, transition) in order.iter().enumerate() {
            changing.as_flattened_mut()[label / 64] |=
                u64::from(transition.inputs != transition.outputs) << (label % 64);
            transition.inputs.iter().for_each(|&(place, _)| takers[place].push(label));
        }
        let mut awake = Vec::new();
        for (label, arrival) in order.iter().enumerate().filter(|_| order.len() <= MOST_TRANSITIONS_TO_PAIR) {
            let mut row = changing.clone();
            let words = row.as_flattened_mut();
            words[..label / 64].fill(0);
            words[label / 64] &= u64::MAX << (label % 64);
            for &(place, _) in arrival.inputs.iter().chain(&arrival.outputs) {
                for &earlier in takers[place].iter().filter(|&&it| it < label && !swaps_at(place, arrival, order[it])) {
                    words[earlier / 64] |= changing.as_flattened()[earlier / 64] & 1 << (earlier % 64);
                }
            }
            awake.extend(row);
        }
        awake.extend(changing);
        Self { others_below: others_below.collect(), order, awake, blocks }
    }

    /// The transitions to fire, if enabled, in a marking that was reached by `arrival`.
    #[inline(always)]
    pub fn awake(&self, arrival: Label) -> &[Block] {
        let first = (arrival as usize * self.blocks).min(self.awake.len() - self.blocks);
        &self.awake[first..first + self.blocks]
    }
}

/// Whether, as far as this place goes, `second` and then `first` can fire wherever `first` and then `second` can.
fn swaps_at(place: usize, first: &NetTransition, second: &NetTransition) -> bool {
    let weight =
        |arcs: &[(usize, u64)]| arcs.binary_search_by_key(&place, |arc| arc.0).map_or(0, |at| i128::from(arcs[at].1));
    let needs = |one: &NetTransition, then: &NetTransition| {
        weight(&one.inputs).max(weight(&one.inputs) - weight(&one.outputs) + weight(&then.inputs))
    };
    needs(second, first) <= needs(first, second)
}
