//! Outcomes and diagnostics as text and as JSON. Nothing here decides a verdict or touches the terminal.

mod json;
mod text;
mod words;

pub use json::json;
pub use text::{Severity, Text, diagnostics, text};
pub use words::grouped;
pub(crate) use words::quoted_list;
