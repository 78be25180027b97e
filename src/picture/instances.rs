//! A run of a process on its step tree, which has a node for each instance that the run comes to.

use ahash::AHashMap;

use super::{Caption, Graph, NodeId, Shape, Tone};
use crate::outcome::{InstancePath, RunStep, Trace};

const LEGEND: &str = "Each instance points at those that it posts, and lists its events with their numbers in the run.";

/// An instance that is done again and again lists only its last events.
const MOST_EVENTS: usize = 4;

/// The instances of `trace`, less its first `skipped` steps.
pub(super) fn tree(trace: Trace, skipped: usize) -> Graph {
    let mut tree =
        Tree { graph: Graph::with_legend(LEGEND), nodes: AHashMap::new(), numbers: trace.instance_numbers() };
    let mut events = AHashMap::<NodeId, Vec<(usize, &RunStep)>>::new();
    for (number, step) in trace.steps().skip(skipped) {
        if let Some(node) = step.path().and_then(|path| tree.node(path)) {
            events.entry(node).or_default().push((number, step));
        }
    }
    let stuck = trace.fault.map_or(&[][..], |fault| &fault.stuck);
    for (node, events) in events {
        let caption = &mut tree.graph.nodes[node].caption;
        let earlier = events.len().saturating_sub(MOST_EVENTS);
        caption.mark(Tone::Taken, if earlier > 0 { "..." } else { "" });
        events[earlier..].iter().for_each(|&(number, step)| caption.mark(Tone::Taken, &told(number, step)));
        caption.steps = events.iter().map(|&(number, _)| number).collect();
        let (number, last) = events[events.len() - 1];
        let (state, name) = last.event.name.split_once(' ').unwrap_or_default();
        if let Some(stuck) = stuck.iter().find(|stuck| stuck.task == name && stuck.state == state) {
            caption.mark(Tone::Fault, format!("stuck: {}", stuck.blocked).trim_end_matches([':', ' ']));
        } else if trace.goes_wrong_at(number) {
            caption.mark(Tone::Fault, "goes wrong here");
        }
    }
    let mut graph = tree.graph;
    graph.remarks.extend((skipped > 0).then(|| format!("Steps 1 to {skipped} are left out.")));
    let cycle = format!("Steps {} to {} go round for ever.", trace.run.len() + 1, trace.len());
    graph.remarks.extend((!trace.cycle.is_empty()).then_some(cycle));
    graph
}

struct Tree<'a> {
    graph: Graph,
    nodes: AHashMap<&'a InstancePath, NodeId>,
    numbers: AHashMap<&'a InstancePath, usize>,
}

impl<'a> Tree<'a> {
    /// The instance's node, which is added if it is new, and so are those above it.
    fn node(&mut self, path: &'a InstancePath) -> Option<NodeId> {
        let new = Vec::from_iter(path.ancestry().take_while(|path| !self.nodes.contains_key(path)));
        let mut last = path.ancestry().nth(new.len()).map(|known| self.nodes[&known]);
        for path in new.into_iter().rev() {
            let number = self.numbers.get(path).map(|number| format!(" #{number}")).unwrap_or_default();
            let node = self.graph.add(Shape::Action, Caption::new(format!("{}{number}", path.name())));
            self.nodes.insert(path, node);
            if let Some(parent) = last.replace(node) {
                self.graph.link(parent, node);
            }
        }
        last
    }
}

/// An event without the name of its step, such as `9. completed, paid = true`.
fn told(number: usize, step: &RunStep) -> String {
    let name = step.path().map_or("", InstancePath::name);
    let verb = step.event.name.strip_suffix(name).and_then(|verb| verb.strip_suffix(" of ").or(verb.strip_suffix(' ')));
    let effects = step.changes.iter().map(ToString::to_string).chain(step.further_events());
    effects.fold(format!("{number}. {}", verb.unwrap_or(&step.event.name)), |told, more| format!("{told}, {more}"))
}
