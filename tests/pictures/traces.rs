//! The traces of an activity diagram, found by moving tokens along its edges.

use std::collections::BTreeSet;

use plancheck::picture::{Graph, Shape};

pub type Traces = BTreeSet<Vec<String>>;

/// The edges that hold a token, in order.
type Marking = Vec<usize>;

/// The traces that are not empty, up to this length.
pub fn traces(graph: &Graph, most: usize) -> Traces {
    let initial = graph.nodes.iter().position(|node| node.shape == Shape::Initial).unwrap();
    let mut traces = Traces::new();
    extend(graph, BTreeSet::from([edges_from(graph, initial)]), &mut Vec::new(), most, &mut traces);
    traces
}

fn extend(graph: &Graph, markings: BTreeSet<Marking>, trace: &mut Vec<String>, most: usize, traces: &mut Traces) {
    let (settled, is_complete) = settle(graph, markings);
    traces.extend((is_complete && !trace.is_empty()).then(|| trace.clone()));
    let mut next = std::collections::BTreeMap::<&String, BTreeSet<Marking>>::new();
    for marking in settled.iter().filter(|_| trace.len() < most) {
        for &edge in marking {
            let node = graph.edges[edge].to;
            if graph.nodes[node].shape == Shape::Action {
                let after = moved(marking, &[edge], &edges_from(graph, node));
                next.entry(&graph.nodes[node].caption.text).or_default().insert(after);
            }
        }
    }
    for (name, markings) in next {
        trace.push(name.clone());
        extend(graph, markings, trace, most, traces);
        trace.pop();
    }
}

/// Moves tokens until only actions can, in every way, and says whether some way meets the final node.
fn settle(graph: &Graph, mut seen: BTreeSet<Marking>) -> (Vec<Marking>, bool) {
    let (mut open, mut settled, mut is_complete) = (Vec::from_iter(seen.clone()), Vec::new(), false);
    while let Some(marking) = open.pop() {
        let step = marking.iter().find_map(|&edge| {
            let node = graph.edges[edge].to;
            let outputs = edges_from(graph, node);
            match graph.nodes[node].shape {
                Shape::Action => None,
                Shape::Final => {
                    is_complete = true;
                    Some(Vec::new())
                }
                Shape::Decision => Some(outputs.iter().map(|&out| moved(&marking, &[edge], &[out])).collect()),
                Shape::Join => {
                    let inputs = Vec::from_iter((0..graph.edges.len()).filter(|&it| graph.edges[it].to == node));
                    inputs.iter().all(|it| marking.contains(it)).then(|| vec![moved(&marking, &inputs, &outputs)])
                }
                _ => Some(vec![moved(&marking, &[edge], &outputs)]),
            }
        });
        match step {
            Some(next) => open.extend(next.into_iter().filter(|it| seen.insert(it.clone()))),
            None => settled.push(marking),
        }
    }
    (settled, is_complete)
}

fn edges_from(graph: &Graph, node: usize) -> Vec<usize> {
    (0..graph.edges.len()).filter(|&edge| graph.edges[edge].from == node).collect()
}

fn moved(marking: &Marking, from: &[usize], to: &[usize]) -> Marking {
    let mut next = Vec::from_iter(marking.iter().filter(|edge| !from.contains(edge)).chain(to).copied());
    next.sort_unstable();
    next
}
