//! Bounds, declarations, and the terms that bind variables.

use super::Checker;
use super::term::{Bound, Declared, Shape, Term};
use super::types::Type;
use crate::model::problem::Multiplicity;
use crate::read::alloy::Attempt;
use crate::read::alloy::syntax::{Binder, Declaration, Form, Node, Operation, PRODUCT};
use crate::source::{Diagnostic, Span};

impl Checker<'_> {
    /// With the multiplicity that is written before it, if any.
    pub(super) fn draft_bound(&mut self, node: &Node) -> Attempt<(Option<Multiplicity>, Term)> {
        match &node.form {
            Form::Apply(Operation::Has(multiplicity), inner) if *multiplicity != Multiplicity::No => {
                let mut term = self.draft_arrows(&inner[0])?;
                if *multiplicity != Multiplicity::Set {
                    term = self.resolve_as(&term, &term.of.with_arity(1), "a set after `one`, `lone` or `some`")?;
                }
                Ok((Some(*multiplicity), term))
            }
            _ => Ok((None, self.draft_arrows(node)?)),
        }
    }

    fn draft_arrows(&mut self, node: &Node) -> Attempt<Term> {
        let Form::Apply(arrow @ Operation::Arrow(..), sides) = &node.form else { return self.draft(node) };
        let sides = sides.iter().map(|side| self.draft_arrows(side)).collect::<Attempt<_>>()?;
        self.apply(*arrow, sides, node.span)
    }

    pub(super) fn bound(&mut self, node: &Node) -> Attempt<Bound> {
        let (multiplicity, term) = self.draft_bound(node)?;
        let term = self.resolve_as_relation(&term)?;
        let usual = if term.of.arity() == 1 { Multiplicity::One } else { Multiplicity::Set };
        Ok(Bound { multiplicity: multiplicity.unwrap_or(usual), term })
    }

    /// Their variables are in scope until they are forgotten.
    pub(super) fn variables(&mut self, declarations: &[Declaration]) -> Attempt<Vec<Declared>> {
        let declared = declarations.iter().map(|Declaration { names, bound, is_disjoint, .. }| {
            let bound = self.bound(bound)?;
            let variables = names.iter().map(|name| (self.declare(name, &bound.term.of), name.clone())).collect();
            Ok(Declared { variables, bound, is_disjoint: *is_disjoint })
        });
        declared.collect()
    }

    /// Ends the scope of the innermost variables.
    pub(super) fn forget(&mut self, variables: usize, should_be_used: bool) {
        for local in self.here.locals.split_off(self.here.locals.len() - variables) {
            if should_be_used && !local.is_used {
                self.warn(Diagnostic::new(format!("`{}` is never used", local.name.text)).at(local.name.span, ""));
            }
        }
    }

    pub(super) fn binding(
        &mut self,
        binder: Binder,
        written: &[Declaration],
        body: &Node,
        span: Span,
    ) -> Attempt<Term> {
        let declared = self.variables(written)?;
        let columns = Vec::from_iter(declared.iter().flat_map(|it| it.variables.iter().map(|_| &it.bound)));
        let takes_atoms = matches!(binder, Binder::Sum | Binder::Comprehension);
        if let Some(bound) = columns.iter().find(|bound| takes_atoms && bound.multiplicity != Multiplicity::One) {
            let message = "a variable of a sum or a comprehension must stand for one atom";
            return Err(Diagnostic::new(message).at(bound.term.span, ""));
        }
        let body = self.draft(body)?;
        let (wanted, what) =
            if binder == Binder::Sum { (Type::integer(), "an integer") } else { (Type::FORMULA, "a formula") };
        let body = self.resolve_as(&body, &wanted, what)?;
        self.forget(columns.len(), binder != Binder::Comprehension);
        let of = match binder {
            Binder::Comprehension => {
                let product = |left: Term, right: &&Bound| self.apply(PRODUCT, vec![left, right.term.clone()], span);
                columns[1..].iter().try_fold(columns[0].term.clone(), product)?.of
            }
            _ => wanted,
        };
        Ok(Term::new(Shape::Bind(binder, declared, body), of, span))
    }
}
