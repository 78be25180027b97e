//! What only a purpose has in the JSON report, and the report of a sweep over seeds.

use serde::Serialize;

use super::fault::{Step, strings};
use super::{Document, FORMAT, Message, pretty};
use crate::outcome::{Pursuit, SuccessRate, Verdict};
use crate::source::{Diagnostic, Sources};

/// The further fields of its check. Other kinds have the default.
#[derive(Default, Serialize)]
pub(super) struct PurposeFields<'a> {
    relation: Option<String>,
    witness_cycle: Option<Vec<String>>,
    witness_cycle_steps: Option<Vec<Step<'a>>>,
}

/// The further fields of its `stats`, likewise.
#[derive(Default, Serialize)]
pub(super) struct PurposeStats {
    agent_steps: Option<u64>,
    depth: Option<u64>,
    seed: Option<u64>,
}

impl<'a> PurposeFields<'a> {
    pub fn new(sources: &'a Sources, pursuit: &'a Pursuit) -> Self {
        let cycle = Some(&pursuit.witness_cycle[..]).filter(|cycle| !cycle.is_empty());
        Self {
            relation: Some(pursuit.relation.to_string()),
            witness_cycle: cycle.map(strings),
            witness_cycle_steps: cycle.map(|cycle| Step::all(sources, cycle)),
        }
    }
}

impl PurposeStats {
    pub fn new(&Pursuit { agent_steps, depth, seed, .. }: &Pursuit) -> Self {
        Self { agent_steps: Some(agent_steps), depth: Some(depth), seed: Some(seed) }
    }
}

#[derive(Serialize)]
struct Sweep<'a> {
    #[serde(flatten)]
    document: Document<'a, Rate<'a>>,
    errors: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Rate<'a> {
    name: &'a str,
    relation: String,
    seeds: usize,
    rate: f64,
    interval: [f64; 2],
    pass: Vec<u64>,
    fail: Vec<u64>,
    inconclusive: Vec<u64>,
    error: Vec<u64>,
}

/// The rates, the errors and the notes as one JSON document, ending in a line break.
pub(crate) fn seeds_json(
    sources: &Sources,
    rates: &[SuccessRate],
    errors: &[Diagnostic],
    notes: &[Diagnostic],
) -> String {
    let checks = rates.iter().map(|rate| Rate {
        name: &rate.name,
        relation: rate.relation.to_string(),
        seeds: rate.verdicts.len(),
        rate: rate.rate(),
        interval: rate.interval(),
        pass: rate.seeds(Verdict::Pass).collect(),
        fail: rate.seeds(Verdict::Fail).collect(),
        inconclusive: rate.seeds(Verdict::Inconclusive).collect(),
        error: rate.seeds(Verdict::Error).collect(),
    });
    let document = Document { format: FORMAT, checks: checks.collect(), notes: Message::all(sources, notes) };
    pretty(&Sweep { document, errors: Message::all(sources, errors) })
}
