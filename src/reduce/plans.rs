//! `plans`

use fixedbitset::FixedBitSet;

use super::{Node, PlanGraph, Reduction};

/// The thesis's rule 1: drops a plan that posts only irrelevant events, and links its triggers to the plans that
/// handle them.
///
/// A trigger starts one of its plans, so the rule holds only for a plan that always starts exactly one other. A plan
/// that starts none goes too, unless it is one side of a choice.
#[derive(Clone, Copy, Debug)]
pub struct Plans;

impl Reduction for Plans {
    fn name(&self) -> &str {
        "plans"
    }

    fn reduce_plan_graph(&self, graph: &mut PlanGraph) {
        let rivals = graph.events.iter().filter(|event| event.handlers.len() > 1);
        let has_rival: FixedBitSet = rivals.flat_map(|event| event.handlers.iter().copied()).collect();
        // An `achieve` that was linked past its plan would wait for the end of the next one.
        let achieved = graph.events.iter().filter(|event| event.is_achieved);
        let is_achieved: FixedBitSet = achieved.flat_map(|event| event.handlers.iter().copied()).collect();
        let mut leaves_nothing = FixedBitSet::with_capacity(graph.plans.len());
        let mut starts_nothing = FixedBitSet::with_capacity(graph.events.len());
        for node in graph.later_first() {
            match node {
                Node::Event(id) => {
                    starts_nothing.set(id, graph.events[id].handlers.iter().all(|&plan| leaves_nothing[plan]));
                }
                Node::Plan(id) => {
                    let plan = &mut graph.plans[id];
                    let is_needed = plan.is_start || plan.waits_or_loops || is_achieved.contains(id);
                    if !is_needed && plan.posts.events().all(|event| !graph.events[event].is_relevant) {
                        let started = plan.posts.weigh(&|event| usize::from(!starts_nothing[event]));
                        leaves_nothing.set(id, started == (0, 0) && !has_rival.contains(id));
                        plan.is_dropped |= started == (1, 1) || leaves_nothing[id];
                    }
                }
            }
        }
    }
}
