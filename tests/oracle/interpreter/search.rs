//! Follows every sequence of tokens that the design and its environment can give.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::outcome::FaultKind;

use super::NoAnswer;
use super::environment::Environment;
use super::executions::{Executions, Set};
use super::graph::Automaton;
use super::opening::Openings;
use super::program::Program;
use super::runs::{Fault, Runs, Standing};
use super::term::{Language, Token};

/// All that matters about a sequence for what can follow it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Following(Following),
    Deviated { fault: Fault, design: Set },
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Following {
    is_empty: bool,
    reference: usize,
    /// The outside goals that have occurred.
    spent: BTreeSet<Token>,
    design: Set,
}

pub struct Search<'a> {
    pub program: &'a Program<'a>,
    pub language: &'a Language,
    pub environment: &'a Environment,
    pub openings: &'a Openings,
    pub executions: Executions<'a>,
    pub repeated: bool,
    pub prune: bool,
}

impl Search<'_> {
    pub fn run(mut self) -> Result<Runs, NoAnswer> {
        let mut design = self.opening_without_entries();
        for entries in &self.openings.sets {
            design.extend(self.executions.open(entries));
        }
        let design = self.executions.close(design)?;
        let start = Following { is_empty: true, reference: Language::START, spent: BTreeSet::new(), design };
        let found = Automaton::explore(State::Following(start), |state| match state {
            State::Following(state) => self.follow(state),
            State::Deviated { fault, design } => {
                let after = self.executions.tokens(design).into_iter();
                after.map(|(token, design)| Ok((token, self.deviated(*fault, design)?))).collect()
            }
        })?;
        let standing = |(state, next): (&State, &BTreeMap<Token, usize>)| match state {
            State::Following(state) => self.standing(state, next.is_empty()),
            State::Deviated { fault, design } => {
                Standing::Deviated { fault: *fault, complete: self.executions.can_fall_silent(design) }
            }
        };
        let states = found.states.iter().zip(&found.next).map(standing).collect();
        let is_stopped = |&at: &usize| matches!(&found.states[at], State::Following(it) if self.executions.has_range_fault(&it.design));
        let stopped = (0..found.states.len()).filter(is_stopped).collect();
        Ok(Runs::new(Automaton { states, next: found.next, depth: found.depth }, stopped))
    }

    fn opening_without_entries(&mut self) -> Set {
        if self.openings.nothing_more { self.executions.open(&[]) } else { Set::new() }
    }

    fn follow(&mut self, state: &Following) -> Result<BTreeMap<Token, State>, NoAnswer> {
        let allowed = self.language.next(state.reference);
        let mut after = self.executions.tokens(&state.design);
        let mut next = BTreeMap::new();

        // After entries, the run's first token is the design's.
        let listening = if state.is_empty { self.opening_without_entries() } else { state.design.clone() };
        for &token in allowed.keys() {
            if self.is_outside(state, token) {
                for &to in &self.environment.outside[&token] {
                    after.entry(token).or_default().extend(self.executions.give(&listening, to));
                }
            } else if self.environment.ignored.contains(&token) {
                let fault = Fault { kind: FaultKind::Missing, token: Some(token) };
                next.insert(token, self.deviated(fault, listening.clone())?);
            }
        }

        for (token, design) in after {
            let state = if let Some(&reference) = allowed.get(&token) {
                let spent = state.spent.iter().chain(self.environment.goals.get(&token)).copied().collect();
                State::Following(Following {
                    is_empty: false,
                    reference,
                    spent,
                    design: self.executions.close(design)?,
                })
            } else {
                self.deviated(Fault { kind: self.kind_of_deviation(state, &design), token: Some(token) }, design)?
            };
            next.insert(token, state);
        }
        Ok(next)
    }

    fn deviated(&mut self, fault: Fault, design: Set) -> Result<State, NoAnswer> {
        let design = if self.prune { Set::new() } else { self.executions.close(design)? };
        // It is left open how a run counts that a `range` fault stops after its deviation.
        if self.executions.has_range_fault(&design) {
            return Err(NoAnswer::Unspecified);
        }
        Ok(State::Deviated { fault, design })
    }

    fn is_outside(&self, state: &Following, token: Token) -> bool {
        self.environment.outside.contains_key(&token) && !state.spent.contains(&token)
    }

    fn kind_of_deviation(&self, before: &Following, after: &Set) -> FaultKind {
        let pending = self.program.tokens(&self.program.reach(self.executions.remaining(after)));
        let mut instead = self.language.next(before.reference).keys();
        if self.language.accepts(before.reference) {
            FaultKind::TooLong
        } else if instead.any(|&token| self.is_outside(before, token) || pending.contains(&token)) {
            FaultKind::WrongOrder
        } else {
            FaultKind::Missing
        }
    }

    fn standing(&self, state: &Following, nothing_can_come: bool) -> Standing {
        let allowed = || self.language.next(state.reference).keys().copied();
        let too_short = Standing::TooShort { lacks: allowed().collect() };
        if state.is_empty {
            return if nothing_can_come { too_short } else { Standing::Unfinished };
        }
        let silent = self.executions.can_fall_silent(&state.design);
        let environment_goes_on =
            allowed().any(|it| self.is_outside(state, it) || self.environment.ignored.contains(&it));
        match self.language.accepts(state.reference) {
            true if silent || self.repeated => Standing::Passing,
            false if silent && !environment_goes_on => too_short,
            _ => Standing::Unfinished,
        }
    }
}
