//! The environment as an automaton over tokens. It follows the reference for as long as it may have a token to give.

use std::collections::BTreeSet;

use ahash::AHashMap;

use crate::conformance::search::Judge;
use crate::engine::Label;
use crate::monitor::Position;

/// The state in which the environment gives nothing more, because the run has deviated or no outside token lies ahead.
pub(super) const OVER: usize = 0;

#[derive(Default)]
pub(super) struct State {
    /// Where a token of the design leads, unless to [`OVER`].
    pub made: AHashMap<Label, usize>,
    /// The tokens that it can give, and where each leads.
    pub given: AHashMap<Label, usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Knowledge {
    positions: Vec<Position>,
    /// The goals that come from outside only until they first occur, and have occurred.
    spent: BTreeSet<Label>,
    /// After an entry, the first token is the design's.
    listens: bool,
}

pub(super) struct Environment<'a> {
    judge: Judge<'a>,
    numbers: AHashMap<Knowledge, usize>,
    /// The states from 1 on, in order of number.
    known: Vec<Knowledge>,
}

impl<'a> Environment<'a> {
    pub fn new(judge: Judge<'a>) -> Self {
        Self { judge, numbers: AHashMap::new(), known: Vec::new() }
    }

    /// The state at an opening.
    pub fn opening(&mut self, listens: bool) -> usize {
        self.number(Knowledge { positions: self.judge.monitor.initial(), spent: BTreeSet::new(), listens })
    }

    /// The state of this number, if so many have been met. Those that it leads to are met here.
    pub fn state(&mut self, number: usize) -> Option<State> {
        let mut state = State::default();
        if number == OVER {
            return Some(state);
        }
        let (machine, now) = (self.judge.machine, self.known.get(number - 1)?.clone());
        let outlook = self.judge.monitor.outlook(&now.positions);
        for label in outlook.allowed().map(|it| it.label) {
            let mut spent = now.spent.clone();
            let is_fresh = !machine.lowered.awaited.contains_key(&label) || spent.insert(label);
            let next = self.number(Knowledge { positions: outlook.after(label), spent, listens: true });
            state.made.insert(label, next);
            if machine.lowered.graph.environment.ignored[label as usize] {
                state.given.extend(now.listens.then_some((label, OVER)));
            } else if is_fresh && now.listens {
                state.given.insert(label, next);
            }
        }
        Some(state)
    }

    fn number(&mut self, knowledge: Knowledge) -> usize {
        let Judge { machine, monitor, .. } = self.judge;
        *self.numbers.entry(knowledge).or_insert_with_key(|knowledge| {
            let may_give = |label: &Label| machine.is_outside[*label as usize] && !knowledge.spent.contains(label);
            if !monitor.ahead(&knowledge.positions, |_| true).labels.iter().any(may_give) {
                return OVER;
            }
            self.known.push(knowledge.clone());
            self.known.len()
        })
    }
}
