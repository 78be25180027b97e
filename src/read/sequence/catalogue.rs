//! Makes protocols of drawings. Their names and their actors are settled last, as they depend on the other files.

use std::path::Path;

use ahash::{AHashMap, AHashSet};

use super::Drawing;
use super::fragments::Mark;
use crate::model::{Block, Caveat, Design, Entry, Ident, Place, Reference, ReferenceKind, Shape, Step, leaves};
use crate::read::builder::Builder;
use crate::read::errors::{SKIPPED, note_on};
use crate::read::{limits, validate};
use crate::source::{Diagnostic, Name, Span, is_name};

/// The lifelines that are drawn as actors, each with its alias.
type Actors = Vec<(Ident, String)>;

/// The protocols that were drawn.
#[derive(Default)]
pub(in crate::read) struct Catalogue {
    /// The position of each among the design's references, with its actors.
    drawn: Vec<(usize, Actors)>,
    blank: Vec<Ident>,
    /// What could not be read, with the place of the name of its diagram.
    doubts: Vec<(Span, Diagnostic)>,
    /// The diagrams so far whose macros passed their limit.
    pub blow_ups: usize,
}

/// Adds `drawing`, of the file at `path`. It is called by its title, else by `heading`, else by the file.
pub(in crate::read) fn declare(mut drawing: Drawing, heading: Option<&str>, path: &str, builder: &mut Builder) {
    let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
    let untitled = heading.into_iter().chain([&*stem]).find(|it| is_name(it)).unwrap_or("diagram");
    let (title, span) = drawing.title.take().unwrap_or_else(|| (untitled.to_owned(), drawing.start));
    let title = String::from_iter(title.chars().take(limits::NAME_LENGTH));
    let name = match builder.ident(&title, span) {
        Ok(name) => name,
        Err(error) => return builder.errors.push(error),
    };
    let made = if drawing.errors.is_empty() { protocol(&mut drawing, builder) } else { Ok(Default::default()) };
    let (body, actors) = made.map_err(|error| drawing.errors.push(error)).unwrap_or_default();
    let Drawing { mut errors, notes, mut doubt, .. } = drawing;
    errors.extend(doubt.take_if(|_| body.is_empty()).filter(|_| errors.is_empty()));
    if errors.is_empty() {
        notes.into_iter().for_each(|note| builder.note(note));
        if body.is_empty() {
            return builder.drawings.blank.push(name);
        }
    }
    builder.drawings.doubts.extend(doubt.map(|doubt| (name.span, doubt)));
    let (kind, errors) = (ReferenceKind::Protocol, errors.into_vec());
    let position = builder.reference_count();
    builder.drawings.drawn.push((position, actors));
    builder.reference(Reference { name, kind, repetition: None, body, is_example: false, errors });
}

/// The steps, and the actors.
fn protocol(drawing: &mut Drawing, builder: &mut Builder) -> Result<(Block<Entry>, Actors), Diagnostic> {
    let marks = drawing.fragments.finish(drawing.start)?;
    builder.reserve_copies(drawing.fragments.copies, drawing.start)?;
    let parties = drawing.lifelines.names(builder)?;
    let mut entry = |mark, span| match mark {
        Mark::Arrow { from, to, label } => {
            let name = builder.ident(&drawing.labels[label], span)?.name;
            Ok(Entry::Arrow { from: parties[from.0], to: parties[to.0], name })
        }
        Mark::Ref { label } => builder.ident(&drawing.labels[label], span).map(Entry::Ref),
    };
    let entries = leaves(&marks).map(|(&mark, span)| entry(mark, span)).collect::<Result<Vec<_>, _>>()?;
    Ok((with_leaves(&marks, &mut entries.into_iter()), drawing.lifelines.actors(&parties)))
}

/// The same blocks, with the next of `entries` for each leaf.
fn with_leaves(marks: &Block<Mark>, entries: &mut impl Iterator<Item = Entry>) -> Block<Entry> {
    let step = |Step { shape, span }: &Step<Mark>| {
        let entry = if let Shape::Leaf(_) = shape { entries.next() } else { None };
        let leaf = |_: &Mark| Shape::Leaf(entry.expect("there is an entry for each leaf"));
        Step { shape: shape.map(leaf, |region| with_leaves(region, entries)), span: *span }
    };
    marks.iter().map(step).collect()
}

impl Catalogue {
    /// Gives the notes. `actors` has, for each reference, the actors of its own.
    pub fn finish(&self, design: &mut Design, actors: &mut [Vec<Ident>]) -> Vec<Diagnostic> {
        // A drawn actor is outside the system, unless an agent has its name or plays it.
        let inside = design.agents.iter().flat_map(|agent| agent.roles.iter().chain([&agent.name]));
        let inside = AHashSet::from_iter(inside.map(|it| it.name));
        let is_inside = |name: Option<Name>| name.is_some_and(|name| inside.contains(&name));
        for (position, drawn) in &self.drawn {
            let outside =
                drawn.iter().filter(|(it, alias)| !is_inside(Some(it.name)) && !is_inside(design.names.get(alias)));
            actors[*position].extend(outside.map(|&(actor, _)| actor));
        }
        let numbered = self.name_apart(design);
        let notes = [("diagrams whose name is taken are numbered", &numbered), (SKIPPED, &self.blank)];
        notes.into_iter().filter_map(|(what, subjects)| note_on(what, subjects, &design.names)).collect()
    }

    /// Keeps each diagram with a doubt from passing, and so the protocols that take its steps.
    pub fn add_caveats(&self, design: &mut Design) {
        let (mut takers, mut at_place) = (AHashMap::<Name, Vec<Ident>>::new(), AHashMap::<Span, Vec<Ident>>::new());
        for reference in design.references.iter().filter(|_| !self.doubts.is_empty()) {
            at_place.entry(reference.name.span).or_default().push(reference.name);
            for (entry, _) in leaves(&reference.body) {
                if let Entry::Ref(taken) = entry {
                    takers.entry(taken.name).or_default().push(reference.name);
                }
            }
        }
        for (place, doubt) in &self.doubts {
            let (mut pending, mut seen) = (at_place.get(place).cloned().unwrap_or_default(), AHashSet::new());
            let mut about = Vec::new();
            while let Some(protocol) = pending.pop() {
                if seen.insert(protocol.name) {
                    about.push(Place { agent: protocol, event: None });
                    pending.extend(takers.get(&protocol.name).into_iter().flatten());
                }
            }
            let (text, span) = (doubt.message.clone(), doubt.span().unwrap_or(*place));
            design.caveats.push(Caveat { is_assumed: false, text, span, after: None, about });
        }
    }

    /// Numbers each diagram whose name another check has, since many stand under one heading. Gives those.
    fn name_apart(&self, design: &mut Design) -> Vec<Ident> {
        let drawn = AHashSet::from_iter(self.drawn.iter().map(|&(position, _)| position));
        let written = design.references.iter().enumerate().filter(|(at, _)| !drawn.contains(at)).map(|(_, it)| it.name);
        let mut taken = AHashSet::from_iter(written.chain(validate::besides_references(design)).map(|it| it.name));
        let (mut counts, mut numbered) = (AHashMap::<Name, usize>::new(), Vec::new());
        for &(position, _) in &self.drawn {
            let ident = &mut design.references[position].name;
            let stem = ident.name;
            while !taken.insert(ident.name) {
                let count = counts.entry(stem).or_insert(1);
                *count += 1;
                ident.name = design.names.intern(&format!("{} ({count})", &design.names[stem]));
            }
            numbered.extend((ident.name != stem).then_some(*ident));
        }
        numbered
    }
}
