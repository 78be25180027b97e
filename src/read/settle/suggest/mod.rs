//! The likely meanings of the labels and lifelines that match nothing in a design.
//!
//! [`lifelines`] are paired first, since who sends a label to whom then tells much about [`labels`].

mod labels;
mod lifelines;
mod likeness;
mod traffic;

use std::collections::BTreeSet;
use std::path::Path;

use ahash::{AHashMap, AHashSet};
use indexmap::IndexMap;

use crate::model::{Block, Design, Entry, Ident, Reference, Shape};
use crate::read::format::Format;
use crate::read::syntax::written;
use crate::source::{Name, Sources, Span};
use traffic::Traffic;

/// A declaration that the user may want to add.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suggestion {
    /// A line for a `.mas` file, such as `label "Call For Proposals" is cfp`.
    pub declaration: String,
    /// What speaks for it.
    pub reason: String,
    /// The first label or lifeline that it is about.
    pub span: Span,
}

impl Suggestion {
    /// Whether its label is a bare name in a `.mas` file. That is written as the plans are, so a difference is a fault.
    pub(crate) fn renames_code(&self, sources: &Sources) -> bool {
        self.declaration.strip_prefix("label ").is_some_and(|label| !label.starts_with('"'))
            && Format::of(Path::new(sources.path(self.span.file))).is_ok_and(|format| format == Format::Mas)
    }
}

/// An arrow of a protocol. An end that is an instance is given by its type.
#[derive(Clone, Copy)]
struct Arrow {
    ends: [Ident; 2],
    label: Ident,
    is_to_self: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Label(Name),
    Lifeline(Name),
    SelfArrows,
}

/// A suggestion for one protocol.
type Found = (Subject, Suggestion);

/// The suggestions for the references that `is_wanted` picks. Each says `of` if it would touch another protocol.
pub(crate) fn suggestions(design: &Design, is_wanted: impl Fn(&Reference) -> bool) -> Vec<Suggestion> {
    if design.agents.is_empty() {
        return Vec::new();
    }
    let protocols = Vec::from_iter(design.references.iter().map(|it| (it, arrows(&it.body, &mut Vec::new()))));
    let mut holders = AHashMap::<_, BTreeSet<Name>>::new();
    for (reference, arrow) in protocols.iter().flat_map(|(it, arrows)| arrows.iter().map(move |arrow| (it, arrow))) {
        let subjects =
            arrow.ends.map(|end| Subject::Lifeline(end.name)).into_iter().chain([Subject::Label(arrow.label.name)]);
        for subject in subjects.chain(arrow.is_to_self.then_some(Subject::SelfArrows)) {
            holders.entry(subject).or_default().insert(reference.name.name);
        }
    }
    let (mut traffic, mut merged) = (Traffic::new(design), IndexMap::new());
    let settled = AHashSet::from_iter(design.settled.iter().copied());
    for (reference, arrows) in protocols.iter().filter(|(reference, _)| is_wanted(reference)) {
        let (cast, mut found) = lifelines::pair(arrows, &mut traffic);
        found.extend(labels::pair(arrows, &cast, &mut traffic, |name| holders.contains_key(&Subject::Label(name))));
        // Rules do not chain, so one that gives a wrong name has to be corrected.
        found.retain(|it| !matches!(it.0, Subject::Label(name) | Subject::Lifeline(name) if settled.contains(&name)));
        for (subject, suggestion) in found.into_iter().filter(|_| !traffic.is_exhausted()) {
            let known = merged.entry(suggestion.declaration.clone()).or_insert((subject, suggestion, BTreeSet::new()));
            known.2.insert(reference.name.name);
        }
    }
    let scoped = merged.into_values().map(|(subject, mut suggestion, protocols)| {
        if protocols != holders[&subject] {
            let names = Vec::from_iter(protocols.iter().map(|&name| written(&design.names[name])));
            suggestion.declaration += &format!(" of {}", names.join(", "));
        }
        suggestion
    });
    scoped.collect()
}

fn arrows(block: &Block<Entry>, bound: &mut Vec<(Name, Ident)>) -> Vec<Arrow> {
    let mut all = Vec::new();
    for step in block {
        let outer = bound.len();
        match &step.shape {
            &Shape::Leaf(Entry::Arrow { from, to, name }) => {
                let ends = [from, to].map(|end| bound.iter().rfind(|it| it.0 == end.name).map_or(end, |it| it.1));
                all.push(Arrow { ends, label: Ident { name, span: step.span }, is_to_self: from.name == to.name });
            }
            Shape::Derived(construct, _) => bound.extend(construct.bound_type()),
            _ => {}
        }
        all.extend(step.shape.regions().iter().flat_map(|region| arrows(region, bound)));
        bound.truncate(outer);
    }
    all
}
