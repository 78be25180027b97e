//! The tasks of a system, as state machines.

use ahash::AHashMap;

use super::backdrop::mark_steps;
use super::{Caption, Graph, Quoter, Shape, Tone};
use crate::model::{Ident, Sender, System, Task, TaskAgent, TaskState, Transition, Trigger};
use crate::outcome::Trace;

/// One task, for all instances of its agent.
#[derive(Clone)]
pub(crate) struct StateMachine {
    /// Such as `Bidder[Bidders].Listen`.
    pub title: String,
    pub graph: Graph,
    agent: String,
    /// What follows the agent and its number in the name of an instance: `.Listen`, or nothing.
    suffix: String,
}

/// One for each task, in the order written.
pub(crate) fn state_machines(system: &System, quoter: Quoter) -> Vec<StateMachine> {
    let machine = |agent: &TaskAgent, task: &Task| {
        let name = quoter.name(agent.name).to_owned();
        let count = agent.count.as_ref().map(|count| format!("[{}]", quoter.text(count.span))).unwrap_or_default();
        let suffix = if agent.tasks.len() > 1 { format!(".{}", quoter.name(task.name)) } else { String::new() };
        StateMachine { title: format!("{name}{count}{suffix}"), graph: graph(agent, task, quoter), agent: name, suffix }
    };
    system.agents.iter().flat_map(|agent| agent.tasks.iter().map(move |task| machine(agent, task))).collect()
}

fn graph(agent: &TaskAgent, task: &Task, quoter: Quoter) -> Graph {
    let mut graph = Graph::default();
    graph.remarks.extend(quoter.variables(agent.variables.iter().chain(&task.variables)));
    graph.remarks.extend(task.has_priority.then(|| "Only the transitions of the first enabled class fire.".to_owned()));
    let start = graph.add(Shape::Initial, Caption::default());
    let nodes = Vec::from_iter(task.states.iter().map(|state| graph.add(Shape::Round, caption(state, quoter))));
    let named = AHashMap::from_iter(task.states.iter().map(|state| state.name.name).zip(nodes.iter().copied()));
    nodes.iter().take(1).for_each(|&first| _ = graph.link(start, first));
    for (state, &from) in task.states.iter().zip(&nodes) {
        for transition in &state.transitions {
            if let Some(&to) = named.get(&transition.target.name) {
                graph.link(from, to).label = label(transition, quoter);
            }
        }
    }
    graph
}

fn caption(state: &TaskState, quoter: Quoter) -> Caption {
    let marks = [(state.is_end, "end"), (state.is_progress, "progress")].into_iter().filter(|mark| mark.0);
    let entry = state.entry.iter().map(|action| format!("do {}", quoter.text(action.span)));
    let notes = Vec::from_iter(marks.map(|mark| mark.1.to_owned()).chain(entry));
    Caption::new(quoter.name(state.name)).noted(notes.join("; ")).at([state.name.span])
}

/// A line for each part.
fn label(transition: &Transition, quoter: Quoter) -> Vec<String> {
    let picks = transition.picks.iter().map(|pick| {
        let high = pick.to.as_ref().map(|high| format!("..{}", quoter.text(high.span))).unwrap_or_default();
        format!("pick {} in {}{high}", quoter.name(pick.name), quoter.text(pick.from.span))
    });
    let condition = transition.condition.iter().map(|condition| format!("if {}", quoter.text(condition.span)));
    let actions = transition.actions.iter().map(|action| quoter.text(action.span));
    transition.trigger.iter().map(|it| trigger(it, quoter)).chain(picks).chain(condition).chain(actions).collect()
}

fn trigger(trigger: &Trigger, quoter: Quoter) -> String {
    let call = |name: Ident, parameters: &[Ident]| match parameters {
        [] => quoter.name(name).to_owned(),
        _ => format!("{}({})", quoter.name(name), quoter.list(parameters)),
    };
    match trigger {
        Trigger::Receive { message, parameters, sender } => {
            let sender = match sender {
                Sender::One(agent) => quoter.text(agent.span),
                Sender::Any { name, agent } => format!("{}: {}", quoter.name(*name), quoter.name(*agent)),
            };
            format!("receive {} from {sender}", call(*message, parameters))
        }
        Trigger::On { event, parameters } => format!("on {}", call(*event, parameters)),
        Trigger::Timeout => "timeout".to_owned(),
        Trigger::Stalled => "stalled".to_owned(),
    }
}

impl StateMachine {
    /// Whether a run's name for a task, such as `Bidder[2].Listen`, is that of one of its instances.
    fn has_instance(&self, name: &str) -> bool {
        let number = name.strip_prefix(&self.agent).and_then(|rest| rest.strip_suffix(&self.suffix));
        let digits = |number: &str| number.strip_prefix('[')?.strip_suffix(']')?.parse::<u32>().ok();
        number.is_some_and(|number| number.is_empty() || digits(number).is_some())
    }

    /// Marks the states that its instances enter after the first `skipped` steps, and those in which they are stuck.
    /// It gives the strongest mark.
    pub(super) fn mark(&mut self, trace: Trace, skipped: usize) -> Tone {
        let mut entries = AHashMap::<&str, Vec<usize>>::new();
        for (number, step) in trace.steps().skip(skipped) {
            let own = step.entered.iter().filter(|entry| self.has_instance(&entry.name));
            own.for_each(|entry| entries.entry(&entry.value).or_default().push(number));
        }
        let stuck = trace.fault.iter().flat_map(|fault| &fault.stuck).filter(|stuck| self.has_instance(&stuck.task));
        let stuck = ahash::AHashSet::from_iter(stuck.map(|stuck| stuck.state.as_str()));
        for caption in self.graph.nodes.iter_mut().map(|node| &mut node.caption) {
            mark_steps(caption, entries.remove(caption.text.as_str()).unwrap_or_default());
            if stuck.contains(caption.text.as_str()) {
                caption.mark(Tone::Fault, "stuck");
            }
        }
        self.graph.nodes.iter().map(|node| node.caption.tone).max().unwrap_or_default()
    }
}
