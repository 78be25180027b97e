//! Winikoff's text notation for AUML sequence diagrams, in a file of its own or inside a PDT project.
//!
//! Text becomes [`lines`], the lines become nested blocks in [`boxes`], and [`jumps`] rids those of `goto`.

mod boxes;
mod jumps;
mod lifelines;
mod lines;
mod paths;

use std::ops::Range;
use std::path::Path;

use super::builder::Builder;
use super::errors::SKIPPED;
use crate::model::{Block, Entry, Ident, Reference, ReferenceKind, leaves};
use crate::source::{Diagnostic, FileId, Span};
use lines::{Directive, Line};

/// One protocol, still without its name. If it has errors it has nothing else, so it misleads no other check.
#[derive(Default)]
pub(super) struct Diagram {
    pub body: Block<Entry>,
    actors: Vec<Ident>,
    errors: Vec<Diagnostic>,
}

impl Diagram {
    /// Reads `text` as one protocol. `place` says where a range of the text is in its file.
    pub fn read(text: &str, place: &dyn Fn(Range<usize>) -> Span, builder: &mut Builder) -> Self {
        Self::from_lines(&lines::split(text, place).collect::<Vec<_>>(), builder)
    }

    fn from_lines(lines: &[Line], builder: &mut Builder) -> Self {
        let diagram = boxes::nest(lines, builder).and_then(|(items, actors)| {
            let body = jumps::remove(&items, builder).map_err(|error| vec![error])?;
            Ok(Self { body, actors, errors: Vec::new() })
        });
        diagram.unwrap_or_else(|errors| Self { errors, ..Self::default() })
    }

    /// Whether there is nothing to check and nothing to complain of.
    pub fn is_blank(&self) -> bool {
        self.errors.is_empty() && leaves(&self.body).all(|(entry, _)| *entry == Entry::Stop)
    }

    pub fn declare(self, name: Ident, builder: &mut Builder) {
        let Self { body, actors, errors } = self;
        builder.diagram(
            Reference { name, kind: ReferenceKind::Protocol, repetition: None, body, is_example: false, errors },
            actors,
        );
    }
}

pub(super) fn read(file: FileId, path: &str, text: &str, builder: &mut Builder) {
    let place = |range| Span::new(file, range);
    let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
    let mut lines = lines::split(text, &place).peekable();
    let mut blank = Vec::new();
    loop {
        let protocol = next_protocol(&mut lines);
        let name = match protocol.iter().find(|line| is_start(line)).map(|start| start.rest) {
            Some(name) if !name.text.is_empty() => builder.ident(name.text, name.span()),
            _ => builder.ident(&stem, protocol.first().map_or(place(0..0), |line| line.keyword.span())),
        };
        match (name, Diagram::from_lines(&protocol, builder)) {
            (Ok(name), diagram) if diagram.is_blank() => blank.push(name),
            (Ok(name), diagram) => diagram.declare(name, builder),
            (Err(error), _) => builder.errors.push(error),
        }
        if lines.peek().is_none() {
            return builder.note_on(SKIPPED, &blank);
        }
    }
}

/// The lines up to the second `start`.
fn next_protocol<'a>(lines: &mut std::iter::Peekable<impl Iterator<Item = Line<'a>>>) -> Vec<Line<'a>> {
    let mut started = false;
    std::iter::from_fn(|| lines.next_if(|line| !is_start(line) || !std::mem::replace(&mut started, true))).collect()
}

fn is_start(line: &Line) -> bool {
    line.directive == Some(Directive::Start)
}
