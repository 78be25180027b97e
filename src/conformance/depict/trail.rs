//! The way that a run takes through the text of its reference.

use std::collections::BTreeSet;

use ahash::AHashMap;

use crate::conformance::explain;
use crate::conformance::graph::PlanGraph;
use crate::engine::Label;
use crate::monitor::Pattern;
use crate::outcome::{Event, Fault};
use crate::source::Span;

/// For each fault, the steps of the reference that each token of its run matches. A deviation matches none.
pub(super) fn trails(graph: &PlanGraph, faults: &[Fault]) -> Vec<Vec<Vec<Span>>> {
    let tokens = explain::tokens(graph);
    let labels = AHashMap::from_iter((0..).zip(&tokens).map(|(label, token)| (key(token), label)));
    // A scenario's token is a name alone, although a run says whose it is.
    let label_of = |event| labels.get(&key(event)).or_else(|| labels.get(&(key(event).0, None, None))).copied();
    let monitor = graph.monitor();
    let mut trails = Vec::new();
    for fault in faults {
        let mut positions = monitor.initial();
        let conforming = &fault.run[..fault.run.len() - usize::from(fault.found.is_some())];
        let trail = conforming.iter().map_while(|step| label_of(&step.event)).map(|label| {
            let outlook = monitor.outlook(&positions);
            positions = outlook.after(label);
            outlook.taking(label).iter().map(|it| it.span).collect()
        });
        trails.push(trail.collect());
    }
    trails
}

fn key(event: &Event) -> (&str, Option<&str>, Option<&str>) {
    (&event.name, event.from.as_deref(), event.to.as_deref())
}

/// Each label with each place at which the pattern has it.
pub(super) fn written_at(pattern: &Pattern) -> BTreeSet<(Label, Span)> {
    pattern
        .walk()
        .filter_map(|it| if let Pattern::Token(label, span) = it { Some((*label, *span)) } else { None })
        .collect()
}
