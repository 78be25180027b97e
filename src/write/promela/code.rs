//! Promela expressions. Each knows bounds on its value, so that constants fold and overflow shows.

use std::fmt;

use crate::data::{Sort, Type, Value};

/// An expression with no side effect.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Code {
    text: String,
    /// The operator at its root, if it needs brackets to be an operand.
    root: Option<&'static str>,
    pub low: Value,
    pub high: Value,
    /// Whether it or a part of it may leave Promela's 32 bits.
    pub is_too_wide: bool,
}

impl Code {
    pub fn number(value: Value) -> Self {
        Self::new(value.to_string(), (value < 0).then_some("-"), [value; 2], &[])
    }

    pub fn truth(truth: bool) -> Self {
        Self { text: truth.to_string(), ..Self::number(truth.into()) }
    }

    /// Reads a variable of type `of`.
    pub fn read(place: impl Into<String>, of: Type) -> Self {
        Self::new(place.into(), None, bounds(of), &[])
    }

    /// A condition that needs no brackets.
    pub fn flag(text: impl Into<String>) -> Self {
        Self::read(text, Type::TRUTH)
    }

    fn new(text: String, root: Option<&'static str>, [low, high]: [Value; 2], parts: &[&Code]) -> Self {
        let fits = |end: Value| end.unsigned_abs() <= i32::MAX as u64;
        let is_too_wide = !fits(low) || !fits(high) || parts.iter().any(|part| part.is_too_wide);
        let (text, root) = if low == high && low >= 0 { (low.to_string(), None) } else { (text, root) };
        Self { text, root, low, high, is_too_wide }
    }

    /// Itself, where it has been made sure to lie from `low` to `high`.
    pub fn narrowed(self, low: Value, high: Value) -> Self {
        let ends = [self.low, self.high].map(|end| end.clamp(low, high));
        Self::new(self.text.clone(), self.root, ends, &[&self])
    }

    /// The complement of a set.
    pub fn complement(&self) -> Self {
        Self::new(format!("~{}", self.operand("~")), None, [!self.high, !self.low], &[self])
    }

    pub fn length(&self) -> usize {
        self.text.len()
    }

    pub fn known(&self) -> Option<Value> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_false(&self) -> bool {
        self.known() == Some(0)
    }

    pub fn is_true(&self) -> bool {
        self.known() == Some(1)
    }

    pub fn not(&self) -> Self {
        let ends = [1 - self.high, 1 - self.low];
        // `!!` is an operator of its own.
        let inner = if self.text.starts_with('!') { format!("({self})") } else { self.operand("!") };
        Self::new(format!("!{inner}"), None, ends, &[self])
    }

    /// `other` is looked at only if this holds.
    pub fn and(&self, other: &Self) -> Self {
        match () {
            _ if self.is_false() || other.is_true() => self.clone(),
            _ if self.is_true() || other.is_false() => other.clone(),
            _ => self.infix("&&", other, [0, 1]),
        }
    }

