//! Sets of configurations: everywhere that the design can be after one sequence of tokens.

use std::collections::{BTreeMap, BTreeSet};

use ahash::{HashMap, HashMapExt};

use super::NoAnswer;
use super::configuration::Configuration;
use super::graph::reach;
use super::machine::Machine;
use super::paths::Places;
use super::program::Address;
use super::term::Token;

/// A configuration larger than this is taken to grow without end.
const LARGEST_CONFIGURATION: usize = 64;

/// Configurations, by their numbers in [`Executions`].
pub type Set = BTreeSet<usize>;

/// Numbers the configurations, and remembers their steps.
pub struct Executions<'a> {
    machine: Machine<'a>,
    configurations: Vec<Configuration>,
    numbers: HashMap<Configuration, usize>,
    steps: HashMap<usize, Vec<(Option<Token>, usize)>>,
    /// How many more configurations may be visited before giving up.
    patience: usize,
}

impl<'a> Executions<'a> {
    pub fn new(machine: Machine<'a>, patience: usize) -> Self {
        Self { machine, configurations: Vec::new(), numbers: HashMap::new(), steps: HashMap::new(), patience }
    }

    pub fn open(&mut self, entries: &[Address]) -> Set {
        self.machine.open(entries).into_iter().map(|it| self.number(it)).collect()
    }

    /// Adds all that hidden steps lead to.
    pub fn close(&mut self, set: Set) -> Result<Set, NoAnswer> {
        let mut closed = Set::new();
        let mut open = Vec::from_iter(set);
        while let Some(from) = open.pop() {
            if closed.insert(from) {
                self.find_steps(from)?;
                self.patience = self.patience.checked_sub(1).ok_or(NoAnswer::TooLarge)?;
                open.extend(self.steps[&from].iter().filter(|(token, _)| token.is_none()).map(|&(_, to)| to));
            }
        }
        Ok(closed)
    }

    /// Each token that the design can make from a closed set, with the configurations directly after it.
    pub fn tokens(&self, closed: &Set) -> BTreeMap<Token, Set> {
        let mut after = BTreeMap::<Token, Set>::new();
        for &(token, to) in closed.iter().flat_map(|from| &self.steps[from]) {
            if let Some(token) = token {
                after.entry(token).or_default().insert(to);
            }
        }
        after
    }

    /// The configurations directly after a delivery from outside.
    pub fn give(&mut self, set: &Set, to: Address) -> Set {
        let after: Vec<_> = set.iter().flat_map(|&from| self.machine.give(&self.configurations[from], to)).collect();
        after.into_iter().map(|it| self.number(it)).collect()
    }

    /// Whether a closed set has a configuration from which the design can make no further token by itself.
    pub fn can_fall_silent(&self, closed: &Set) -> bool {
        let mut speaking = Vec::new();
        let mut before = BTreeMap::<usize, Vec<usize>>::new();
        for &from in closed {
            for &(token, to) in &self.steps[&from] {
                match token {
                    Some(_) => speaking.push(from),
                    None => before.entry(to).or_default().push(from),
                }
            }
        }
        reach(speaking, |to| before.get(&to).into_iter().flatten().copied()).len() < closed.len()
    }

    /// The statements that remain in any of the configurations.
    pub fn remaining(&self, set: &Set) -> Places {
        set.iter().flat_map(|&it| self.configurations[it].remaining(self.machine.program)).collect()
    }

    pub fn has_range_fault(&self, set: &Set) -> bool {
        set.iter().any(|&it| self.configurations[it].has_range_fault())
    }

    fn find_steps(&mut self, from: usize) -> Result<(), NoAnswer> {
        if !self.steps.contains_key(&from) {
            if self.configurations[from].size() > LARGEST_CONFIGURATION {
                return Err(NoAnswer::Grows);
            }
            let steps = self.machine.steps(&self.configurations[from]);
            let steps = steps.into_iter().map(|(token, to)| (token, self.number(to))).collect();
            self.steps.insert(from, steps);
        }
        Ok(())
    }

    fn number(&mut self, configuration: Configuration) -> usize {
        *self.numbers.entry(configuration).or_insert_with_key(|it| {
            self.configurations.push(it.clone());
            self.configurations.len() - 1
        })
    }
}
