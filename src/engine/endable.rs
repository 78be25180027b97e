//! A short cut for a graph that is all in one process's tables: it mostly shows that no state is trapped, without
//! turning the edges round.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::Supervisor;
use super::numbered::Numbered;
use super::paths::Follower;
use super::shard::{Shard, owner};
use super::space::Space;
use super::team::EachThread;

/// The states that a sweep visits side by side. Within a stride, order is lost.
const STRIDE: usize = 4096;
const CHUNK: usize = 64;

/// What it takes for each state.
pub(super) const SWEEP_BYTES: u64 = 18;

/// Whether a few sweeps find an ending after every state. Most edges lead to states that were found later, so a sweep
/// from the latest settles nearly all.
pub(super) fn all_can_end<S: Space<N>, const N: usize>(
    space: &S,
    shards: &[Numbered<N>],
    supervisor: &Supervisor,
) -> bool {
    let can_end = Vec::from_iter(shards.iter().map(|it| Vec::from_iter((0..it.len()).map(|_| AtomicBool::new(false)))));
    let is_settled = |state| {
        let shard = owner(&state, shards.len());
        can_end[shard][shards[shard].number(&state).expect("successors are the same in every pass")].load(Relaxed)
    };
    let settles = |follower: &mut Follower<S, N>, shard: usize, number: usize| {
        let successors = follower.expand(shards[shard].states()[number]);
        let ends = !successors.endings.is_empty() || successors.edges.iter().any(|edge| is_settled(edge.to));
        can_end[shard][number].store(ends, Relaxed);
        ends
    };
    let (followers, follower) = (EachThread::new(), || Follower::new(space));
    let still_doubtful = |chunk: &[(u32, u32)]| {
        supervisor.poll();
        supervisor.progress.add(chunk.len());
        followers.with(follower, |own| {
            Vec::from_iter(chunk.iter().copied().filter(|&(shard, at)| !settles(own, shard as usize, at as usize)))
        })
    };
    let mut layers =
        Vec::from_iter((0..).zip(shards).flat_map(|(at, shard)| shard.layers().map(move |layer| (layer, at))));
    layers.sort_by_key(|((depth, _), _)| std::cmp::Reverse(*depth));
    let mut doubtful =
        Vec::from_iter(layers.into_iter().flat_map(|((_, numbers), at)| numbers.map(move |it| (at, it as u32))));
    loop {
        let sweep = |stride: &[(u32, u32)]| match stride.len() {
            ..=CHUNK => still_doubtful(stride),
            _ => stride.par_chunks(CHUNK).flat_map_iter(still_doubtful).collect(),
        };
        let before = doubtful.len();
        doubtful = doubtful.chunks(STRIDE).flat_map(sweep).collect();
        if doubtful.is_empty() || doubtful.len() * 8 > before * 7 {
            return doubtful.is_empty();
        }
    }
}
