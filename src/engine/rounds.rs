//! Breadth-first search in rounds: workers steal chunks of a layer, route the edges by hash, and each shard merges
//! its own. No two threads ever write to one shard, so the states need no lock.

use std::sync::Mutex;

use fixedbitset::FixedBitSet;

use super::Progress;
use super::layer::Layer;
use super::pages::prefetch_beginning;
use super::shard::{Shard, owner};
use super::space::{Class, Edge, NO_LABEL, Space, State};
use super::team::{Pool, Team, claim, for_each};
use super::trend::Trend;
use super::weights::Weigh;
use super::worker::Worker;

/// Fewer states than this may cost less to expand than to share out.
const NARROW: usize = 2048;
/// Fewer edges than this for each shard cost less to merge than to share out.
const FEW_EDGES: usize = 56;
const SMALLEST_CHUNK: usize = 32;
const LARGEST_CHUNK: usize = 256;
/// States expanded by each thread between two merges. It bounds the memory of edges in flight.
const WAVE_PER_THREAD: usize = 4096;
/// A layer gets a shard for so many states, until each thread has enough to steal from.
const STATES_PER_SHARD: usize = 512;
const FEWEST_SHARDS: usize = 4;
const MOST_SHARDS: usize = 256;

/// What a finished round met.
pub(super) struct Round {
    pub states: usize,
    pub edges: usize,
    /// A class may come once from each worker.
    pub endings: Vec<(Class, Vec<u64>)>,
}

/// Says which edges end a run instead of leading on.
pub(super) type Traps<'a, const N: usize> = Option<&'a (dyn Fn(&State<N>) -> bool + Sync)>;

pub(super) struct Rounds<'a, S: Space<N>, H, const N: usize> {
    space: &'a S,
    progress: &'a Progress,
    team: &'a dyn Team,
    pub traps: Traps<'a, N>,
    /// The hot loops are compiled twice: for any processor, and for one with wide vectors and bit instructions.
    cpu: pulp::Arch,
    /// One for each member of the team, made when it first has a job.
    workers: Vec<Mutex<Option<Worker<S::Context, N>>>>,
    /// In a layered space, the first `used` of them hold the next layer only.
    shards: Vec<H>,
    used: usize,
    trend: Trend,
    pub layer: Layer<N>,
}

impl<'a, S: Space<N>, H: Shard<N>, const N: usize> Rounds<'a, S, H, N> {
    /// Starts on the current rayon pool. The initial state's weight is the one word `weight`, and if states are
    /// kept, it is stored as `weigh` says. `shard` makes an empty shard.
    pub fn new(space: &'a S, shard: impl Fn() -> H, weigh: &impl Weigh, weight: u64, progress: &'a Progress) -> Self {
        Self::on(&Pool, space, shard, weigh, weight, progress)
    }

    pub fn on(
        team: &'a dyn Team,
        space: &'a S,
        shard: impl Fn() -> H,
        weigh: &impl Weigh,
        weight: u64,
        progress: &'a Progress,
    ) -> Self {
        let layer = Layer::of(space.initial(), weight);
        let used = (team.size() * 2).next_power_of_two().clamp(FEWEST_SHARDS, MOST_SHARDS);
        let mut shards = Vec::from_iter(std::iter::repeat_with(shard).take(used));
        if !space.is_layered() {
            let home = &mut shards[owner(&layer.states[0], used)];
            home.reserve(1, 0);
            home.merge(&[Edge { to: layer.states[0], from: 0, label: NO_LABEL }], weigh, layer.weights_from(0));
            shards.iter_mut().for_each(H::end_round);
        }
        let workers = (0..team.size()).map(|_| Mutex::default()).collect();
        Self {
            space,
            progress,
            team,
            traps: None,
            cpu: pulp::Arch::new(),
            workers,
            shards,
            used,
            trend: Trend::default(),
            layer,
        }
    }

    /// Replaces the layer by the next. It gives nothing if the space was spent on the way.
    pub fn advance<W: Weigh>(&mut self, weigh: &W) -> Option<Round> {
        let states = self.layer.states.len();
        self.trend.add_layer(states);
        if self.space.is_layered() {
            self.used = (states / STATES_PER_SHARD).next_power_of_two().min(self.shards.len());
            let (team, expected) = ((states >= 8 * NARROW).then_some(self.team), states / self.used);
            for_each(team, &mut self.shards[..self.used], |_, shard| shard.clear(expected));
        }
        let waves = states.div_ceil(WAVE_PER_THREAD * self.workers.len());
        let mut round = Round { states, edges: 0, endings: Vec::new() };
        for wave in 0..waves {
            let first = states * wave / waves;
            self.expand(first, states * (wave + 1) / waves, weigh);
            if self.space.is_spent() {
                return None;
            }
            round.edges += self.merge(first, weigh);
        }
        self.layer.gather(&self.shards[..self.used], if W::FLOWS { weigh.width() } else { 0 }, self.team);
        self.shards[..self.used].iter_mut().for_each(H::end_round);
        workers(&mut self.workers).for_each(|worker| worker.give_endings(&mut round.endings));
        Some(round)
    }

