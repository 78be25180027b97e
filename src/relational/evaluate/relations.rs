//! The values of expressions.

use std::cmp::Ordering;
use std::rc::Rc;

use super::rows::{End, FIRST_OBJECT, Point, Rows, point};
use super::{Evaluated, Evaluator, Obstacle, Value, rows};
use crate::model::problem::{Column, Expression, ExpressionId, Operator};

/// The most atoms in the tuples of a product or a closure that is written out.
const MOST_CELLS: usize = 1 << 26;

impl<'a> Evaluator<'a> {
    pub(super) fn rows(&mut self, id: ExpressionId) -> Evaluated<Rc<Rows>> {
        if let Expression::Variable(variable) = self.problem[id] {
            return Ok(self.bound[variable.0].0.clone());
        }
        let Value::Rows(rows) = self.value(id.into())? else { unreachable!("it is an expression") };
        Ok(rows)
    }

    pub(super) fn work_out_rows(&mut self, id: ExpressionId) -> Evaluated<Rc<Rows>> {
        let (problem, instance, arity) = (self.problem, self.instance, self.arities[id.0]);
        let within_limit = |cells: usize| if cells > MOST_CELLS { Err(Obstacle::TooLarge(id.into())) } else { Ok(()) };
        let mut cells = Vec::new();
        match problem[id] {
            Expression::None => {}
            Expression::Set(Column::Signature(signature)) => {
                cells.extend(instance.signatures[signature.0].iter().map(point))
            }
            Expression::Set(Column::Integers) => cells.extend(self.range.list()),
            Expression::Set(Column::Universe) => cells.extend(self.objects().chain(self.range.list())),
            Expression::Identity => {
                cells.extend(self.objects().chain(self.range.members()).flat_map(|point| [point; 2]))
            }
            Expression::Field(field) => return Ok(rows(arity, &instance.fields[field.0]).into()),
            Expression::Variable(_) => return self.rows(id),
            Expression::First(ordering) => cells.extend(instance.orderings[ordering.0].first().map(point)),
            Expression::Next(ordering) => cells.extend(instance.orderings[ordering.0].windows(2).flatten().map(point)),
            Expression::Successor => {
                cells.extend(Vec::from_iter(self.range.list()).windows(2).filter(|it| it[0] + 1 == it[1]).flatten());
            }
            Expression::Atom(number) => cells.extend(Some(self.number(number)?).filter(|_| self.numbers.has_atoms())),
            Expression::Transpose(pairs) => cells.clone_from(&self.rows(pairs)?.from(End::Last).cells),
            Expression::Closure(pairs) => {
                let pairs = self.rows(pairs)?;
                for &start in &pairs.columns(0..1).cells {
                    cells.extend(pairs.reached(&[start]).cells.iter().flat_map(|&end| [start, end]));
                    within_limit(cells.len())?;
                }
            }
            Expression::Union(ref all) => {
                all.iter().try_for_each(|&one| self.rows(one).map(|rows| cells.extend(&rows.cells)))?;
            }
            Expression::Binary(Operator::Product, left, right) => {
                let (left, right) = (self.rows(left)?, self.rows(right)?);
                within_limit(left.len() * right.len() * arity)?;
                left.iter().for_each(|left| right.iter().for_each(|right| cells.extend(left.iter().chain(right))));
            }
            Expression::Binary(operator, left, right) => return self.combine(operator, left, right).map(Rc::new),
            Expression::If(condition, then, otherwise) => {
                return self.holds(condition).and_then(|holds| self.rows(if holds { then } else { otherwise }));
            }
            Expression::Comprehension(ref declared, body) => {
                self.each_binding(declared, &mut |it| {
                    if it.holds(body)? {
                        cells.extend(declared.iter().flat_map(|own| &it.bound[own.variable.0].0.cells));
                    }
                    within_limit(cells.len()).map(|()| true)
                })?;
            }
        }
        Ok(Rows::new(arity, cells).into())
    }

