//! How long a state may be, and how many steps it may have. A search that needs more starts again.

use super::Check;
use crate::monitor::property::Automaton;
use crate::source::Diagnostic;

/// The widths for which the search is compiled. Each costs time to build.
const WIDTHS: [usize; 6] = [1, 2, 4, 8, 32, 256];
/// The fewer bits a label has, the shorter is a path while it is traced.
const STEPS: [usize; 3] = [(1 << 8) - 1, (1 << 16) - 1, (1 << 24) - 1];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Room {
    pub words: usize,
    /// The steps of one state.
    pub steps: usize,
}

/// What no room is large enough for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outgrown {
    Bits,
    Steps,
}

/// The bits of a state's [tag](super::rules).
pub(super) fn tag_bits(check: Check) -> usize {
    check.automaton.map_or(1, Automaton::places).ilog2() as usize + 1
}

impl Room {
    pub const LEAST: Self = Self { words: WIDTHS[0], steps: STEPS[0] };

    /// The least that is no smaller, and has room for a machine's state of so many bits and steps.
    pub fn widened(self, check: Check, bits: usize, steps: usize) -> Result<Self, Outgrown> {
        let words = bits.saturating_add(tag_bits(check)).div_ceil(64).max(self.words);
        Ok(Self {
            words: WIDTHS.into_iter().find(|&it| it >= words).ok_or(Outgrown::Bits)?,
            steps: STEPS.into_iter().find(|&it| it >= steps.max(self.steps)).ok_or(Outgrown::Steps)?,
        })
    }
}

impl Outgrown {
    pub fn explain(self) -> Diagnostic {
        let message = match self {
            Self::Bits => format!("a state needs more than the limit of {} bytes", 8 * WIDTHS[WIDTHS.len() - 1]),
            Self::Steps => format!("a state has more than the limit of {} steps", STEPS[STEPS.len() - 1]),
        };
        Diagnostic::new(message).help("use fewer instances, shorter queues or smaller ranges".to_owned())
    }
}
