//! The parallel search, over anything that has a `successors` function.
//!
//! A *run* is a path from the initial state to an *ending*, which a state may have beside its edges. [`survey`]
//! counts the runs of each class of ending, and then finds a shortest one for the classes that are asked for.
//! A survey can also write the graph out as a [`Listing`], whose runs [`walk`] visits one by one, and a
//! [`Selection`] gives in order or at random. A [`Hunt`] looks for one run far ahead of a survey.
//!
//! A [`Tour`] counts nothing. It tells the endings that it meets, and writes some of its states out as a [`Chart`], which
//! finds those that reach no ending, and accepting cycles.
//!
//! Every search has a [`Supervisor`], which keeps it within its memory and time, saves it, and shares it with other
//! hosts. None of that changes what it finds.

mod budget;
mod chart;
mod checkpoint;
pub mod cluster;
mod components;
mod count;
mod cycles;
mod endable;
mod escapes;
mod expander;
mod flood;
mod halt;
mod hunt;
mod lasso;
mod layer;
mod layered;
mod leash;
mod listing;
mod numbered;
mod pages;
mod paths;
mod peers;
mod probe;
mod progress;
mod rounds;
mod runs;
#[cfg(test)]
mod schedules;
mod selection;
mod shard;
mod shelf;
mod size;
mod space;
mod stream;
mod supervisor;
mod survey;
mod tagged;
mod team;
#[cfg(test)]
mod tests;
mod tips;
mod tour;
mod trail;
mod trapped;
mod trend;
mod visited;
mod walker;
mod weights;
mod worker;

pub use budget::Budget;
pub use chart::{Chart, Prospects};
pub use checkpoint::Term;
pub use count::Count;
pub use expander::Marked;
pub use flood::{Depths, Flood};
pub use halt::Halt;
pub use hunt::{Catch, Hunt, Sighting};
pub use lasso::{Accepting, states_after};
pub(crate) use leash::Leash;
pub use listing::Listing;
pub use paths::shorten;
pub(crate) use peers::{take, to_bytes};
pub use probe::{Probe, probe};
pub use progress::{Notice, NoticeKind, Phase, Position, Progress};
pub use runs::{Run, runs_in_order, sample_runs};
pub use selection::Selection;
pub use shelf::{Annex, Kept};
pub use size::{has_grid_of, scatters_over};
pub use space::{Class, GROUP, Label, Space, State, Successors, TRAPPED};
pub use stream::{Walked, walk};
pub use supervisor::Supervisor;
pub use survey::{Finish, Milestone, Reached, Survey, survey, survey_until};
pub use tour::{Tour, Tracer};
