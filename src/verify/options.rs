//! What a user can choose about a check of a system, a process or a property.

/// The choices for one check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Whether a formula need hold only of the endless runs in which each mover that can always move does so.
    pub fair: bool,
    /// Whether values that cannot matter may be forgotten.
    pub slice: bool,
    /// Whether orders of independent steps may be left out.
    pub order: bool,
    /// Whether one state may stand for all that differ only in the numbers of like instances.
    pub symmetry: bool,
    /// Whether a check ends with the first round that has a fault.
    pub first_fault: bool,
    /// A check ends, with a limit, at a search that has more states than this.
    pub most_states: Option<u64>,
    /// After a search with few orders has found a run, one with every order looks for all faults and their shortest
    /// runs. It gives up past so many states. With `Some(0)` it is not begun, and with `None` it never gives up.
    pub most_states_to_shorten: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fair: false,
            slice: true,
            order: true,
            symmetry: true,
            first_fault: false,
            most_states: None,
            most_states_to_shorten: Some(50_000_000),
        }
    }
}
