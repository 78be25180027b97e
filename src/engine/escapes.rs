//! Shows that each [tip](super::tips) can reach every mark, by walks that learn from the earlier ones.
//!
//! Most states are never looked at. Where the walks grow long it gives up, and a dearer way must decide.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use ahash::AHashSet;
use rayon::prelude::*;

use super::Supervisor;
use super::expander::{Expander, Marked, unite};
use super::numbered::{Address, Numbered};
use super::pages::prefetch_start;
use super::shard::{Shard, hash};
use super::space::State;
use super::team::EachThread;
use super::tips::{NO_LEAD, Tips};

/// The tips whose cells are fetched together.
const CHUNK: usize = 64;
/// The tips that are visited side by side. The deepest go first, as their walks tend to be short.
const STRIDE: usize = 256 * CHUNK;
/// A walk of so many states is always allowed.
const SHORT_WALK: usize = 1 << 16;

/// The most that it takes for each state.
pub(super) fn escape_bytes<const N: usize>(space: &impl Marked<N>) -> u64 {
    32 + 8 * space.mark_words() as u64
}

/// If it holds, every tip can reach each mark, or an ending. `shards` have all states.
pub(super) fn all_can_escape<S: Marked<N>, const N: usize>(
    space: &S,
    shards: &[Numbered<N>],
    Tips { found: tips, leads, .. }: Tips,
    supervisor: &Supervisor,
) -> bool {
    let (states, words) = (shards.iter().map(Shard::len).sum::<usize>(), space.mark_words());
    let cells = |lead| std::iter::once(lead).chain(std::iter::repeat_n(0, words)).map(AtomicU64::new);
    let escapes = Escapes {
        space,
        shards,
        supervisor,
        cells: leads.into_par_iter().map(|leads| leads.into_iter().flat_map(cells).collect()).collect(),
        words,
        allowance: AtomicUsize::new(states + SHORT_WALK),
        longest_walk: SHORT_WALK.max(states / (4 * rayon::current_num_threads())),
    };
    let (walkers, walker) = (EachThread::new(), || (Expander::new(space), Walk::default()));
    let settle = |tips: &[Address]| walkers.with(walker, |(expander, walk)| escapes.settle(tips, expander, walk));
    tips.rchunks(STRIDE).all(|stride| stride.par_rchunks(CHUNK).all(settle))
}

struct Escapes<'a, S, const N: usize> {
    space: &'a S,
    shards: &'a [Numbered<N>],
    supervisor: &'a Supervisor,
    /// For each state of each shard, its lead until that is followed, and the marks that it is known to reach.
    cells: Vec<Vec<AtomicU64>>,
    words: usize,
    /// The states that all walks together may still expand.
    allowance: AtomicUsize,
    longest_walk: usize,
}

/// A depth-first search from one tip.
#[derive(Default)]
struct Walk {
    /// The marks that it has met, and those of its last state.
    met: Vec<u64>,
    last: Vec<u64>,
    seen: AHashSet<Address>,
    /// Each after its rank, with the next one last.
    pending: Vec<(Reverse<(usize, u64)>, Address)>,
    /// Each state on the way from the tip, with the position of its first successor among those pending.
    path: Vec<(Address, usize)>,
}

