//! What is too large to generate.

use std::fmt;

/// The most steps that a generated protocol may have. It keeps the text within the reader's limit on file size.
pub const MAX_STEPS: u64 = 250_000;

/// The greatest depth of a synthetic design. Each level nests one block, and the reader limits nesting.
pub const MAX_SYNTHETIC_DEPTH: u32 = 190;

/// The greatest depth of a random tree. Each level nests up to two blocks.
pub const MAX_TREE_DEPTH: u32 = 90;

/// The most goals of a random tree. It keeps the text within the reader's limit on file size.
pub const MAX_TREE_GOALS: u64 = 10_000;

/// The most faults that may be seeded into one design.
pub const MAX_MUTATIONS: u32 = 1_000;

/// Why no design of some size is generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BadSize {
    /// The breadth or the depth is 0.
    Zero,
    /// The depth is above [`MAX_SYNTHETIC_DEPTH`].
    TooDeep,
    /// The protocol would have so many steps, which is above [`MAX_STEPS`].
    TooManySteps(u64),
    /// The depth is above [`MAX_TREE_DEPTH`].
    TreeTooDeep,
    /// The tree would have so many goals, which is above [`MAX_TREE_GOALS`].
    TooManyGoals(u64),
    /// The share of irrelevant events is above 100 percent.
    ShareTooLarge,
    /// More faults were asked for than this design can take, which is so many.
    TooManyMutations(u32),
}

impl fmt::Display for BadSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BadSize::Zero => write!(f, "breadth and depth must be at least 1"),
            BadSize::TooDeep => write!(f, "the depth of a synthetic design is at most {MAX_SYNTHETIC_DEPTH}"),
            BadSize::TooManySteps(steps) => {
                write!(f, "the protocol would have {steps} steps; the limit is {MAX_STEPS}")
            }
            BadSize::TreeTooDeep => write!(f, "the depth of a tree is at most {MAX_TREE_DEPTH}"),
            BadSize::TooManyGoals(goals) => {
                write!(f, "the tree would have {goals} goals; the limit is {MAX_TREE_GOALS}")
            }
            BadSize::ShareTooLarge => write!(f, "the share of irrelevant events is at most 100 percent"),
            BadSize::TooManyMutations(0) => write!(f, "no statement of this design makes a token, so none can fail"),
            BadSize::TooManyMutations(most) => write!(f, "the most faults that this design can take is {most}"),
        }
    }
}

impl std::error::Error for BadSize {}