    fn objects(&self) -> impl Iterator<Item = Point> + use<'a> {
        self.instance.signatures.iter().flatten().map(point)
    }

    fn combine(&mut self, operator: Operator, left: ExpressionId, right: ExpressionId) -> Evaluated<Rows> {
        let is_universe = |id| self.problem[id] == Expression::Set(Column::Universe);
        let (left_arity, right_arity) = (self.arities[left.0], self.arities[right.0]);
        Ok(match operator {
            Operator::Join if is_universe(left) => self.rows(right)?.columns(1..right_arity),
            Operator::Join if is_universe(right) => self.rows(left)?.columns(0..left_arity - 1),
            Operator::Join if left_arity == 1 => {
                self.rows(left).and_then(|set| self.follow(&set, right, End::First))?
            }
            Operator::Join if right_arity == 1 => {
                self.rows(right).and_then(|set| self.follow(&set, left, End::Last))?
            }
            Operator::Join => self.rows(left)?.join(&*self.rows(right)?),
            Operator::Intersection => {
                let (listed, tested) = if self.bulk(left) > self.bulk(right) { (right, left) } else { (left, right) };
                self.rows(listed).and_then(|rows| self.among(&rows, tested))?
            }
            Operator::Difference => {
                let rows = self.rows(left)?;
                self.among(&rows, right).map(|shared| rows.filter(|row| !shared.has(row)))?
            }
            Operator::Override => {
                let new = self.rows(right)?;
                Rows::new(
                    left_arity,
                    [&self.rows(left)?.filter(|row| !new.has(&row[..1])).cells[..], &new.cells].concat(),
                )
            }
            Operator::Domain => self.rows(right).and_then(|rows| self.restrict(&rows, 0, left))?,
            Operator::Range => self.rows(left).and_then(|rows| self.restrict(&rows, left_arity - 1, right))?,
            Operator::Product => unreachable!("a product is written out where its size is checked"),
        })
    }

    /// The join of `set` with this end of a relation.
    fn follow(&mut self, set: &Rows, id: ExpressionId, end: End) -> Evaluated<Rows> {
        let problem = self.problem;
        Ok(match problem[id] {
            Expression::Identity => Rows::set(set.cells.clone()),
            Expression::Closure(pairs) => self.rows(pairs)?.from(end).reached(&set.cells),
            Expression::Transpose(pairs) => {
                self.follow(set, pairs, if end == End::First { End::Last } else { End::First })?
            }
            Expression::Union(ref all) if self.bulk(id) > 0 => {
                let images =
                    all.iter().map(|&one| Ok(self.follow(set, one, end)?.cells)).collect::<Evaluated<Vec<_>>>()?;
                Rows::new(self.arities[id.0] - 1, images.concat())
            }
            _ => set.join(self.rows(id)?.from(end)),
        })
    }

    /// Those of `rows` that are in a relation.
    pub(super) fn among(&mut self, rows: &Rows, id: ExpressionId) -> Evaluated<Rows> {
        let problem = self.problem;
        Ok(match problem[id] {
            Expression::Set(Column::Universe) => rows.filter(|_| true),
            Expression::Set(Column::Integers) => rows.filter(|row| row[0] < FIRST_OBJECT),
            Expression::Identity => rows.filter(|row| row[0] == row[1]),
            Expression::Closure(pairs) => {
                let (pairs, mut last) = (self.rows(pairs)?, (None, Rows::set([])));
                rows.filter(|row| {
                    if last.0 != Some(row[0]) {
                        (self.poll)();
                        last = (Some(row[0]), pairs.reached(&row[..1]));
                    }
                    last.1.has(&row[1..])
                })
            }
            Expression::Union(ref all) if self.bulk(id) > 0 => {
                let shared = all.iter().map(|&one| Ok(self.among(rows, one)?.cells)).collect::<Evaluated<Vec<_>>>()?;
                Rows::new(rows.arity, shared.concat())
            }
            Expression::Binary(Operator::Product, left, right) => {
                self.restrict(rows, 0, left).and_then(|rows| self.restrict(&rows, self.arities[left.0], right))?
            }
            Expression::Binary(Operator::Join, set, closure)
                if let Some(side) = self.side_of_integers(closure).filter(|_| self.arities[set.0] == 1) =>
            {
                let set = self.rows(set)?;
                let numbers = || set.cells.iter().filter(|&&it| it < FIRST_OBJECT);
                let edge = if side.is_gt() { numbers().min() } else { numbers().max() };
                rows.filter(|row| row[0] < FIRST_OBJECT && edge.is_some_and(|edge| row[0].cmp(edge) == side))
            }
            _ => self.rows(id).map(|whole| rows.filter(|row| whole.has(row)))?,
        })
    }

    /// Whether it leads from an integer to all that are greater, or less. A record may have too many to go through.
    fn side_of_integers(&self, id: ExpressionId) -> Option<Ordering> {
        let Expression::Closure(step) = self.problem[id] else { return None };
        match self.problem[step] {
            Expression::Successor => Some(Ordering::Greater),
            Expression::Transpose(back) if self.problem[back] == Expression::Successor => Some(Ordering::Less),
            _ => None,
        }
    }

    /// Those of `rows` whose columns from `first` on hold a tuple of a relation.
    fn restrict(&mut self, rows: &Rows, first: usize, id: ExpressionId) -> Evaluated<Rows> {
        let columns = first..first + self.arities[id.0];
        let allowed = self.among(&rows.columns(columns.clone()), id)?;
        Ok(rows.filter(|row| allowed.has(&row[columns.clone()])))
    }

    /// How much it costs to write out, roughly: 1 if it has every integer or atom, and 2 if it may have every pair.
    fn bulk(&self, id: ExpressionId) -> usize {
        let own = |id: &ExpressionId| match self.problem[*id] {
            Expression::Closure(_) | Expression::Binary(Operator::Product, ..) => 2,
            Expression::Identity | Expression::Set(Column::Universe | Column::Integers) => 1,
            _ => 0,
        };
        if let Expression::Union(all) = &self.problem[id] { all.iter().map(own).max().unwrap_or(0) } else { own(&id) }
    }
}