impl<S: Marked<N>, const N: usize> Escapes<'_, S, N> {
    fn cell(&self, Address { number, shard }: Address) -> &[AtomicU64] {
        &self.cells[shard as usize][number as usize * (1 + self.words)..][..=self.words]
    }

    fn known(&self, address: Address) -> &[AtomicU64] {
        &self.cell(address)[1..]
    }

    fn state(&self, Address { number, shard }: Address) -> &State<N> {
        &self.shards[shard as usize].states()[number as usize]
    }

    fn settle(&self, tips: &[Address], expander: &mut Expander<S::Context, N>, walk: &mut Walk) -> bool {
        self.supervisor.poll();
        tips.iter().for_each(|&tip| prefetch_start(self.cell(tip), 0));
        let leads = tips.iter().map(|&tip| self.cell(tip)[0].load(Relaxed)).filter(|&lead| lead != NO_LEAD);
        leads.for_each(|lead| prefetch_start(self.cell(Address::of_word(lead)), 0));
        tips.iter().rev().all(|&tip| {
            let has_escaped = self.follow_leads(walk, tip) || self.go_on(walk, expander);
            self.go_back(walk, 0);
            walk.pending.clear();
            has_escaped
        })
    }

    /// Unless they take it to a state that reaches all marks, it leaves the last one pending.
    fn follow_leads(&self, walk: &mut Walk, mut at: Address) -> bool {
        while self.known(at).iter().any(|known| known.load(Relaxed) != u64::MAX) {
            let lead = self.cell(at)[0].load(Relaxed);
            if lead == NO_LEAD {
                walk.pending.push((Reverse((0, 0)), at));
                return false;
            }
            self.cell(at)[0].store(NO_LEAD, Relaxed);
            walk.path.push((std::mem::replace(&mut at, Address::of_word(lead)), 0));
        }
        walk.path.push((at, 0));
        true
    }

    /// Adds a state to the path, and says whether the walk has met all marks now.
    fn enter(&self, walk: &mut Walk, address: Address, expander: &mut Expander<S::Context, N>) -> bool {
        expander.expand(self.space, self.shards, std::slice::from_ref(self.state(address)));
        let Walk { met, last, pending, path, .. } = walk;
        last.clone_from(&expander.marks);
        for known in expander.targets_of(0).map(|to| self.known(to)) {
            last.iter_mut().zip(known).for_each(|(last, known)| *last |= known.load(Relaxed));
        }
        self.known(address).iter().zip(&mut *last).for_each(|(known, last)| *last |= known.fetch_or(*last, Relaxed));
        unite(met, last);
        let first = pending.len();
        path.push((address, first));
        if met.iter().all(|&word| word == u64::MAX) {
            return true;
        }
        // An order by hashes lets every part of a system move now and then.
        pending.extend(expander.targets_of(0).map(|to| (Reverse((0, hash(self.state(to)))), to)));
        for (Reverse((remoteness, _)), to) in &mut pending[first..] {
            *remoteness = self.space.remoteness(&mut expander.context, self.state(*to));
        }
        pending[first..].sort_unstable();
        false
    }

    fn go_on(&self, walk: &mut Walk, expander: &mut Expander<S::Context, N>) -> bool {
        walk.met.clear();
        walk.met.resize(self.words, 0);
        walk.seen.clear();
        walk.seen.shrink_to(CHUNK);
        while let Some((_, address)) = walk.pending.pop() {
            self.go_back(walk, walk.path.partition_point(|&(_, first)| first <= walk.pending.len()));
            if !walk.seen.insert(address) {
                continue;
            }
            if walk.seen.len().is_multiple_of(CHUNK) {
                self.supervisor.poll();
                let is_spent = self.allowance.try_update(Relaxed, Relaxed, |left| left.checked_sub(CHUNK)).is_err();
                if is_spent || walk.seen.len() > self.longest_walk {
                    break;
                }
            }
            if self.enter(walk, address, expander) {
                return true;
            }
        }
        // The other walks need not go on.
        self.allowance.store(0, Relaxed);
        false
    }

    /// Shortens the path to `length`. Each state that it leaves tells the one before what it reaches.
    fn go_back(&self, walk: &mut Walk, length: usize) {
        for pair in walk.path[length.saturating_sub(1)..].windows(2).rev() {
            let (before, after) = (self.known(pair[0].0), self.known(pair[1].0));
            before.iter().zip(after).for_each(|(before, after)| _ = before.fetch_or(after.load(Relaxed), Relaxed));
        }
        walk.path.truncate(length);
    }
}
