//! `slice`

use super::{PlanGraph, Reduction};

/// Drops the work that can affect no token: whole plans, single statements, and what a thread does after its last
/// step that matters. Such work is dropped even without this reduction if it can grow without bound.
#[derive(Clone, Copy, Debug)]
pub struct Slice;

impl Reduction for Slice {
    fn name(&self) -> &str {
        "slice"
    }

    fn reduce_plan_graph(&self, graph: &mut PlanGraph) {
        graph.drops_idle_work = true;
    }
}
