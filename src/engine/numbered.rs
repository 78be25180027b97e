//! A shard that numbers its states. They lie in order of arrival, as do their weights, and a small index finds them.
//!
//! States that are found together are mostly met again together, so only the index is read at random.

use super::pages::{Pages, prefetch};
use super::shard::{BATCH, Depth, Shard, hash, home, owner};
use super::space::{Edge, State};
use super::weights::{Admit, Arrival, Weigh, Weights};

/// A cell of the index that holds no number. Its low bits are above every number.
const EMPTY: u32 = u32::MAX;
const FULL_PERCENT: usize = 70;
/// The index of one layer is made for so many times its states. Empty cells cost little to wipe, and nearly every
/// search then ends at its first cell.
const LAYER_ROOM: usize = 4;

#[derive(Default)]
pub(super) struct Numbered<const N: usize> {
    /// The low bits of a cell are a state's number. The others are its mark, some bits of its hash.
    index: Pages<u32>,
    number_bits: u32,
    /// What lies beyond the first `len` is scrap.
    states: Pages<State<N>>,
    len: usize,
    /// The states of earlier rounds.
    stale: usize,
    /// Of one width, for the states from `first_weighed` on. Those that flow into a layer are not kept here.
    weights: Pages<u64>,
    first_weighed: usize,
    width: usize,
    admit: Admit,
    rounds: usize,
    /// Each round since the last clearing that added states, with the first of their numbers.
    layers: Vec<(usize, usize)>,
}

/// Where a state lies among some shards.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Address {
    pub number: u32,
    pub shard: u8,
}

impl Address {
    pub fn as_word(self) -> u64 {
        u64::from(self.number) << 8 | u64::from(self.shard)
    }

    pub fn of_word(word: u64) -> Self {
        Self { number: (word >> 8) as u32, shard: word as u8 }
    }
}

/// Replaces `found` by the address of each state that `shards` have. Each pass fetches what the next one reads.
pub(super) fn locate_all<const N: usize>(
    shards: &[Numbered<N>],
    states: &[State<N>],
    found: &mut Vec<Option<Address>>,
) {
    let homes =
        states.iter().map(|state| (state, owner(state, shards.len()))).map(|(state, at)| (state, at, &shards[at]));
    for (state, _, shard) in homes.clone() {
        prefetch(&shard.index, home(state, shard.index.len()));
    }
    for (state, _, Numbered { index, number_bits, states, .. }) in homes.clone().filter(|(.., shard)| shard.len > 0) {
        prefetch(states, Seeker::new(state, index.len(), *number_bits).seek(index, *number_bits) as usize);
    }
    found.clear();
    found
        .extend(homes.map(|(state, at, shard)| Some(Address { number: shard.number(state)? as u32, shard: at as u8 })));
}

/// An edge that has yet to find its state.
#[derive(Clone, Copy, Default)]
struct Seeker {
    cell: usize,
    mark: u32,
    edge: u8,
}

impl<const N: usize> Numbered<N> {
    pub fn new(admit: Admit) -> Self {
        Self { admit, ..Self::default() }
    }

    /// One that only finds these states, which are distinct.
    pub fn of(states: Vec<State<N>>) -> Self {
        let mut all = Self { len: states.len(), ..Self::default() };
        all.states.reuse(states.len());
        all.states.copy_from_slice(&states);
        drop(states);
        all.reindex(all.len + all.len / 2 + 2);
        all
    }

    pub fn states(&self) -> &[State<N>] {
        &self.states[..self.len]
    }

    /// The depth of the state with this number, from a round that has ended.
    pub fn depth(&self, number: usize) -> usize {
        self.layers[self.layers.partition_point(|&(_, first)| first <= number) - 1].0
    }

    /// Each depth with the numbers of its states.
    pub fn layers(&self) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
        let ends = self.layers.iter().skip(1).map(|&(_, first)| first).chain([self.len]);
        self.layers.iter().zip(ends).map(|(&(depth, first), end)| (depth, first..end))
    }

    /// The position of a state, if the shard holds it.
    pub fn number(&self, state: &State<N>) -> Option<usize> {
        let (index, states) = (&self.index[..], self.states());
        let mut seeker = (self.len > 0).then(|| Seeker::new(state, index.len(), self.number_bits))?;
        loop {
            let number = seeker.seek(index, self.number_bits) as usize;
            if states.get(number)? == state {
                return Some(number);
            }
            seeker.step(index);
        }
    }

    /// Gives each edge's arrival the position of its target's weight. The target is added if it is new.
    ///
    /// Each pass fetches what the next one reads. Whether a state is new cannot be predicted, so both cases do the same.
    #[inline(always)]
    fn number_all(&mut self, edges: &[Edge<N>], arrivals: &mut [Arrival; BATCH], open: &mut [Seeker; BATCH]) {
        let (index, states, mut len) = (&mut self.index[..], &mut self.states[..], self.len as u32);
        let (number_bits, first_weighed) = (self.number_bits, self.first_weighed as u32);
        for (at, (edge, seeker)) in edges.iter().zip(&mut *open).enumerate() {
            *seeker = Seeker { edge: at as u8, ..Seeker::new(&edge.to, index.len(), number_bits) };
            prefetch(index, seeker.cell);
        }
        let mut count = edges.len().min(BATCH);
        while count > 0 {
            for seeker in &mut open[..count] {
                prefetch(states, seeker.seek(index, number_bits).min(len) as usize);
            }
            for turn in 0..std::mem::take(&mut count) {
                let Seeker { cell, mark, edge: at } = open[turn];
                let (edge, number) = (&edges[usize::from(at)], (index[cell] & number_bits).min(len));
                states[len as usize] = edge.to;
                let found = &states[number as usize];
                if (0..N).fold(0, |all, word| all | (found[word] ^ edge.to[word])) == 0 {
                    index[cell] = number | mark;
                    len += u32::from(number == len);
                    let to = number.wrapping_sub(first_weighed);
                    arrivals[usize::from(at)] = Arrival { to, from: edge.from, label: edge.label };
                } else {
                    open[count] = open[turn];
                    open[count].step(index);
                    count += 1;
                }
            }
        }
        self.len = len as usize;
    }

    /// As [`Self::number_all`], but as if no two targets were the same.
    #[inline(never)]
    fn number_apart(&mut self, edges: &[Edge<N>], arrivals: &mut [Arrival; BATCH]) {
        for (edge, arrival) in edges.iter().zip(arrivals) {
            self.states[self.len] = edge.to;
            *arrival = Arrival { to: self.len as u32, from: edge.from, label: edge.label };
            self.len += 1;
        }
    }

    fn reindex(&mut self, capacity: usize) {
        let above_all = u32::try_from(capacity + 2).expect("a shard holds fewer than 2^32 states");
        self.number_bits = u32::MAX >> above_all.leading_zeros();
        self.index.reset(capacity * 100 / FULL_PERCENT + 1, EMPTY);
        let index = &mut self.index[..];
        let (cells, number_bits) = (index.len(), self.number_bits);
        for (first, batch) in (0..).step_by(BATCH).zip(self.states[..self.len].chunks(BATCH)) {
            batch.iter().for_each(|state| prefetch(index, home(state, cells)));
            for (number, state) in (first..).zip(batch) {
                let mut seeker = Seeker::new(state, cells, number_bits);
                while index[seeker.cell] != EMPTY {
                    seeker.step(index);
                }
                index[seeker.cell] = number | seeker.mark;
            }
        }
    }
}

