//! Files, positions in them, interned names, and messages that point at positions.

mod diagnostic;
mod edit;
mod files;
mod lines;
mod names;
mod save;

pub use diagnostic::{Diagnostic, Label};
pub use edit::Edit;
pub(crate) use edit::compare;
pub use files::{FileId, Location, Sources, Span};
pub(crate) use lines::{LINE_ENDS, lines};
pub use names::{Name, Names, nearest};
pub(crate) use names::{did_you_mean, is_illegible, is_name, key, suggest, without_numbers};
pub use save::{can_save, save};
