//! Counting in a graph that may have cycles.
//!
//! A first search takes a census: every state, with the number of edges that lead to it. The states are then taken
//! again, each once all edges into it have been taken. Exactly the states on or after a cycle are left over.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::layered::{Paths, add};
use super::numbered::Numbered;
use super::peers::Peers;
use super::rounds::{Pass, Rounds, Traps};
use super::shelf::{Ledger, Lifetime, Shape, Shelves, Writer};
use super::space::{Class, Space, TRAPPED};
use super::trapped::{Trapped, find_trapped};
use super::weights::{Admit, Arrival, Weigh, Weights, bits_of};
use super::{Count, Phase, Reached, Supervisor};

/// Weighs each state by the number of edges that lead to it, and each ending by the number of times that it is met.
pub(super) struct InDegree;

impl Weigh for InDegree {
    fn width(&self) -> usize {
        1
    }

    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], _: Weights) {
        arrivals.iter().for_each(|arrival| weights[arrival.to as usize] += 1);
    }

    fn join(&self, weight: &mut [u64], other: &[u64]) {
        weight[0] += other[0];
    }

    fn reads_sources(&self) -> bool {
        false
    }
}

/// The first word of a weight counts the edges down, and the others count the paths along them.
struct InOrder {
    limbs: usize,
}

impl Weigh for InOrder {
    fn width(&self) -> usize {
        1 + self.limbs
    }

    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], sources: Weights) {
        for &Arrival { to, from, .. } in arrivals {
            let weight = &mut weights[to as usize * self.width()..][..self.width()];
            weight[0] = weight[0].wrapping_sub(1);
            add(&mut weight[1..], &sources.get(from)[1..]);
        }
    }

    fn join(&self, weight: &mut [u64], other: &[u64]) {
        weight[0] = weight[0].wrapping_add(other[0]);
        add(&mut weight[1..], &other[1..]);
    }
}

/// A finished search of all states.
pub(super) struct Census<'a, S> {
    pub space: &'a S,
    pub supervisor: &'a Supervisor,
    /// The search's name, if it has enrolled.
    pub name: Option<&'a str>,
    pub peers: Peers<'a>,
    /// This host's states, each with the edges into it. The start counts as an edge to the initial state.
    pub ledger: Ledger,
    pub states: u64,
    /// Whether it is known that a run can end after every state.
    pub has_no_traps: bool,
}

/// The runs that pass through no cycle.
#[derive(Default)]
struct Acyclic {
    /// For each class, the number of such runs and the number of endings at which they end.
    /// A class that has further endings has infinitely many runs.
    endings: BTreeMap<Class, (BigUint, u64)>,
    /// The states that no cycle leads to.
    states: u64,
}

/// Replaces each class's number of endings by its number of runs. Returns the trapped states, if there are any.
pub(super) fn count<S: Space<N>, const N: usize>(census: &Census<S>, reached: &mut Reached) -> Option<Trapped<N>> {
    let mut acyclic = count_acyclic(census, None);
    reached.has_cycle = acyclic.states < reached.states;
    let trapped = (reached.has_cycle && !census.has_no_traps).then(|| find_trapped(census)).flatten();
    if let Some(Trapped { states, ways_in }) = &trapped {
        if states.contains(&census.space.initial()) {
            reached.runs.insert(TRAPPED, Count::from(1));
            return trapped;
        }
        reached.runs.insert(TRAPPED, Count::from(*ways_in));
        acyclic = count_acyclic(census, Some(&|state| states.contains(state)));
    }
    for (class, count) in &mut reached.runs {
        *count = match acyclic.endings.remove(class) {
            Some((runs, endings)) if Count::from(endings) == *count => Count::Finite(runs),
            _ => Count::Infinite,
        };
    }
    trapped
}

fn count_acyclic<S: Space<N>, const N: usize>(census: &Census<S>, traps: Traps<N>) -> Acyclic {
    let Census { space, supervisor, name, peers, ref ledger, states, .. } = *census;
    let (mut shelves, initial) =
        (Shelves { settled: ledger.clone(), ..Shelves::new(ledger.partitions.len()) }, space.initial());
    if peers.owns(&initial) {
        let mut start = Writer::new(supervisor, Shape { key: N, value: 2 }, Lifetime::Round);
        start.push(&[&initial[..], &[u64::MAX, 1]].concat());
        shelves.arrived.add([(ledger.partition_of(&initial), start.finish())]);
    }
    let pass = Pass::new(supervisor, Admit::Last, Phase::Counting);
    let title = if traps.is_some() { "in order, up to the traps" } else { "in order" };
    let mut rounds = Rounds::from_shelves(space, pass, Numbered::new(Admit::Last), shelves).part_of(name, title);
    rounds.traps = traps;
    // A sum may take its terms from any earlier layer, and has at most one for each edge or ending of the graph.
    let (mut acyclic, mut bits) = (Acyclic::default(), 1);
    let spare_bits = bits_of(&[states]) + bits_of(&[space.labels() as u64 + 1]);
    while let Some(round) = rounds.advance(&InOrder { limbs: (bits + spare_bits).div_ceil(64) }) {
        acyclic.states += round.states;
        for (class, weight) in round.endings {
            let (runs, endings) = acyclic.endings.entry(class).or_default();
            *runs += Paths::number(&weight[1..]);
            *endings += weight[0].wrapping_neg();
        }
        bits = bits.max(rounds.front().bits.saturating_sub(64));
        if rounds.front().states == 0 {
            break;
        }
    }
    rounds.finish();
    acyclic
}