    /// Every state met, if the space is not layered.
    pub fn into_shards(self) -> Vec<H> {
        self.shards
    }

    pub fn owner(&self, state: &State<N>) -> &H {
        &self.shards[owner(state, self.used)]
    }

    pub fn contexts(&mut self) -> impl Iterator<Item = &mut S::Context> {
        workers(&mut self.workers).map(|worker| &mut worker.context)
    }

    /// The labels of the edges made so far.
    pub fn labels(&mut self) -> FixedBitSet {
        let mut labels = FixedBitSet::with_capacity(self.space.labels());
        for worker in workers(&mut self.workers) {
            labels.extend((0..).zip(&worker.has_met).filter_map(|(label, &has_met)| has_met.then_some(label)));
        }
        labels
    }

    fn expand<W: Weigh>(&self, first: usize, end: usize, weigh: &W) {
        let (states, sources) = (&self.layer.states[first..end], self.layer.weights_from(first));
        let size = (states.len() / (8 * self.workers.len())).clamp(SMALLEST_CHUNK, LARGEST_CHUNK);
        let expand_chunk = |member: usize, number: usize| {
            if self.space.is_spent() {
                return;
            }
            let (offset, mut worker) = (number * size, claim(&self.workers[member]));
            let worker = worker.get_or_insert_with(|| Worker::new(self.space.context(), self.space.labels()));
            let chunk = &states[offset..states.len().min(offset + size)];
            prefetch_beginning(chunk);
            if W::IS_ARRIVAL {
                sources.words[offset..][..chunk.len()].clone_into(&mut worker.successors.arrivals);
            }
            on(
                self.cpu,
                #[inline(always)]
                || {
                    worker.successors.expand(self.space, &mut worker.context, chunk, offset);
                    if let Some(is_trapped) = self.traps {
                        worker.successors.end_at_traps(is_trapped);
                    }
                    worker.route(self.used, weigh, sources);
                },
            );
            self.progress.add(chunk.len());
        };
        let chunks = 0..states.len().div_ceil(size);
        if states.len() < NARROW {
            self.team.share_if_slow(chunks, &expand_chunk);
        } else {
            self.team.share(chunks, &expand_chunk);
        }
    }

    /// Returns the number of edges.
    fn merge(&mut self, first: usize, weigh: &impl Weigh) -> usize {
        let (cpu, sources, shards) = (self.cpu, self.layer.weights_from(first), &mut self.shards[..self.used]);
        let busy = workers(&mut self.workers).filter_map(|it| std::mem::take(&mut it.is_busy).then_some(it));
        let mut routed = Vec::from_iter(busy.map(|worker| &mut worker.routed));
        let incoming = |shard: usize| routed.iter().map(move |lists| &lists[shard]).filter(|edges| !edges.is_empty());
        // Shards that all grow in the same wave do so side by side.
        let (mut edges, mut needed, mut capacity) = (0, 0, usize::MAX);
        for (at, shard) in shards.iter().enumerate() {
            let arriving: usize = incoming(at).map(Vec::len).sum();
            (edges, needed) = (edges + arriving, needed.max(shard.len() + arriving));
            capacity = capacity.min(shard.capacity());
        }
        let forecast = needed.saturating_add(self.trend.states_to_come() / self.used);
        let work = if needed > capacity { edges + needed } else { edges };
        for_each(
            (work >= FEW_EDGES * shards.len().max(FEWEST_SHARDS) && shards.len() > 1).then_some(self.team),
            shards,
            |at, shard| {
                on(
                    cpu,
                    #[inline(always)]
                    || {
                        incoming(at).for_each(|edges| prefetch_beginning(edges));
                        shard.reserve(needed, forecast);
                        for edges in incoming(at) {
                            shard.merge(edges, weigh, sources);
                        }
                    },
                );
            },
        );
        routed.iter_mut().flat_map(|lists| lists.iter_mut()).for_each(Vec::clear);
        edges
    }
}

/// Runs `work` as compiled for `cpu`. Only a closure that is declared `FnOnce` is inlined there.
#[inline(always)]
fn on(cpu: pulp::Arch, work: impl FnOnce()) {
    cpu.dispatch(work);
}

fn workers<T>(each: &mut [Mutex<Option<T>>]) -> impl Iterator<Item = &mut T> {
    each.iter_mut().filter_map(|worker| worker.get_mut().expect("no worker has panicked").as_mut())
}
