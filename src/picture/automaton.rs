//! The automaton that follows a property.

use std::collections::BTreeMap;

use super::{Caption, Graph, Shape, Tone};
use crate::monitor::property::{Automaton, Sketch, SketchedState};

/// A formula's automaton can have millions of edges, so only its beginning is drawn.
const MOST_ARROWS: usize = 300;

/// The alternatives that one arrow lists.
const MOST_LINES: usize = 6;

pub(crate) fn automaton(automaton: &Automaton) -> Graph {
    from_sketch(automaton.sketch())
}

pub(super) fn from_sketch(sketch: Sketch) -> Graph {
    let mut graph = Graph::with_legend(sketch.legend);
    sketch.states.iter().for_each(|state| _ = graph.add(Shape::Round, caption(state)));
    let start = graph.add(Shape::Initial, Caption::default());
    graph.link(start, 0);
    let mut arrows = BTreeMap::<_, Vec<_>>::new();
    sketch.edges.into_iter().for_each(|(from, to, label)| arrows.entry((from, to)).or_default().push(label));
    let all = arrows.len();
    for ((from, to), mut labels) in arrows.into_iter().take(MOST_ARROWS) {
        if labels.len() > MOST_LINES {
            let more = labels.drain(MOST_LINES - 1..).count();
            labels.push(format!("{more} more"));
        }
        labels[1..].iter_mut().for_each(|label| label.insert_str(0, "or "));
        graph.link(from, to).label = labels;
    }
    if all > MOST_ARROWS {
        let mut is_linked = vec![false; graph.nodes.len()];
        graph.edges.iter().for_each(|edge| (is_linked[edge.from], is_linked[edge.to]) = (true, true));
        graph.retain(&is_linked);
        graph.remarks.push(format!("Only the first {MOST_ARROWS} of {all} arrows are shown."));
    }
    graph
}

fn caption(state: &SketchedState) -> Caption {
    let caption = Caption::new(&state.name);
    match (state.decides, state.accepts) {
        (true, true) => caption.toned(Tone::Passing),
        (true, false) => caption.toned(Tone::Fault),
        (false, true) => caption.noted("accepts"),
        (false, false) => caption,
    }
}
