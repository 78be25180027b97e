//! Protocols in the words of a design: what the user has declared their labels and lifelines to stand for.
//!
//! The [rules](rule) are applied once, when all files are read, so nothing after the readers knows of them. For what
//! still matches nothing there are [suggestions](suggest), which are never applied.

mod book;
mod lifelines;
mod rewrite;
mod rule;
mod suggest;

use ahash::{AHashMap, AHashSet};

use super::errors::{Errors, SKIPPED, note_on};
use crate::model::{Block, Design, Entry, Ident, Reference, ReferenceKind, Shape, Step, leaves};
use crate::source::{Diagnostic, Name, Span};
use book::Book;
use lifelines::Lifelines;
pub(super) use rule::{Drawn, Meaning, Rule, Spelling};
pub use suggest::Suggestion;
pub(crate) use suggest::suggestions;

/// What the files say about labels and lifelines.
#[derive(Default)]
pub(super) struct Settlement {
    pub rules: Vec<Rule>,
    /// By the name of a lifeline in its arrows, and the place of that.
    other_names: AHashMap<(Name, Span), Vec<OtherName>>,
    /// How many of the design's references were settled before.
    done: usize,
}

struct OtherName {
    spelling: String,
    /// Whether an agent of this name is meant, with no rule to say so.
    may_be_agent: bool,
}

impl Settlement {
    /// For the references that are added to `design`.
    pub fn after(design: &Design) -> Self {
        Self { done: design.references.len(), ..Self::default() }
    }

    /// Lets a rule find a lifeline by `spelling` too.
    pub fn add_name(&mut self, lifeline: Ident, spelling: &str, may_be_agent: bool) {
        let others = self.other_names.entry((lifeline.name, lifeline.span)).or_default();
        others.push(OtherName { spelling: spelling.to_owned(), may_be_agent });
    }

    /// Rewrites the protocols, and gives the notes on that. `actors` has, for each reference, the actors of its own.
    pub fn apply(&self, design: &mut Design, actors: &mut Vec<Vec<Ident>>, errors: &mut Errors) -> Vec<Diagnostic> {
        if self.rules.is_empty() && self.other_names.values().flatten().all(|it| !it.may_be_agent) {
            return Vec::new();
        }
        let (mut book, mut notes) = (Book::new(&self.rules, &design.names), Vec::new());
        let (parties, mut bodies) = (lifelines::parties(design), Vec::new());
        for (at, (reference, actors)) in design.references.iter().zip(actors.iter_mut()).enumerate().skip(self.done) {
            if reference.kind == ReferenceKind::Protocol {
                let mut lifelines = Lifelines::new(self, &design.names, &parties, reference, actors);
                bodies.push((at, rewrite::body(reference, &mut lifelines, &mut book, &mut notes)));
                *actors = lifelines.finish(&mut notes);
            }
        }
        errors.extend(book.conflicts());
        notes.extend(book.unused(&design.references, design));
        design.settled.extend(self.rules.iter().filter_map(|rule| rule.meaning.name()).map(|it| it.name));
        let were_blank = AHashSet::from_iter(design.references.iter().filter(|it| is_blank(it)).map(|it| it.name.name));
        bodies.into_iter().for_each(|(at, body)| design.references[at].body = body);
        let skipped = skip_emptied(&mut design.references, actors, &were_blank);
        notes.extend(note_on(SKIPPED, &skipped, &design.names));
        notes
    }
}

fn is_blank(reference: &Reference) -> bool {
    leaves(&reference.body).all(|(entry, _)| *entry == Entry::Stop)
}

/// Removes the protocols whose arrows are all hidden, and gives their names. A `ref` keeps what is left of one.
fn skip_emptied(
    references: &mut Vec<Reference>,
    actors: &mut Vec<Vec<Ident>>,
    were_blank: &AHashSet<Name>,
) -> Vec<Ident> {
    let mut skipped = Vec::new();
    loop {
        let is_emptied = |(it, _): &(Reference, _)| is_blank(it) && !were_blank.contains(&it.name.name);
        let (emptied, kept): (Vec<_>, Vec<_>) = references.drain(..).zip(actors.drain(..)).partition(is_emptied);
        (*references, *actors) = kept.into_iter().unzip();
        if emptied.is_empty() {
            return skipped;
        }
        skipped.extend(emptied.iter().map(|(it, _)| it.name));
        let remains = emptied.into_iter().map(|(it, _)| (it.name.name, it.body)).collect();
        references.iter_mut().for_each(|it| it.body = inlined(&it.body, &remains));
    }
}

fn inlined(block: &Block<Entry>, bodies: &AHashMap<Name, Block<Entry>>) -> Block<Entry> {
    let steps = |step: &Step<Entry>| match &step.shape {
        Shape::Leaf(Entry::Ref(target)) if let Some(body) = bodies.get(&target.name) => body.clone(),
        shape => vec![Step { shape: shape.map(|&it| Shape::Leaf(it), |it| inlined(it, bodies)), span: step.span }],
    };
    block.iter().flat_map(steps).collect()
}
