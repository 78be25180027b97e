//! A net from a PNML file, and its markings.

use super::states::{End, Expansion, States, Target};
use super::{Caption, Graph, Shape};
use crate::model::{NetTransition, PetriNet};

pub(crate) const NET_LEGEND: &str = "Round: place. Box or bar: transition.";

pub(crate) fn petri_net(net: &PetriNet) -> Graph {
    let mut graph = Graph::with_legend(NET_LEGEND);
    for place in &net.places {
        let tokens = match place.tokens {
            0 => String::new(),
            1 => "1 token".to_owned(),
            many => format!("{many} tokens"),
        };
        graph.add(Shape::Round, Caption::new(&place.name).noted(tokens));
    }
    for transition in &net.transitions {
        let node = graph.add(Shape::Token, Caption::new(&transition.name));
        let inputs = transition.inputs.iter().map(|&(place, weight)| (place, node, weight));
        for (from, to, weight) in inputs.chain(transition.outputs.iter().map(|&(place, weight)| (node, place, weight)))
        {
            graph.link(from, to).label.extend((weight > 1).then(|| weight.to_string()));
        }
    }
    graph
}

/// The reachability graph, in which a deadlock is erroneous.
pub(crate) fn markings(net: &PetriNet, most: usize) -> Graph {
    // A weight fits 64 bits and the search is short, so no count can wrap.
    let initial = Vec::from_iter(net.places.iter().map(|place| u128::from(place.tokens)));
    let states = States::search(initial, most, |marking| {
        let firings = (0..).zip(&net.transitions).filter_map(|(id, it)| Some((id, Target::State(fire(it, marking)?))));
        let steps = Vec::from_iter(firings);
        let effort = net.transitions.len() + 4 * marking.len() * steps.len();
        Expansion { end: steps.is_empty().then_some(End::Fails("deadlock")), steps, effort }
    });
    states.graph(&Vec::from_iter(net.transitions.iter().map(|it| it.name.clone())), most)
}

fn fire(transition: &NetTransition, marking: &[u128]) -> Option<Vec<u128>> {
    transition.inputs.iter().all(|&(place, weight)| marking[place] >= weight.into()).then(|| {
        let mut next = marking.to_vec();
        transition.inputs.iter().for_each(|&(place, weight)| next[place] -= u128::from(weight));
        transition.outputs.iter().for_each(|&(place, weight)| next[place] += u128::from(weight));
        next
    })
}
