//! The ways in which a run ends, as classes for the engine.

use crate::engine::{Class, Label, TRAPPED};
use crate::outcome::FaultKind;
use crate::system::Cut;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::conformance) enum Ending {
    Passes,
    /// The run is too short. It also ends in `Lacks` of each token that could have come next.
    TooShort,
    Lacks(Label),
    /// The run's last token is a fault of this kind.
    Deviates(FaultKind, Label),
    NeverEnds,
    /// After the run, the formula of this number can have no value, or one that its variable cannot hold.
    Range(u32),
    /// The search did not look at all that can follow.
    Cut(Cut),
    /// What follows is handed over, to be searched in parts.
    Divides(u32),
}

/// The bits of a class that hold a label or a place.
const DETAIL_BITS: u32 = 28;

impl Ending {
    pub fn class(self) -> Class {
        let (tag, detail) = match self {
            Ending::Deviates(kind, label) => (kind as u32, label),
            Ending::Passes => (8, 0),
            Ending::TooShort => (9, 0),
            Ending::Lacks(label) => (10, label),
            Ending::Cut(Cut::Overflow(place)) => (11, place),
            Ending::Cut(Cut::Unbuilt(place)) => (12, place),
            Ending::Cut(Cut::Effort) => (13, 0),
            Ending::Divides(handover) => (14, handover),
            Ending::Range(formula) => (15, formula),
            Ending::NeverEnds => return TRAPPED,
        };
        tag << DETAIL_BITS | detail
    }

    pub fn of(class: Class) -> Self {
        let detail = class & ((1 << DETAIL_BITS) - 1);
        match class >> DETAIL_BITS {
            kind @ 0..8 => Ending::Deviates(FaultKind::ALL[kind as usize], detail),
            8 => Ending::Passes,
            9 => Ending::TooShort,
            10 => Ending::Lacks(detail),
            11 => Ending::Cut(Cut::Overflow(detail)),
            12 => Ending::Cut(Cut::Unbuilt(detail)),
            13 => Ending::Cut(Cut::Effort),
            14 => Ending::Divides(detail),
            _ if class == TRAPPED => Ending::NeverEnds,
            _ => Ending::Range(detail),
        }
    }

    /// Whether nothing is wrong with the run so far, and nothing is left out.
    pub fn conforms(self) -> bool {
        matches!(self, Ending::Passes | Ending::Divides(_))
    }

    /// What the search left out, if it ends so.
    pub fn cut(self) -> Option<Cut> {
        if let Ending::Cut(cut) = self { Some(cut) } else { None }
    }

    /// The kind of fault, if it is one.
    pub fn fault(self) -> Option<FaultKind> {
        match self {
            Ending::TooShort | Ending::Lacks(_) => Some(FaultKind::TooShort),
            Ending::Deviates(kind, _) => Some(kind),
            Ending::NeverEnds => Some(FaultKind::NeverEnds),
            Ending::Range(_) => Some(FaultKind::Range),
            Ending::Passes | Ending::Cut(_) | Ending::Divides(_) => None,
        }
    }
}
