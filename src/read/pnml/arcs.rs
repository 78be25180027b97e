//! Arcs, which become the inputs and outputs of transitions.

use std::collections::BTreeMap;

use super::Remarks;
use super::element::Element;
use super::nodes::{Ids, Node};
use super::outline::Outline;
use crate::model::NetTransition;
use crate::read::errors::quote;
use crate::source::Diagnostic;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Input,
    Output,
}

/// What parallel arcs have in common. The order is the one that a transition's lists must have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ends {
    transition: usize,
    side: Side,
    place: usize,
}

pub(super) fn connect(outline: &Outline, ids: &Ids, transitions: &mut [NetTransition], remarks: &mut Remarks) {
    let mut weights = BTreeMap::<Ends, u64>::new();
    let mut first_weightless = None;
    for &arc in &outline.arcs {
        remarks.errors.extend(unsupported_type(arc));
        let weight = remarks.accept(arc.number(&["inscription", "weight"], "weight")).flatten().unwrap_or(1);
        let Some(ends) = ends(arc, ids, remarks) else { continue };
        if weight == 0 {
            first_weightless.get_or_insert(arc);
            continue;
        }
        let total = weights.entry(ends).or_default();
        *total = total.checked_add(weight).unwrap_or_else(|| {
            let message = format!("this arc and those parallel to it weigh more than the limit of {}", u64::MAX);
            remarks.errors.push(Diagnostic::new(message).at(arc.span(), ""));
            weight
        });
    }
    remarks
        .notes
        .extend(first_weightless.map(|arc| Diagnostic::new("arcs of weight 0 are skipped").at(arc.span(), "")));
    for (Ends { transition, side, place }, weight) in weights {
        match side {
            Side::Input => transitions[transition].inputs.push((place, weight)),
            Side::Output => transitions[transition].outputs.push((place, weight)),
        }
    }
}

fn ends(arc: Element, ids: &Ids, remarks: &mut Remarks) -> Option<Ends> {
    let (source, target) = (ids.named_by(arc, "source", remarks), ids.named_by(arc, "target", remarks));
    let both = match (source?, target?) {
        (Node::Place(place), Node::Transition(transition)) => {
            return Some(Ends { transition, side: Side::Input, place });
        }
        (Node::Transition(transition), Node::Place(place)) => {
            return Some(Ends { transition, side: Side::Output, place });
        }
        (Node::Place(_), Node::Place(_)) => "places",
        (Node::Transition(_), Node::Transition(_)) => "transitions",
    };
    let error = Diagnostic::new(format!("this arc joins two {both}"));
    remarks.errors.push(error.at(arc.span(), "expected a place and a transition"));
    None
}

fn unsupported_type(arc: Element) -> Option<Diagnostic> {
    let mut types = ["type", "arctype", "arcType"].into_iter().flat_map(|label| arc.labels(label));
    let special = types.find(|it| !it.text.eq_ignore_ascii_case("normal"))?;
    let error = Diagnostic::new(format!("arcs of the type {} are not supported", quote(&special.text)));
    Some(error.at(special.span, "expected `normal`"))
}
