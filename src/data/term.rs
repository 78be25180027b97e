//! An expression whose names and types are right, and its value.

use std::fmt;

use super::{Choices, Value};

/// An expression that can be evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// It is known beforehand.
    Value(Value),
    /// It is at this position among the variables.
    Slot(usize),
    /// True or false, as chosen.
    Any,
    /// The opposite of a condition.
    Not(Box<Term>),
    /// The number of a set's members.
    Size(Box<Term>),
    /// `Type[index]`, which tells the instances of the agent type at position `agent` apart.
    Instance {
        /// The agent type.
        agent: usize,
        /// The number of its instances.
        count: Value,
        /// Which of them.
        index: Box<Term>,
    },
    /// An operation on two values. `and` and `or` look at the second only if they need it.
    Binary(Operation, Box<[Term; 2]>),
}

/// What an operator does, once the sorts of its operands are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`apply` says what each does")]
pub enum Operation {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    Insert,
    Remove,
    Union,
    Difference,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    And,
    Or,
}

/// Why a term has no value. It displays as a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// A divisor is zero.
    ZeroDivisor,
    /// A number needs more than 64 bits.
    Overflow,
    /// No instance has this number.
    NoInstance(Value),
    /// `none` is put into a set.
    NobodyInSet,
}

impl Term {
    /// Its value where the variables have the values in `slots`.
    pub fn evaluate(&self, slots: &[Value], choices: &mut Choices) -> Result<Value, Trouble> {
        Ok(match self {
            Term::Value(value) => *value,
            Term::Slot(slot) => slots[*slot],
            Term::Any => 1 - choices.choose(2) as Value,
            Term::Not(condition) => 1 - condition.evaluate(slots, choices)?,
            Term::Size(set) => set.evaluate(slots, choices)?.count_ones().into(),
            Term::Instance { count, index, .. } => match index.evaluate(slots, choices)? {
                index if (1..=*count).contains(&index) => index,
                index => return Err(Trouble::NoInstance(index)),
            },
            Term::Binary(operation, operands) => match (operation, operands[0].evaluate(slots, choices)?) {
                (Operation::And, 0) => 0,
                (Operation::Or, 1) => 1,
                (_, left) => operation.apply(left, operands[1].evaluate(slots, choices)?)?,
            },
        })
    }

    /// Calls `visit` with it and with every term in it.
    pub fn walk(&self, visit: &mut impl FnMut(&Term)) {
        visit(self);
        match self {
            Term::Value(_) | Term::Slot(_) | Term::Any => {}
            Term::Not(inner) | Term::Size(inner) | Term::Instance { index: inner, .. } => inner.walk(visit),
            Term::Binary(_, operands) => operands.iter().for_each(|operand| operand.walk(visit)),
        }
    }

    /// The agent types whose instances it tells apart. One may come several times.
    pub fn indexed_agents(&self) -> Vec<usize> {
        let mut agents = Vec::new();
        self.walk(&mut |term| agents.extend(if let Term::Instance { agent, .. } = term { Some(*agent) } else { None }));
        agents
    }

    /// The slots that it may read. One may come several times.
    pub fn reads(&self) -> Vec<usize> {
        let mut slots = Vec::new();
        self.walk(&mut |term| slots.extend(if let Term::Slot(slot) = term { Some(*slot) } else { None }));
        slots
    }
}

impl Operation {
    /// A quotient is rounded towards zero, and a remainder has the sign of the dividend.
    fn apply(self, left: Value, right: Value) -> Result<Value, Trouble> {
        let number = |result: Option<Value>| result.ok_or(Trouble::Overflow);
        let alone = |member: Value| if member == 0 { 0 } else { 1 << (member - 1) };
        match self {
            Operation::Divide | Operation::Remainder if right == 0 => Err(Trouble::ZeroDivisor),
            Operation::Insert if right == 0 => Err(Trouble::NobodyInSet),
            Operation::Multiply => number(left.checked_mul(right)),
            Operation::Divide => number(left.checked_div(right)),
            Operation::Remainder => Ok(left.wrapping_rem(right)),
            Operation::Add => number(left.checked_add(right)),
            Operation::Subtract => number(left.checked_sub(right)),
            Operation::Insert => Ok(left | alone(right)),
            Operation::Remove => Ok(left & !alone(right)),
            Operation::Union => Ok(left | right),
            Operation::Difference => Ok(left & !right),
            Operation::Equal => Ok((left == right).into()),
            Operation::Unequal => Ok((left != right).into()),
            Operation::Less => Ok((left < right).into()),
            Operation::AtMost => Ok((left <= right).into()),
            Operation::Greater => Ok((left > right).into()),
            Operation::AtLeast => Ok((left >= right).into()),
            Operation::In => Ok((alone(left) & right != 0).into()),
            Operation::And | Operation::Or => Ok(right),
        }
    }
}

/// The members of a set, from the least.
pub fn members(set: Value) -> impl Iterator<Item = Value> {
    let rests = std::iter::successors(Some(set as u64), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| Value::from(rest.trailing_zeros()) + 1)
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Trouble::ZeroDivisor => f.write_str("a divisor is zero"),
            Trouble::Overflow => f.write_str("a number needs more than 64 bits"),
            Trouble::NoInstance(index) => write!(f, "no instance has the number {index}"),
            Trouble::NobodyInSet => f.write_str("`none` is put into a set"),
        }
    }
}
