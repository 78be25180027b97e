//! Works out the value of a term in an instance, from the definitions of the operators. It shares nothing with `solve`.
//!
//! It confirms every instance that the solver finds, and judges records, which may have many thousands of atoms. For
//! their sake it remembers values, and writes no closure or product out where it can follow or test one.

mod blame;
mod formulas;
mod numbers;
mod relations;
mod rows;
mod signatures;

use std::rc::Rc;

use ahash::AHashMap;

use crate::model::problem::{
    Atom, Expression, ExpressionId, Instance, Operator, Part, Problem, Tuples, VariableId, declarations, parts,
};
pub(super) use blame::Blame;
pub(super) use numbers::Numbers;
use numbers::Range;
use rows::{Point, Rows, atom, point};
pub(super) use signatures::{Breach, breach};

/// It looks at the clock once in so many values.
const VALUES_PER_POLL: u64 = 1 << 12;

/// A value with more atoms is not kept for each atom that its variable stands for.
const MOST_CELLS_KEPT: usize = 32;

/// Why a term has no value.
#[derive(Clone, Copy, Debug)]
pub(super) enum Obstacle {
    /// It has too many subsets to range over.
    HigherOrder(VariableId),
    /// Its value cannot be held.
    TooLarge(Part),
}

type Evaluated<T> = Result<T, Obstacle>;

#[derive(Clone)]
enum Value {
    Truth(bool),
    Number(i64),
    Rows(Rc<Rows>),
}

pub(super) struct Evaluator<'a> {
    problem: &'a Problem,
    instance: &'a Instance,
    poll: &'a dyn Fn(),
    numbers: Numbers,
    range: Range,
    /// One for each expression.
    arities: Vec<usize>,
    /// Each variable's value, and the time at which it was given.
    bound: Vec<(Rc<Rows>, u64)>,
    time: u64,
    /// The rest is by [`Self::slot`].
    free: Vec<Option<Rc<[VariableId]>>>,
    /// A term's last value, with the latest time at which one of its variables had then been bound.
    last: Vec<Option<(u64, Value)>>,
    /// The values of a term that has one variable.
    by_atom: AHashMap<(usize, Point), Value>,
}

impl<'a> Evaluator<'a> {
    /// `poll` may leave the work by unwinding.
    pub fn new(problem: &'a Problem, instance: &'a Instance, numbers: Numbers, poll: &'a dyn Fn()) -> Self {
        let terms = problem.expressions.len() + problem.formulas.len() + problem.integers.len();
        Self {
            problem,
            instance,
            poll,
            numbers,
            range: Range::new(numbers, instance),
            arities: arities(problem),
            bound: vec![(Rc::new(Rows::set([])), 0); problem.variables.len()],
            time: 0,
            free: vec![None; terms],
            last: vec![None; terms],
            by_atom: AHashMap::new(),
        }
    }

    pub fn tuples(&mut self, expression: ExpressionId) -> Evaluated<Tuples> {
        self.rows(expression).map(|rows| tuples(&rows))
    }

    fn slot(&self, part: Part) -> usize {
        let Problem { expressions, formulas, .. } = self.problem;
        match part {
            Part::Expression(id) => id.0,
            Part::Formula(id) => expressions.len() + id.0,
            Part::Integer(id) => expressions.len() + formulas.len() + id.0,
        }
    }

    /// The variables that a term's value depends on.
    fn free(&mut self, part: Part) -> Rc<[VariableId]> {
        let (problem, slot) = (self.problem, self.slot(part));
        if let Some(known) = &self.free[slot] {
            return known.clone();
        }
        let mut free = match part {
            Part::Expression(id) if let Expression::Variable(variable) = problem[id] => vec![variable],
            _ => parts(problem, part).into_iter().flat_map(|below| self.free(below).to_vec()).collect(),
        };
        free.retain(|&variable| declarations(problem, part).iter().all(|own| own.variable != variable));
        free.sort_unstable();
        free.dedup();
        self.free[slot].insert(free.into()).clone()
    }

    /// The rows of `cells` are in order. A quantifier binds so often that the last value's memory is used again.
    fn bind(&mut self, variable: VariableId, arity: usize, cells: &[Point]) {
        self.tick();
        let (value, time) = &mut self.bound[variable.0];
        match Rc::get_mut(value) {
            Some(rows) => {
                let mut kept = std::mem::take(&mut rows.cells);
                cells.clone_into(&mut kept);
                *rows = Rows::in_order(arity, kept);
            }
            None => *value = Rows::in_order(arity, cells.to_vec()).into(),
        }
        *time = self.time;
    }

    fn tick(&mut self) {
        self.time += 1;
        if self.time.is_multiple_of(VALUES_PER_POLL) {
            (self.poll)();
        }
    }

    /// It is worked out only if its variables stand for something new.
    fn value(&mut self, part: Part) -> Evaluated<Value> {
        let (slot, free) = (self.slot(part), self.free(part));
        let time = free.iter().map(|variable| self.bound[variable.0].1).max().unwrap_or(0);
        let key = match free[..] {
            [only] if let [atom] = self.bound[only.0].0.cells[..] => Some((slot, atom)),
            _ => None,
        };
        let last = self.last[slot].as_ref().filter(|(then, _)| *then == time).map(|(_, value)| value);
        if let Some(known) = last.or_else(|| self.by_atom.get(&key?)) {
            return Ok(known.clone());
        }
        self.tick();
        let value = match part {
            Part::Expression(id) => Value::Rows(self.work_out_rows(id)?),
            Part::Formula(id) => Value::Truth(self.work_out_truth(id)?),
            Part::Integer(id) => Value::Number(self.work_out_number(id)?),
        };
        let is_small = !matches!(&value, Value::Rows(rows) if rows.cells.len() > MOST_CELLS_KEPT);
        self.by_atom.extend(key.filter(|_| is_small).map(|key| (key, value.clone())));
        self.last[slot] = Some((time, value.clone()));
        Ok(value)
    }
}

fn tuples(rows: &Rows) -> Tuples {
    rows.iter().map(|row| row.iter().map(atom).collect()).collect()
}

fn rows<'t>(arity: usize, tuples: impl IntoIterator<Item = &'t Vec<Atom>>) -> Rows {
    Rows::new(arity, tuples.into_iter().flatten().map(point).collect())
}

fn arities(problem: &Problem) -> Vec<usize> {
    let mut arities = Vec::<usize>::new();
    for expression in &problem.expressions {
        arities.push(match *expression {
            Expression::None | Expression::Set(_) | Expression::First(_) | Expression::Atom(_) => 1,
            Expression::Identity | Expression::Next(_) | Expression::Successor => 2,
            Expression::Transpose(_) | Expression::Closure(_) => 2,
            Expression::Field(field) => problem[field].arity,
            Expression::Variable(variable) => problem[variable].arity,
            Expression::Union(ref all) => arities[all[0].0],
            Expression::Binary(Operator::Join, left, right) => arities[left.0] + arities[right.0] - 2,
            Expression::Binary(Operator::Product, left, right) => arities[left.0] + arities[right.0],
            Expression::Binary(Operator::Domain, _, like) | Expression::Binary(_, like, _) => arities[like.0],
            Expression::If(_, like, _) => arities[like.0],
            Expression::Comprehension(ref declared, _) => declared.iter().map(|it| problem[it.variable].arity).sum(),
        });
    }
    arities
}
