//! Files, positions in them, interned names, and messages that point at positions.

mod diagnostic;
mod edit;
mod files;
mod names;
mod save;

pub use diagnostic::{Diagnostic, Label};
pub use edit::Edit;
pub use files::{FileId, Location, Sources, Span};
pub(crate) use names::key;
pub(crate) use names::without_numbers;
pub use names::{Name, Names, nearest};
pub use save::{can_save, save};
