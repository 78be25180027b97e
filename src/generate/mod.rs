//! Families of designs of any size whose numbers of runs are known, as `.mas` text.
//!
//! ```
//! use plancheck::generate::Family;
//!
//! let design = Family::Pipeline.design(3, 3)?;
//! assert!(design.contains("protocol Pipeline {"));
//! # Ok::<(), plancheck::generate::BadSize>(())
//! ```

mod mas;
mod pipeline;
mod synthetic;

use std::fmt;

/// The most steps that a generated protocol may have. It keeps the text within the reader's limit on file size.
pub const MAX_STEPS: u64 = 250_000;

/// The greatest depth of a synthetic design. Each level nests one block, and the reader limits nesting.
pub const MAX_SYNTHETIC_DEPTH: u32 = 190;

/// A family of designs, each of which follows its protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// One plan sends B messages side by side. On each further level, down to depth D, the leftmost message has B
    /// plans and every other has one, and each plan sends one new message. From section 7.3 of Abushark (2017).
    ///
    /// It has (1 + (B-1)(D-1)) (BD)! / (D!)^B runs.
    Synthetic,
    /// B stations each handle D items in order, and each waits for the station before it to hand an item on.
    ///
    /// Its runs are the standard Young tableaux of a B by D rectangle.
    Pipeline,
}

impl Family {
    /// The design of this breadth and depth, with its protocol.
    pub fn design(self, breadth: u32, depth: u32) -> Result<String, BadSize> {
        if breadth == 0 || depth == 0 {
            return Err(BadSize::Zero);
        }
        match self {
            Family::Synthetic if depth > MAX_SYNTHETIC_DEPTH => Err(BadSize::TooDeep),
            Family::Synthetic => {
                within_limit(synthetic::steps(breadth, depth)).map(|()| synthetic::text(breadth, depth))
            }
            Family::Pipeline => within_limit(pipeline::steps(breadth, depth)).map(|()| pipeline::text(breadth, depth)),
        }
    }
}

fn within_limit(steps: u64) -> Result<(), BadSize> {
    if steps <= MAX_STEPS { Ok(()) } else { Err(BadSize::TooManySteps(steps)) }
}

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
}

impl fmt::Display for BadSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BadSize::Zero => write!(f, "breadth and depth must be at least 1"),
            BadSize::TooDeep => write!(f, "the depth of a synthetic design is at most {MAX_SYNTHETIC_DEPTH}"),
            BadSize::TooManySteps(steps) => {
                write!(f, "the protocol would have {steps} steps; the limit is {MAX_STEPS}")
            }
        }
    }
}

impl std::error::Error for BadSize {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn synthetic_designs_have_as_many_plans_as_the_thesis_reports() {
        for (breadth, depth, plans) in [(2, 10, 64), (3, 7, 61), (4, 4, 31)] {
            let design = Family::Synthetic.design(breadth, depth).unwrap();
            assert_eq!(design.matches("  plan ").count(), plans);
        }
    }

    #[test]
    fn the_limit_counts_the_steps_that_are_written() {
        for (breadth, depth) in [(1, 1), (1, 5), (5, 1), (20, 30)] {
            let arrows = |family: Family| family.design(breadth, depth).unwrap().matches(" -> ").count() as u64;
            assert_eq!(arrows(Family::Synthetic), synthetic::steps(breadth, depth));
            assert_eq!(arrows(Family::Pipeline), pipeline::steps(breadth, depth));
        }
    }

    #[test]
    fn sizes_past_the_limits_are_refused() {
        assert_eq!(Family::Pipeline.design(0, 3), Err(BadSize::Zero));
        assert_eq!(Family::Synthetic.design(3, 0), Err(BadSize::Zero));
        assert_eq!(Family::Synthetic.design(2, MAX_SYNTHETIC_DEPTH + 1), Err(BadSize::TooDeep));
        assert_eq!(Family::Pipeline.design(500, 501), Err(BadSize::TooManySteps(250_500)));
        assert!(Family::Pipeline.design(u32::MAX, u32::MAX).is_err());
        assert!(Family::Synthetic.design(u32::MAX, MAX_SYNTHETIC_DEPTH).is_err());
    }
}
