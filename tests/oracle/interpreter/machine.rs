//! Configurations of the design, and the single steps between them.

use std::collections::BTreeSet;

use plancheck::conformance::Loops;

use super::graph::product;
use super::paths::{Place, Places};
use super::program::{Address, Effect, Handler, Node, NodeId, Program};
use super::term::Token;

/// What remains of a running plan, or of a region of a `par`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Task {
    /// What must end first: the regions of a `par`, or the plan that an `achieve` started.
    awaited: Vec<Task>,
    rest: Vec<NodeId>,
    /// The plans that led here, this one too. Only `--loops once` keeps them.
    chain: Vec<usize>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Configuration {
    tasks: Vec<Task>,
    /// The deliveries that are kept for waits.
    mail: Vec<Address>,
}

/// One step of one task.
#[derive(Default)]
struct Move {
    token: Option<Token>,
    becomes: Task,
    starts: Option<Task>,
    keeps: Option<Address>,
    uses: Option<Address>,
}

pub struct Machine<'a> {
    program: &'a Program,
    loops: Loops,
    assumed_waits: BTreeSet<NodeId>,
    /// What the plan graph waits for. No other delivery is ever used.
    waits: BTreeSet<Address>,
    /// Triggers that lead to no token, and neither serve a wait nor compete with one.
    /// Their plans are left out unless an `achieve` awaits them.
    idle: BTreeSet<Address>,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, loops: Loops, plan_graph: &Places, assumed_waits: BTreeSet<NodeId>) -> Self {
        let waits = program.waits(plan_graph);
        let is_idle = |&it: &Address| {
            let work = program.reach([Place::Trigger(it)]);
            program.waits(&work).is_empty() && !work.iter().any(|&place| program.matters(place, &waits))
        };
        let idle = program.triggers().filter(is_idle).collect();
        Self { program, loops, assumed_waits, waits, idle }
    }

    /// The `start` blocks, beside any one plan on each entry.
    pub fn open(&self, entries: &[Address]) -> Vec<Configuration> {
        let starts: Vec<Task> =
            self.program.starts.iter().map(|it| Task { rest: it.clone(), ..Task::default() }).collect();
        let plans_on = |&entry| self.program.plans_on(entry).iter().map(|plan| self.begin(plan, &[])).collect();
        let beside_starts = |plans| Configuration { tasks: tidy([plans, starts.clone()].concat()), mail: Vec::new() };
        product(entries.iter().map(plans_on)).into_iter().map(beside_starts).collect()
    }

    /// Every step that the design can take by itself, with its token unless it is hidden.
    pub fn steps(&self, from: &Configuration) -> Vec<(Option<Token>, Configuration)> {
        let mut steps = Vec::new();
        for (at, task) in from.tasks.iter().enumerate() {
            for step in self.moves(task, &from.mail) {
                let mut others = from.clone();
                others.tasks.remove(at);
                steps.push((step.token, others.with(step)));
            }
        }
        steps
    }

    /// What a delivery from outside can make of a configuration.
    pub fn give(&self, from: &Configuration, to: Address) -> Vec<Configuration> {
        let effect = Effect { token: None, delivery: Some(to) };
        self.perform(effect, false, &Task::default()).into_iter().map(|step| from.clone().with(step)).collect()
    }

    fn moves(&self, task: &Task, mail: &[Address]) -> Vec<Move> {
        if !task.awaited.is_empty() {
            return (0..task.awaited.len()).flat_map(|at| self.moves_inside(task, at, mail)).collect();
        }
        let Some((&node, rest)) = task.rest.split_first() else { return Vec::new() };
        let running = |nodes: Vec<NodeId>| Task { awaited: Vec::new(), rest: nodes, chain: task.chain.clone() };
        let hidden = |becomes| Move { becomes, ..Move::default() };
        let after = running(rest.to_vec());
        match &self.program.nodes[node] {
            Node::Wait(_) if self.assumed_waits.contains(&node) => vec![hidden(after)],
            Node::Wait(address) if mail.contains(address) => vec![Move { uses: Some(*address), ..hidden(after) }],
            Node::Wait(_) => Vec::new(),
            Node::Par(regions) => {
                vec![hidden(Task { awaited: regions.iter().cloned().map(running).collect(), ..after })]
            }
            Node::Choice(branches) => {
                let ways = branches.iter().map(|branch| (branch.guarded, running([&branch.body, rest].concat())));
                ways.flat_map(|(guarded, way)| if guarded { self.moves(&way, mail) } else { vec![hidden(way)] })
                    .collect()
            }
            Node::Do { effects, awaits } => {
                let moves: Vec<Move> = effects.iter().flat_map(|&it| self.perform(it, *awaits, &after)).collect();
                // A statement with no receiver left is skipped, with its token and its delivery.
                if moves.is_empty() { vec![hidden(after)] } else { moves }
            }
        }
    }

    fn moves_inside(&self, task: &Task, at: usize, mail: &[Address]) -> Vec<Move> {
        let put_back = |step: Move| {
            let mut becomes = task.clone();
            becomes.awaited[at] = step.becomes;
            Move { becomes, ..step }
        };
        self.moves(&task.awaited[at], mail).into_iter().map(put_back).collect()
    }

    /// The ways to have an effect and go on as `after`. There is none if the receiver is ruled out.
    fn perform(&self, effect: Effect, awaits: bool, after: &Task) -> Vec<Move> {
        let keeps = effect.delivery.filter(|to| self.waits.contains(to));
        let go_on = || Move { token: effect.token, becomes: after.clone(), keeps, ..Move::default() };
        let Some(to) = effect.delivery.filter(|&to| !self.program.plans_on(to).is_empty()) else {
            return vec![go_on()];
        };
        let start = |plan| {
            let task = self.begin(plan, &after.chain);
            if awaits {
                Move { becomes: Task { awaited: vec![task], ..after.clone() }, ..go_on() }
            } else {
                Move { starts: Some(task).filter(|_| !self.idle.contains(&to)), ..go_on() }
            }
        };
        self.program.plans_on(to).iter().filter(|it| !after.chain.contains(&it.plan)).map(start).collect()
    }

    fn begin(&self, plan: &Handler, led_by: &[usize]) -> Task {
        let chain = if self.loops == Loops::Once { [led_by, &[plan.plan]].concat() } else { Vec::new() };
        Task { awaited: Vec::new(), rest: plan.body.clone(), chain }
    }
}

