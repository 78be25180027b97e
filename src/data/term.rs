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

    /// The same term with each slot replaced, and with what is then known beforehand worked out.
    pub fn replacing(&self, slot: &mut impl FnMut(usize) -> Term) -> Term {
        let mut part = |term: &Term| term.replacing(slot);
        match self {
            Term::Value(_) | Term::Any => self.clone(),
            Term::Slot(at) => slot(*at),
            Term::Not(inner) => Term::Not(part(inner).into()).folded(),
            Term::Size(inner) => Term::Size(part(inner).into()).folded(),
            &Term::Instance { agent, count, ref index } => {
                Term::Instance { agent, count, index: part(index).into() }.folded()
            }
            Term::Binary(operation, operands) => Term::binary(*operation, part(&operands[0]), part(&operands[1])),
        }
    }

    /// An operation, worked out if its value is known beforehand.
    pub fn binary(operation: Operation, left: Term, right: Term) -> Term {
        match (operation, &left, &right) {
            (Operation::And, Term::Value(1), _) | (Operation::Or, Term::Value(0), _) => right,
            (Operation::And | Operation::Or, Term::Value(_), _) => left,
            (Operation::And, _, Term::Value(1)) | (Operation::Or, _, Term::Value(0)) => left,
            _ => Term::Binary(operation, Box::new([left, right])).folded(),
        }
    }

    fn folded(self) -> Term {
        let is_known = |term: &Term| matches!(term, Term::Value(_));
        let has_known_parts = match &self {
            Term::Not(inner) | Term::Size(inner) | Term::Instance { index: inner, .. } => is_known(inner),
            Term::Binary(_, operands) => operands.iter().all(is_known),
            _ => false,
        };
        has_known_parts.then(|| self.evaluate(&[], &mut Choices::default()).ok()).flatten().map_or(self, Term::Value)
    }

    /// Whether `is_wanted` says so of its result, for some way in which each `any` falls.
    pub fn can(&self, slots: &[Value], is_wanted: impl Fn(Result<Value, Trouble>) -> bool) -> bool {
        let mut choices = Choices::default();
        while !is_wanted(self.evaluate(slots, &mut choices)) {
            if !choices.advance() {
                return false;
            }
        }
        true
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
