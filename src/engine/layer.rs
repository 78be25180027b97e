//! The states at one distance from the initial one.

use std::sync::Arc;

use rayon::prelude::*;

use super::Supervisor;
use super::pages::Pages;
use super::peers::Peers;
use super::shard::Shard;
use super::shelf::{Lifetime, Shape, Sheet, Writer, read_all};
use super::space::State;
use super::team::{Team, for_each};
use super::weights::{Weights, bits_of};

/// The states that a shard gives to the layer at a time.
const SLICE: usize = 64;
/// The slices from each shard that one job copies.
const TURNS_PER_JOB: usize = 32;

/// The weights that one job scans.
const SCANNED_TOGETHER: usize = 1 << 14;

/// States in no particular order, with their weights. Where a layer is on the shelves, this is a part of it.
#[derive(Default)]
pub(super) struct Layer<const N: usize> {
    pub states: Pages<State<N>>,
    pub weights: Pages<u64>,
    pub width: usize,
}

impl<const N: usize> Layer<N> {
    /// One state, whose weight is one word.
    pub fn of(state: State<N>, weight: u64) -> Self {
        let mut layer = Self { width: 1, ..Self::default() };
        layer.states.reset(1, state);
        layer.weights.reset(1, weight);
        layer
    }

    /// The bits of the greatest weight.
    pub fn bits(&self) -> usize {
        let any_in =
            |weights: &[u64], at: usize| weights.iter().skip(at).step_by(self.width).fold(0, |all, it| all | it);
        let any = |at| {
            if self.states.len() <= SCANNED_TOGETHER {
                return any_in(&self.weights, at);
            }
            let chunks = self.weights.par_chunks(SCANNED_TOGETHER * self.width);
            chunks.map(|weights| any_in(weights, at)).reduce(|| 0, |all, it| all | it)
        };
        let top = (0..self.width).rev().map(|at| (at, any(at))).find(|&(_, any)| any != 0);
        top.map_or(0, |(at, any)| 64 * at + bits_of(&[any]))
    }

    /// Drops the states of other hosts.
    pub fn keep_own(&mut self, peers: Peers) {
        let (mut kept, width) = (0, self.width);
        for at in 0..self.states.len() {
            self.states[kept] = self.states[at];
            self.weights.copy_within(at * width..(at + 1) * width, kept * width);
            kept += usize::from(peers.owns(&self.states[kept]));
        }
        self.states.reuse(kept);
        self.weights.reuse(kept * width);
    }

    /// Becomes the records of `sheets`, which have one shape.
    pub fn load(&mut self, sheets: &[Arc<Sheet>], team: &dyn Team) {
        let size = sheets.iter().map(|sheet| sheet.records).sum();
        let width = sheets.first().map_or(self.width, |sheet| sheet.shape.value);
        self.states.reuse(size);
        self.weights.reuse(size * width);
        self.width = width;
        let (mut states, mut weights) = (&mut self.states[..], &mut self.weights[..]);
        let mut jobs = Vec::from_iter(sheets.iter().filter_map(|sheet| {
            Some((states.split_off_mut(..sheet.records)?, weights.split_off_mut(..sheet.records * width)?))
        }));
        for_each((size > 8 * SLICE).then_some(team), &mut jobs, |job, (states, weights)| {
            let mut at = 0;
            read_all(&sheets[job..=job], |record| {
                states[at].copy_from_slice(&record[..N]);
                weights[at * width..].iter_mut().zip(&record[N..]).for_each(|(word, from)| *word = *from);
                at += 1;
            });
        });
    }

    /// The states from `first` on, as sheets.
    pub fn shelve(&self, first: usize, supervisor: &Supervisor, team: &dyn Team) -> Vec<Arc<Sheet>> {
        let (shape, weights) = (Shape { key: N, value: self.width }, self.weights_from(first));
        let size = (self.states.len() - first).div_ceil(team.size()).max(SCANNED_TOGETHER);
        let mut jobs = Vec::from_iter(self.states[first..].chunks(size).map(|states| (states, Vec::new())));
        for_each((jobs.len() > 1).then_some(team), &mut jobs, |job, (states, sheets)| {
            let (mut writer, mut record) = (Writer::new(supervisor, shape, Lifetime::Round), Vec::new());
            for (at, state) in (job * size..).zip(*states) {
                record.clear();
                record.extend(state.iter().chain(weights.get(at as u32)));
                writer.push(&record);
            }
            *sheets = writer.finish().sheets;
        });
        jobs.into_iter().flat_map(|(_, sheets)| sheets).collect()
    }

    pub fn weights_from(&self, first: usize) -> Weights<'_> {
        Weights { words: &self.weights[first * self.width..], width: self.width }
    }

    /// Becomes the shards' fresh states, with their weights, which have `width` words.
    ///
    /// It takes a slice from each shard in turn, which keeps the order of discovery. States that were found together
    /// share successors, and those are then still in the cache when they are met again.
    /// [`Tips`](super::tips::Tips) rely on each shard's states staying in order.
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
