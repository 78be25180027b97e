//! A purpose, as an automaton.

use ahash::AHashMap;

use super::automaton::from_sketch;
use super::{Graph, Quoter};
use crate::model::purpose::{Destination, End, Purpose};
use crate::monitor::property::{Sketch, SketchedState};

const LEGEND: &str = "An event that has no arrow, or one to skip, is not simulated.";

pub(crate) fn purpose(purpose: &Purpose, quoter: Quoter) -> Graph {
    let plain = |name: &str| SketchedState { name: name.to_owned(), decides: false, accepts: false };
    let mut states = Vec::from_iter(purpose.states.iter().map(|state| plain(quoter.name(state.name))));
    let positions = AHashMap::from_iter(purpose.states.iter().map(|state| state.name.name).zip(0..));
    let (mut edges, mut ends) = (Vec::new(), AHashMap::new());
    let mut end = |end: Option<End>| {
        *ends.entry(end).or_insert_with(|| {
            let state = plain(end.map_or("skip", End::keyword));
            states.push(SketchedState { decides: end.is_some(), accepts: end == Some(End::Success), ..state });
            states.len() - 1
        })
    };
    for (from, state) in purpose.states.iter().enumerate() {
        for transition in &state.transitions {
            let to = match transition.target {
                Destination::State(name) => positions.get(&name.name).copied(),
                Destination::End(it) => Some(end(Some(it))),
                Destination::Skip => Some(end(None)),
            };
            edges.extend(to.map(|to| (from, to, quoter.text(transition.label))));
        }
    }
    let mut graph = from_sketch(Sketch { legend: LEGEND, states, edges });
    graph.remarks.insert(0, format!("It is to be {} in {}.", purpose.relation, quoter.name(purpose.environment)));
    graph
}
