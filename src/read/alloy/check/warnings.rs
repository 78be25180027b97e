//! What is said of an operation whose operands do not fit, or whose types show that it does nothing.

use super::Checker;
use super::term::Term;
use super::types::Type;
use crate::model::problem::Operator;
use crate::read::alloy::syntax::{JOIN, Operation};
use crate::source::Diagnostic;

impl Checker<'_> {
    pub(super) fn misfit(&self, operation: Operation, operands: &[Term], wanted: &str) -> Diagnostic {
        // Of a long row, the first and the first that differs from it are enough.
        let differs =
            |it: &&Term| !it.of.shares_arity(&operands[0].of) || it.of.is_formula != operands[0].of.is_formula;
        let shown = match operation {
            Operation::And | Operation::Or => Vec::from_iter(operands.iter().find(|it| !it.of.is_formula)),
            Operation::Union => operands[..1].iter().chain(operands[1..].iter().find(differs)).collect(),
            _ => operands.iter().collect(),
        };
        self.with_types(Diagnostic::new(format!("{} takes {wanted}", called(operation))), shown)
    }

    fn with_types<'t>(&self, message: Diagnostic, terms: impl IntoIterator<Item = &'t Term>) -> Diagnostic {
        terms
            .into_iter()
            .fold(message, |message, it| message.at(it.span, format!("this is {}", self.types().show(&it.of))))
    }

    /// Alloy warns of these too.
    pub(super) fn suspect(&self, operation: Operation, operands: &[Term], result: &Type) -> Option<Diagnostic> {
        use Operation::*;
        let types = self.types();
        let are_inhabited = operands.iter().all(|it| !it.of.is_always_empty());
        let are_disjoint = |a: &Term, b: &Term| !types.intersects(&a.of, &b.of);
        let why = match (operation, operands) {
            // What is always empty has been warned of where it arose, unless it is `none`.
            _ if !are_inhabited => return None,
            (Equal | In, [a, b]) if are_disjoint(a, b) => "compares relations that never share a tuple",
            (Relational(Operator::Difference), [a, b]) if are_disjoint(a, b) => "never takes anything away",
            (Relational(Operator::Override), [a, b]) if !types.share_first_column(&a.of, &b.of) => {
                "never replaces anything"
            }
            (Relational(_), _) if result.is_always_empty() => "is always empty",
            (Closure, _) if types.combine(JOIN, result, result).is_always_empty() => "never adds anything",
            (Sum, [a]) if !types.intersects(&a.of, &Type::integer()) => "is of a set that never holds an integer",
            _ => return None,
        };
        Some(self.with_types(
            Diagnostic::new(format!("this {} {why}", called(operation).trim_start_matches("a "))),
            operands,
        ))
    }
}

fn called(operation: Operation) -> &'static str {
    match operation {
        Operation::And => "`and`, or a block,",
        Operation::Or => "`or`",
        Operation::Not => "`not`",
        Operation::Implies => "`implies`",
        Operation::Iff => "`iff`",
        Operation::If => "`implies` with `else`",
        Operation::Has(_) => "a multiplicity",
        Operation::In => "`in`",
        Operation::Equal => "`=`",
        Operation::Less => "a comparison",
        Operation::Disjoint => "`disj`",
        Operation::TotalOrder => "`pred/totalOrder`",
        Operation::Union => "`+`",
        Operation::Relational(Operator::Join) => "a join",
        Operation::Relational(Operator::Intersection) => "`&`",
        Operation::Relational(Operator::Difference) => "`-`",
        Operation::Relational(Operator::Override) => "`++`",
        Operation::Relational(Operator::Domain) => "`<:`",
        Operation::Relational(Operator::Range) => "`:>`",
        Operation::Relational(Operator::Product) | Operation::Arrow(..) => "`->`",
        Operation::Transpose => "`~`",
        Operation::Closure => "`^`",
        Operation::ReflexiveClosure => "`*`",
        Operation::Count => "`#`",
        Operation::Sum => "`sum`",
        Operation::Arithmetic(_) => "arithmetic",
    }
}
