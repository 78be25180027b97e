//! Outcomes and diagnostics as text, JSON, HTML, SARIF and JUnit, pictures as SVG and DOT, and designs in other languages.
//!
//! Nothing here decides a verdict or touches the terminal.

mod diagram;
mod diff;
mod format;
mod html;
mod instances;
mod json;
mod junit;
mod mas;
mod phrases;
mod picture;
mod pnml;
mod promela;
mod sarif;
pub mod sweep;
mod table;
mod text;
mod tidy;
mod words;
mod xml;

pub(crate) use diagram::{Diagrams, Notation, fenced};
pub use diff::diff;
pub(crate) use diff::file_diff;
pub use format::Format;
pub(crate) use html::html;
pub(crate) use instances::instance_picture_title;
pub use json::{json, run_line};
pub(crate) use json::{net_json, replay_json, seeds_json, simulation_json, stats_json, whole_json};
pub use junit::junit;
pub(crate) use junit::whole_junit;
pub(crate) use mas::Printer;
#[doc(hidden)]
pub use mas::mas;
pub(crate) use phrases::premises_sentence;
pub(crate) use picture::picture_title;
pub use picture::{PictureFormat, dot, svg};
pub(crate) use pnml::pnml;
pub(crate) use promela::promela;
pub use sarif::sarif;
pub(crate) use sarif::whole_sarif;
pub use text::{
    Severity, Text, crossroads_text, diagnostics, diff_text, fixes_text, net_text, reduction_table, state_text, text,
};
pub(crate) use text::{
    early_deadlock_text, repairs_text, replay_text, seeds_text, simulation_text, stats_text, whole_text,
};
pub(crate) use tidy::tidy;
pub use words::{counted, grouped, list as listed, verdict_name};
pub(crate) use words::{number_of, quoted_list};
