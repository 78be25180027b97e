//! Breadth-first search in rounds: workers steal chunks of a layer, route the edges by hash, and each shard merges
//! its own. No two threads ever write to one shard, so the states need no lock.

use std::sync::Mutex;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::Progress;
use super::shard::{Arrival, Shard, hash};
use super::space::{Class, Edge, Space, State, Successors};

/// Fewer states than this cost less to expand than to share out.
const NARROW: usize = 256;
/// Likewise for edges to merge.
const FEW_EDGES: usize = 768;
const LARGEST_CHUNK: usize = 256;
/// States expanded by each thread between two merges. It bounds the memory of edges in flight.
const WAVE_PER_THREAD: usize = 4096;
/// A layer gets a shard for so many states, until each thread has enough to steal from.
const STATES_PER_SHARD: usize = 512;
/// The states that a shard gives to the layer at a time.
const SLICE: usize = 64;
const FEWEST_SHARDS: usize = 4;
const MOST_SHARDS: usize = 256;

/// What flows along the edges: each state has a weight, made from those of its predecessors in the layer before.
pub(super) trait Weigh: Sync {
    /// Whether the states get weights, or only the endings.
    const FLOWS: bool = true;
    /// Whether a state's weight is the label that it was reached by. The labels met are then not recorded.
    const IS_ARRIVAL: bool = false;

    /// The words in a weight of the next layer. A new weight is all zeros.
    fn width(&self) -> usize;

    /// Adds to the weight of each arrival's state what its edge carries from its source.
    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], sources: Weights);

    /// Inserts the edges' targets.
    #[inline(always)]
    fn merge<const N: usize>(&self, shard: &mut Shard<N>, edges: &[Edge<N>], sources: Weights) {
        shard.weigh(edges, self.width(), |weights, arrivals| self.add(weights, arrivals, sources));
    }
}

/// Weights of equal width, one after another.
#[derive(Clone, Copy)]
pub(super) struct Weights<'a> {
    pub words: &'a [u64],
    pub width: usize,
}

/// The states at one distance from the initial one, in no particular order.
pub(super) struct Layer<const N: usize> {
    pub states: Vec<State<N>>,
    pub weights: Vec<u64>,
    pub width: usize,
}

/// What a finished round met.
pub(super) struct Round {
    pub states: usize,
    pub edges: usize,
    /// A class may come once from each worker.
    pub endings: Vec<(Class, Vec<u64>)>,
    pub labels: Vec<usize>,
}

/// Says which edges end a run instead of leading on.
pub(super) type Traps<'a, const N: usize> = Option<&'a (dyn Fn(&State<N>) -> bool + Sync)>;

/// Workers sit on their own cache lines, as each writes the lengths of its lists all the time.
#[repr(align(128))]
struct Worker<C, const N: usize> {
    context: Option<C>,
    successors: Successors<N>,
    /// Edges on their way, for each shard.
    routed: Vec<Vec<Edge<N>>>,
    endings: Shard<N>,
    seen_labels: FixedBitSet,
    new_labels: Vec<usize>,
}

pub(super) struct Rounds<'a, S: Space<N>, const N: usize> {
    space: &'a S,
    progress: &'a Progress,
    traps: Traps<'a, N>,
    keeps_states: bool,
    /// The hot loops are compiled twice: for any processor, and for one with wide vectors and bit instructions.
    cpu: pulp::Arch,
    workers: Vec<Mutex<Worker<S::Context, N>>>,
    shards: Vec<Shard<N>>,
    pub layer: Layer<N>,
}

impl<'a, S: Space<N>, const N: usize> Rounds<'a, S, N> {
    /// Starts with the initial state, whose weight is the one word `weight`.
    pub fn new(space: &'a S, weight: u64, traps: Traps<'a, N>, progress: &'a Progress) -> Self {
        Self::storing(space, weight, traps, progress, |shard, initial| shard.insert(initial, |note, _| *note = 1))
    }

