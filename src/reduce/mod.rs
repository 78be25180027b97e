//! Reductions: ways to make a check cheaper that change no verdict and no count.
//!
//! Each is a [`Reduction`], which takes part in one or more stages of a check. [`Reductions`] says which are used.

mod choice;
mod fuse;

pub use choice::{Reductions, UnknownReduction};
pub use fuse::Fuse;

pub use crate::system::{Effect, Marking, Net, Place, PlaceId, Places, Timing, Transition};

/// A way to make a check cheaper. Each method is a stage, in which it does nothing unless it says otherwise.
pub trait Reduction: Send + Sync {
    /// What `--reduce` and reports call it.
    fn name(&self) -> &str;

    /// Rewrites the net that the plans were lowered to.
    ///
    /// It must keep the numbers of the places, the sequences of labels, after which of them the net can fall silent,
    /// and which labels lie ahead of its threads. A failing run is replayed on the net as it was before.
    fn simplify_net(&self, _net: &mut Net) {}
}
