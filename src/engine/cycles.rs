//! Counting in a graph that may have cycles, and finding the states from which no run ends.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use dashmap::DashMap;
use fixedbitset::FixedBitSet;
use num_bigint::BigUint;

use super::rounds::Traps;
use super::space::{Class, Space};
use super::stored::Revisit;

/// The runs that pass through no cycle.
pub(super) struct Acyclic {
    /// For each class, the number of such runs and the number of endings at which they end.
    /// A class that has further endings has infinitely many runs.
    pub endings: BTreeMap<Class, (BigUint, u64)>,
    /// The states that no cycle leads to.
    pub states: u64,
}

/// Takes each state once all edges into it have been taken. Exactly the states on or after a cycle are left over.
pub(super) fn count_acyclic<S: Space<N>, const N: usize>(graph: &Revisit<S, N>, traps: Traps<N>) -> Acyclic {
    let waiting: Vec<AtomicU64> = graph.stored.in_degrees().map(AtomicU64::new).collect();
    let initial = graph.stored.number(&graph.space.initial());
    let paths: DashMap<usize, BigUint, ahash::RandomState> = [(initial, BigUint::from(1u8))].into_iter().collect();
    let endings = DashMap::<Class, (BigUint, u64), ahash::RandomState>::default();
    let mut ready = Vec::from_iter((waiting[initial].fetch_sub(1, Ordering::Relaxed) == 1).then_some(initial));
    let mut taken = 0;
    while !ready.is_empty() {
        taken += ready.len();
        ready = graph.each(&ready, |number, successors, now_ready| {
            let (_, count) = paths.remove(&number).expect("a path leads to every state");
            if let Some(is_trapped) = traps {
                successors.end_at_traps(is_trapped);
            }
            for ending in &successors.endings {
                let mut tally = endings.entry(ending.class()).or_default();
                tally.0 += &count;
                tally.1 += 1;
            }
            for edge in &successors.edges {
                let target = graph.stored.number(&edge.to);
                *paths.entry(target).or_default() += &count;
                if waiting[target].fetch_sub(1, Ordering::Relaxed) == 1 {
                    now_ready.push(target);
                }
            }
        });
    }
    Acyclic { endings: endings.into_iter().collect(), states: taken as u64 }
}

/// The numbers of the states from which no ending can be reached.
pub(super) fn find_trapped<S: Space<N>, const N: usize>(graph: &Revisit<S, N>) -> FixedBitSet {
    let can_end: Vec<AtomicBool> = (0..graph.stored.numbers()).map(|_| AtomicBool::new(false)).collect();
    // Most edges lead to states that were found later, so a sweep from the latest settles nearly all.
    let mut doubtful = graph.stored.latest_first();
    let sweep = |numbers: &[usize], edges: &(dyn Fn(usize, &[usize]) + Sync)| {
        graph.each(numbers, |number, successors, still_doubtful| {
            let targets: Vec<usize> = successors.edges.iter().map(|edge| graph.stored.number(&edge.to)).collect();
            if !successors.endings.is_empty() || targets.iter().any(|&target| can_end[target].load(Ordering::Relaxed)) {
                can_end[number].store(true, Ordering::Relaxed);
            } else {
                edges(number, &targets);
                still_doubtful.push(number);
            }
        })
    };
    loop {
        let before = doubtful.len();
        doubtful = doubtful.chunks(SWEEP_STRIDE).flat_map(|numbers| sweep(numbers, &|_, _| {})).collect();
        if doubtful.is_empty() || doubtful.len() * 4 > before * 3 {
            break;
        }
    }
    // Sweeps have stopped paying. The edges of the states that are left are kept, and followed backwards.
    let sources = DashMap::<usize, Vec<usize>, ahash::RandomState>::default();
    sweep(&doubtful, &|number, targets| targets.iter().for_each(|&to| sources.entry(to).or_default().push(number)));
    let mut settled: Vec<usize> = doubtful.iter().copied().filter(|&at| can_end[at].load(Ordering::Relaxed)).collect();
    while let Some(number) = settled.pop() {
        let before = sources.remove(&number).into_iter().flat_map(|(_, before)| before);
        settled.extend(before.filter(|&source| !can_end[source].swap(true, Ordering::Relaxed)));
    }
    let mut trapped = FixedBitSet::with_capacity(graph.stored.numbers());
    trapped.extend(doubtful.into_iter().filter(|&number| !can_end[number].load(Ordering::Relaxed)));
    trapped
}

/// The states that a sweep visits side by side. Within a stride, order is lost.
const SWEEP_STRIDE: usize = 4096;
