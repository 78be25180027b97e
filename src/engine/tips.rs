//! The *tips* of a breadth-first search: the states with no ending, and no edge to the next layer.
//!
//! Every other state leads deeper and deeper, to an ending or a tip. So what each tip can reach, all states can, or else
//! they can end.

use std::sync::Mutex;

use super::layer::Layer;
use super::space::State;
use super::team::{lock, member};
use super::weights::{Arrival, Weigh, Weights};

/// It weighs nothing, but sees which edges lead to new states. That needs tables that hold all states.
pub(super) struct Tips<const N: usize> {
    found: Vec<State<N>>,
    layer: Vec<State<N>>,
    /// For each thread, a bit for each state of the layer that it has seen to be no tip. None, if tips are not kept.
    lead_on: Vec<Mutex<Vec<u64>>>,
}

impl<const N: usize> Tips<N> {
    pub fn new(are_kept: bool) -> Self {
        let threads = if are_kept { rayon::current_num_threads() } else { 0 };
        Self { found: Vec::new(), layer: Vec::new(), lead_on: (0..threads).map(|_| Mutex::default()).collect() }
    }

    pub fn are_kept(&self) -> bool {
        !self.lead_on.is_empty()
    }

    /// Weighs each state of the layer by its position there.
    pub fn begin_round(&mut self, layer: &mut Layer<N>) {
        if self.are_kept() {
            layer.states.clone_into(&mut self.layer);
            layer.weights.iter_mut().zip(0..).for_each(|(weight, position)| *weight = position);
            self.lead_on.iter().for_each(|bits| lock(bits).resize(self.layer.len().div_ceil(64), 0));
        }
    }

    pub fn end_round(&mut self) {
        let Some((first, others)) = self.lead_on.split_first() else { return };
        let mut all = lock(first);
        for other in others {
            all.iter_mut().zip(lock(other).drain(..)).for_each(|(all, other)| *all |= other);
        }
        for (states, bits) in self.layer.chunks(64).zip(all.drain(..)) {
            let mut tips = !bits;
            while let Some(&tip) = states.get(tips.trailing_zeros() as usize) {
                self.found.push(tip);
                tips &= tips - 1;
            }
        }
    }

    /// All of them, the shallowest first, if they were kept to the end.
    pub fn take(&mut self) -> Option<Vec<State<N>>> {
        let tips = std::mem::replace(self, Self::new(false));
        tips.are_kept().then_some(tips.found)
    }
}

impl<const N: usize> Weigh for Tips<N> {
    fn width(&self) -> usize {
        1
    }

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

    fn join(&self, _: &mut [u64], _: &[u64]) {}

    fn reads_sources(&self) -> bool {
        false
    }
}
