//! Reductions: ways to make a check cheaper that change no verdict and no count.
//!
//! Each is a [`Reduction`], which takes part in one or more stages of a check. [`Reductions`] says which are used.

mod choice;
mod events;
mod fuse;
mod plan_graph;
mod plans;
mod size;
mod slice;

pub use choice::{Reductions, UnknownReduction};
pub use events::Events;
pub use fuse::Fuse;
pub use plan_graph::{Event, EventId, Node, Plan, PlanGraph, PlanId, Posts};
pub use plans::Plans;
pub use size::Size;
pub use slice::Slice;

pub use crate::system::{Effect, Marking, Net, Place, PlaceId, Places, Timing, Transition};

/// A way to make a check cheaper. Each method is a stage, in which it does nothing unless it says otherwise.
pub trait Reduction: Send + Sync {
    /// What `--reduce` and reports call it.
    fn name(&self) -> &str;

    /// Marks what is to be dropped from the plan graph, before that is lowered to a net.
    fn reduce_plan_graph(&self, _graph: &mut PlanGraph) {}

    /// Rewrites the net that the plans were lowered to.
    ///
    /// It must keep the numbers of the places, the sequences of labels, after which of them the net can fall silent,
    /// and which labels lie ahead of its threads. A failing run is replayed on the net as it was before.
    fn simplify_net(&self, _net: &mut Net) {}
}
