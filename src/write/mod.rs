//! Outcomes and diagnostics as text, JSON, HTML, SARIF and JUnit, and pictures as SVG and DOT.
//!
//! Nothing here decides a verdict or touches the terminal.

mod diff;
mod format;
mod html;
mod json;
mod junit;
mod net_json;
mod phrases;
mod picture;
mod runs;
mod sarif;
mod stats_json;
pub mod sweep;
mod text;
mod words;

pub use diff::diff;
pub use format::Format;
pub(crate) use html::html;
pub use json::json;
pub use junit::junit;
pub use net_json::net_json;
pub(crate) use picture::picture_title;
pub use picture::{PictureFormat, dot, svg};
pub use runs::run_line;
pub use sarif::sarif;
pub use stats_json::stats_json;
pub use text::{Severity, Text, diagnostics, fixes_text, net_text, reduction_table, stats_text, text};
pub(crate) use words::quoted_list;
pub use words::{counted, grouped};
