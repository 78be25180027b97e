//! From a term to Promela. A set is a number with a bit for each member, as it is in the checker.

use super::code::Code;
use super::model::Model;
use crate::data::{Choices, Operation, Sort, Term, Type, Value};
use crate::source::Span;

/// The most ways in which the `any`s of one expression, or of one send, may fall.
pub(super) const MOST_OUTCOMES: usize = 256;

/// The most characters of one expression. Each `size` repeats its operand, so nesting multiplies them.
const LONGEST: usize = 100_000;

/// A term, for one way in which its `any`s fall.
#[derive(Clone, PartialEq)]
pub(super) struct Outcome {
    /// It must not be looked at unless it is defined.
    pub value: Code,
    pub is_defined: Code,
}

impl Outcome {
    /// For a condition: whether it has a value, and is true.
    pub fn holds(&self) -> Code {
        self.is_defined.and(&self.value)
    }
}

impl Model<'_> {
    /// There is at least one. `slots` gives the variables.
    pub fn outcomes(&self, term: &Term, slots: &[Code], span: Span) -> Vec<Outcome> {
        let (mut outcomes, mut choices) = (Vec::new(), Choices::default());
        for _ in 0..MOST_OUTCOMES {
            let Some(outcome) = translate(term, slots, &mut choices) else {
                self.refuse(span, format!("an expression here would take more than {LONGEST} characters"));
                return vec![Outcome { value: Code::number(0), is_defined: Code::truth(false) }];
            };
            if outcome.value.is_too_wide || outcome.is_defined.is_too_wide {
                self.refuse(span, "a value here may need more than Promela's 32 bits");
            }
            if !outcomes.contains(&outcome) {
                outcomes.push(outcome);
            }
            if !choices.advance() {
                return outcomes;
            }
        }
        self.refuse(span, format!("the `any`s here can fall in more than {MOST_OUTCOMES} ways"));
        outcomes
    }

    /// For a term that is no condition, and so has no `any`.
    pub fn outcome(&self, term: &Term, slots: &[Code], span: Span) -> Outcome {
        self.outcomes(term, slots, span).swap_remove(0)
    }
}

/// Nothing, if it grows too long.
fn translate(term: &Term, slots: &[Code], choices: &mut Choices) -> Option<Outcome> {
    let total = |value| Outcome { value, is_defined: Code::truth(true) };
    let mut part = |term| translate(term, slots, choices);
    let outcome = match term {
        Term::Value(value) => total(Code::number(*value)),
        Term::Slot(slot) => total(slots[*slot].clone()),
        Term::Any => total(Code::truth(choices.choose(2) == 0)),
        Term::Not(inner) => part(inner).map(|inner| Outcome { value: inner.value.not(), ..inner })?,
        Term::Size(set) => part(set).map(|set| Outcome { value: size(&set.value), ..set })?,
        Term::Instance { count, index, .. } => {
            let Outcome { value, is_defined } = part(index)?;
            let exists = value.between(&Code::number(1), &Code::number(*count));
            Outcome { value: value.narrowed(1, *count), is_defined: is_defined.and(&exists) }
        }
        Term::Binary(operation, operands) => match (operation, &**operands) {
            // Counting the members takes SPIN far longer.
            (Operation::Equal | Operation::Unequal | Operation::Greater, [Term::Size(set), Term::Value(0)]) => {
                binary(*operation, part(set)?, total(Code::number(0)))
            }
            (_, [left, right]) => binary(*operation, part(left)?, part(right)?),
        },
    };
    (outcome.value.length() + outcome.is_defined.length() <= LONGEST).then_some(outcome)
}

