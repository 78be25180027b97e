//! `symmetry`

use super::{Reduction, Shortcuts};

/// Keeps one state for all that differ only in the numbers of like instances.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry;

impl Reduction for Symmetry {
    fn name(&self) -> &str {
        "symmetry"
    }

    fn allow(&self, shortcuts: &mut Shortcuts) {
        shortcuts.symmetry = true;
    }
}