    /// If states are kept, `store` prepares each shard, and is given the initial state for the one that owns it.
    pub fn storing(
        space: &'a S,
        weight: u64,
        traps: Traps<'a, N>,
        progress: &'a Progress,
        store: impl Fn(&mut Shard<N>, &[Edge<N>]),
    ) -> Self {
        let threads = rayon::current_num_threads();
        let initial = space.initial();
        let keeps_states = !space.is_layered();
        let mut shards = Vec::new();
        if keeps_states {
            shards.resize_with(most_shards(threads), Shard::default);
            let owner = hash(&initial) as usize & (shards.len() - 1);
            for (at, shard) in shards.iter_mut().enumerate() {
                store(shard, (at == owner).then_some(Edge { to: initial, from: 0, label: 0 }).as_slice());
                shard.end_round();
            }
        }
        let worker = || Worker {
            context: None,
            successors: Successors::default(),
            routed: Vec::new(),
            endings: Shard::default(),
            seen_labels: FixedBitSet::with_capacity(space.labels()),
            new_labels: Vec::new(),
        };
        let workers = (0..threads).map(|_| Mutex::new(worker())).collect();
        let layer = Layer { states: vec![initial], weights: vec![weight], width: 1 };
        Self { space, progress, traps, keeps_states, cpu: pulp::Arch::new(), workers, shards, layer }
    }

    /// Replaces the layer by the next. It gives nothing if the space was spent on the way.
    pub fn advance<W: Weigh>(&mut self, weigh: &W) -> Option<Round> {
        let states = self.layer.states.len();
        if !self.keeps_states {
            let shards = (states / STATES_PER_SHARD).next_power_of_two().min(most_shards(self.workers.len()));
            self.shards.resize_with(shards, Shard::default);
            let clear = |shard: &mut Shard<N>| shard.clear(states / shards);
            if shards == 1 {
                self.shards.iter_mut().for_each(clear)
            } else {
                self.shards.par_iter_mut().for_each(clear)
            }
        }
        let wave = WAVE_PER_THREAD * self.workers.len();
        let mut edges = 0;
        for first in (0..states).step_by(wave) {
            self.expand(first, states.min(first + wave), weigh);
            if self.space.is_spent() {
                return None;
            }
            edges += self.merge(first, weigh);
        }
        self.gather(if W::FLOWS { weigh.width() } else { 0 });

        let mut round = Round { states, edges, endings: Vec::new(), labels: Vec::new() };
        for worker in self.workers.iter_mut().map(own) {
            round.labels.append(&mut worker.new_labels);
            let weighed = worker.endings.fresh.iter().zip(worker.endings.weights.chunks(weigh.width()));
            round.endings.extend(weighed.map(|(class, weight)| (Edge::class_of(class), weight.to_vec())));
            if !worker.endings.fresh.is_empty() {
                worker.endings.clear(0);
            }
        }
        Some(round)
    }

    /// Every state met, if the space is not layered.
    pub fn into_shards(self) -> Vec<Shard<N>> {
        self.shards
    }

    pub fn owner(&self, state: &State<N>) -> &Shard<N> {
        &self.shards[hash(state) as usize & (self.shards.len() - 1)]
    }

    pub fn contexts(&mut self) -> impl Iterator<Item = &mut S::Context> {
        self.workers.iter_mut().filter_map(|worker| own(worker).context.as_mut())
    }

    fn expand<W: Weigh>(&self, first: usize, end: usize, weigh: &W) {
        let states = &self.layer.states[first..end];
        let sources = self.layer.weights_from(first);
        let expand_chunk = |offset: usize, chunk: &[State<N>]| {
            if self.space.is_spent() {
                return;
            }
            let worker = &mut *this_thread(&self.workers);
            let context = worker.context.get_or_insert_with(|| self.space.context());
            if W::IS_ARRIVAL {
                sources.words[offset..][..chunk.len()].clone_into(&mut worker.successors.arrivals);
            }
            on(
                self.cpu,
                #[inline(always)]
                || worker.successors.expand(self.space, context, chunk, offset),
            );
            if let Some(is_trapped) = self.traps {
                worker.successors.end_at_traps(is_trapped);
            }
            worker.route(self.shards.len());
            if !W::IS_ARRIVAL {
                worker.record_labels();
            }
            let add = |weights: &mut [u64], arrivals: &[Arrival]| weigh.add(weights, arrivals, sources);
            if !worker.successors.endings.is_empty() {
                worker.endings.weigh(&worker.successors.endings, weigh.width(), add);
            }
            self.progress.add(chunk.len());
        };
        if states.len() < NARROW {
            expand_chunk(0, states);
        } else {
            let size = (states.len() / (8 * self.workers.len())).clamp(NARROW / 8, LARGEST_CHUNK);
            states.par_chunks(size).enumerate().for_each(|(at, chunk)| expand_chunk(at * size, chunk));
        }
    }

