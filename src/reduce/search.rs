//! How a reduction takes part in the search itself: by leaving out states, or by handing parts over.

use super::{Label, Marking, Monitor, Net, Pattern, Position};

/// What is searched: the product of a net and a reference's monitor.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// The design.
    pub net: &'a Net,
    /// The reference.
    pub pattern: &'a Pattern,
    /// It follows `pattern`.
    pub monitor: &'a Monitor,
    /// For each label, whether it comes from outside the design.
    pub is_outside: &'a [bool],
    /// Whether the reduction was asked for by name, and so is wanted even where it gains little.
    pub is_named: bool,
}

/// Picks the labels that the search for a verdict follows from a state.
pub trait Narrower: Sync {
    /// Some of the labels that can come, or nothing for all of them.
    ///
    /// Through those that it picks, the search must still find a fault if there is any, and some order of each passing run.
    fn narrow(&self, markings: &[Marking], position: &Position, can_come: &[Label]) -> Option<Vec<Label>>;
}

/// Divides the regions of a `par`, and the design with them, into parts that are checked apart.
pub trait Divider: Sync {
    /// The `par`s that it may divide, as positions in [`Monitor::outer_pars`], in order.
    fn pars(&self) -> &[usize];

    /// The parts of a `par` that the design enters with `marking`.
    ///
    /// If each part passes, the runs from there must be exactly the interleavings of the parts' runs, each followed by
    /// a run from the division's `after`.
    fn divide(&self, par: usize, marking: &Marking) -> Option<Division>;
}

/// A `par` in independent parts.
#[non_exhaustive]
pub struct Division {
    /// At least two.
    pub parts: Vec<super::split::Part>,
    /// The design when all have ended.
    pub after: Marking,
}
