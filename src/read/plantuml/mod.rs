//! PlantUML's sequence diagrams.
//!
//! A text is divided into diagrams of [`lines`], which the [preprocessor](preprocess) turns into [`statements`].

mod arrow;
mod cursor;
mod kind;
mod lines;
mod preprocess;
mod statements;
mod styling;

use super::builder::Builder;
use super::includes::Files;
use super::sequence::{self, Drawing, Excerpt};
use crate::source::Diagnostic;
use lines::Diagram;

/// Reads each sequence diagram of the text.
pub(super) fn read(excerpt: Excerpt, heading: Option<&str>, files: &mut Files, builder: &mut Builder) {
    let diagrams = lines::diagrams(&excerpt);
    for diagram in &diagrams {
        let own_name = Some(diagram.name).filter(|name| diagrams.len() > 1 && !name.is_empty());
        match diagram.is_uml.then(|| draw(diagram, files, builder)).flatten() {
            Some(drawing) => {
                sequence::declare(drawing, heading.or(own_name), files.sources.path(excerpt.file), builder)
            }
            None => builder.note(sequence::other_kind(diagram.start)),
        }
    }
}

/// Nothing, if it is a diagram of another kind.
fn draw(diagram: &Diagram, files: &mut Files, builder: &mut Builder) -> Option<Drawing> {
    let mut drawing = Drawing::new(diagram.start);
    let signs = match preprocess::run(diagram, files, &mut drawing, &mut builder.drawings.blow_ups) {
        Ok(expansion) => statements::draw(&expansion.lines, expansion.library.as_deref(), &mut drawing),
        Err(error) => {
            // The text as it was written still shows the kind and the title.
            let written = Vec::from_iter(diagram.lines.iter().filter(|line| !line.text.starts_with('!')).cloned());
            let mut signs = statements::draw(&written, None, &mut drawing);
            drawing.errors = Default::default();
            drawing.errors.push(error);
            signs.arrows = true;
            signs
        }
    };
    if !drawing.errors.is_empty() && signs.show_another_kind() {
        return None;
    }
    if !diagram.has_end {
        drawing.errors.push(Diagnostic::new("this diagram has no `@enduml`").at(diagram.start, ""));
    }
    Some(drawing)
}
