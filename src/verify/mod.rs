//! Searches a system or a process for its faults, or for a run that decides a property.

mod options;

pub use options::Options;

use crate::engine::Supervisor;
use crate::machine::Subject;
use crate::model::Property;
use crate::outcome::Outcome;
use crate::source::{Diagnostic, Names};

/// Checks `property` of `subject`, or else looks for the subject's own faults. It fills in `blank`.
///
/// It catches every [`Halt`](crate::engine::Halt) itself, and gives it as the outcome's limit.
pub fn check(
    _subject: &dyn Subject,
    _property: Option<&Property>,
    _names: &Names,
    _options: &Options,
    _supervisor: &Supervisor,
    blank: Outcome,
) -> Outcome {
    Outcome { errors: vec![Diagnostic::new("this kind of check cannot be searched yet")], ..blank }
}
