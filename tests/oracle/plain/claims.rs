//! Whether the runs of a graph keep a claim.

use std::collections::{BTreeSet, VecDeque};

use plancheck::model::{Claim, ClaimState, EventPattern, Events, Expression};

use super::graph::{Edge, Graph};

/// A graph, and what the words of a claim mean in it.
pub struct Judge<'a, S, E> {
    pub graph: &'a Graph<S, E>,
    pub matches: &'a dyn Fn(&E, &EventPattern) -> bool,
    /// Whether a condition holds in a state. There is no state after an opening that a fault stops.
    pub holds: &'a dyn Fn(Option<&S>, &Expression) -> bool,
    /// Whether LTL speaks of weakly fair runs only.
    pub is_fair: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Judgement {
    pub is_kept: bool,
    /// The steps after the opening in a shortest run that breaks the claim, or that shows a `possible`. LTL has none.
    pub shortest: Option<usize>,
}

/// All that a claim must remember of the events so far. Each form of claim has its own use for the numbers.
type Memory = BTreeSet<usize>;

impl<S, E> Judge<'_, S, E> {
    pub fn judge(&self, claim: &Claim) -> Judgement {
        let shortest = match claim {
            Claim::Ltl(formula) => return Judgement { is_kept: !self.has_run_against(formula), shortest: None },
            Claim::Invariant(condition) => {
                self.graph.nodes.iter().find(|node| !(self.holds)(Some(&node.state), condition)).map(|it| it.depth)
            }
            _ => self.shortest_deciding_run(claim),
        };
        Judgement { is_kept: shortest.is_some() == matches!(claim, Claim::Possible(_)), shortest }
    }

    fn shortest_deciding_run(&self, claim: &Claim) -> Option<usize> {
        let mut waiting: VecDeque<(&Edge<E>, Memory, usize)> =
            self.graph.openings.iter().map(|edge| (edge, Memory::new(), 0)).collect();
        let mut seen = BTreeSet::new();
        while let Some((edge, before, steps)) = waiting.pop_front() {
            let Some(memory) = edge.events.iter().try_fold(before, |memory, event| self.after(claim, memory, event))
            else {
                return Some(steps);
            };
            if edge.target.is_none_or(|node| self.graph.nodes[node].is_finished) && !may_finish(claim, &memory) {
                return Some(steps);
            }
            if let Some(node) = edge.target.filter(|&node| seen.insert((node, memory.clone()))) {
                waiting.extend(self.graph.nodes[node].edges.iter().map(|edge| (edge, memory.clone(), steps + 1)));
            }
        }
        None
    }

    /// Nothing, if the event decides the claim.
    fn after(&self, claim: &Claim, memory: Memory, event: &E) -> Option<Memory> {
        let is = |events: &Events| events.iter().any(|pattern| (self.matches)(event, pattern));
        match claim {
            // It remembers the lengths of the beginnings of the sequence that have occurred.
            Claim::Never { sequence, until } => {
                let longer =
                    Memory::from_iter(memory.iter().chain(&[0]).filter(|&&it| is(&sequence[it])).map(|it| it + 1));
                match until {
                    _ if longer.contains(&sequence.len()) => None,
                    Some(until) if is(until) => Some(&longer & &Memory::from([1])),
                    _ => Some(&memory | &longer),
                }
            }
            Claim::Precedes(_, second) if memory.is_empty() && is(second) => None,
            Claim::Precedes(first, _) | Claim::LeadsTo(first, _) if is(first) => Some(Memory::from([1])),
            Claim::LeadsTo(_, second) if is(second) => Some(Memory::new()),
            Claim::Possible(events) if is(events) => None,
            Claim::Automaton(states) if states.iter().flat_map(|it| &it.transitions).any(|it| is(&it.0)) => {
                let (_, target) = current(states, &memory).transitions.iter().find(|it| is(&it.0))?;
                Some(states.iter().position(|state| state.name.name == target.name).into_iter().collect())
            }
            _ => Some(memory),
        }
    }
}

fn may_finish(claim: &Claim, memory: &Memory) -> bool {
    match claim {
        Claim::LeadsTo(..) => memory.is_empty(),
        Claim::Automaton(states) => current(states, memory).accepts,
        _ => true,
    }
}

fn current<'c>(states: &'c [ClaimState], memory: &Memory) -> &'c ClaimState {
    &states[memory.first().copied().unwrap_or(0)]
}
