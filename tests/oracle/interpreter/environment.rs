//! The tokens that come from outside, and the waits that pass by themselves.

use std::collections::{BTreeMap, BTreeSet};

use super::others::Others;
use super::paths::{Place, Places};
use super::program::{Address, Node, NodeId, Program};
use super::script::{Script, Sort};
use super::term::Token;

#[derive(Default)]
pub struct Environment {
    /// Each outside token, with the places to any one of which it goes.
    pub outside: BTreeMap<Token, Vec<Address>>,
    /// The outside tokens that are given only until they first occur.
    pub goals: BTreeSet<Token>,
    /// The percepts that no agent can take.
    pub ignored: BTreeSet<Token>,
}

impl Environment {
    pub fn new(script: &Script, program: &Program, first_tokens: &BTreeSet<Token>) -> Self {
        let addresses = |token: Token| {
            let agents = script.cast.instances.iter().map(|it| it.name);
            agents.filter(move |&it| script.is_for(token, it)).map(move |agent| Address {
                agent,
                event: token.name,
                sender: None,
            })
        };
        let mut it = Self::default();
        for percept in script.all(Sort::Percept) {
            let takers: Vec<_> = addresses(percept).filter(|to| script.cast.can_take(to.agent, to.event)).collect();
            if takers.is_empty() {
                it.ignored.insert(percept);
            } else {
                it.outside.insert(percept, takers);
            }
        }
        for goal in script.all(Sort::Goal).filter(|goal| first_tokens.contains(goal)) {
            let triggers: Vec<_> = addresses(goal).filter(|&to| !program.plans_on(to).is_empty()).collect();
            if !triggers.is_empty() && !is_made_independently(program, goal, &triggers) {
                it.outside.insert(goal, triggers);
                it.goals.insert(goal);
            }
        }
        it
    }

    pub fn triggers(&self) -> impl Iterator<Item = Place> {
        self.outside.values().flatten().map(|&to| Place::Trigger(to))
    }
}

/// Whether a plan makes the goal occur, other than the plans that only the goal leads to.
fn is_made_independently(program: &Program, goal: Token, triggers: &[Address]) -> bool {
    let downstream = program.reach(triggers.iter().copied().map(Place::Trigger));
    let elsewhere = program.triggers().map(Place::Trigger).filter(|it| !downstream.contains(it));
    program.tokens(&program.reach(elsewhere.chain(program.start_blocks()))).contains(&goal)
}

/// The waits that another conversation is taken to serve.
pub fn assumed_waits(script: &Script, others: &Others, program: &Program, plan_graph: &Places) -> BTreeSet<NodeId> {
    let delivered_here: BTreeSet<_> = program.deliveries(plan_graph).map(|it| (it.agent, it.event)).collect();
    let delivered: BTreeSet<Address> = program.deliveries(&program.all_statements()).collect();
    let is_assumed = |node: &NodeId| {
        let Node::Wait { event, takes, .. } = &program.nodes[*node] else { return false };
        let has_named_rival = program.rivals.get(node).is_some_and(|events| events.iter().any(|&it| script.names(it)));
        !script.names(*event)
            && !takes.iter().any(|it| delivered_here.contains(&(it.agent, it.event)))
            && (takes.iter().any(|it| delivered.contains(it)) || others.is_percept(*event))
            && (!has_named_rival || others.is_time_out(*event))
    };
    (0..program.nodes.len()).filter(is_assumed).collect()
}
