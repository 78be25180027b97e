//! Hands down what matters of a term's type, and so chooses one reading of each name.

use super::Checker;
use super::term::{Shape, Term};
use super::types::Type;
use crate::read::alloy::Attempt;
use crate::read::alloy::syntax::Node;
use crate::source::{Diagnostic, Span};

/// Trials inside trials take exponential time. Past so many in a paragraph, a name is ambiguous.
const MOST_TRIALS: usize = 20_000;

impl Checker<'_> {
    pub(super) fn formula(&mut self, node: &Node) -> Attempt<Term> {
        self.draft(node).and_then(|term| self.resolve_as(&term, &Type::FORMULA, "a formula"))
    }

    pub(super) fn resolve_as_relation(&mut self, term: &Term) -> Attempt<Term> {
        self.resolve_as(term, &term.of.shaped_like(&term.of), "a set or a relation")
    }

    /// Resolves it, and refuses it unless it is then `what` is wanted.
    pub(super) fn resolve_as(&mut self, term: &Term, wanted: &Type, what: &str) -> Attempt<Term> {
        let types = self.types();
        let ensure =
            |term: &Term| match term.of.is_formula && wanted.is_formula || term.of.shares_arity(wanted) {
                true => Ok(()),
                false => Err(Diagnostic::new(format!("expected {what}"))
                    .at(term.span, format!("this is {}", types.show(&term.of)))),
            };
        ensure(term)?;
        self.resolve(term, wanted).and_then(|resolved| ensure(&resolved).map(|()| resolved))
    }

    pub(super) fn resolve(&mut self, term: &Term, wanted: &Type) -> Attempt<Term> {
        let span = term.span;
        match &*term.shape {
            Shape::Choice(readings) => self.choose(readings, wanted, span),
            Shape::Apply(operation, operands) => {
                let relevant =
                    self.types().relevant(*operation, &Vec::from_iter(operands.iter().map(|it| &it.of)), wanted);
                let resolved =
                    self.resolve_each(operands, &relevant).and_then(|it| self.apply(*operation, it, span))?;
                self.suspect(*operation, operands, &term.of).into_iter().for_each(|warning| self.warn(warning));
                Ok(resolved)
            }
            Shape::Call(function, arguments) => {
                let parameters =
                    Vec::from_iter(self.checked.functions[*function].each_parameter().map(|it| it.1.clone()));
                self.calls.extend(self.here.function.map(|caller| (caller, *function, span)));
                self.resolve_each(arguments, &parameters).and_then(|arguments| self.call(*function, arguments, span))
            }
            Shape::Let(local, value, body) => {
                let body = self.resolve(body, wanted)?;
                Ok(Term::new(Shape::Let(*local, value.clone(), body.clone()), body.of, span))
            }
            Shape::Relation(_) | Shape::Number(_) | Shape::Local(_) | Shape::Bind(..) => Ok(term.clone()),
        }
    }

    fn resolve_each(&mut self, terms: &[Term], wanted: &[Type]) -> Attempt<Vec<Term>> {
        terms.iter().zip(wanted).map(|(term, wanted)| self.resolve(term, wanted)).collect()
    }

    fn choose(&mut self, readings: &[(Term, Span)], wanted: &Type, span: Span) -> Attempt<Term> {
        let mut best = self.best(readings.iter().map(|reading| (&reading.0, reading)), wanted);
        if best.len() > 1 && best.iter().any(|(term, _)| !term.of.is_always_empty()) && self.here.trials < MOST_TRIALS {
            self.here.trials += best.len();
            let (warnings, calls) = (self.checked.warnings.len(), self.calls.len());
            let tried = Vec::from_iter(best.iter().filter_map(|&it| Some((self.resolve(&it.0, wanted).ok()?, it))));
            self.checked.warnings.truncate(warnings);
            self.calls.truncate(calls);
            if !tried.is_empty() {
                best = self.best(tried.iter().map(|(resolved, reading)| (resolved, *reading)), wanted);
            }
        }
        let is_nothing = |term: &Term| term.of == Type::empty([best[0].0.of.arity()]);
        match best[..] {
            [(only, _)] => self.resolve(only, wanted),
            [(first, _), ..] if best.iter().all(|(term, _)| is_nothing(term)) => {
                self.warn(Diagnostic::new("this is always empty, whichever of its meanings the name has").at(span, ""));
                self.nothing(first.of.arity(), span)
            }
            _ => {
                let (message, shown) = match best.is_empty() {
                    true => ("no meaning of this name fits here", readings.iter().collect()),
                    false => ("this name is ambiguous", best),
                };
                let help = "`Signature <: field` picks one field, and `module/name` a name of one module";
                let error = Diagnostic::new(message).at(span, "").help(help.to_owned());
                Err(shown.into_iter().fold(error, |error, (_, declared)| error.at(*declared, "one meaning")))
            }
        }
    }

    /// Those whose types meet the wanted one, or else have its arity. Of these, the least far-fetched.
    fn best<'t, T>(&self, readings: impl Iterator<Item = (&'t Term, T)>, wanted: &Type) -> Vec<T> {
        let ranked = readings.filter_map(|(Term { of, penalty, .. }, reading)| {
            let meets = of.is_formula && wanted.is_formula || self.types().intersects(of, wanted);
            (meets || of.shares_arity(wanted)).then_some(((!meets, *penalty), reading))
        });
        let ranked = Vec::from_iter(ranked);
        let least = ranked.iter().map(|(rank, _)| *rank).min();
        ranked.into_iter().filter(|(rank, _)| Some(*rank) == least).map(|(_, reading)| reading).collect()
    }
}
