//! Builds a term from its leaves up, and keeps every reading of a name that could fit.

use super::Checker;
use super::names::{Meaning, Reading};
use super::term::{FunctionId, LocalId, Shape, Term};
use super::types::Type;
use crate::model::problem::{Column, Expression, Integer, Multiplicity};
use crate::read::alloy::Attempt;
use crate::read::alloy::syntax::{Form, JOIN, Node, Operation, PRODUCT};
use crate::source::{Diagnostic, Span};

impl Checker<'_> {
    pub(super) fn draft(&mut self, node: &Node) -> Attempt<Term> {
        let span = node.span;
        match &node.form {
            Form::Name(_) | Form::Apply(JOIN, _) => {
                let readings = self.readings(node)?;
                let choices = fitting(readings, |it| Ok((self.complete(it.meaning, span)?, it.declared)))?;
                if let [(only, _)] = &choices[..] {
                    return Ok(only.clone());
                }
                let of = choices.iter().fold(Type::default(), |of, (it, _)| self.types().merge(of, &it.of));
                Ok(Term::new(Shape::Choice(choices), of, span))
            }
            Form::Number(number) => Ok(Term::new(Shape::Number(Integer::Literal(*number)), Type::integer(), span)),
            Form::Apply(operation @ (Operation::Has(Multiplicity::Set) | Operation::Arrow(..)), _)
                if *operation != PRODUCT =>
            {
                Err(Diagnostic::new("a multiplicity can stand only in a declaration, or after `in`").at(span, ""))
            }
            Form::Apply(Operation::In, sides) => {
                let (left, (multiplicity, right)) = (self.draft(&sides[0])?, self.draft_bound(&sides[1])?);
                let subset = self.apply(Operation::In, vec![left.clone(), right], span)?;
                let Some(multiplicity) = multiplicity else { return Ok(subset) };
                self.apply(
                    Operation::And,
                    vec![subset, self.apply(Operation::Has(multiplicity), vec![left], span)?],
                    span,
                )
            }
            Form::Apply(operation, operands) => {
                let operands = operands.iter().map(|it| self.draft(it)).collect::<Attempt<_>>()?;
                self.apply(*operation, operands, span)
            }
            Form::Let(name, value, body) => {
                let value = self.draft(value).and_then(|value| self.resolve(&value, &value.of))?;
                let (local, body) = (self.declare(name, &value.of), self.draft(body)?);
                self.forget(1, true);
                Ok(Term::new(Shape::Let(local, value, body.clone()), body.of, span))
            }
            Form::Bind(binder, declarations, body) => self.binding(*binder, declarations, body, span),
        }
    }

    pub(super) fn apply(&self, operation: Operation, operands: Vec<Term>, span: Span) -> Attempt<Term> {
        match self.types().result(operation, &Vec::from_iter(operands.iter().map(|it| &it.of))) {
            Ok(of) => Ok(Term::new(Shape::Apply(operation, operands), of, span)),
            Err(wanted) => Err(self.misfit(operation, &operands, wanted)),
        }
    }

    /// `a.f` gives `a` to each reading of `f`: as its next argument if it lacks one, and otherwise in a join.
    fn readings(&mut self, node: &Node) -> Attempt<Vec<Reading>> {
        let span = node.span;
        let (left, right) = match &node.form {
            Form::Name(name) => return self.readings_of_name(name, span),
            Form::Apply(JOIN, sides) => (self.draft(&sides[0])?, &sides[1]),
            _ => return Ok(vec![Reading { meaning: Meaning::Whole(self.draft(node)?), declared: span }]),
        };
        if matches!(&right.form, Form::Name(name) if name == "Int")
            && left.of.products.contains(&vec![Column::Integers])
        {
            return Ok(vec![Reading { meaning: Meaning::Whole(left), declared: span }]);
        }
        fitting(self.readings(right)?, |Reading { meaning, declared }| {
            let meaning = match meaning {
                Meaning::Call { function, mut arguments, penalty } if arguments.len() < self.parameters(function) => {
                    arguments.push(left.clone());
                    Meaning::Call { function, arguments, penalty }
                }
                other => {
                    Meaning::Whole(self.apply(JOIN, vec![left.clone(), self.complete(other, right.span)?], span)?)
                }
            };
            Ok(Reading { meaning, declared })
        })
    }

    fn complete(&self, meaning: Meaning, span: Span) -> Attempt<Term> {
        match meaning {
            Meaning::Whole(term) => Ok(term),
            Meaning::Call { function, arguments, penalty } => {
                self.call(function, arguments, span).map(|call| Term { penalty: call.penalty + penalty, ..call })
            }
        }
    }

    fn parameters(&self, function: FunctionId) -> usize {
        self.checked.functions[function].each_parameter().count()
    }

    pub(super) fn call(&self, id: FunctionId, arguments: Vec<Term>, span: Span) -> Attempt<Term> {
        let (function, name, types) = (&self.checked.functions[id], &self.written_functions[id].name, self.types());
        if arguments.len() != self.parameters(id) {
            let (wanted, given) = (self.parameters(id), arguments.len());
            let message = format!("wrong number of arguments: `{}` takes {wanted}, and is given {given}", name.text);
            return Err(Diagnostic::new(message).at(span, "").help("arguments stand in square brackets".to_owned()));
        }
        let mut given = Vec::new();
        for ((local, wanted), Term { of, span, .. }) in function.each_parameter().zip(&arguments) {
            if !of.shares_arity(wanted)
                || !(of.is_always_empty() || wanted.is_always_empty() || types.intersects(of, wanted))
            {
                let message = format!("`{}` takes {} here", name.text, types.show(wanted));
                return Err(Diagnostic::new(message).at(*span, format!("this is {}", types.show(of))));
            }
            given.push((local, of.shaped_like(wanted)));
        }
        let of = function.result.as_ref().map_or(Type::FORMULA, |result| self.deduce(&result.term, &given));
        Ok(Term::new(Shape::Call(id, arguments), of, span))
    }

    /// The type of a function's result, which may mention its parameters, if those have the `given` types.
    fn deduce(&self, result: &Term, given: &[(LocalId, Type)]) -> Type {
        let deduced = match &*result.shape {
            Shape::Local(local) => given.iter().find(|(id, _)| id == local).map(|(_, of)| of.clone()),
            Shape::Apply(operation, operands) => {
                let operands = Vec::from_iter(operands.iter().map(|it| self.deduce(it, given)));
                self.types().result(*operation, &Vec::from_iter(&operands)).ok()
            }
            _ => None,
        };
        deduced.unwrap_or_else(|| result.of.clone())
    }

    /// `none -> none -> ...`
    pub(super) fn nothing(&self, arity: usize, span: Span) -> Attempt<Term> {
        let none = Term::new(Shape::Relation(Expression::None), Type::empty([1]), span);
        (1..arity).try_fold(none.clone(), |rest, _| self.apply(PRODUCT, vec![none.clone(), rest], span))
    }
}

/// What comes of the readings that fit, or if none does, the first one's error.
fn fitting<T>(readings: Vec<Reading>, attempt: impl FnMut(Reading) -> Attempt<T>) -> Attempt<Vec<T>> {
    let (fit, misfit): (Vec<_>, Vec<_>) = readings.into_iter().map(attempt).partition(Result::is_ok);
    if fit.is_empty() { misfit } else { fit }.into_iter().collect()
}
