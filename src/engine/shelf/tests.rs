//! Sorted segments against a sorted list.

use std::collections::BTreeSet;

use super::*;
use crate::engine::peers::Peers;
use crate::engine::{Budget, Supervisor};

/// Words that are often equal, and differ at any byte.
fn word(random: &mut fastrand::Rng) -> u64 {
    if random.u8(..4) > 0 { 7 } else { random.u64(..) >> random.u32(..64) << random.u32(..64) }
}

fn agrees_with_a_list<const N: usize>(seed: u64, budget: Budget) {
    let (mut random, supervisor) = (fastrand::Rng::with_seed(seed), Supervisor::within(budget, None));
    let width = random.usize(..20);
    let mut state = || std::array::from_fn::<u64, N, _>(|_| word(&mut random));
    let (states, absent) =
        (BTreeSet::from_iter((0..500).map(|_| state())), BTreeSet::from_iter((0..50).map(|_| state())));
    let mut shuffled = Vec::from_iter(states.iter().copied());
    random.shuffle(&mut shuffled);
    let value = |state: &[u64]| Vec::from_iter((0..width).map(|at| state[at % N] >> at));
    let values = Vec::from_iter(shuffled.iter().flat_map(|state| value(state)));

    let filing = Filing { supervisor: &supervisor, peers: Peers(None), partitions: 1, batch: 1000 };
    let mut filed = Vec::new();
    Sorter::default().file(filing, &shuffled, &values, &mut filed);
    let (sheets, mut read) = (&filed[0].1.sheets, Vec::new());
    read_all(sheets, |record| read.push(record.to_vec()));
    assert_eq!(read, Vec::from_iter(states.iter().map(|state| [&state[..], &value(state)].concat())), "seed {seed}");

    let (mut cursor, sparseness) = (Cursor::new(sheets), random.usize(1..60));
    for state in states.union(&absent).filter(|_| random.usize(..sparseness) == 0) {
        assert_eq!(cursor.seek(state), states.contains(state), "seed {seed}");
        assert_eq!(Cursor::new(sheets).seek(state), states.contains(state), "seed {seed}");
    }
}

#[test]
fn records_come_back_whole_and_in_order_and_are_found() {
    for seed in 0..30 {
        for budget in [Budget::default, Budget::cramped] {
            agrees_with_a_list::<1>(seed, budget());
            agrees_with_a_list::<3>(seed, budget());
            agrees_with_a_list::<40>(seed, budget());
        }
    }
}

#[test]
fn long_states_that_are_alike_take_few_bytes() {
    let supervisor = Supervisor::default();
    let mut writer = Writer::new(&supervisor, Shape { key: 32, value: 0 }, Lifetime::Search);
    (0..10_000)
        .for_each(|number| writer.push(&std::array::from_fn::<u64, 32, _>(|at| if at == 20 { number } else { !0 })));
    let bytes: usize = writer.finish().sheets.iter().map(|sheet| sheet.slab.view().len()).sum();
    assert!(bytes < 10_000 * 8, "{bytes}");
}
