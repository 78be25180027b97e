//! Terms of any sort, and what lies below each.

use super::{Declaration, Expression, ExpressionId, Formula, FormulaId, Integer, IntegerId, Problem};

/// A term of any sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// A relation.
    Expression(ExpressionId),
    /// A formula.
    Formula(FormulaId),
    /// A number.
    Integer(IntegerId),
}

impl From<ExpressionId> for Part {
    fn from(id: ExpressionId) -> Self {
        Self::Expression(id)
    }
}

impl From<FormulaId> for Part {
    fn from(id: FormulaId) -> Self {
        Self::Formula(id)
    }
}

impl From<IntegerId> for Part {
    fn from(id: IntegerId) -> Self {
        Self::Integer(id)
    }
}

/// The variables that a term itself declares.
pub(crate) fn declarations(problem: &Problem, whole: Part) -> &[Declaration] {
    match whole {
        Part::Expression(id) if let Expression::Comprehension(declared, _) = &problem[id] => declared,
        Part::Formula(id) if let Formula::All(declared, _) | Formula::Quantified(_, declared, _) = &problem[id] => {
            declared
        }
        Part::Integer(id) if let Integer::SumOver(declared, _) = &problem[id] => declared,
        _ => &[],
    }
}

/// The terms directly below one, with the bounds of its variables.
pub(crate) fn parts(problem: &Problem, whole: Part) -> Vec<Part> {
    let mut parts: Vec<Part> = match whole {
        Part::Expression(id) => match problem[id] {
            Expression::Atom(a) => vec![a.into()],
            Expression::Transpose(a) | Expression::Closure(a) => vec![a.into()],
            Expression::Union(ref all) => all.iter().map(|&it| it.into()).collect(),
            Expression::Binary(_, a, b) => vec![a.into(), b.into()],
            Expression::If(condition, a, b) => vec![condition.into(), a.into(), b.into()],
            Expression::Comprehension(_, body) => vec![body.into()],
            _ => Vec::new(),
        },
        Part::Formula(id) => match problem[id] {
            Formula::And(ref all) | Formula::Or(ref all) => all.iter().map(|&it| it.into()).collect(),
            Formula::Not(a) | Formula::All(_, a) | Formula::Quantified(_, _, a) => vec![a.into()],
            Formula::Iff(a, b) => vec![a.into(), b.into()],
            Formula::If(condition, a, b) => vec![condition.into(), a.into(), b.into()],
            Formula::Has(_, a) => vec![a.into()],
            Formula::Subset(a, b) | Formula::Equal(a, b) => vec![a.into(), b.into()],
            Formula::Less(a, b) => vec![a.into(), b.into()],
        },
        Part::Integer(id) => match problem[id] {
            Integer::Literal(_) | Integer::Least | Integer::Greatest => Vec::new(),
            Integer::Count(a) | Integer::Sum(a) => vec![a.into()],
            Integer::SumOver(_, a) => vec![a.into()],
            Integer::Binary(_, a, b) => vec![a.into(), b.into()],
            Integer::If(condition, a, b) => vec![condition.into(), a.into(), b.into()],
        },
    };
    parts.extend(declarations(problem, whole).iter().map(|it| Part::from(it.bound)));
    parts
}
