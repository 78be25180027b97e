//! Shows that each [tip](super::tips) can reach an ending, by walks that stop where an earlier one has been.
//!
//! Most states are never looked at. Where the walks grow long it gives up, and a dearer way must decide.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use ahash::AHashSet;
use rayon::prelude::*;

use super::Supervisor;
use super::numbered::{Address, Numbered, locate_all};
use super::shard::Shard;
use super::space::{Space, State, Successors};

/// The most that it takes for each state.
pub(super) const ESCAPE_BYTES: u64 = 24;

/// The tips whose successors are looked up together.
const CHUNK: usize = 64;
/// The tips that are visited side by side. The deepest go first, as their walks tend to be short.
const STRIDE: usize = 256 * CHUNK;
/// A walk of so many states is always allowed.
const SHORT_WALK: usize = 1 << 16;

/// If it holds, every one of `tips` can reach an ending. `shards` have all states.
pub(super) fn all_can_escape<S: Space<N>, const N: usize>(
    space: &S,
    shards: &[Numbered<N>],
    tips: &[State<N>],
    supervisor: &Supervisor,
) -> bool {
    let states: usize = shards.iter().map(Shard::len).sum();
    let escapes = Escapes {
        space,
        shards,
        supervisor,
        can_end: shards.iter().map(|shard| (0..shard.len()).map(|_| AtomicBool::new(false)).collect()).collect(),
        allowance: AtomicUsize::new(2 * states + SHORT_WALK),
        longest_walk: SHORT_WALK.max(states / (4 * rayon::current_num_threads())),
    };
    let walkers = Vec::from_iter((0..rayon::current_num_threads()).map(|_| std::sync::Mutex::new(None)));
    let settle = |chunk: &[State<N>]| {
        let mut walker = super::team::claim(&walkers[super::team::member()]);
        escapes.settle(walker.get_or_insert_with(|| (space.context(), Scratch::default())), chunk)
    };
    tips.rchunks(STRIDE)
        .all(|stride| if stride.len() <= CHUNK { settle(stride) } else { stride.par_rchunks(CHUNK).all(settle) })
}

struct Escapes<'a, S, const N: usize> {
    space: &'a S,
    shards: &'a [Numbered<N>],
    supervisor: &'a Supervisor,
    /// For each state of each shard, whether it is known to reach an ending.
    can_end: Vec<Vec<AtomicBool>>,
    /// The states that all walks together may still expand.
    allowance: AtomicUsize,
    longest_walk: usize,
}

#[derive(Default)]
struct Scratch<const N: usize> {
    successors: Successors<N>,
    targets: Vec<Option<Address>>,
    tips: Vec<Option<Address>>,
    seen: AHashSet<Address>,
    pending: Vec<Address>,
    /// Each state on the way from the tip, with the position of its first successor among those pending.
    path: Vec<(Address, usize)>,
}

impl<S: Space<N>, const N: usize> Escapes<'_, S, N> {
    fn flag(&self, Address { number, shard }: Address) -> &AtomicBool {
        &self.can_end[shard as usize][number as usize]
    }

    /// One step is enough for most tips, and is taken for all at once.
    fn settle(&self, (context, scratch): &mut (S::Context, Scratch<N>), tips: &[State<N>]) -> bool {
        self.supervisor.poll();
        let Scratch { successors, targets, tips: addresses, .. } = scratch;
        successors.expand(self.space, context, tips, 0);
        locate_all(self.shards, tips.iter(), addresses);
        locate_all(self.shards, successors.edges.iter().map(|edge| &edge.to), targets);
        let onward =
            successors.edges.iter().zip(&*targets).filter(|(_, to)| to.is_some_and(|to| self.flag(to).load(Relaxed)));
        for settled in successors.endings.iter().chain(onward.map(|(edge, _)| edge)) {
            addresses[settled.from as usize].iter().for_each(|&tip| self.flag(tip).store(true, Relaxed));
        }
        (0..tips.len()).all(|at| {
            scratch.tips[at].is_some_and(|tip| self.flag(tip).load(Relaxed) || self.walk(context, scratch, tip))
        })
    }

    /// Depth first, and towards the states that were met first, where a system that goes round is often at rest.
    fn walk(&self, context: &mut S::Context, scratch: &mut Scratch<N>, tip: Address) -> bool {
        let Scratch { successors, targets, seen, pending, path, .. } = scratch;
        seen.clear();
        seen.shrink_to(CHUNK);
        path.clear();
        pending.clear();
        pending.push(tip);
        while let Some(address) = pending.pop() {
            while path.pop_if(|(_, first)| *first > pending.len()).is_some() {}
            if !seen.insert(address) {
                continue;
            }
            if seen.len().is_multiple_of(CHUNK) {
                self.supervisor.poll();
                let is_spent = self.allowance.try_update(Relaxed, Relaxed, |left| left.checked_sub(CHUNK)).is_err();
                if is_spent || seen.len() > self.longest_walk {
                    break;
                }
            }
            let (number, first) = (address.number as usize, pending.len());
            path.push((address, first));
            successors.expand(self.space, context, &self.shards[address.shard as usize].states()[number..=number], 0);
            locate_all(self.shards, successors.edges.iter().map(|edge| &edge.to), targets);
            if !successors.endings.is_empty() || targets.iter().flatten().any(|&to| self.flag(to).load(Relaxed)) {
                path.iter().for_each(|&(on_path, _)| self.flag(on_path).store(true, Relaxed));
                return true;
            }
            pending.extend(targets.iter().flatten());
            pending[first..].sort_unstable_by(|one, other| other.cmp(one));
        }
        // The other walks need not go on.
        self.allowance.store(0, Relaxed);
        false
    }
}
