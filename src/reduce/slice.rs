//! `slice`

use super::{PlanGraph, Reduction, Shortcuts};

/// Drops the work that can affect no token: whole plans, single statements, and what a thread does after its last
/// step that matters. Such work is dropped even without this reduction if it can grow without bound.
///
/// In a system or a process it forgets the values that can affect no step, fault or property.
#[derive(Clone, Copy, Debug)]
pub struct Slice;

impl Reduction for Slice {
    fn name(&self) -> &str {
        "slice"
    }

    fn allow(&self, shortcuts: &mut Shortcuts) {
        shortcuts.slice = true;
    }

    fn reduce_plan_graph(&self, graph: &mut PlanGraph) {
        graph.drops_idle_work = true;
    }
}
