//! Finds the file's net, and sorts the elements of all its pages by kind.

use super::Remarks;
use super::element::Element;
use crate::read::errors::quote;
use crate::source::{Diagnostic, Span};

/// How the standard's types of high-level net end.
const COLOURED_TYPES: [&str; 4] = ["symmetricnet", "highlevelnet", "pt-hlpng", "hlcorestructure"];
const COLOURED_LABELS: [&str; 3] = ["hlinitialMarking", "hlinscription", "condition"];

/// The elements of a net, each kind in the order written.
pub(super) struct Outline<'a> {
    pub net: Element<'a>,
    pub places: Vec<Element<'a>>,
    pub transitions: Vec<Element<'a>>,
    pub references: Vec<Element<'a>>,
    pub arcs: Vec<Element<'a>>,
    pub tool_sections: Vec<Element<'a>>,
}

impl<'a> Outline<'a> {
    pub fn of(root: Element<'a>, remarks: &mut Remarks) -> Result<Self, Diagnostic> {
        let net = only_net(root)?;
        let [places, transitions, references, arcs, tool_sections] = Default::default();
        let mut outline = Self { net, places, transitions, references, arcs, tool_sections };
        // A stack of our own, as pages may nest deeper than the thread's stack would allow.
        let mut pending: Vec<_> = net.children().rev().collect();
        while let Some(element) = pending.pop() {
            match element.tag() {
                "page" => pending.extend(element.children().rev()),
                "place" => outline.places.push(element),
                "transition" => outline.transitions.push(element),
                "referencePlace" | "referenceTransition" => outline.references.push(element),
                "arc" => outline.arcs.push(element),
                "toolspecific" => outline.tool_sections.push(element),
                _ => remarks.errors.extend(unsupported(element)),
            }
        }
        match outline.sign_of_colour() {
            Some(span) => Err(Diagnostic::new("this is a coloured net, and only place/transition nets are read")
                .at(span, "")
                .help("unfold it into a place/transition net first".to_owned())),
            None => Ok(outline),
        }
    }

    fn sign_of_colour(&self) -> Option<Span> {
        let declared = self.net.attribute("type").filter(|it| COLOURED_TYPES.iter().any(|end| it.text.ends_with(end)));
        let mut labels = self.places.iter().chain(&self.transitions).chain(&self.arcs).flat_map(|it| it.children());
        declared.map(|it| it.span).or_else(|| labels.find(|it| COLOURED_LABELS.contains(&it.tag())).map(Element::span))
    }
}

fn only_net(root: Element) -> Result<Element, Diagnostic> {
    let mut nets = root.all("net").filter(|_| root.tag() == "pnml");
    match (nets.next(), nets.next()) {
        (Some(net), None) => Ok(net),
        (None, _) => {
            Err(Diagnostic::new("this file holds no PNML net").at(root.span(), "expected `<pnml>` with a `<net>`"))
        }
        (Some(first), Some(second)) => Err(Diagnostic::new(format!("this file holds {} nets", 2 + nets.count()))
            .at(second.span(), "the second")
            .at(first.span(), "the first")
            .help("put each net in a file of its own".to_owned())),
    }
}

/// Most unknown elements only annotate. Passing over these would give the answers of another net.
fn unsupported(element: Element) -> Option<Diagnostic> {
    let message = match element.tag() {
        "instance" => "instances of modules are not supported".to_owned(),
        tag if element.attribute("source").is_some() && element.attribute("target").is_some() => {
            format!("arcs of the type {} are not supported", quote(tag))
        }
        _ => return None,
    };
    Some(Diagnostic::new(message).at(element.span(), ""))
}
