//! Reductions: ways to make a check cheaper that change no verdict and no count.
//!
//! Each is a [`Reduction`], which takes part in one or more stages of a check. [`Reductions`] says which are used.

mod choice;
mod events;
mod fuse;
mod order;
mod plan_graph;
mod plans;
mod search;
mod size;
mod slice;
mod split;

pub use choice::{Reductions, UnknownReduction};
pub use events::Events;
pub use fuse::Fuse;
pub use order::Order;
pub use plan_graph::{Event, EventId, Node, Plan, PlanGraph, PlanId, Posts};
pub use plans::Plans;
pub use search::{Divider, Division, Narrower, Problem};
pub use size::Size;
pub use slice::Slice;
pub use split::{Part, Split};

pub use crate::engine::Label;
pub use crate::monitor::{Monitor, Pattern, Position};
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

    /// What hands parts of the search over, to be searched apart. The first reduction that has one decides.
    fn divider<'a>(&self, _problem: Problem<'a>) -> Option<Box<dyn Divider + 'a>> {
        None
    }

    /// What leaves states out of a search for the verdict alone. The first reduction that has one decides.
    fn narrower<'a>(&self, _problem: Problem<'a>) -> Option<Box<dyn Narrower + 'a>> {
        None
    }
}
