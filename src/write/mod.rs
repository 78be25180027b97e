//! Outcomes and diagnostics as text and as JSON. Nothing here decides a verdict or touches the terminal.

mod json;
mod net_json;
mod runs;
mod stats_json;
pub mod sweep;
mod text;
mod words;

pub use json::json;
pub use net_json::net_json;
pub use runs::run_line;
pub use stats_json::stats_json;
pub use text::{Severity, Text, diagnostics, net_text, reduction_table, stats_text, text};
pub(crate) use words::quoted_list;
pub use words::{counted, grouped};
