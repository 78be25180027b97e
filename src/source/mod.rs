//! Files, positions in them, interned names, and messages that point at positions.

mod diagnostic;
mod files;
mod names;

pub use diagnostic::{Diagnostic, Label};
pub use files::{FileId, Location, Sources, Span};
pub use names::{Name, Names, nearest};
