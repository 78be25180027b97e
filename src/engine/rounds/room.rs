//! Keeps the tables within the budget, by moving their states to the shelves.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::wave::NARROW;
use super::{MOST_SHARDS, Rounds, workers};
use crate::engine::layer::Layer;
use crate::engine::shard::Shard;
use crate::engine::shelf::{Filing, Filter, Shelves, Sorter};
use crate::engine::space::Space;
use crate::engine::team::{claim, for_each};
use crate::engine::weights::{Admit, Weigh};
use crate::engine::{Budget, Halt};

/// A round gets a shard for so many states, until each thread has enough to steal from.
const STATES_PER_SHARD: usize = 512;
/// What a state costs beside its own words: its cell, and the room that a list has grown ahead.
const TABLE_BYTES: usize = 28;
/// What each state of a table costs more when that grows.
const GROWTH_BYTES: usize = 8;
/// Larger tables would join few more edges, and be slower to fill and to sort.
const MOST_STATES_PER_THREAD_BESIDE_SHELVES: usize = 2 << 20;
/// A signal must not wait long for its checkpoint, which sorts all that is in the tables.
const MOST_BYTES_PER_THREAD_BESIDE_CHECKPOINTS: usize = 320 << 20;
/// A shard numbers its states in 32 bits, and doubles when it grows.
const MOST_STATES_PER_SHARD: usize = 1 << 30;

const FEWEST_PARTITIONS: usize = 16;
pub(super) const STATES_OF_ONE_PARTITION: u64 = 20_000;
/// Memory also goes to things that the search does not see.
const LONGEST_UNMEASURED: Duration = Duration::from_millis(20);
const FEW_BYTES: usize = 1 << 19;

/// What the tables may take.
pub(super) struct Room {
    /// Their bytes, once memory has run short. Until then they grow while they fit.
    allowance: Option<usize>,
    /// What was free when it was last measured, less what may have been taken since.
    headroom: usize,
    measured: Instant,
    /// One for each partition of the shelves, once that has arrivals.
    pub filters: Vec<Filter>,
    /// One for each member of the team.
    sorters: Vec<Mutex<Sorter>>,
}

impl Room {
    pub fn new(budget: &Budget) -> Self {
        Self {
            allowance: None,
            headroom: budget.trifle(FEW_BYTES),
            measured: Instant::now(),
            filters: Vec::new(),
            sorters: Vec::new(),
        }
    }

    /// Whether `needed` more bytes fit, after up to `taken` have gone since the last call.
    fn has(&mut self, needed: usize, taken: usize, budget: &Budget) -> bool {
        self.headroom = self.headroom.saturating_sub(taken);
        if self.is_due() || needed >= self.headroom {
            self.headroom = budget.headroom();
        }
        needed < self.headroom
    }

    fn is_due(&mut self) -> bool {
        let now = Instant::now();
        let is_due = now > self.measured + LONGEST_UNMEASURED;
        self.measured = if is_due { now } else { self.measured };
        is_due
    }
}

