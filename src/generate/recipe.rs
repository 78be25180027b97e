//! Everything that decides a generated design's text.

use std::fmt;

use super::limits::{BadSize, MAX_STEPS, MAX_SYNTHETIC_DEPTH, MAX_TREE_DEPTH, MAX_TREE_GOALS};
use super::mas::Mas;
use super::random::Random;
use super::{Family, mutate, mutex, pipeline, synthetic, tree};

/// One design of a family. It gives the same text on every machine and in every version.
///
/// It displays as the arguments of `plancheck generate`, without those that have no effect.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Recipe {
    pub(crate) family: Family,
    pub(crate) breadth: u32,
    pub(crate) depth: u32,
    pub(crate) mutations: u32,
    seed: u64,
    irrelevant: u8,
}

impl Recipe {
    /// The percentage of a tree's events that are irrelevant, unless another is given.
    pub const DEFAULT_IRRELEVANT: u8 = 50;

    /// The design of this breadth and depth, with seed 0 and no fault.
    pub fn new(family: Family, breadth: u32, depth: u32) -> Self {
        Self { family, breadth, depth, mutations: 0, seed: 0, irrelevant: Self::DEFAULT_IRRELEVANT }
    }

    /// Decides the shape of a [`Family::Tree`], and the faults of any family.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Leaves this percentage of the events of a [`Family::Tree`] out of its scenario. Other families ignore it.
    pub fn irrelevant(self, percent: u8) -> Self {
        Self { irrelevant: percent, ..self }
    }

    /// Changes so many statements, each of which alone would make the design fail. Comments say what was changed.
    pub fn mutations(self, mutations: u32) -> Self {
        Self { mutations, ..self }
    }

    /// The design, with its protocol or scenario.
    pub fn design(&self) -> Result<String, BadSize> {
        self.within_limits()?;
        let Self { breadth, depth, .. } = *self;
        let mut random = Random::new(self.seed);
        let mut mas = Mas::default();
        mas.line(format!("# plancheck generate {self}"));
        match self.family {
            Family::Synthetic => synthetic::write(&mut mas, breadth, depth),
            Family::Pipeline => pipeline::write(&mut mas, breadth, depth),
            Family::Tree => tree::write(&mut mas, breadth, depth, self.irrelevant, &mut random),
            Family::Mutex => mutex::write(&mut mas, breadth, depth),
        }
        let (text, sites) = mas.finish();
        if self.mutations == 0 { Ok(text) } else { mutate::mutant(&text, sites, self.mutations, &mut random) }
    }

    /// Checks all that can be known without writing the design.
    pub(crate) fn within_limits(&self) -> Result<(), BadSize> {
        let Self { breadth, depth, .. } = *self;
        let goals = u64::from(breadth) * u64::from(depth);
        let steps = |steps| if steps <= MAX_STEPS { Ok(()) } else { Err(BadSize::TooManySteps(steps)) };
        match self.family {
            _ if breadth == 0 || depth == 0 => Err(BadSize::Zero),
            Family::Synthetic if depth > MAX_SYNTHETIC_DEPTH => Err(BadSize::TooDeep),
            Family::Synthetic => steps(synthetic::steps(breadth, depth)),
            Family::Pipeline => steps(pipeline::steps(breadth, depth)),
            Family::Mutex => steps(mutex::steps(breadth, depth)),
            Family::Tree if depth > MAX_TREE_DEPTH => Err(BadSize::TreeTooDeep),
            Family::Tree if goals > MAX_TREE_GOALS => Err(BadSize::TooManyGoals(goals)),
            Family::Tree if self.irrelevant > 100 => Err(BadSize::ShareTooLarge),
            Family::Tree => Ok(()),
        }
    }

    pub(crate) fn seed_in_effect(&self) -> Option<u64> {
        (self.family == Family::Tree || self.mutations > 0).then_some(self.seed)
    }

    pub(crate) fn irrelevant_in_effect(&self) -> Option<u8> {
        (self.family == Family::Tree).then_some(self.irrelevant)
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.family.name(), self.breadth, self.depth)?;
        if let Some(percent) = self.irrelevant_in_effect() {
            write!(f, " --irrelevant {percent}")?;
        }
        if self.mutations > 0 {
            write!(f, " --mutate {}", self.mutations)?;
        }
        self.seed_in_effect().map_or(Ok(()), |seed| write!(f, " --seed {seed}"))
    }
}
