//! A place/transition net in standard PNML.

use maud::{Markup, html};

use super::words::printable;
use super::xml::{document, line};
use crate::model::PetriNet;

const NAMESPACE: &str = "http://www.pnml.org/version-2009/grammar/pnml";
const PLACE_TRANSITION_NET: &str = "http://www.pnml.org/version-2009/grammar/ptnet";

/// The ids are numbers, so that names need not be distinct, nor fit for an id.
pub(crate) fn pnml(net: &PetriNet) -> String {
    document(html! {
        pnml xmlns=(NAMESPACE) {
            (line(1)) net id="net" type=(PLACE_TRANSITION_NET) {
                (line(2)) (name(&net.name))
                (line(2)) page id="page" { (page(net)) (line(2)) }
                (line(1))
            }
            (line(0))
        }
    })
}

fn page(net: &PetriNet) -> Markup {
    html! {
        @for (at, place) in net.places.iter().enumerate() {
            (line(3)) place id={ "p" (at) } {
                (name(&place.name))
                @if place.tokens > 0 { initialMarking { text { (place.tokens) } } }
            }
        }
        @for (at, transition) in net.transitions.iter().enumerate() {
            (line(3)) transition id={ "t" (at) } { (name(&transition.name)) }
        }
        @for (at, transition) in net.transitions.iter().enumerate() {
            @let id = format!("t{at}");
            @for &(place, weight) in &transition.inputs { (arc(&format!("p{place}"), &id, weight)) }
            @for &(place, weight) in &transition.outputs { (arc(&id, &format!("p{place}"), weight)) }
        }
    }
}

fn arc(source: &str, target: &str, weight: u64) -> Markup {
    html! {
        (line(3)) arc id={ (source) "_" (target) } source=(source) target=(target) {
            @if weight != 1 { inscription { text { (weight) } } }
        }
    }
}

fn name(name: &str) -> Markup {
    html! { name { text { (printable(name)) } } }
}
