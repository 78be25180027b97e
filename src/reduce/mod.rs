//! Reductions: ways to make a check cheaper that change no verdict and no count.
//!
//! Each is a [`Reduction`], which takes part in one or more stages of a check. [`Reductions`] says which are used.
//!
//! # Adding one
//!
//! This one keeps a single copy of hidden steps that do the same. `stats` gives it a row, and the answers stay as they were.
//!
//! ```
//! use std::collections::HashSet;
//!
//! use plancheck::reduce::{Net, Reduction, Reductions};
//! use plancheck::{Job, Settings};
//!
//! struct Twins;
//!
//! impl Reduction for Twins {
//!     fn name(&self) -> &str {
//!         "twins"
//!     }
//!
//!     fn simplify_net(&self, net: &mut Net) {
//!         let mut seen = HashSet::new();
//!         net.transitions.retain(|it| {
//!             !it.is_hidden() || it.code.is_some() || seen.insert((it.inputs.clone(), it.outputs.clone(), it.timing))
//!         });
//!     }
//! }
//!
//! let design = "
//!     actor User
//!     protocol Greeting { opt { Clerk -> User: Smile }  Clerk -> User: Greet }
//!     agent Clerk { start { alt { act Smile } or {} or {}  act Greet } }
//! ";
//! let plain = Job::text("greeting.mas", design);
//! let mut settings = Settings::default();
//! settings.reduce = Reductions::none().with(Twins);
//! let reduced = plain.clone().settings(settings);
//!
//! let rows = &reduced.stats(1000)?.checks[0].rows;
//! assert_eq!((rows[1].reduction.as_str(), rows[1].transitions), ("twins", rows[0].transitions - 1));
//! assert_eq!(reduced.run()?.outcomes[0].counts, plain.run()?.outcomes[0].counts);
//! # Ok::<(), plancheck::BadInput>(())
//! ```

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
mod symmetry;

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
pub use symmetry::Symmetry;

pub use crate::engine::Label;
pub use crate::machine::Shortcuts;
pub use crate::monitor::{Monitor, Pattern, Position};
pub use crate::system::{Effect, Marking, Net, Place, PlaceId, Places, Timing, Transition};

/// A way to make a check cheaper. Each method is a stage, in which it does nothing unless it says otherwise.
pub trait Reduction: Send + Sync {
    /// What `--reduce` and reports call it.
    fn name(&self) -> &str;

    /// Says what the search of a system or a process may leave out. Its `symmetry` holds for plans too.
    fn allow(&self, _shortcuts: &mut Shortcuts) {}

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
