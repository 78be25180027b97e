//! `events`

use super::{Node, PlanGraph, Reduction};

/// As many handlers as make a choice.
const SEVERAL: usize = 2;

/// The thesis's rule 2: drops an irrelevant event that has one handler, and gives what the handler posts to the plans
/// that posted it. One that has no handler goes too. An event with several stays, to keep the choice.
#[derive(Clone, Copy, Debug)]
pub struct Events;

impl Reduction for Events {
    fn name(&self) -> &str {
        "events"
    }

    fn reduce_plan_graph(&self, graph: &mut PlanGraph) {
        // A plan that is dropped stands for the handlers of what it posts, which may be none or several.
        let mut stands_for = vec![1; graph.plans.len()];
        let mut handlers = vec![SEVERAL; graph.events.len()];
        for node in graph.later_first() {
            match node {
                Node::Plan(id) if graph.plans[id].is_dropped => {
                    stands_for[id] = graph.plans[id].posts.events().map(|event| handlers[event]).sum();
                }
                Node::Plan(_) => {}
                Node::Event(id) => {
                    let event = &mut graph.events[id];
                    handlers[id] = SEVERAL.min(event.handlers.iter().map(|&plan| stands_for[plan]).sum());
                    event.is_dropped |= handlers[id] < SEVERAL;
                }
            }
        }
    }
}
