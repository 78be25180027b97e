//! Says in formulas what declarations say with multiplicities and `disj`.

use super::Lowering;
use crate::model::problem::{
    Column, Declaration, Expression, ExpressionId, Formula, FormulaId, Multiplicity, Operator, Variable,
};
use crate::read::alloy::Attempt;
use crate::read::alloy::check::term::{Bound, Declared, Shape, Term};
use crate::read::alloy::syntax::Operation;

impl Lowering<'_> {
    /// New variables, and what must hold of them beyond their ranges.
    pub(super) fn declare(&mut self, declared: &[Declared]) -> Attempt<(Vec<Declaration>, Vec<FormulaId>)> {
        let (mut declarations, mut guards) = (Vec::new(), Vec::new());
        for Declared { variables, bound: Bound { multiplicity, term }, is_disjoint } in declared {
            let (bound, mut values) = (self.relation(term)?, Vec::new());
            for (local, name) in variables {
                let variable = Variable { name: name.text.clone(), span: name.span, arity: term.of.arity() };
                let (declaration, value) = self.arena.declare(variable, *multiplicity, bound);
                self.values.insert(*local, value.into());
                declarations.push(declaration);
                values.push(value);
                guards.extend(term.is_constraining().then(|| self.within(value, term)).transpose()?);
            }
            guards.extend((*is_disjoint && values.len() > 1).then(|| self.arena.disjoint(&values)));
        }
        Ok((declarations, guards))
    }

    pub(super) fn meets(&mut self, value: ExpressionId, Bound { multiplicity, term }: &Bound) -> Attempt<FormulaId> {
        let mut all = vec![self.within(value, term)?];
        all.extend((*multiplicity != Multiplicity::Set).then(|| self.arena.has(*multiplicity, value)));
        Ok(self.arena.and(all))
    }

    /// `value in bound`, with the multiplicities of its arrows.
    pub(super) fn within(&mut self, value: ExpressionId, bound: &Term) -> Attempt<FormulaId> {
        let whole = self.relation(bound)?;
        let mut all = vec![self.arena.formula(Formula::Subset(value, whole))];
        if let Shape::Apply(Operation::Arrow(before, after), sides) = &*bound.shape {
            all.extend(self.images(value, &sides[0], (*after, &sides[1]), true)?);
            all.extend(self.images(value, &sides[1], (*before, &sides[0]), false)?);
        }
        Ok(self.arena.and(all))
    }

    /// What one side of an arrow says of the image of each tuple of the side `from`, if it says anything.
    fn images(
        &mut self,
        value: ExpressionId,
        from: &Term,
        (multiplicity, to): (Multiplicity, &Term),
        is_forward: bool,
    ) -> Attempt<Option<FormulaId>> {
        if multiplicity == Multiplicity::Set && !to.is_constraining() {
            return Ok(None);
        }
        let turned = |near, far| if is_forward { (near, far) } else { (far, near) };
        let universe = self.arena.expression(Expression::Set(Column::Universe));
        let (mut rest, mut image, mut tuple, mut declarations) = (self.relation(from)?, value, None, Vec::new());
        // Each atom of the tuple ranges over what can follow the atoms before it.
        for further in (0..from.of.arity()).rev() {
            let mut combine = |operator, (left, right)| self.arena.binary(operator, left, right);
            let column = (0..further).fold(rest, |rest, _| combine(Operator::Join, turned(rest, universe)));
            let (declaration, atom) = self.arena.each("atom", column);
            let mut combine = |operator, (left, right)| self.arena.binary(operator, left, right);
            rest = if further > 0 { combine(Operator::Join, turned(atom, rest)) } else { rest };
            image = combine(Operator::Join, turned(atom, image));
            tuple = Some(tuple.map_or(atom, |tuple| combine(Operator::Product, turned(tuple, atom))));
            declarations.push(declaration);
        }
        // Alloy asks nothing of a tuple that does not by itself have the multiplicities of its side.
        let guard = tuple.filter(|_| from.is_constraining()).map(|tuple| self.within(tuple, from)).transpose()?;
        let said = match to.is_constraining() {
            true => self.meets(image, &Bound { multiplicity, term: to.clone() })?,
            false => self.arena.has(multiplicity, image),
        };
        let body = self.arena.implies(Vec::from_iter(guard), said);
        Ok(Some(self.arena.formula(Formula::All(declarations, body))))
    }
}
