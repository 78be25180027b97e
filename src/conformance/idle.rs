//! Conversations that need not begin.
//!
//! Alone, an execution with no token is no run, and so no fault. Beside others it must not become one.

use super::Checker;
use super::graph::PlanGraph;
use super::lower::{Extent, Lowered};
use super::reference::Binding;
use crate::model::{Reference, ReferenceKind};
use crate::system::Stepper;

/// The hidden work that is followed before a conversation is taken to begin for sure.
const MOST_EFFORT: usize = 1_000_000;

impl Checker<'_> {
    /// For each conversation that `reference` has side by side, the plan graph of its own check.
    pub(super) fn graphs_alone(&self, reference: &Reference, binding: &Binding) -> Vec<Option<PlanGraph<'_>>> {
        let parts = reference.conversations().into_iter().filter(|_| reference.kind == ReferenceKind::Together);
        let alone = |part| {
            let part = self.library.named(part)?;
            self.plan_graph(part, &self.library.script(&self.index, part).ok()?, binding).ok()
        };
        parts.map(alone).collect()
    }

    /// Whether a conversation's own check may begin it, and may also not.
    pub(super) fn may_stay_idle(&self, graph: &PlanGraph) -> bool {
        let lowered = Lowered::new(graph, &Extent::new(graph), &self.settings);
        let stepper = Stepper::new(lowered.reduced_net(&crate::reduce::Reductions::all()));
        let mut scratch = stepper.scratch(MOST_EFFORT);
        let (mut begins, mut is_silent) = (false, false);
        for (marking, listens) in stepper.net.openings() {
            if listens && graph.opens_from_outside {
                begins = true;
            } else {
                stepper.moves(&mut scratch, &marking, |_, _| begins = true);
                is_silent = is_silent || stepper.silence(&mut scratch, &marking).is_some();
            }
        }
        begins && is_silent
    }
}
