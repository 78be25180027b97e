//! The JSON report on a net. Every field is always there and has one type, or is `null`.

use serde::Serialize;

use super::{FORMAT, Message, pretty};
use crate::model::PetriNet;
use crate::outcome::{Count, Exploration, Extent};
use crate::source::{Diagnostic, Sources};

/// The exploration of `net` and the reader's notes as one JSON document, ending in a line break.
pub fn net_json(sources: &Sources, net: &PetriNet, exploration: &Exploration, notes: &[Diagnostic]) -> String {
    pretty(&Document {
        format: FORMAT,
        findings: Findings::new(net, exploration),
        name: &net.name,
        stats: Stats {
            places: net.places.len(),
            transitions: net.transitions.len(),
            seconds: exploration.elapsed.as_secs_f64(),
        },
        notes: Message::all(sources, notes),
    })
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    #[serde(flatten)]
    findings: Findings<'a>,
    name: &'a str,
    stats: Stats,
    notes: Vec<Message<'a>>,
}

#[derive(Default, Serialize)]
struct Findings<'a> {
    states: Option<String>,
    edges: Option<String>,
    max_place: Option<u64>,
    max_marking: Option<u128>,
    deadlock: Option<bool>,
    deadlock_run: Option<Vec<&'a str>>,
    unbounded: Option<Pumping<'a>>,
    limit: Option<&'a str>,
}

impl<'a> Findings<'a> {
    fn new(net: &'a PetriNet, Exploration { extent, early_deadlock, .. }: &'a Exploration) -> Self {
        let named = |run: &[usize]| run.iter().map(|&transition| net.transitions[transition].name.as_str()).collect();
        match extent {
            Extent::Bounded { states, edges, max_place, max_marking, deadlock } => Self {
                states: Some(states.to_string()),
                edges: Some(edges.to_string()),
                max_place: Some(*max_place),
                max_marking: Some(*max_marking),
                deadlock: Some(deadlock.is_some()),
                deadlock_run: deadlock.as_deref().map(named),
                ..Self::default()
            },
            Extent::Unbounded { prefix, pump, places } => Self {
                states: Some(Count::Infinite.to_string()),
                edges: Some(Count::Infinite.to_string()),
                unbounded: Some(Pumping {
                    prefix: named(prefix),
                    pump: named(pump),
                    places: places.iter().map(|&place| net.places[place].name.as_str()).collect(),
                }),
                ..Self::default()
            },
            Extent::Unknown(limit) => Self {
                deadlock: early_deadlock.as_ref().map(|_| true),
                deadlock_run: early_deadlock.as_deref().map(named),
                limit: Some(limit),
                ..Self::default()
            },
        }
    }
}

#[derive(Serialize)]
struct Pumping<'a> {
    prefix: Vec<&'a str>,
    pump: Vec<&'a str>,
    places: Vec<&'a str>,
}

#[derive(Serialize)]
struct Stats {
    places: usize,
    transitions: usize,
    seconds: f64,
}