    /// Returns the number of edges.
    fn merge(&mut self, first: usize, weigh: &impl Weigh) -> usize {
        let sources = self.layer.weights_from(first);
        let cpu = self.cpu;
        let mut routed: Vec<_> = self.workers.iter_mut().map(|worker| &mut own(worker).routed).collect();
        let edges = routed.iter().flat_map(|lists| lists.iter()).map(Vec::len).sum();
        let merge_shard = |(at, shard): (usize, &mut Shard<N>)| {
            for edges in routed.iter().filter_map(|lists| lists.get(at)).filter(|edges| !edges.is_empty()) {
                on(
                    cpu,
                    #[inline(always)]
                    || weigh.merge(shard, edges, sources),
                );
            }
        };
        if edges < FEW_EDGES {
            self.shards.iter_mut().enumerate().for_each(merge_shard);
        } else {
            self.shards.par_iter_mut().enumerate().with_max_len(1).for_each(merge_shard);
        }
        routed.iter_mut().flat_map(|lists| lists.iter_mut()).for_each(Vec::clear);
        edges
    }

    /// Makes the layer out of the shards' fresh states.
    ///
    /// It takes a slice from each shard in turn, which keeps the order of discovery. States that were found together
    /// share successors, and those are then still in the cache when they are met again.
    fn gather(&mut self, width: usize) {
        let size: usize = self.shards.iter().map(|shard| shard.fresh.len()).sum();
        self.layer.states.resize(size, [0; N]);
        self.layer.weights.resize(size * width, 0);
        self.layer.width = width;
        let turns = size.div_ceil(SLICE * self.shards.len());
        let slices = |turn: usize| {
            self.shards
                .iter()
                .map(move |shard| (shard, shard.fresh.len() * turn / turns..shard.fresh.len() * (turn + 1) / turns))
        };
        let (mut states, mut weights) = (&mut self.layer.states[..], &mut self.layer.weights[..]);
        let parts = (0..turns).filter_map(|turn| {
            let size: usize = slices(turn).map(|(_, slice)| slice.len()).sum();
            Some((turn, states.split_off_mut(..size)?, weights.split_off_mut(..size * width)?))
        });
        let fill = |(turn, states, weights): (usize, &mut [State<N>], &mut [u64])| {
            let mut at = 0;
            for (shard, slice) in slices(turn) {
                weights[at * width..][..slice.len() * width]
                    .copy_from_slice(&shard.weights[slice.start * width..slice.end * width]);
                states[at..at + slice.len()].copy_from_slice(&shard.fresh[slice.clone()]);
                at += slice.len();
            }
        };
        if size < 4 * FEW_EDGES {
            parts.for_each(fill);
        } else {
            parts.collect::<Vec<_>>().into_par_iter().for_each(fill);
        }
        self.shards.iter_mut().for_each(Shard::end_round);
    }
}

impl<const N: usize> Layer<N> {
    fn weights_from(&self, first: usize) -> Weights<'_> {
        Weights { words: &self.weights[first * self.width..], width: self.width }
    }
}

impl<C, const N: usize> Worker<C, N> {
    fn route(&mut self, shards: usize) {
        self.routed.resize_with(shards, Vec::new);
        for edge in &self.successors.edges {
            self.routed[hash(&edge.to) as usize & (shards - 1)].push(*edge);
        }
    }

    fn record_labels(&mut self) {
        for edge in &self.successors.edges {
            if !self.seen_labels.contains(edge.label as usize) {
                self.seen_labels.insert(edge.label as usize);
                self.new_labels.push(edge.label as usize);
            }
        }
    }
}

/// Runs `work` as compiled for `cpu`. Only a closure that is declared `FnOnce` is inlined there.
#[inline(always)]
fn on(cpu: pulp::Arch, work: impl FnOnce()) {
    cpu.dispatch(work);
}

fn most_shards(threads: usize) -> usize {
    (threads * 2).next_power_of_two().clamp(FEWEST_SHARDS, MOST_SHARDS)
}

/// This thread's element of a list that has one for each thread of the pool, so the lock is never contended.
pub(super) fn this_thread<T>(each: &[Mutex<T>]) -> std::sync::MutexGuard<'_, T> {
    each[rayon::current_thread_index().unwrap_or(0)].lock().expect("a worker has panicked")
}

fn own<T>(worker: &mut Mutex<T>) -> &mut T {
    worker.get_mut().expect("a worker has panicked")
}
