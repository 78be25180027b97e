//! Finds the instances of a relational problem, by way of a Boolean circuit and a SAT solver.
//!
//! One query is solved on one thread, and nothing here reads a clock or depends on the order of a hash table. So the
//! same query always gives the same instances.
//!
//! | step | where |
//! |---|---|
//! | atoms, and a matrix of unknowns for each relation | `dealer`, `bounds`, `order` |
//! | terms as matrices, bits and numbers | `translator`, with `expressions`, `formulas`, `integers` and `quantifiers` |
//! | witnesses for existential variables | `skolem` |
//! | what those are built of | `circuit`, `matrix`, `closure`, `counting`, `number` |
//! | fewer copies of each instance, and then none | `symmetry`, `copies` |
//! | solving | `search`, `clauses`, `sat`, `instance` |

mod bounds;
mod circuit;
mod clauses;
mod closure;
mod copies;
mod counting;
mod dealer;
mod expressions;
mod formulas;
mod instance;
mod integers;
mod matrix;
mod meter;
mod number;
mod order;
mod quantifiers;
mod sat;
mod search;
mod sharing;
mod skolem;
mod symmetry;
#[cfg(test)]
mod tests;
mod translator;

use crate::model::problem::{Instance, Problem, Query, VariableId};
use circuit::TRUE;
use search::Search;
use translator::Integers;

/// A question about overflow may take this many conflicts, and this many times those of the verdict.
const OVERFLOW_CONFLICTS: (u64, u64) = (50_000, 2);
/// It may take this many bytes, and this many times those of the verdict.
const OVERFLOW_MEMORY: (u64, u64) = (1 << 27, 8);
/// Where no instance is found, one is looked for whose `Int` has so many more bits.
pub const MORE_BITS: u32 = 2;

/// How much to look for, and when to give up.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// At least 1.
    pub instances: usize,
    /// In bytes.
    pub memory: u64,
    /// It is asked many times a second. Once it says yes, it must go on saying so.
    pub should_stop: &'a (dyn Fn() -> bool + Sync),
}

/// What a query has.
#[derive(Clone, Debug)]
pub struct Answer {
    /// None if the scope holds none. No two differ only in their witnesses or in the numbers of their atoms.
    pub instances: Vec<Instance>,
    /// Whether a limit has ended the search for further ones.
    pub is_cut_short: bool,
    /// Whether there being an instance, or none, is owed to integers that wrap round.
    pub overflow: Overflow,
    /// The size of the SAT problem.
    pub variables: usize,
    /// Likewise.
    pub clauses: usize,
}

/// What it means for a verdict that integers wrap round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// No number can.
    Impossible,
    /// One may, but the verdict is the same with exact arithmetic, and if there is no instance, with [`MORE_BITS`] too.
    Harmless,
    /// The verdict is another with those.
    Decides,
    /// One may, and it took too long to tell what that does.
    Unknown,
}

/// Why a query has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// This variable ranges over sets, and cannot be skolemised.
    HigherOrder(VariableId),
    /// A relation has more columns than a tuple of this scope's atoms can have.
    TooWide {
        /// Those that it has.
        columns: usize,
        /// Those that it may have.
        most: usize,
    },
    /// The translation would not fit in memory.
    TooLarge,
    /// [`Effort::should_stop`] said so.
    Stopped,
}

/// Looks for instances of the problem's facts and the query's goal.
pub fn solve(problem: &Problem, query: &Query, effort: &Effort) -> Result<Answer, Failure> {
    let mut search = Search::new(problem, query, effort, Integers::Wrapping)?;
    let mut first = search.solve(TRUE, u64::MAX)?;
    let (variables, clauses) = (search.clauses.sat.variables, search.clauses.sat.clauses);
    let patience = OVERFLOW_CONFLICTS.0 + OVERFLOW_CONFLICTS.1 * search.clauses.sat.conflicts();
    let room = OVERFLOW_MEMORY.0 + OVERFLOW_MEMORY.1 * search.translator.circuit.meter.bytes();
    let Search { overflows, can_overflow, .. } = search;
    // An instance in which nothing wraps is the better one to show, and settles the question.
    if first.as_ref().is_some_and(|values| values.of(overflows)) {
        first = search.solve(!overflows, patience).ok().flatten().or(first);
    }
    let mut instances = Vec::from_iter(first.as_ref().map(|values| search.translator.instance(values)));
    let is_settled = first.as_ref().is_some_and(|values| !values.of(overflows));
    let is_cut_short =
        first.is_some_and(|first| effort.instances > 1 && search.add_further(first, &mut instances).is_err());
    drop(search);
    let effort = &Effort { memory: effort.memory.min(room), ..*effort };
    let overflow = match can_overflow {
        false => Overflow::Impossible,
        true if is_settled => Overflow::Harmless,
        true => match differs_unbounded(problem, query, effort, !instances.is_empty(), patience) {
            Ok(true) => Overflow::Decides,
            Ok(false) => Overflow::Harmless,
            Err(_) => Overflow::Unknown,
        },
    };
    Ok(Answer { instances, is_cut_short, overflow, variables, clauses })
}

fn differs_unbounded(
    problem: &Problem,
    query: &Query,
    effort: &Effort,
    has_instance: bool,
    patience: u64,
) -> Result<bool, Failure> {
    // A field must be able to hold what did not fit, or `n = #S` would rule out the very instances that are sought.
    let integers = Integers::Exact { more_bits: if has_instance { 0 } else { MORE_BITS } };
    let mut search = Search::new(problem, query, effort, integers)?;
    if !has_instance {
        // One in which every number fits would have been found.
        search.translator.circuit.require(search.overflows);
    }
    Ok(search.solve(TRUE, patience)?.is_some() != has_instance)
}