    pub fn or(&self, other: &Self) -> Self {
        match () {
            _ if self.is_true() || other.is_false() || self == other => self.clone(),
            _ if self.is_false() || other.is_true() => other.clone(),
            _ => self.infix("||", other, [0, 1]),
        }
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::truth(false), |so_far, it| so_far.or(&it))
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::truth(true), |so_far, it| so_far.and(&it))
    }

    pub fn equals(&self, other: &Self) -> Self {
        let may_meet = self.low <= other.high && other.low <= self.high;
        let is_same = self.text == other.text || self.known().is_some() && self.known() == other.known();
        self.infix("==", other, [is_same.into(), may_meet.into()])
    }

    pub fn differs(&self, other: &Self) -> Self {
        let Self { low, high, .. } = self.equals(other);
        self.infix("!=", other, [1 - high, 1 - low])
    }

    pub fn is(&self, value: Value) -> Self {
        self.equals(&Self::number(value))
    }

    pub fn is_not(&self, value: Value) -> Self {
        self.differs(&Self::number(value))
    }

    pub fn below(&self, other: &Self) -> Self {
        self.infix("<", other, [(self.high < other.low).into(), (self.low < other.high).into()])
    }

    pub fn at_most(&self, other: &Self) -> Self {
        self.infix("<=", other, [(self.high <= other.low).into(), (self.low <= other.high).into()])
    }

    pub fn between(&self, low: &Self, high: &Self) -> Self {
        low.at_most(self).and(&self.at_most(high))
    }

    pub fn plus(&self, amount: Value) -> Self {
        match amount {
            0 => self.clone(),
            ..0 => self.arithmetic("-", &Self::number(-amount), Value::saturating_sub),
            _ => self.arithmetic("+", &Self::number(amount), Value::saturating_add),
        }
    }

    /// For an operation whose extremes lie at those of its operands.
    pub fn arithmetic(&self, operator: &'static str, other: &Self, apply: fn(Value, Value) -> Value) -> Self {
        let mut corners = [self.low, self.high].map(|end| [apply(end, other.low), apply(end, other.high)]).concat();
        corners.sort_unstable();
        self.infix(operator, other, [corners[0], corners[3]])
    }

    /// For an operation that gives a value within `ends`, and `apply` of two constants.
    pub fn bounded(
        &self,
        operator: &'static str,
        other: &Self,
        ends: [Value; 2],
        apply: fn(Value, Value) -> Value,
    ) -> Self {
        let known = self.known().zip(other.known()).map(|(left, right)| [apply(left, right); 2]);
        self.infix(operator, other, known.unwrap_or(ends))
    }

    /// `yes` if this holds, and otherwise `no`.
    pub fn choose(&self, yes: &Self, no: &Self) -> Self {
        match self.known() {
            Some(0) => no.clone(),
            None if yes != no => {
                let ends = [yes.low.min(no.low), yes.high.max(no.high)];
                Self::new(format!("({self} -> {yes} : {no})"), None, ends, &[self, yes, no])
            }
            _ => yes.clone(),
        }
    }

    /// The one of `values` that this counts to from 1. There is at least one.
    pub fn select(&self, values: impl IntoIterator<Item = Value>) -> Self {
        let cases = Vec::from_iter((1..).zip(values.into_iter().map(Self::number)));
        let last = cases[cases.len() - 1].1.clone();
        cases.iter().rev().fold(last, |others, (number, value)| self.is(*number).choose(value, &others))
    }

    fn infix(&self, operator: &'static str, other: &Self, ends: [Value; 2]) -> Self {
        let right = other.operand(if ["&&", "||"].contains(&operator) { operator } else { "" });
        Self::new(format!("{} {operator} {right}", self.operand(operator)), Some(operator), ends, &[self, other])
    }

    fn operand(&self, of: &str) -> String {
        let is_bare = |root: &str| match of {
            "&&" | "||" => root == of || ["==", "!=", "<", "<="].contains(&root),
            _ => root == of && of == "+",
        };
        if self.root.is_none_or(is_bare) { self.text.clone() } else { format!("({self})") }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// The least and the greatest number that stands for a value of a type.
pub(super) fn bounds(of: Type) -> [Value; 2] {
    match of.sort {
        Sort::Set(_) => [0, Value::try_from(of.members).unwrap_or(Value::MAX)],
        _ => [of.low, of.high],
    }
}

/// The narrowest Promela type that holds 0 and all that `types` do.
pub(super) fn storage(types: impl IntoIterator<Item = Type>) -> &'static str {
    let ends = Vec::from_iter(types.into_iter().flat_map(bounds));
    let choices = [("bit", 0..=1), ("byte", 0..=255), ("short", -32_768..=32_767)];
    choices.into_iter().find(|(_, range)| ends.iter().all(|end| range.contains(end))).map_or("int", |it| it.0)
}
