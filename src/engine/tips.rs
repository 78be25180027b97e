//! What a breadth-first search notes on its way, so that few states need be expanded again to rule traps out.
//!
//! A *tip* is a state with no ending, and no edge to the next layer. Every other state leads deeper and deeper, to an
//! ending or a tip. So what each tip can reach, all states can, or else they can end.
//!
//! A state's *lead* is the target of its first edge. Where there is no cycle, leads alone take each tip to an ending.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::layer::Layer;
use super::numbered::Address;
use super::shard::owner;
use super::team::{lock, member};
use super::weights::{Arrival, Weigh, Weights};

/// The lead of a state that has none.
pub(super) const NO_LEAD: u64 = u64::MAX;

/// It weighs nothing, but sees each edge arrive. That needs tables that hold all states. The default notes nothing.
#[derive(Default)]
pub(super) struct Tips {
    /// The shallowest first.
    pub found: Vec<Address>,
    /// For each state of each shard, an address as a word.
    pub leads: Vec<Vec<u64>>,
    layer: Vec<Address>,
    leads_of_layer: Vec<AtomicU64>,
    /// For each thread, a bit for each state of the layer that it has seen to be no tip.
    lead_on: Vec<Mutex<Vec<u64>>>,
}

impl Tips {
    pub fn new() -> Self {
        Self { lead_on: (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect(), ..Self::default() }
    }

    pub fn are_kept(&self) -> bool {
        !self.lead_on.is_empty()
    }

    /// Weighs each state of the layer by its position there. A layer has each shard's states in the order of numbers.
    pub fn begin_round<const N: usize>(&mut self, layer: &mut Layer<N>, shards: usize) {
        self.leads.resize(shards, Vec::new());
        self.layer.clear();
        self.layer.extend(layer.states.iter().map(|state| owner(state, shards)).map(|shard| {
            self.leads[shard].push(NO_LEAD);
            Address { number: self.leads[shard].len() as u32 - 1, shard: shard as u8 }
        }));
        layer.weights.iter_mut().zip(0..).for_each(|(weight, position)| *weight = position);
        self.leads_of_layer.resize_with(self.layer.len(), || NO_LEAD.into());
        self.lead_on.iter().for_each(|bits| lock(bits).resize(self.layer.len().div_ceil(64), 0));
    }

    pub fn end_round(&mut self) {
        let Some((first, others)) = self.lead_on.split_first() else { return };
        for (at, lead) in self.layer.iter().zip(self.leads_of_layer.drain(..)) {
            self.leads[usize::from(at.shard)][at.number as usize] = lead.into_inner();
        }
        let mut all = lock(first);
        for other in others {
            all.iter_mut().zip(lock(other).drain(..)).for_each(|(all, other)| *all |= other);
        }
        for (addresses, bits) in self.layer.chunks(64).zip(all.drain(..)) {
            let mut tips = !bits;
            while let Some(&tip) = addresses.get(tips.trailing_zeros() as usize) {
                self.found.push(tip);
                tips &= tips - 1;
            }
        }
    }
}

impl Weigh for Tips {
    fn width(&self) -> usize {
        1
    }

    /// An ending always counts as new.
    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], sources: Weights) {
        let Some(mut bits) = self.lead_on.get(member()).map(lock) else { return };
        let bits = &mut bits[..];
        for &Arrival { to, from, .. } in arrivals {
            let position = sources.words[from as usize];
            if let Some(word) = bits.get_mut(position as usize / 64) {
                *word |= u64::from((to as usize) < weights.len()) << (position % 64);
            }
        }
    }

    fn see(&self, arrivals: &[Arrival], sources: Weights, first_weighed: Address) {
        let Some(mask) = self.leads.len().checked_sub(1) else { return };
        let shard = first_weighed.shard & mask as u8;
        for &Arrival { to, from, .. } in arrivals.iter().filter(|arrival| arrival.label == 0) {
            let lead = Address { number: to.wrapping_add(first_weighed.number), shard }.as_word();
            self.leads_of_layer
                .get(sources.words[from as usize] as usize)
                .iter()
                .for_each(|it| it.store(lead, Relaxed));
        }
    }

    fn join(&self, _: &mut [u64], _: &[u64]) {}

    fn reads_sources(&self) -> bool {
        false
    }
}
