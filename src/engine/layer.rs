//! The states at one distance from the initial one.

use super::pages::Pages;
use super::shard::Shard;
use super::space::State;
use super::team::{Team, for_each};
use super::weights::Weights;

/// The states that a shard gives to the layer at a time.
const SLICE: usize = 64;
/// The slices from each shard that one job copies.
const TURNS_PER_JOB: usize = 32;

/// States in no particular order, with their weights.
pub(super) struct Layer<const N: usize> {
    pub states: Pages<State<N>>,
    pub weights: Pages<u64>,
    pub width: usize,
}

impl<const N: usize> Layer<N> {
    /// One state, whose weight is one word.
    pub fn of(state: State<N>, weight: u64) -> Self {
        let mut layer = Self { states: Pages::default(), weights: Pages::default(), width: 1 };
        layer.states.reset(1, state);
        layer.weights.reset(1, weight);
        layer
    }

    pub fn weights_from(&self, first: usize) -> Weights<'_> {
        Weights { words: &self.weights[first * self.width..], width: self.width }
    }

    /// Becomes the shards' fresh states, with their weights unless `width` is 0.
    ///
    /// It takes a slice from each shard in turn, which keeps the order of discovery. States that were found together
    /// share successors, and those are then still in the cache when they are met again.
    pub fn gather(&mut self, shards: &[impl Shard<N>], width: usize, team: &dyn Team) {
        let fresh = Vec::from_iter(shards.iter().map(Shard::fresh).filter(|(states, _)| !states.is_empty()));
        let size: usize = fresh.iter().map(|(states, _)| states.len()).sum();
        self.states.reuse(size);
        self.weights.reuse(size * width);
        self.width = width;
        let turns = size.div_ceil(SLICE * shards.len());
        let given = |len: usize, turn: usize| len * turn.min(turns) / turns;
        let (mut states, mut weights) = (&mut self.states[..], &mut self.weights[..]);
        let job = |first: usize| {
            let lens = fresh.iter().map(|(states, _)| states.len());
            let size: usize = lens.map(|len| given(len, first + TURNS_PER_JOB) - given(len, first)).sum();
            Some((first, states.split_off_mut(..size)?, weights.split_off_mut(..size * width)?))
        };
        let mut jobs = Vec::from_iter((0..turns).step_by(TURNS_PER_JOB).filter_map(job));
        for_each((jobs.len() > 1).then_some(team), &mut jobs, |_, (first, states, weights)| {
            let mut at = 0;
            for turn in *first..turns.min(*first + TURNS_PER_JOB) {
                for (from_states, from_weights) in &fresh {
                    let (start, end) = (given(from_states.len(), turn), given(from_states.len(), turn + 1));
                    let next = at + end - start;
                    states[at..next].copy_from_slice(&from_states[start..end]);
                    weights[at * width..next * width].copy_from_slice(&from_weights[start * width..end * width]);
                    at = next;
                }
            }
        });
    }
}
