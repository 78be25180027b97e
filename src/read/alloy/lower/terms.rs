//! Lowers terms. A call becomes the body of what is called, and a `let` its value.

use super::Lowering;
use crate::model::problem::{Expression, ExpressionId, Formula, FormulaId, Integer, IntegerId, Operator, Part};
use crate::read::alloy::Attempt;
use crate::read::alloy::check::term::{Declared, FunctionId, Shape, Term};
use crate::read::alloy::syntax::{Binder, Operation};
use crate::read::limits::{RELATIONAL_DEPTH, RELATIONAL_TERMS};
use crate::source::Diagnostic;

impl Lowering<'_> {
    pub(super) fn formula(&mut self, term: &Term) -> Attempt<FormulaId> {
        let Part::Formula(formula) = self.lower(term)? else { unreachable!("its type is that of a formula") };
        Ok(formula)
    }

    pub(super) fn relation(&mut self, term: &Term) -> Attempt<ExpressionId> {
        let Part::Expression(relation) = self.lower(term)? else { unreachable!("its type is that of a relation") };
        Ok(relation)
    }

    fn number(&mut self, term: &Term) -> Attempt<IntegerId> {
        self.relation(term).map(|set| self.arena.number(set))
    }

    fn each<T>(&mut self, terms: &[Term], lower: fn(&mut Self, &Term) -> Attempt<T>) -> Attempt<Vec<T>> {
        terms.iter().map(|term| lower(self, term)).collect()
    }

    /// A number is lowered to the set that holds it.
    fn lower(&mut self, term: &Term) -> Attempt<Part> {
        let outer = self.arena.here;
        if !self.built_in.contains(&term.span.file) {
            self.arena.here = term.span;
        }
        (self.steps, self.nesting) = (self.steps + 1, self.nesting + 1);
        self.ensure_within_limits()?;
        let lowered = match &*term.shape {
            Shape::Relation(leaf) => self.arena.expression(leaf.clone()).into(),
            Shape::Number(leaf) => self.arena.atom(leaf.clone()).into(),
            Shape::Local(local) => self.values[local],
            Shape::Apply(operation, operands) if term.of.is_formula => self.connect(*operation, operands)?.into(),
            Shape::Apply(operation, operands) => self.operate(*operation, operands)?.into(),
            Shape::Call(function, arguments) => self.call(*function, arguments)?,
            Shape::Let(local, value, body) => {
                let value = self.lower(value)?;
                self.values.insert(*local, value);
                self.lower(body)?
            }
            Shape::Bind(binder, declared, body) => self.bind(*binder, declared, body)?,
            Shape::Choice(_) => unreachable!("the term is resolved"),
        };
        self.ensure_within_limits()?;
        (self.arena.here, self.nesting) = (outer, self.nesting - 1);
        Ok(lowered)
    }

    fn ensure_within_limits(&self) -> Attempt<()> {
        let limit = match () {
            () if self.steps > RELATIONAL_TERMS => format!("{RELATIONAL_TERMS} terms"),
            () if self.nesting.max(self.arena.depth) > RELATIONAL_DEPTH => format!("{RELATIONAL_DEPTH} levels"),
            () => return Ok(()),
        };
        let message = format!("with every call and `let` written out, the model passes the limit of {limit}");
        Err(Diagnostic::new(message).at(self.arena.here, "the limit is passed here"))
    }

    /// Nothing is recursive, so a function's parameters need only one value at a time.
    fn call(&mut self, function: FunctionId, arguments: &[Term]) -> Attempt<Part> {
        let call = (function, self.each(arguments, Self::lower)?);
        if let Some(&known) = self.calls.get(&call) {
            return Ok(known);
        }
        let parameters = self.checked.functions[function].each_parameter().map(|(local, _)| local);
        self.values.extend(parameters.zip(call.1.iter().copied()));
        self.lower(&self.checked.bodies[function]).inspect(|&body| _ = self.calls.insert(call, body))
    }

    fn connect(&mut self, operation: Operation, operands: &[Term]) -> Attempt<FormulaId> {
        let formula = match (operation, operands) {
            (Operation::And, _) => Formula::And(self.each(operands, Self::formula)?),
            (Operation::Or, _) => Formula::Or(self.each(operands, Self::formula)?),
            (Operation::Not, [a]) => Formula::Not(self.formula(a)?),
            (Operation::Iff, [a, b]) => Formula::Iff(self.formula(a)?, self.formula(b)?),
            (Operation::If, [a, b, c]) => Formula::If(self.formula(a)?, self.formula(b)?, self.formula(c)?),
            (Operation::Has(multiplicity), [a]) => Formula::Has(multiplicity, self.relation(a)?),
            (Operation::Equal, [a, b]) => Formula::Equal(self.relation(a)?, self.relation(b)?),
            (Operation::Less, [a, b]) => Formula::Less(self.number(a)?, self.number(b)?),
            (Operation::In, [a, b]) => return self.relation(a).and_then(|a| self.within(a, b)),
            (Operation::Implies, _) => {
                return self.each(operands, Self::formula).map(|it| self.arena.implies(vec![it[0]], it[1]));
            }
            (Operation::Disjoint, _) => return self.each(operands, Self::relation).map(|it| self.arena.disjoint(&it)),
            (Operation::TotalOrder, _) => {
                return self.each(operands, Self::relation).map(|it| self.arena.total_order(it[0], it[1], it[2]));
            }
            _ => unreachable!("no other operation gives a formula"),
        };
        Ok(self.arena.formula(formula))
    }

    fn operate(&mut self, operation: Operation, operands: &[Term]) -> Attempt<ExpressionId> {
        let expression = match (operation, operands) {
            (Operation::If, [a, b, c]) => Expression::If(self.formula(a)?, self.relation(b)?, self.relation(c)?),
            (Operation::Union, _) => Expression::Union(self.each(operands, Self::relation)?),
            (Operation::Relational(operator), [a, b]) => {
                Expression::Binary(operator, self.relation(a)?, self.relation(b)?)
            }
            (Operation::Arrow(..), [a, b]) => {
                Expression::Binary(Operator::Product, self.relation(a)?, self.relation(b)?)
            }
            (Operation::Transpose, [a]) => Expression::Transpose(self.relation(a)?),
            (Operation::Closure, [a]) => Expression::Closure(self.relation(a)?),
            (Operation::ReflexiveClosure, _) => Expression::Union(vec![
                self.operate(Operation::Closure, operands)?,
                self.arena.expression(Expression::Identity),
            ]),
            (Operation::Sum, [a]) => Expression::Atom(self.number(a)?),
            (Operation::Count, [a]) => return self.relation(a).map(|a| self.arena.atom(Integer::Count(a))),
            (Operation::Arithmetic(operator), _) => {
                return self
                    .each(operands, Self::number)
                    .map(|it| self.arena.atom(Integer::Binary(operator, it[0], it[1])));
            }
            _ => unreachable!("no other operation gives a relation"),
        };
        Ok(self.arena.expression(expression))
    }

    fn bind(&mut self, binder: Binder, declared: &[Declared], body: &Term) -> Attempt<Part> {
        let (declarations, mut guards) = self.declare(declared)?;
        if binder == Binder::Sum {
            let mut summand = self.number(body)?;
            if !guards.is_empty() {
                let (guard, zero) = (self.arena.and(guards), self.arena.integer(Integer::Literal(0)));
                summand = self.arena.integer(Integer::If(guard, summand, zero));
            }
            return Ok(self.arena.atom(Integer::SumOver(declarations, summand)).into());
        }
        let body = self.formula(body)?;
        if binder == Binder::All {
            let body = self.arena.implies(guards, body);
            return Ok(self.arena.formula(Formula::All(declarations, body)).into());
        }
        guards.push(body);
        let body = self.arena.and(guards);
        Ok(match binder {
            Binder::Counted(count) => self.arena.formula(Formula::Quantified(count, declarations, body)).into(),
            _ => self.arena.expression(Expression::Comprehension(declarations, body)).into(),
        })
    }
}
