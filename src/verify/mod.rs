//! Searches a system or a process for its faults, or for a run that decides a property.
//!
//! | file | its job |
//! |---|---|
//! | `rules.rs`, `product.rs` | the product of a machine and a property's automaton, as the engine's space |
//! | `search.rs`, `endless.rs` | one search of it, and what follows for livelocks and cycles |
//! | `attempts.rs` | which searches are made, with which shortcuts |
//! | `replay.rs`, `findings.rs` | from the engine's labels to runs of the model as written, and to faults |

mod attempts;
mod ending;
mod endless;
mod findings;
mod options;
mod product;
mod replay;
mod room;
mod rules;
mod search;

pub use options::Options;

use std::time::Instant;

use crate::engine::Supervisor;
use crate::machine::Subject;
use crate::model::Property;
use crate::monitor::property::Automaton;
use crate::outcome::Outcome;
use crate::source::{Diagnostic, Names};
use findings::Findings;

/// What stays the same in all searches of one check.
#[derive(Clone, Copy)]
struct Check<'a> {
    name: &'a str,
    subject: &'a dyn Subject,
    /// With none, the check is for the subject's own faults.
    automaton: Option<&'a Automaton<'a>>,
    options: &'a Options,
    supervisor: &'a Supervisor,
}

/// Checks `property` of `subject`, or else looks for the subject's own faults. It fills in `blank`.
///
/// It catches every [`Halt`](crate::engine::Halt) itself, and keeps the runs that it has by then.
pub fn check(
    subject: &dyn Subject,
    property: Option<&Property>,
    names: &Names,
    options: &Options,
    supervisor: &Supervisor,
    blank: Outcome,
) -> Outcome {
    let began = Instant::now();
    let automaton = match property.map(|property| Automaton::new(property, names)).transpose() {
        Ok(automaton) => automaton,
        Err(errors) => return Outcome { errors, ..blank },
    };
    let check = Check { name: &blank.name, subject, automaton: automaton.as_ref(), options, supervisor };
    let mut findings = Findings::default();
    let conclude = |findings: &Findings| findings.outcome(check, blank.clone(), began.elapsed());
    let work = || match attempts::make(check, &mut findings) {
        Ok(()) => conclude(&findings),
        Err(errors) => Outcome { errors, ..blank.clone() },
    };
    let name = serde_json::to_string(&(blank.span, &blank.name)).expect("it is plain data") + subject.edition();
    supervisor.result_of(&name, work).unwrap_or_else(|halt| {
        findings.limit = Some(Diagnostic::new(halt.to_string()).help(supervisor.remedy(&halt)));
        conclude(&findings)
    })
}

impl Check<'_> {
    /// Whether fairness is asked for, and can change the verdict.
    fn is_fair(self) -> bool {
        self.options.fair && self.needs_cycles()
    }

    fn needs_cycles(self) -> bool {
        self.automaton.is_some_and(Automaton::needs_cycles)
    }

    /// The duties that a livelock can starve. A property's check has none.
    fn duties(self) -> usize {
        if self.automaton.is_some() { 0 } else { self.subject.duties() }
    }
}