impl Configuration {
    /// The statements that remain of the running plans.
    pub fn remaining(&self) -> Vec<Place> {
        self.tasks.iter().flat_map(Task::remaining).collect()
    }

    /// The statements that remain, and the deliveries that are kept.
    pub fn size(&self) -> usize {
        self.remaining().len() + self.mail.len()
    }

    fn with(mut self, step: Move) -> Self {
        self.tasks.push(step.becomes);
        self.tasks.extend(step.starts);
        self.mail.extend(step.keeps);
        if let Some(at) = self.mail.iter().position(|&it| Some(it) == step.uses) {
            self.mail.remove(at);
        }
        self.mail.sort();
        Self { tasks: tidy(self.tasks), mail: self.mail }
    }
}

impl Task {
    fn remaining(&self) -> Vec<Place> {
        self.awaited.iter().flat_map(Task::remaining).chain(self.rest.iter().copied().map(Place::Node)).collect()
    }
}

/// The same work in a fixed order. A task with nothing left of its own gives way to the tasks that it awaits.
fn tidy(tasks: Vec<Task>) -> Vec<Task> {
    let mut tidied = Vec::new();
    for task in tasks {
        let awaited = tidy(task.awaited);
        if task.rest.is_empty() {
            tidied.extend(awaited);
        } else {
            tidied.push(Task { awaited, ..task });
        }
    }
    tidied.sort();
    tidied
}
