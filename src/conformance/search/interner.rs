//! Numbers for the situations that fit no packed state.

use std::sync::Arc;

use dashmap::DashMap;

use super::Ending;
use super::judge::{Phase, Situation};

/// The numbers depend on timing. They only stand for a situation, and never order anything.
#[derive(Default)]
pub(super) struct Interner {
    numbers: DashMap<Arc<[u32]>, u64, ahash::RandomState>,
    flattened: boxcar::Vec<Arc<[u32]>>,
}

impl Interner {
    pub fn number(&self, situation: &Situation, words: &mut Vec<u32>) -> u64 {
        words.clear();
        words.extend(match situation.phase {
            Phase::Opening => [0, 0],
            Phase::Conforming => [1, 0],
            Phase::Deviated(ending) => [2, ending.class()],
        });
        for lists in [&situation.markings, &situation.positions] {
            words.push(lists.len() as u32);
            for list in lists {
                words.push(list.len() as u32);
                words.extend_from_slice(list);
            }
        }
        if let Some(number) = self.numbers.get(&words[..]) {
            return *number;
        }
        let words: Arc<[u32]> = words[..].into();
        *self.numbers.entry(words.clone()).or_insert_with(|| self.flattened.push(words) as u64)
    }

    pub fn len(&self) -> usize {
        self.flattened.count()
    }

    pub fn situation(&self, number: u64) -> Situation {
        let mut words = &self.flattened[number as usize][..];
        let mut take = |count: u32| words.split_off(..count as usize).expect("it was written so");
        let phase = match *take(2) {
            [0, _] => Phase::Opening,
            [2, class] => Phase::Deviated(Ending::of(class)),
            _ => Phase::Conforming,
        };
        let [markings, positions] = [(); 2].map(|()| {
            let lists = 0..take(1)[0];
            let list = |_| {
                let len = take(1)[0];
                smallvec::SmallVec::from_slice(take(len))
            };
            lists.map(list).collect()
        });
        Situation { phase, markings, positions }
    }
}
