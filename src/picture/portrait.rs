//! The diagrams of a system, a process or a property, and the marks that a run leaves on them.

use super::{Diagram, Graph, StateMachine, Tone, chart, instances};
use crate::outcome::Trace;

/// A report draws so many tasks beside a run, and so many of a system that has no fault.
const MOST_TASKS: [usize; 2] = [3, 12];

/// What the results of one such check are drawn on.
#[derive(Default)]
pub(crate) struct Portrait {
    /// Those of a system.
    pub tasks: Vec<StateMachine>,
    /// That of a process.
    pub step_tree: Option<Graph>,
    /// That of a property.
    pub automaton: Option<Graph>,
}

impl Portrait {
    /// The system or the process as it is written, each part with its title.
    pub fn subject(&self) -> Vec<(String, Diagram)> {
        let tasks = self.tasks.iter().take(MOST_TASKS[1]).map(|task| (format!("Task {}", task.title), &task.graph));
        let parts = tasks.chain(self.step_tree.iter().map(|tree| ("The step tree".to_owned(), tree)));
        parts.map(|(title, graph)| (title, focused(graph.clone()))).collect()
    }

    /// The property's automaton.
    pub fn claim(&self) -> Option<Diagram> {
        self.automaton.clone().map(focused)
    }

    /// The tasks that take part in `trace` after its first `skipped` steps, those that get stuck first.
    pub fn marked_tasks(&self, trace: Trace, skipped: usize) -> Vec<(String, Diagram)> {
        let marked = self.tasks.iter().cloned().map(|mut task| (task.mark(trace, skipped), task));
        let mut marked = Vec::from_iter(marked.filter(|(tone, _)| *tone != Tone::Plain));
        marked.sort_by_key(|(tone, _)| std::cmp::Reverse(*tone));
        let shown = marked.into_iter().take(MOST_TASKS[0]);
        shown.map(|(_, task)| (format!("Task {}", task.title), focused(task.graph))).collect()
    }
}

fn focused(mut graph: Graph) -> Diagram {
    graph.focus();
    Diagram::Graph(graph)
}

/// A run of a system or a process, less its first `skipped` steps.
pub(crate) fn run_diagram(trace: Trace, skipped: usize) -> Diagram {
    match trace.is_of_process() {
        true => Diagram::Graph(instances::tree(trace, skipped)),
        false => Diagram::Sequence(chart::chart(trace, skipped)),
    }
}
