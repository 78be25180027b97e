//! From a protocol or scenario as written to the tokens and the pattern of one check.

mod binding;
mod copies;
mod goals;
mod library;
mod script;
mod stage;
mod tokens;
mod unfold;

pub(super) use binding::{Binding, bindings};
pub(super) use library::Library;
pub(crate) use stage::{Letter, Seat, Stage};
pub(super) use tokens::{TokenKind, Tokens};
pub(super) use unfold::unfold;

use crate::source::{Diagnostic, Span};

/// Steps in a reference once its `ref`s and goals are written out. Either can double the size at each level.
const MOST_STEPS: usize = 1_000_000;
/// Levels of blocks, `ref`s and goals in a reference. Everything that follows recurses over them.
const MOST_DEPTH: usize = 500;

/// Counts the steps of a reference as it is written out, and refuses one that passes the limits.
#[derive(Default)]
struct Size {
    steps: usize,
}

impl Size {
    fn add_step(&mut self, depth: usize, span: Span) -> Result<(), Diagnostic> {
        self.steps += 1;
        let excess = match (self.steps > MOST_STEPS, depth > MOST_DEPTH) {
            (true, _) => format!("more than {MOST_STEPS} steps"),
            (_, true) => format!("more than {MOST_DEPTH} levels"),
            _ => return Ok(()),
        };
        let message = format!("the reference has {excess} once its `ref`s, goals and copies are written out");
        Err(Diagnostic::new(message).at(span, "the limit is passed here"))
    }
}

fn nothing_to_choose(span: Span) -> Diagnostic {
    Diagnostic::new("this `some` has no instance to choose").at(span, "")
}
