//! Types, and how their values lie in a number and in bits.

/// A truth value is 0 or 1. Instances and enumerated values count from 1, and `none` is 0. Member m of a set is its
/// bit m - 1.
pub type Value = i64;

/// The most members that a set can have, and the most values of an enumeration.
pub(super) const MOST_MEMBERS: usize = Value::BITS as usize;

/// The values that can be in one set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// The instances of the agent type at this position.
    Agent(usize),
    /// The values of enumerations that have some in common.
    Enumeration(usize),
}

/// What an operator asks of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// True or false.
    Truth,
    /// A whole number.
    Number,
    /// One of a family.
    Member(Family),
    /// Some of a family.
    Set(Family),
    /// `none`, which goes with any agent type.
    Nobody,
    /// `{}`, which goes with any set.
    Empty,
    /// What no run gives a value, such as an argument of a message that nothing sends. It goes with everything.
    Unknown,
}

/// A sort, and bounds on its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// Its sort.
    pub sort: Sort,
    /// No value is less. It is 0 for a set.
    pub low: Value,
    /// No value is greater. It is 0 for a set.
    pub high: Value,
    /// For a set or an enumeration, all that it can hold, as a set. Otherwise it is empty.
    pub members: u64,
}

impl Type {
    /// That of a condition.
    pub const TRUTH: Self = Self { high: 1, ..Self::bare(Sort::Truth) };
    /// That of what no run gives a value.
    pub const UNKNOWN: Self = Self::bare(Sort::Unknown);

    pub(super) const fn bare(sort: Sort) -> Self {
        Self { sort, low: 0, high: 0, members: 0 }
    }

    /// The numbers from `low` to `high`.
    pub fn numbers(low: Value, high: Value) -> Self {
        Self { low, high, ..Self::bare(Sort::Number) }
    }

    /// One of `members`, of which there is at least one.
    pub(super) fn enumerated(family: Family, members: u64) -> Self {
        let (low, high) = (members.trailing_zeros() + 1, u64::BITS - members.leading_zeros());
        Self { sort: Sort::Member(family), low: low.into(), high: high.into(), members }
    }

    /// The type of the sets of these values, if they can be in one.
    pub fn set(self) -> Option<Self> {
        let (family, members) = match self.sort {
            Sort::Member(family @ Family::Enumeration(_)) => (family, self.members),
            Sort::Member(family) if self.high <= MOST_MEMBERS as Value => (family, lowest_bits(self.high as usize)),
            Sort::Nobody | Sort::Unknown => return Some(Self::bare(Sort::Empty)),
            _ => return None,
        };
        Some(Self { members, ..Self::bare(Sort::Set(family)) })
    }

    /// The type of this set's members.
    pub fn member(self) -> Option<Self> {
        match self.sort {
            Sort::Set(family @ Family::Enumeration(_)) if self.members != 0 => {
                Some(Self::enumerated(family, self.members))
            }
            Sort::Set(family) => {
                Some(Self { low: 1, high: self.bits().max(1) as Value, ..Self::bare(Sort::Member(family)) })
            }
            Sort::Empty | Sort::Unknown => Some(Self::UNKNOWN),
            _ => None,
        }
    }

    /// The least type that holds the values of both, if they go together.
    pub fn join(self, other: Self) -> Option<Self> {
        let sort = match (self.sort, other.sort) {
            (Sort::Unknown, _) => return Some(other),
            (_, Sort::Unknown) => return Some(self),
            (Sort::Nobody, sort @ Sort::Member(Family::Agent(_))) | (Sort::Empty, sort @ Sort::Set(_)) => sort,
            (sort @ Sort::Member(Family::Agent(_)), Sort::Nobody) | (sort @ Sort::Set(_), Sort::Empty) => sort,
            (one, other) => (one == other).then_some(one)?,
        };
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        Some(Self { sort, low, high, members: self.members | other.members })
    }

    /// Whether it holds every value of `other`.
    pub fn includes(self, other: Self) -> bool {
        self.join(other) == Some(self)
    }

    /// Whether it holds `value`, which is of its sort.
    pub fn contains(self, value: Value) -> bool {
        match self.sort {
            Sort::Set(_) => value as u64 & !self.members == 0,
            Sort::Member(Family::Enumeration(_)) => value > 0 && self.members >> (value - 1) & 1 == 1,
            _ => (self.low..=self.high).contains(&value),
        }
    }

    /// The bits that a value takes.
    pub fn bits(self) -> usize {
        let greatest = if let Sort::Set(_) = self.sort { self.members } else { self.encode(self.high) };
        (u64::BITS - greatest.leading_zeros()) as usize
    }

    /// A value as those bits. Zero stands for a value of the type.
    pub fn encode(self, value: Value) -> u64 {
        value.wrapping_sub(self.low) as u64
    }

    /// The opposite of [`Self::encode`].
    pub fn decode(self, bits: u64) -> Value {
        self.low.wrapping_add(bits as Value)
    }
}

fn lowest_bits(count: usize) -> u64 {
    u64::MAX.checked_shr((MOST_MEMBERS - count) as u32).unwrap_or(0)
}