impl Seeker {
    #[inline(always)]
    fn new<const N: usize>(state: &State<N>, cells: usize, number_bits: u32) -> Self {
        // The top byte of the low half is the same throughout a shard.
        Self { cell: home(state, cells), mark: (hash(state) as u32) << 8 & !number_bits, edge: 0 }
    }

    /// Goes on to the first cell that is empty or has its mark, and returns the number there.
    #[inline(always)]
    fn seek(&mut self, index: &[u32], number_bits: u32) -> u32 {
        // One comparison for both, so that only a collision is a branch to predict.
        while std::hint::black_box(((index[self.cell] ^ self.mark) & !number_bits).min(!index[self.cell])) != 0 {
            self.step(index);
        }
        index[self.cell] & number_bits
    }

    #[inline(always)]
    fn step(&mut self, index: &[u32]) {
        self.cell = if self.cell + 1 == index.len() { 0 } else { self.cell + 1 };
    }
}

impl<const N: usize> Shard<N> for Numbered<N> {
    fn emptied(&self) -> Self {
        Self::new(self.admit)
    }

    fn len(&self) -> usize {
        self.len
    }

    fn capacity(&self) -> usize {
        if self.admit == Admit::Never { usize::MAX } else { self.index.len() * FULL_PERCENT / 100 }
    }

    fn reserve(&mut self, states: usize, forecast: usize) {
        if states > self.capacity() {
            self.reindex(forecast.clamp(states + states / 2, 2 * states));
        }
    }

    fn clear(&mut self, expected: usize) {
        (self.len, self.stale, self.first_weighed) = (0, 0, 0);
        self.weights.reuse(0);
        self.layers.clear();
        self.reindex(if self.admit == Admit::Never { 0 } else { LAYER_ROOM * expected });
    }

    #[inline(always)]
    fn merge(&mut self, edges: &[Edge<N>], weigh: &dyn Weigh, sources: Weights) {
        self.states.grow(self.len + edges.len() + 1);
        self.width = weigh.width();
        let (mut arrivals, mut open) = ([Arrival::default(); BATCH], [Seeker::default(); BATCH]);
        for batch in edges.chunks(BATCH) {
            if self.admit == Admit::Never {
                self.number_apart(batch, &mut arrivals);
            } else {
                self.number_all(batch, &mut arrivals, &mut open);
            }
            self.weights.extend_to((self.len - self.first_weighed) * self.width, 0);
            weigh.add(&mut self.weights, &arrivals[..batch.len()], sources);
            if self.admit == Admit::First {
                let first = Address { number: self.first_weighed as u32, shard: owner(&batch[0].to, 256) as u8 };
                weigh.see(&arrivals[..batch.len()], sources, first);
            }
        }
    }

    fn fresh(&self) -> (&[State<N>], &[u64]) {
        (&self.states()[self.stale..], &self.weights[(self.stale - self.first_weighed) * self.width..])
    }

    fn end_round(&mut self) {
        self.layers.extend((self.stale < self.len).then_some((self.rounds, self.stale)));
        (self.stale, self.rounds) = (self.len, self.rounds + 1);
        if self.admit != Admit::FirstAndWeighAll {
            self.first_weighed = self.len;
            self.weights.reuse(0);
        }
    }

    fn drain_stale(&mut self, batch: usize, take: &mut dyn FnMut(&[State<N>], &[u64])) {
        self.index = Pages::default();
        for (first, states) in (0..).step_by(batch).zip(self.states[..self.stale].chunks(batch)) {
            let numbers = first..first + states.len();
            if self.admit == Admit::FirstAndWeighAll {
                take(states, &self.weights[first * self.width..numbers.end * self.width]);
            } else {
                take(states, &Vec::from_iter(numbers.map(|number| Depth::exactly(self.depth(number)).0)));
            }
        }
    }
}
