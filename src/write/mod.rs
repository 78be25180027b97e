//! Outcomes and diagnostics as text and as JSON. Nothing here decides a verdict or touches the terminal.

mod json;
mod net_json;
mod text;
mod words;

pub use json::json;
pub use net_json::net_json;
pub use text::{Severity, Text, diagnostics, net_text, text};
pub use words::grouped;
pub(crate) use words::quoted_list;
