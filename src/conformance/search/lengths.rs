//! Numbers of runs by their lengths, which is what it takes to count their interleavings.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use crate::engine::Count;

/// Some runs, at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Lengths {
    /// For each length that any has, how many have it.
    Finite(BTreeMap<usize, BigUint>),
    Infinite,
    /// They were not counted.
    Unknown,
}

impl Lengths {
    /// One run of this length.
    pub fn one(length: usize) -> Self {
        Self::Finite([(length, BigUint::from(1u8))].into())
    }

    /// These runs and the others.
    pub fn or(self, other: Self) -> Self {
        self.combine(&other, |mut ours, theirs| {
            theirs.iter().for_each(|(&length, count)| *ours.entry(length).or_default() += count);
            ours
        })
    }

    /// Each of these runs followed by each of the others.
    pub fn then(self, other: &Self) -> Self {
        self.pair(other, |_, _, count| count)
    }

    /// Each interleaving of one of these runs with one of the others, which have other tokens.
    pub fn beside(self, other: &Self) -> Self {
        self.pair(other, |one, other, count| {
            let (short, long) = (one.min(other), one.max(other));
            count * (1..=short).fold(BigUint::from(1u8), |ways, at| ways * (long + at) / at)
        })
    }

    /// These without the empty sequence, which is no run of a whole check. There may be none left.
    pub fn that_have_a_token(self) -> Self {
        let Self::Finite(mut counts) = self else { return self };
        Self::Finite(counts.split_off(&1))
    }

    /// The runs that have at least `tokens` tokens, each without so many.
    pub fn without(self, tokens: usize) -> Self {
        let Self::Finite(counts) = self else { return self };
        Self::Finite(counts.into_iter().filter_map(|(length, it)| Some((length.checked_sub(tokens)?, it))).collect())
    }

    pub fn total(&self) -> Option<Count> {
        match self {
            Self::Finite(counts) => Some(Count::Finite(counts.values().sum())),
            Self::Infinite => Some(Count::Infinite),
            Self::Unknown => None,
        }
    }

    /// `runs` is told the lengths of two runs and the number of such pairs, and says how many runs they make.
    fn pair(self, other: &Self, runs: impl Fn(usize, usize, BigUint) -> BigUint) -> Self {
        self.combine(other, |ours, theirs| {
            let mut all = BTreeMap::<usize, BigUint>::new();
            for ((&one, ours), (&other, theirs)) in ours.iter().flat_map(|it| std::iter::repeat(it).zip(theirs)) {
                *all.entry(one + other).or_default() += runs(one, other, ours * theirs);
            }
            all
        })
    }

    fn combine(
        self,
        other: &Self,
        finite: impl FnOnce(BTreeMap<usize, BigUint>, &BTreeMap<usize, BigUint>) -> BTreeMap<usize, BigUint>,
    ) -> Self {
        match (self, other) {
            (Self::Infinite, _) | (_, Self::Infinite) => Self::Infinite,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Finite(ours), Self::Finite(theirs)) => Self::Finite(finite(ours, theirs)),
        }
    }
}
