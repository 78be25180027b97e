//! What each operator takes and gives, and bounds on its result.

use super::{Operation, Sort, Type, Value};
use crate::model::Operator;

/// An operator as it applies to operands of known types.
pub(super) struct Applied {
    pub operation: Operation,
    pub result: Type,
    /// Whether it has a value for all such operands.
    pub is_total: bool,
}

/// Nothing, if the operator does not take such operands.
pub(super) fn apply(operator: Operator, left: Type, right: Type) -> Option<Applied> {
    let both = |wanted: Type| wanted.join(left)?.join(right);
    let test = |operation| Applied { operation, result: Type::TRUTH, is_total: true };
    let comparison = |operation| both(Type::numbers(0, 0)).map(|_| test(operation));
    match operator {
        Operator::And => both(Type::TRUTH).map(|_| test(Operation::And)),
        Operator::Or => both(Type::TRUTH).map(|_| test(Operation::Or)),
        Operator::Equal => left.join(right).map(|_| test(Operation::Equal)),
        Operator::Unequal => left.join(right).map(|_| test(Operation::Unequal)),
        Operator::Less => comparison(Operation::Less),
        Operator::AtMost => comparison(Operation::AtMost),
        Operator::Greater => comparison(Operation::Greater),
        Operator::AtLeast => comparison(Operation::AtLeast),
        Operator::In => left.set()?.join(right).map(|_| test(Operation::In)),
        Operator::Plus | Operator::Minus
            if is_set(left) || left.sort == Sort::Unknown && right.sort != Sort::Number =>
        {
            on_sets(operator == Operator::Plus, left, right)
        }
        Operator::Plus => on_numbers(Operation::Add, left, right),
        Operator::Minus => on_numbers(Operation::Subtract, left, right),
        Operator::Times => on_numbers(Operation::Multiply, left, right),
        Operator::Quotient => on_numbers(Operation::Divide, left, right),
        Operator::Remainder => on_numbers(Operation::Remainder, left, right),
    }
}

/// What the operator takes, for an error.
pub(super) fn operands(operator: Operator) -> &'static str {
    match operator {
        Operator::And | Operator::Or => "two conditions",
        Operator::Equal | Operator::Unequal => "two values of one type",
        Operator::In => "a value and a set of such values",
        Operator::Plus | Operator::Minus => "two numbers, or a set and then a member or a set",
        _ => "two numbers",
    }
}

fn is_set(of: Type) -> bool {
    matches!(of.sort, Sort::Set(_) | Sort::Empty)
}

fn on_sets(adds: bool, left: Type, right: Type) -> Option<Applied> {
    if (left.sort, right.sort) == (Sort::Unknown, Sort::Unknown) {
        return Some(Applied { operation: Operation::Add, result: Type::UNKNOWN, is_total: true });
    }
    let joined = left.join(if is_set(right) { right } else { right.set()? })?;
    let operation = match (adds, is_set(right)) {
        (true, true) => Operation::Union,
        (true, false) => Operation::Insert,
        (false, true) => Operation::Difference,
        (false, false) => Operation::Remove,
    };
    let result = if adds { joined } else { Type { members: left.members, ..joined } };
    Some(Applied { operation, result, is_total: operation != Operation::Insert || right.low > 0 })
}

fn on_numbers(operation: Operation, left: Type, right: Type) -> Option<Applied> {
    Type::numbers(0, 0).join(left)?.join(right)?;
    let ends = |of: Type| [of.low, of.high].map(i128::from);
    let ([a, b], [c, d]) = (ends(left), ends(right));
    let (dividend, divisor) = (a.abs().max(b.abs()), c.abs().max(d.abs()));
    let candidates = match operation {
        Operation::Add => vec![a + c, b + d],
        Operation::Subtract => vec![a - d, b - c],
        Operation::Multiply => vec![a * c, a * d, b * c, b * d],
        Operation::Divide if c > 0 || d < 0 => vec![a / c, a / d, b / c, b / d],
        Operation::Divide => vec![-dividend, dividend],
        _ => vec![a.clamp(1 - divisor.max(1), 0), b.clamp(0, divisor.max(1) - 1)],
    };
    let (low, high) = (*candidates.iter().min()?, *candidates.iter().max()?);
    let fitted = |end: i128| end.clamp(Value::MIN.into(), Value::MAX.into()) as Value;
    let result = Type::numbers(fitted(low), fitted(high));
    let may_divide_by_zero = matches!(operation, Operation::Divide | Operation::Remainder) && right.contains(0);
    Some(Applied { operation, result, is_total: ends(result) == [low, high] && !may_divide_by_zero })
}