fn binary(operation: Operation, first: Outcome, second: Outcome) -> Outcome {
    let (left, right) = (&first.value, &second.value);
    let is_second_fine = match operation {
        _ if second.is_defined.is_true() && matches!(operation, Operation::And | Operation::Or) => Code::truth(true),
        Operation::And => left.not().or(&second.is_defined),
        Operation::Or => left.or(&second.is_defined),
        Operation::Divide | Operation::Remainder | Operation::Insert => second.is_defined.and(&right.is_not(0)),
        _ => second.is_defined,
    };
    Outcome { value: apply(operation, left, right), is_defined: first.is_defined.and(&is_second_fine) }
}

fn apply(operation: Operation, left: &Code, right: &Code) -> Code {
    let largest = |code: &Code| code.low.saturating_abs().max(code.high.saturating_abs());
    let around_zero = |most: Value| [if left.low < 0 || right.low < 0 { -most } else { 0 }, most];
    match operation {
        Operation::Divide | Operation::Remainder if right.is_false() => Code::number(0),
        Operation::Divide => left.bounded("/", right, around_zero(largest(left)), Value::wrapping_div),
        Operation::Remainder => left.bounded("%", right, around_zero(largest(right) - 1), Value::wrapping_rem),
        Operation::Multiply => left.arithmetic("*", right, Value::saturating_mul),
        Operation::Add => left.arithmetic("+", right, Value::saturating_add),
        Operation::Subtract => left.arithmetic("-", right, Value::saturating_sub),
        Operation::Insert => union(left, &alone(right)),
        Operation::Remove => difference(left, &alone(right)),
        Operation::Union => union(left, right),
        Operation::Difference => difference(left, right),
        Operation::Equal => left.equals(right),
        Operation::Unequal => left.differs(right),
        Operation::Less => left.below(right),
        Operation::AtMost => left.at_most(right),
        Operation::Greater => right.below(left),
        Operation::AtLeast => right.at_most(left),
        Operation::In => has(right, left),
        Operation::And => left.and(right),
        Operation::Or => left.or(right),
    }
}

/// Whether a value is one of the type `of`.
pub(super) fn fits(value: &Code, of: Type) -> Code {
    let members = Code::number(of.members as Value);
    match of.sort {
        Sort::Set(_) => difference(value, &members).is(0),
        _ if of.members != 0 => has(&members, value),
        _ => value.between(&Code::number(of.low), &Code::number(of.high)),
    }
}

pub(super) fn has(set: &Code, member: &Code) -> Code {
    intersection(set, &alone(member)).is_not(0)
}

/// The least member of a set that is not empty.
pub(super) fn least(set: &Code) -> Code {
    let last = Code::number(width(set).max(1));
    (1..width(set)).rev().map(Code::number).fold(last, |others, it| has(set, &it).choose(&it, &others))
}

pub(super) fn without_least(set: &Code) -> Code {
    intersection(set, &set.plus(-1))
}

/// The set of one member, or for `none` the empty set.
fn alone(member: &Code) -> Code {
    let shifted = |by: &Code| Code::number(1).arithmetic("<<", by, |one, by| one << by.clamp(0, 62));
    if member.low > 0 {
        shifted(&member.plus(-1))
    } else {
        shifted(member).arithmetic(">>", &Code::number(1), |it, by| it >> by)
    }
}

fn size(set: &Code) -> Code {
    let members = (1..=width(set)).map(|member| has(set, &Code::number(member)));
    members.reduce(|sum, it| sum.arithmetic("+", &it, Value::saturating_add)).unwrap_or_else(|| Code::number(0))
}

fn intersection(one: &Code, other: &Code) -> Code {
    one.bounded("&", other, [0, one.high.min(other.high).max(0)], |one, other| one & other)
}

fn union(one: &Code, other: &Code) -> Code {
    let full = Value::MAX >> (63 - width(one).max(width(other)).min(63));
    one.bounded("|", other, [0, full], |one, other| one | other)
}

fn difference(one: &Code, other: &Code) -> Code {
    one.bounded("&", &other.complement(), [0, one.high], |one, other| one & other)
}

/// No member is greater.
fn width(set: &Code) -> Value {
    (Value::BITS - set.high.leading_zeros()).into()
}
