//! Places and transitions, and the ids that stand for them, directly or through reference nodes.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use ahash::AHashMap;

use super::Remarks;
use super::element::{Element, Value};
use super::outline::Outline;
use crate::model::{NetPlace, NetTransition};
use crate::read::errors::quote;
use crate::read::limits;
use crate::source::{Diagnostic, Span, did_you_mean, nearest};

/// A place or a transition, by its position in the net.
#[derive(Clone, Copy)]
pub(super) enum Node {
    Place(usize),
    Transition(usize),
}

#[derive(Clone, Copy)]
enum Owner {
    Node(Node),
    Reference(usize),
}

/// What each id stands for.
pub(super) struct Ids<'a> {
    owners: AHashMap<Cow<'a, str>, (Owner, Span)>,
    /// Where each reference node leads, unless it is broken.
    referents: Vec<Option<Node>>,
}

impl<'a> Ids<'a> {
    pub fn new(outline: &Outline<'a>, remarks: &mut Remarks) -> Self {
        let places = outline.places.iter().zip((0..).map(Node::Place).map(Owner::Node));
        let transitions = outline.transitions.iter().zip((0..).map(Node::Transition).map(Owner::Node));
        let references = outline.references.iter().zip((0..).map(Owner::Reference));
        let mut ids = Self { owners: AHashMap::new(), referents: vec![None; outline.references.len()] };
        for (&element, owner) in places.chain(transitions).chain(references) {
            remarks.accept(ids.declare(element, owner));
        }
        ids.follow_references(&outline.references, remarks);
        ids
    }

    /// The node that `id` stands for, if any.
    pub fn get(&self, id: &str) -> Option<Node> {
        self.node(self.owners.get(id)?.0)
    }

    /// The node that an attribute names. If there is none, an error has been recorded.
    pub fn named_by(&self, element: Element, attribute: &str, remarks: &mut Remarks) -> Option<Node> {
        self.node(self.owner_named_by(element, attribute, remarks)?)
    }

    fn node(&self, owner: Owner) -> Option<Node> {
        match owner {
            Owner::Node(node) => Some(node),
            Owner::Reference(reference) => self.referents[reference],
        }
    }

    fn declare(&mut self, element: Element<'a>, owner: Owner) -> Result<(), Diagnostic> {
        let Value { text, span } = element.required("id")?;
        if text.chars().count() > limits::NAME_LENGTH {
            let message = format!("this id is longer than the limit of {} characters", limits::NAME_LENGTH);
            return Err(Diagnostic::new(message).at(span, ""));
        }
        match self.owners.entry(text) {
            Entry::Vacant(free) => _ = free.insert((owner, span)),
            Entry::Occupied(taken) => {
                let (first, second) = (span.min(taken.get().1), span.max(taken.get().1));
                let error = Diagnostic::new(format!("two nodes have the id {}", quote(taken.key())));
                return Err(error.at(second, "").at(first, "first used here"));
            }
        }
        Ok(())
    }

    fn owner_named_by(&self, element: Element, attribute: &str, remarks: &mut Remarks) -> Option<Owner> {
        let id = remarks.accept(element.required(attribute))?;
        let owner = self.owners.get(&*id.text).map(|&(owner, _)| owner);
        if owner.is_none() && !remarks.errors.is_full() {
            let error = Diagnostic::new(format!("no place or transition has the id {}", quote(&id.text)));
            remarks.errors.push(error.at(id.span, "").help(self.nearest(&id.text).map(did_you_mean)));
        }
        owner
    }

    fn nearest(&self, id: &str) -> Option<&str> {
        let mut known: Vec<_> = self.owners.iter().map(|(id, &(_, span))| (span, &**id)).collect();
        known.sort_unstable();
        nearest(id, known.into_iter().map(|(_, id)| (id, id)))
    }

    /// Visits each reference once, however long the chains are.
    fn follow_references(&mut self, references: &[Element], remarks: &mut Remarks) {
        let mut reached_from = vec![None; references.len()];
        for start in 0..references.len() {
            let mut chain = Vec::new();
            let mut next = Some(Owner::Reference(start));
            while let Some(Owner::Reference(at)) = next
                && reached_from[at].is_none()
            {
                reached_from[at] = Some(start);
                chain.push(at);
                next = self.owner_named_by(references[at], "ref", remarks);
            }
            if let Some(Owner::Reference(at)) = next
                && reached_from[at] == Some(start)
            {
                remarks
                    .errors
                    .push(Diagnostic::new("this reference leads back to itself").at(references[at].span(), ""));
            }
            let mut referent = next.and_then(|owner| self.node(owner));
            for &link in chain.iter().rev() {
                referent = referent.and_then(|node| remarks.accept(of_right_kind(references[link], node)));
                self.referents[link] = referent;
            }
        }
    }
}

fn of_right_kind(reference: Element, node: Node) -> Result<Node, Diagnostic> {
    let found = match (reference.tag(), node) {
        ("referencePlace", Node::Transition(_)) => "transition",
        ("referenceTransition", Node::Place(_)) => "place",
        _ => return Ok(node),
    };
    Err(Diagnostic::new(format!("this `{}` refers to a {found}", reference.tag())).at(reference.span(), ""))
}

pub(super) fn places(outline: &Outline, remarks: &mut Remarks) -> Vec<NetPlace> {
    let place = |(&place, name): (&Element, String)| {
        if remarks.accept(place.number(&["capacity"], "capacity")).flatten().is_some_and(|capacity| capacity > 0) {
            let error = Diagnostic::new("places with a capacity are not supported").at(place.span(), "");
            remarks.errors.push(error.help("add a second place that holds a token for each free slot".to_owned()));
        }
        let tokens = remarks.accept(place.number(&["initialMarking"], "initial marking")).flatten().unwrap_or(0);
        NetPlace { name, tokens }
    };
    outline.places.iter().zip(names(&outline.places)).map(place).collect()
}

/// The transitions, as yet without arcs.
pub(super) fn transitions(outline: &Outline, remarks: &mut Remarks) -> Vec<NetTransition> {
    // PIPE gives every transition both labels. They hold a transition back only where they differ, or some lack them.
    for (label, what) in [("priority", "priorities"), ("timed", "delays")] {
        let values = Vec::from_iter(outline.transitions.iter().map(|it| it.labels(label).next()));
        let mut given = values.iter().flatten();
        let Some(first) = given.next() else { continue };
        let is_lacking = first.text != "false" && values.iter().any(Option::is_none);
        if let Some(other) = given.find(|other| other.text != first.text).or(is_lacking.then_some(first)) {
            let note = format!("{what} are ignored, so any enabled transition may fire");
            remarks.notes.push(Diagnostic::new(note).at(other.span, ""));
        }
    }
    let unconnected = |name| NetTransition { name, inputs: Vec::new(), outputs: Vec::new() };
    names(&outline.transitions).into_iter().map(unconnected).collect()
}

/// A node is called by its name, or else its id. A name that several share would make a run ambiguous, so it gets the id too.
fn names(nodes: &[Element]) -> Vec<String> {
    let id = |node: &Element| node.attribute("id").map(|id| id.text.into_owned()).unwrap_or_default();
    let names: Vec<_> = nodes.iter().map(|node| node.name().unwrap_or_else(|| id(node).into())).collect();
    let mut uses = AHashMap::<&str, usize>::with_capacity(names.len());
    names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    let distinct = |(name, node): (&Cow<str>, _)| match uses[&**name] {
        1 => name.to_string(),
        _ => format!("{name} ({})", id(node)),
    };
    names.iter().zip(nodes).map(distinct).collect()
}
