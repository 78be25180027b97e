//! Families of designs of any size, as `.mas` text. Each design conforms, unless faults are seeded into it.
//!
//! ```
//! use plancheck::generate::{Family, Recipe};
//! use plancheck::{Job, Verdict};
//!
//! let design = Family::Pipeline.design(3, 3)?;
//! assert!(design.contains("protocol Pipeline {"));
//!
//! let mutant = Recipe::new(Family::Tree, 3, 4).seed(7).irrelevant(25).mutations(1).design()?;
//! assert_eq!(Job::text("mutant.mas", mutant).run()?.verdict(), Verdict::Fail);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod limits;
mod mas;
mod mutate;
mod mutex;
mod pipeline;
mod random;
mod recipe;
mod synthetic;
mod tree;

pub use limits::{BadSize, MAX_MUTATIONS, MAX_STEPS, MAX_SYNTHETIC_DEPTH, MAX_TREE_DEPTH, MAX_TREE_GOALS};
pub use recipe::Recipe;

/// A family of designs, each of which follows its protocol or scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// A random goal-plan tree with B goals on each of D levels. Its scenario leaves out a share of the events.
    Tree,
    /// B workers each take one lock D times. They compete for it in the design and exclude each other in the
    /// protocol, so no part is independent and no two tokens commute.
    ///
    /// It has (BD)! / (D!)^B runs, over more than (D+1)^B states.
    Mutex,
}

impl Family {
    /// The design of this breadth and depth, with its reference. A [`Recipe`] offers more choices.
    pub fn design(self, breadth: u32, depth: u32) -> Result<String, BadSize> {
        Recipe::new(self, breadth, depth).design()
    }

    /// What the command line calls it.
    pub fn name(self) -> &'static str {
        match self {
            Family::Synthetic => "synthetic",
            Family::Pipeline => "pipeline",
            Family::Tree => "tree",
            Family::Mutex => "mutex",
        }
    }
}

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
            assert_eq!(arrows(Family::Mutex), mutex::steps(breadth, depth));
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
        assert!(Family::Mutex.design(u32::MAX, u32::MAX).is_err());
        assert_eq!(Family::Tree.design(1, MAX_TREE_DEPTH + 1), Err(BadSize::TreeTooDeep));
        assert_eq!(Family::Tree.design(5_001, 2), Err(BadSize::TooManyGoals(10_002)));
    }
}
