//! Exact numbers of runs.

use std::fmt;

use num_bigint::BigUint;

/// A number of runs: exact, of any size, or infinite. It displays as decimal digits or as `infinite`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Count {
    /// Exactly so many.
    Finite(BigUint),
    /// A loop gives runs of unbounded length.
    Infinite,
}

impl Count {
    /// Whether there is no run.
    pub fn is_zero(&self) -> bool {
        *self == Count::default()
    }
}

impl Default for Count {
    fn default() -> Self {
        Count::Finite(BigUint::ZERO)
    }
}

impl From<u64> for Count {
    fn from(count: u64) -> Self {
        Count::Finite(count.into())
    }
}

impl From<Count> for String {
    fn from(count: Count) -> Self {
        count.to_string()
    }
}

impl TryFrom<String> for Count {
    type Error = num_bigint::ParseBigIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text == Count::Infinite.to_string() { Ok(Count::Infinite) } else { text.parse().map(Count::Finite) }
    }
}

impl<'a> std::iter::Sum<&'a Count> for Count {
    fn sum<I: Iterator<Item = &'a Count>>(counts: I) -> Self {
        counts.fold(Count::default(), |sum, count| match (sum, count) {
            (Count::Finite(sum), Count::Finite(count)) => Count::Finite(sum + count),
            _ => Count::Infinite,
        })
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Count::Finite(count) => count.fmt(f),
            Count::Infinite => f.pad("infinite"),
        }
    }
}
