//! What only the check of a purpose finds, and what comes of making it with many seeds.

use serde::{Deserialize, Serialize};

use super::{RunStep, Verdict};
use crate::model::purpose::Relation;

/// The standard normal quantile that leaves 2.5% on each side.
const Z: f64 = 1.959_963_984_540_054;

/// What was asked of a purpose, and how far its runs were followed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pursuit {
    /// What was asked.
    pub relation: Relation,
    /// The seed that the programs were given.
    pub seed: u64,
    /// The events of the longest run that was followed.
    pub depth: u64,
    /// The different steps that agents were asked to take. Those that were only replayed do not count.
    pub agent_steps: u64,
    /// What goes round for ever after the witness, if that is how it shows the relation.
    pub witness_cycle: Vec<RunStep>,
}

impl Pursuit {
    /// What is known before the check.
    pub(crate) fn new(relation: Relation, seed: u64) -> Self {
        Self { relation, seed, depth: 0, agent_steps: 0, witness_cycle: Vec::new() }
    }
}

/// The verdicts on one purpose, for each of many seeds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SuccessRate {
    /// The purpose's name.
    pub name: String,
    /// What was asked of it.
    pub relation: Relation,
    /// Each seed with its verdict, in the order of the seeds.
    pub verdicts: Vec<(u64, Verdict)>,
}

impl SuccessRate {
    /// The seeds that have this verdict.
    pub fn seeds(&self, verdict: Verdict) -> impl Iterator<Item = u64> {
        self.verdicts.iter().filter(move |(_, own)| *own == verdict).map(|&(seed, _)| seed)
    }

    /// The share of the seeds that pass.
    pub fn rate(&self) -> f64 {
        self.seeds(Verdict::Pass).count() as f64 / self.verdicts.len() as f64
    }

    /// Wilson's 95% interval for the chance that a seed passes. A seed that has neither passed nor failed counts as a
    /// fail for the lower end, and as a pass for the upper.
    pub fn interval(&self) -> [f64; 2] {
        let least = |verdict| wilson_lower_end(self.seeds(verdict).count() as f64, self.verdicts.len() as f64);
        [least(Verdict::Pass), 1.0 - least(Verdict::Fail)]
    }
}

fn wilson_lower_end(hits: f64, trials: f64) -> f64 {
    let spread = Z * (hits * (trials - hits) / trials + Z * Z / 4.0).sqrt();
    ((hits + Z * Z / 2.0 - spread) / (trials + Z * Z)).max(0.0)
}
