//! Whether some execution of a passing design can only go round for ever, while others with the same tokens can end.

use super::search::{Aim, Ending, Findings, Judge, Machine, Search};
use crate::monitor::Pattern;

/// `findings` are those of a search in which nothing fails.
pub(super) fn can_be_trapped(judge: Judge, pattern: &Pattern, search: Search, findings: &Findings) -> bool {
    // Where each sequence leaves one marking, a trap would have been a `never_ends` fault.
    let has_choices = findings.has_sets || judge.machine.stepper.net.is_factored();
    if !findings.reached.has_cycle || !has_choices {
        return false;
    }
    let machine = Machine::keeping_choices(judge.machine.lowered);
    let found = search.run(Judge { machine: &machine, aim: Aim::Traps, ..judge }, pattern);
    found.endings().any(|(ending, _)| ending == Ending::NeverEnds)
}