impl<S: Space<N>, H: Shard<N>, const N: usize> Rounds<'_, S, H, N> {
    /// The tables, if they hold all states of all hosts, and there is room for `bytes` more.
    pub fn tables_with_room_for(&mut self, bytes: u64) -> Option<&[H]> {
        let (supervisor, bytes) = (self.pass.supervisor, bytes as usize);
        let is_alone = self.peers().0.is_none() && self.shelves.is_none();
        (is_alone && self.room.has(bytes, bytes, &supervisor.budget)).then_some(&self.shards)
    }

    /// This host's share of the next layer, all in memory.
    pub fn whole_layer(&mut self) -> &mut Layer<N> {
        if let Some(shelves) = self.shelves.as_mut().filter(|shelves| !shelves.waiting.is_empty()) {
            self.layer.load(&std::mem::take(&mut shelves.waiting), self.pass.team);
        }
        &mut self.layer
    }

    /// The part of the layer that is in memory.
    pub fn layer(&mut self) -> &mut Layer<N> {
        &mut self.layer
    }

    pub(super) fn begin_round(&mut self, weigh: &dyn Weigh) {
        // Every process learns by itself what it learns between two rounds.
        if self.chronicle.is_some() {
            self.take_notes();
        }
        if self.pass.admit == Admit::Always || self.shelves.is_some() {
            let states = self.own_share().min(self.most_states(weigh));
            self.used = (states / STATES_PER_SHARD).next_power_of_two().min(self.shards.len());
            let (team, expected) = ((states >= 8 * NARROW).then_some(self.pass.team), states / self.used);
            for_each(team, &mut self.shards[..self.used], |_, shard| shard.clear(expected));
        }
    }

    /// Sees to it that the next wave fits.
    pub(super) fn make_room(&mut self, weigh: &dyn Weigh) {
        if self.warm_up.is_some() {
            return;
        }
        let (supervisor, shards, arriving) = (self.pass.supervisor, &self.shards[..self.used], self.pace.edges);
        let (held, bytes) = (shards.iter().map(H::len).sum::<usize>(), 8 * (N + weigh.width()));
        let is_short = if self.room.allowance.is_some() {
            self.room.is_due() && supervisor.budget.is_overdrawn()
        } else {
            let grows = shards.iter().any(|shard| shard.len() + 2 * arriving / self.used > shard.capacity());
            // The next layer is a copy of the fresh states, and has a table made for it.
            let fresh = arriving + shards.iter().map(|shard| shard.fresh().0.len()).sum::<usize>();
            let layer = fresh.saturating_sub(self.layer.states.len()) * (bytes + TABLE_BYTES);
            let wave = 2 * arriving * (bytes + TABLE_BYTES);
            let growth = if grows { GROWTH_BYTES * held } else { 0 };
            let is_slow_to_save = held * bytes > MOST_BYTES_PER_THREAD_BESIDE_CHECKPOINTS * self.workers.len();
            !self.room.has(wave + layer + growth, wave + growth, &supervisor.budget)
                || is_slow_to_save && supervisor.journal.is_some()
                || held > MOST_STATES_PER_SHARD * self.used
        };
        if is_short {
            self.shelve_all();
            self.release_tables();
            self.distress = supervisor.budget.is_broken().then(|| Halt::Memory(supervisor.budget.bytes()));
            // The rest is for filters, for the slabs that stay in memory, and for the part of the layer.
            let quarters = if self.pass.admit == Admit::Always { 3 } else { 2 };
            self.room.allowance =
                Some((supervisor.budget.headroom() / 4 * quarters).max(supervisor.budget.trifle(FEW_BYTES)));
            self.begin_tables(weigh);
        } else if self.shelves.is_some() && held > 0 && held + arriving > self.most_states(weigh) {
            self.shelve_tables(self.partitions());
            self.begin_tables(weigh);
        }
    }

    /// Leaves no state in the tables or the layer.
    pub(super) fn shelve_all(&mut self) -> &Shelves {
        let rest = self.layer.shelve(self.expanded, self.pass.supervisor, self.pass.team);
        (self.layer, self.expanded) = (Layer::default(), 0);
        let shelves = self.shelve_tables(self.partitions());
        shelves.waiting.extend(rest);
        shelves
    }

    /// Empties the tables. If there are no shelves yet, they get so many partitions.
    pub(super) fn shelve_tables(&mut self, partitions: usize) -> &mut Shelves {
        let (supervisor, team, peers) = (self.pass.supervisor, self.pass.team, self.peers());
        let has_stale = self.shelves.is_none() && self.pass.admit != Admit::Always;
        let shelves = self.shelves.get_or_insert_with(|| Shelves::new(partitions));
        let held: usize = self.shards[..self.used].iter().map(H::len).sum();
        let is_small = held < supervisor.budget.trifle(NARROW);
        let bytes = if is_small { FEW_BYTES } else { supervisor.budget.portion(16 * team.size(), 1 << 16..=64 << 20) };
        let batch = bytes / (size_of::<u128>() + if has_stale { 16 } else { 2 });
        let filing = Filing { supervisor, peers, partitions: shelves.partitions(), batch };
        self.room.sorters.resize_with(team.size(), Mutex::default);
        let jobs =
            Vec::from_iter(self.shards[..self.used].iter_mut().map(|it| Mutex::new((it, Vec::new(), Vec::new()))));
        let file = |member: usize, job: usize| {
            let (mut sorter, (shard, stale, fresh)) = (claim(&self.room.sorters[member]), &mut *claim(&jobs[job]));
            if has_stale {
                shard.drain_stale(batch, &mut |states, values| sorter.file(filing, states, values, stale));
            }
            let (states, weights) = shard.fresh();
            sorter.file(filing, states, weights, fresh);
            if has_stale { **shard = shard.emptied() } else { shard.clear(0) }
        };
        if is_small {
            (0..jobs.len()).for_each(|job| file(0, job))
        } else {
            team.share(0..jobs.len(), &file)
        }
        for (_, stale, fresh) in jobs.into_iter().filter_map(|job| job.into_inner().ok()) {
            shelves.settled.add(stale);
            shelves.arrived.add(fresh);
        }
        shelves
    }

    pub(super) fn release_tables(&mut self) {
        self.shards.iter_mut().for_each(|shard| *shard = shard.emptied());
        workers(&mut self.workers).for_each(|worker| (worker.routed, worker.successors) = Default::default());
        self.room.sorters.clear();
        self.room.filters.clear();
    }

    /// Replaces the layer in memory, which is done, by the next part from the shelves.
    pub(super) fn load_part_of_layer(&mut self) {
        let Some(waiting) = self.shelves.as_mut().map(|it| &mut it.waiting).filter(|it| !it.is_empty()) else { return };
        let budget = &self.pass.supervisor.budget;
        let (mut bytes, mut first) = (0, waiting.len());
        while first > 0
            && (bytes < budget.trifle(FEW_BYTES) || bytes < budget.portion(64, 0..=self.workers.len() << 22))
        {
            first -= 1;
            bytes += 8 * waiting[first].records * waiting[first].shape.len();
        }
        self.layer.load(&Vec::from_iter(waiting.drain(first..).rev()), self.pass.team);
        self.expanded = 0;
    }

    pub(super) fn partitions(&self) -> usize {
        (4 * self.workers.len()).next_power_of_two().clamp(FEWEST_PARTITIONS, MOST_SHARDS)
    }

    /// Readies empty tables for the rest of a round.
    fn begin_tables(&mut self, weigh: &dyn Weigh) {
        let expected = self.own_share().min(self.most_states(weigh)) / self.used;
        let team = (expected >= NARROW).then_some(self.pass.team);
        for_each(team, &mut self.shards[..self.used], |_, shard| shard.clear(expected));
    }

    /// The states that the tables may hold.
    fn most_states(&self, weigh: &dyn Weigh) -> usize {
        if self.pass.admit == Admit::Always && self.room.allowance.is_none() {
            return usize::MAX;
        }
        // Where a round fits in the tables and all is admitted, they are copied to the layer.
        let copies = if self.pass.admit == Admit::Always { 2 } else { 1 };
        let fitting = self.room.allowance.unwrap_or(usize::MAX) / (copies * 8 * (N + weigh.width()) + TABLE_BYTES);
        fitting.min(MOST_STATES_PER_THREAD_BESIDE_SHELVES * self.workers.len())
    }
}
