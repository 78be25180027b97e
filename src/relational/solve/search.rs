//! One translation of a query, and the solver that works on it.

use super::bounds::Bounds;
use super::circuit::{Bit, Circuit, TRUE, Values};
use super::clauses::Clauses;
use super::copies::Originals;
use super::meter::Meter;
use super::sat::Sat;
use super::translator::{Integers, Translator};
use super::{Effort, Failure};
use crate::model::problem::{Instance, Problem, Query};

/// How many bits each swap of atoms compares, until a second instance is wanted.
const SYMMETRY_LENGTH: usize = 100;
/// With so many atoms alike, an instance has so many copies that any one can be far easier to find than the greatest.
const MANY_ALIKE: u64 = 8;
/// In conflicts.
const FIRST_TURN: u64 = 10_000;

pub struct Search<'a> {
    pub translator: Translator<'a>,
    pub clauses: Clauses<'a>,
    /// Whether any number does not fit in the bit width.
    pub overflows: Bit,
    /// Whether the range of any is too wide. `overflows` may be false for all that, because the formulas rule out the
    /// wrapped values, and then they may rule out instances that unbounded integers would have.
    pub can_overflow: bool,
    /// Whether no swap of atoms gives a greater solution. It is true if that is required anyway.
    is_greatest: Bit,
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem, query: &Query, effort: &'a Effort, integers: Integers) -> Result<Self, Failure> {
        let roots = [&problem.facts[..], &[query.goal]].concat();
        let mut circuit = Circuit::new(Meter::new(effort));
        let bounds = Bounds::new(&mut circuit, problem, query, integers)?;
        let mut translator = Translator::new(problem, &roots, circuit, bounds, integers);
        translator.require(&roots)?;
        let is_greatest = translator.is_greatest(SYMMETRY_LENGTH)?;
        let Translator { circuit, bounds, overflows, .. } = &mut translator;
        if bounds.alike.iter().all(|class| class.end - class.start < MANY_ALIKE) {
            circuit.require(is_greatest);
        }
        let can_overflow = !overflows.is_empty();
        let (overflows, is_greatest) = (circuit.any(overflows.drain(..)), circuit.settled(is_greatest));
        let clauses = Clauses::new(Sat::new(effort.should_stop));
        Ok(Search { clauses, translator, overflows, can_overflow, is_greatest })
    }

    /// A solution in which `assumed` is true. It stops after about so many conflicts.
    ///
    /// Breaking symmetries shortens a proof that there is none, but may hide the easy ones. So it takes turns of growing
    /// length with a search that does without.
    pub fn solve(&mut self, assumed: Bit, conflicts: u64) -> Result<Option<Values>, Failure> {
        let (clauses, circuit) = (&mut self.clauses, &mut self.translator.circuit);
        let end = clauses.sat.conflicts().saturating_add(conflicts);
        let mut turn = if self.is_greatest == TRUE { u64::MAX } else { FIRST_TURN };
        loop {
            for (is_greatest, conflicts) in [(self.is_greatest, turn), (TRUE, turn / 4)] {
                let end_of_turn = clauses.sat.conflicts().saturating_add(conflicts).min(end);
                match clauses.solve(circuit, &[assumed, is_greatest], end_of_turn) {
                    Err(Failure::Stopped) if (end_of_turn..end).contains(&clauses.sat.conflicts()) => {}
                    result => return result,
                }
            }
            turn = turn.saturating_mul(2);
        }
    }

    /// `instances` holds that of `last`.
    pub fn add_further(&mut self, mut last: Values, instances: &mut Vec<Instance>) -> Result<(), Failure> {
        let mut originals = Originals::default();
        originals.insert(&mut self.translator.circuit, &instances[0])?;
        let is_greatest = self.translator.is_greatest(usize::MAX)?;
        self.translator.circuit.require(is_greatest);
        self.is_greatest = TRUE;
        while instances.len() < self.translator.circuit.meter.effort.instances {
            self.translator.rule_out(&last);
            let Some(values) = self.solve(TRUE, u64::MAX)? else { break };
            let instance = self.translator.instance(&values);
            if originals.insert(&mut self.translator.circuit, &instance)? {
                instances.push(instance);
            }
            last = values;
        }
        Ok(())
    }
}
