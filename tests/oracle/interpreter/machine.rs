//! The single steps between configurations of the design.

use std::collections::BTreeSet;

use plancheck::conformance::Loops;

use super::configuration::{Attempt, Configuration, Move, Role, Task};
use super::graph::product;
use super::paths::{Place, Places};
use super::program::{Address, Branch, Effect, Node, NodeId, Party, Program, truths};
use super::scope::Store;
use super::selection::Selector;
use super::term::Token;

pub struct Machine<'a> {
    pub program: &'a Program<'a>,
    selector: Selector<'a>,
    assumed_waits: BTreeSet<NodeId>,
    /// What the plan graph waits for. No other delivery is ever used.
    waits: BTreeSet<Address>,
    /// Triggers that lead to no token and no variable, and neither serve a wait nor compete with one.
    /// Their plans are left out unless an `achieve` awaits them.
    idle: BTreeSet<Address>,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program<'a>, loops: Loops, plan_graph: &Places, assumed_waits: BTreeSet<NodeId>) -> Self {
        let waits = program.waits(plan_graph);
        let is_idle = |&it: &Address| {
            let work = program.reach([Place::Trigger(it)]);
            program.waits(&work).is_empty()
                && program.variables_read(&work).is_empty()
                && !work.iter().any(|&place| program.matters(place, &waits) || program.writes(place).is_some())
        };
        let idle = program.triggers().filter(is_idle).collect();
        Self { program, selector: Selector::new(program, loops), assumed_waits, waits, idle }
    }

    /// The `start` blocks, beside any one plan on each entry.
    pub fn open(&self, entries: &[Address]) -> Vec<Configuration> {
        let store = &self.program.first_store;
        let start = |body: &Vec<NodeId>| Task {
            rest: body.clone(),
            ..Task::of(if self.program.may_meet_failure(body) { Role::Start } else { Role::Part })
        };
        let starts: Vec<Task> = self.program.starts.iter().map(start).collect();
        let empty = Configuration { store: store.clone(), ..Configuration::default() };
        let beside_starts =
            |plans| empty.clone().with(Move { starts: [plans, starts.clone()].concat(), ..Move::default() });
        let plans = entries.iter().map(|&entry| self.selector.deliver(entry, &[], store));
        product(plans).into_iter().map(beside_starts).collect()
    }

    /// Every step that the design can take by itself, with its token unless it is hidden.
    pub fn steps(&self, from: &Configuration) -> Vec<(Option<Token>, Configuration)> {
        let mut steps = Vec::new();
        for (at, task) in from.tasks.iter().enumerate() {
            for step in self.moves(task, from) {
                let mut others = from.clone();
                others.tasks.remove(at);
                steps.push((step.token, others.with(step)));
            }
        }
        steps
    }

    /// What a delivery from outside can make of a configuration.
    pub fn give(&self, from: &Configuration, to: Address) -> Vec<Configuration> {
        let moves = self.perform(Effect { token: None, delivery: Some(to) }, false, &Task::default(), &from.store);
        moves.into_iter().map(|step| from.clone().with(step)).collect()
    }

    fn moves(&self, task: &Task, now: &Configuration) -> Vec<Move> {
        let moves = match &task.role {
            Role::Stopped => Vec::new(),
            Role::Failed => vec![failure()],
            Role::Choosing(attempt) => self.selector.choose(attempt, &now.store).into_iter().map(hidden).collect(),
            _ if task.awaited.is_empty() => self.moves_of_statement(task, now, false),
            _ => (0..task.awaited.len()).flat_map(|at| self.moves_inside(task, at, now)).collect(),
        };
        // All that the task awaits ends with it.
        let catch = |step: Move| match &task.role {
            _ if !step.fails => step,
            Role::Trying(attempt) => hidden(Task::of(Role::Choosing(Attempt::clone(attempt)))),
            _ => failure(),
        };
        moves.into_iter().map(catch).collect()
    }

    fn moves_inside(&self, task: &Task, at: usize, now: &Configuration) -> Vec<Move> {
        let put_back = |step: Move| {
            let mut becomes = task.clone();
            becomes.awaited[at] = step.becomes;
            Move { becomes, ..step }
        };
        self.moves(&task.awaited[at], now).into_iter().map(put_back).collect()
    }

    /// With `must_wait`, only the moves in which a wait passes.
    fn moves_of_statement(&self, task: &Task, now: &Configuration, must_wait: bool) -> Vec<Move> {
        let Some((&node, rest)) = task.rest.split_first() else { return Vec::new() };
        let (store, after) = (&now.store, Task { rest: rest.to_vec(), ..task.clone() });
        match &self.program.nodes[node] {
            Node::Wait { .. } if self.assumed_waits.contains(&node) => vec![hidden(after)],
            Node::Wait { takes, from, .. } => {
                let party = from.as_ref().map(|it| it(store).remove(0));
                let is_meant =
                    |it: &&Address| party.is_none_or(|party| party == Some(Some(it.sender.unwrap_or(it.agent))));
                let kept = takes.iter().filter(|it| now.mail.contains(it)).filter(is_meant);
                let moves = kept.map(|&it| Move { uses: Some(it), ..hidden(after.clone()) });
                moves.chain((party == Some(None)).then(range_fault)).collect()
            }
            Node::Until(condition) => provided(condition(store), || vec![hidden(after.clone())]),
            Node::Set(slot, value) => {
                let set = |value| Move { sets: Some((*slot, value)), ..hidden(after.clone()) };
                value(store).into_iter().map(|it| it.map_or_else(range_fault, set)).collect()
            }
            Node::Fail => vec![failure()],
            Node::Par(regions) => {
                let holds: Option<Vec<bool>> = regions.iter().map(|it| truths(&it.condition, store)[0]).collect();
                let Some(holds) = holds else { return vec![range_fault()] };
                let region = |it: &Branch| Task { rest: it.body.clone(), chain: task.chain.clone(), ..Task::default() };
                let awaited = regions.iter().zip(holds).filter(|it| it.1).map(|it| region(it.0)).collect();
                vec![hidden(Task { awaited, ..after })]
            }
            Node::Choice(branches) => {
                let take = |branch: &Branch| {
                    let way = || Task { rest: [&branch.body, rest].concat(), ..task.clone() };
                    let go = || {
                        if branch.guarded { self.moves_of_statement(&way(), now, true) } else { vec![hidden(way())] }
                    };
                    provided(truths(&branch.condition, store), go)
                };
                branches.iter().filter(|it| it.guarded || !must_wait).flat_map(take).collect()
            }
            Node::Do { effects, awaits, to } => {
                let Some(effects) = meant_for(effects, to, store) else { return vec![range_fault()] };
                let moves: Vec<Move> =
                    effects.iter().flat_map(|&it| self.perform(it, *awaits, &after, store)).collect();
                // A statement with no receiver left is skipped, with its token and its delivery.
                if moves.is_empty() { vec![hidden(after)] } else { moves }
            }
        }
    }

    /// The ways to have an effect and go on as `after`. There is none if the receiver is ruled out.
    fn perform(&self, effect: Effect, awaits: bool, after: &Task, store: &Store) -> Vec<Move> {
        let keeps = effect.delivery.filter(|to| self.waits.contains(to));
        let go_on = || Move { token: effect.token, becomes: after.clone(), keeps, ..Move::default() };
        let Some(to) = effect.delivery.filter(|&to| !self.program.plans_on(to).is_empty()) else {
            return vec![go_on()];
        };
        let start = |task| match awaits {
            true => Move { becomes: Task { awaited: vec![task], ..after.clone() }, ..go_on() },
            false if self.idle.contains(&to) => go_on(),
            false => Move { starts: vec![task], ..go_on() },
        };
        self.selector.deliver(to, &after.chain, store).into_iter().map(start).collect()
    }
}

/// Those of a statement's effects that go to its party. There is nothing if that is nobody.
fn meant_for(effects: &[Effect], to: &Party, store: &Store) -> Option<Vec<Effect>> {
    let Some(to) = to else { return Some(effects.to_vec()) };
    let agent = to(store)[0]??;
    Some(effects.iter().copied().filter(|it| it.delivery.is_some_and(|to| to.agent == agent)).collect())
}

fn provided(truths: Vec<Option<bool>>, moves: impl FnOnce() -> Vec<Move>) -> Vec<Move> {
    let mut moves = if truths.contains(&Some(true)) { moves() } else { Vec::new() };
    moves.extend(truths.contains(&None).then(range_fault));
    moves
}

fn hidden(becomes: Task) -> Move {
    Move { becomes, ..Move::default() }
}

fn failure() -> Move {
    Move { fails: true, ..Move::default() }
}

fn range_fault() -> Move {
    hidden(Task::of(Role::Stopped))
}
