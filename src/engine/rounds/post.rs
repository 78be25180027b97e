//! Takes each edge to the host that owns its target.
//!
//! A message is a head, the edges, and the weights of their sources, each source once. Words are little-endian.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::wave::sources;
use super::{Rounds, workers};
use crate::engine::peers::{Pulse, take, to_bytes};
use crate::engine::shard::{Shard, owner};
use crate::engine::space::{Edge, Space};
use crate::engine::team::{claim, for_each};
use crate::engine::weights::{Weigh, Weights};
use crate::engine::worker::Worker;

/// The edges that one job takes from a message.
const EDGES_PER_JOB: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Head {
    pulse: Pulse,
    edges: usize,
    width: usize,
}

impl<S: Space<N>, H: Shard<N>, const N: usize> Rounds<'_, S, H, N> {
    /// Swaps the routed edges of other hosts for this one's. It gives the pulse of all, and the weights of all sources
    /// with their width.
    pub(super) fn post(
        &mut self,
        own: Pulse,
        wave: Range<usize>,
        weigh: &dyn Weigh,
    ) -> (Pulse, Option<(Vec<u64>, usize)>) {
        let (peers, team, shards) = (self.peers(), self.pass.team, self.used);
        let mut sources = sources(&self.layer, self.pass.admit, wave);
        if !weigh.reads_sources() {
            sources = Weights { words: &[], width: 0 };
        }
        let routed = Vec::from_iter(workers(&mut self.workers).filter(|it| it.is_busy).map(|it| &it.routed));
        let mut messages = vec![Vec::new(); peers.count()];
        for_each((team.size() > 1).then_some(team), &mut messages, |host, message| {
            *message = pack(&own, &Vec::from_iter(routed.iter().map(|lists| &lists[shards + host][..])), sources);
        });

        let messages = peers.exchange(messages);
        let (mut pulse, mut words, mut width) = (Pulse::default(), sources.words.to_vec(), sources.width);
        // Some edges, with the position of the first weight of their message.
        let mut jobs = Vec::new();
        for message in &messages {
            let mut rest = &message[..];
            let head: Head = take(&mut rest);
            let (edges, weights) = rest.split_at(head.edges * edge_bytes(N));
            // A host that has no state in this wave may not know the width.
            width = if weights.is_empty() { width } else { head.width };
            let first = words.len().checked_div(width).unwrap_or(0) as u32;
            jobs.extend(edges.chunks(EDGES_PER_JOB * edge_bytes(N)).map(|edges| (edges, first)));
            words.extend(weights.as_chunks().0.iter().copied().map(u64::from_le_bytes));
            pulse = pulse.or(head.pulse);
        }
        team.share_if_slow(0..jobs.len(), &|member, job| {
            let mut worker = claim(&self.workers[member]);
            let worker = worker.get_or_insert_with(|| Worker::new(self.space.context(), self.space.labels()));
            worker.begin_wave(shards + peers.count());
            unpack(jobs[job].0, jobs[job].1, &mut worker.routed[..shards]);
        });
        (pulse, Some((words, width)))
    }
}

const fn edge_bytes(words: usize) -> usize {
    8 * words + 8
}

/// In each list, the edges of one source are next to each other.
fn pack<const N: usize>(pulse: &Pulse, lists: &[&[Edge<N>]], sources: Weights) -> Vec<u8> {
    let edges = lists.iter().map(|list| list.len()).sum();
    let mut message = to_bytes(&Head { pulse: pulse.clone(), edges, width: sources.width });
    let head = message.len();
    message.reserve(edges * edge_bytes(N) + 8 * sources.words.len().min(edges * sources.width));
    message.resize(head + edges * edge_bytes(N), 0);
    // The sources that have an edge here. One more is written ahead, so that there is no branch to predict.
    let (mut used, mut count, mut last) = (vec![0; edges + 1], 0, u32::MAX);
    for (edge, bytes) in lists.iter().copied().flatten().zip(message[head..].chunks_exact_mut(edge_bytes(N))) {
        used[count] = edge.from;
        count += usize::from(std::mem::replace(&mut last, edge.from) != edge.from);
        let words = edge.to.into_iter().chain([(count as u64 - 1) << 32 | u64::from(edge.label)]);
        bytes.as_chunks_mut().0.iter_mut().zip(words).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
    }
    for &source in &used[..if sources.width == 0 { 0 } else { count }] {
        sources.get(source).iter().for_each(|word| message.extend_from_slice(&word.to_le_bytes()));
    }
    message
}

fn unpack<const N: usize>(edges: &[u8], first_source: u32, shards: &mut [Vec<Edge<N>>]) {
    for bytes in edges.chunks_exact(edge_bytes(N)) {
        let word = |at: usize| u64::from_le_bytes(bytes.as_chunks().0[at]);
        let edge =
            Edge { to: std::array::from_fn(word), from: first_source + (word(N) >> 32) as u32, label: word(N) as u32 };
        shards[owner(&edge.to, shards.len())].push(edge);
    }
}
