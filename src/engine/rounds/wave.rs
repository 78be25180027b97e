//! One wave: some states are expanded, and their edges merged into the shards.

use std::ops::Range;
use std::time::Instant;

use super::{FEWEST_SHARDS, Rounds, workers};
use crate::engine::layer::Layer;
use crate::engine::pages::prefetch_beginning;
use crate::engine::peers::Pulse;
use crate::engine::shard::Shard;
use crate::engine::space::{Edge, Space};
use crate::engine::team::{claim, for_each};
use crate::engine::weights::{Admit, Weigh, Weights};
use crate::engine::worker::Worker;

/// Fewer states than this may cost less to expand than to share out.
pub(super) const NARROW: usize = 2048;
/// Fewer edges than this for each shard cost less to merge than to share out.
const FEW_EDGES: usize = 56;
const SMALLEST_CHUNK: usize = 32;
const LARGEST_CHUNK: usize = 256;

impl<S: Space<N>, H: Shard<N>, const N: usize> Rounds<'_, S, H, N> {
    /// It gives what the hosts have agreed to do next.
    pub(super) fn wave(&mut self, weigh: &dyn Weigh) -> Pulse {
        if self.expanded == self.layer.states.len() {
            self.load_part_of_layer();
        }
        let size = self.pace.next(self.layer.states.len() - self.expanded, self.peers().count());
        let (wave, began) = (self.expanded..self.expanded + size, Instant::now());
        self.expand(wave.clone(), weigh);
        let time = began.elapsed();
        self.expanded = wave.end;
        let is_waiting = self.shelves.as_ref().is_some_and(|shelves| !shelves.waiting.is_empty());
        let has_more = is_waiting || wave.end < self.layer.states.len();
        let own = Pulse { is_spent: self.is_spent(), ..self.pulse(has_more) };
        let (pulse, joined) = if self.peers().count() > 1 { self.post(own, wave.clone(), weigh) } else { (own, None) };
        if !pulse.is_spent {
            let edges = self.merge(wave, joined.as_ref().map(|(words, width)| Weights { words, width: *width }), weigh);
            self.pace.learn(size, time, edges, size_of::<Edge<N>>(), &self.pass.supervisor.budget);
            self.part.states += size as u64;
            self.part.edges += edges as u64;
        }
        pulse
    }

    fn expand(&self, wave: Range<usize>, weigh: &dyn Weigh) {
        let (states, sources) = (&self.layer.states[wave.clone()], sources(&self.layer, self.pass.admit, wave));
        let smallest = if self.pace.is_slow() { 1 } else { SMALLEST_CHUNK };
        let (size, peers) = ((states.len() / (8 * self.workers.len())).clamp(smallest, LARGEST_CHUNK), self.peers());
        let expand_chunk = |member: usize, number: usize| {
            if self.is_spent() {
                return;
            }
            let (offset, mut worker) = (number * size, claim(&self.workers[member]));
            let worker = worker.get_or_insert_with(|| Worker::new(self.space.context(), self.space.labels()));
            let chunk = &states[offset..states.len().min(offset + size)];
            prefetch_beginning(chunk);
            if H::WEIGHS_BY_ARRIVAL {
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
                    if self.pass.admit == Admit::Never {
                        worker.successors.loop_at_endings(chunk, offset);
                    }
                    worker.route::<H>(self.used, peers, weigh, sources);
                },
            );
            self.pass.supervisor.progress.add(chunk.len());
        };
        let chunks = 0..states.len().div_ceil(size);
        if states.len() < NARROW {
            self.pass.team.share_if_slow(chunks, &expand_chunk);
        } else {
            self.pass.team.share(chunks, &expand_chunk);
        }
    }

    /// Returns the number of edges. Where some are from other hosts, `joined` has the weights of all their sources.
    fn merge(&mut self, wave: Range<usize>, joined: Option<Weights>, weigh: &dyn Weigh) -> usize {
        let sources = joined.unwrap_or_else(|| sources(&self.layer, self.pass.admit, wave));
        let (cpu, shards) = (self.cpu, &mut self.shards[..self.used]);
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
            (work >= FEW_EDGES * shards.len().max(FEWEST_SHARDS) && shards.len() > 1).then_some(self.pass.team),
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

/// The weights of the states of a wave.
pub(super) fn sources<const N: usize>(layer: &Layer<N>, admit: Admit, wave: Range<usize>) -> Weights<'_> {
    match admit {
        Admit::Never => Weights { words: layer.states[wave].as_flattened(), width: N },
        _ => Weights { words: &layer.weights[wave.start * layer.width..wave.end * layer.width], width: layer.width },
    }
}

/// Runs `work` as compiled for `cpu`. Only a closure that is declared `FnOnce` is inlined there.
#[inline(always)]
fn on(cpu: pulp::Arch, work: impl FnOnce()) {
    cpu.dispatch(work);
}
