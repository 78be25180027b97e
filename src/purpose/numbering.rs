//! Numbers for values of any size, so that a state can be one word.

use std::hash::Hash;

use dashmap::DashMap;

/// Equal values have equal numbers. Those are given in order of arrival, so they must never break a tie.
///
/// Each value is kept twice, so it should be cheap to clone.
pub(super) struct Numbering<T> {
    numbers: DashMap<T, u32, ahash::RandomState>,
    values: boxcar::Vec<T>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    /// One in which `first` has the number 0.
    pub fn new(first: T) -> Self {
        let numbering = Self { numbers: DashMap::default(), values: boxcar::Vec::new() };
        numbering.number(first);
        numbering
    }

    pub fn number(&self, value: T) -> u32 {
        let new = || u32::try_from(self.values.push(value.clone())).expect("the memory runs out first");
        *self.numbers.entry(value.clone()).or_insert_with(new)
    }
}

impl<T> std::ops::Index<u32> for Numbering<T> {
    type Output = T;

    fn index(&self, number: u32) -> &T {
        &self.values[number as usize]
    }
}
