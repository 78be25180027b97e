//! The variables of a plan, and the values of terms.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::read::jason::syntax::{Literal, Node, Space, Term};
use crate::read::jason::value::{Origin, Value};

/// The variables that may have a value. Each has a number that says where it got that, so that two plans which ask the
/// same of their arguments ask one question, whatever they call their variables.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Scope(BTreeMap<String, (Value, u64)>);

pub(super) fn hash(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl Scope {
    fn variable(&self, name: &str) -> Value {
        self.0.get(name).map_or_else(Value::free, |(value, _)| value.clone())
    }

    pub fn value(&self, term: &Term) -> Value {
        match &term.node {
            Node::Literal(literal) => self.literal(literal),
            Node::Number(number) => Value::constant(number),
            Node::Text(text, _) => Value::constant(format!("\"{text}")),
            Node::List(items, tail) => {
                let mut items = Vec::from_iter(items.iter().map(|item| self.value(item)));
                let Some(tail) = tail.as_ref().map(|tail| self.value(tail)) else { return Value::list(items, None) };
                let Some(list) = tail.only_list() else {
                    return Value::list(items, Some(if tail.is_only_free() { tail } else { tail.members() }));
                };
                items.extend(list.in_order().items);
                Value::list(items, None)
            }
            Node::Operation(operator, operands) => self.arithmetic(operator, operands),
            Node::Braces(_) => Value::any(),
        }
    }

    pub fn literal(&self, literal: &Literal) -> Value {
        match literal.is_variable {
            true if literal.name.starts_with('~') => Value::any(),
            true => self.variable(&literal.name),
            false if literal.is_internal_action() => Value::any_number(),
            false => Value::literal(literal.key(), self.fields(literal)),
        }
    }

    /// The namespace and the arguments.
    pub fn fields(&self, literal: &Literal) -> Vec<Value> {
        let space = match &literal.space {
            Space::Default => Value::constant("default"),
            Space::Named(name) => Value::constant(name),
            Space::Variable(name) => self.variable(name),
        };
        [space].into_iter().chain(literal.arguments.iter().map(|it| self.value(it))).collect()
    }

    fn arithmetic(&self, operator: &str, operands: &[Term]) -> Value {
        let apply: fn(f64, f64) -> f64 = match operator {
            "+" => |a, b| a + b,
            "-" => |a, b| a - b,
            "*" => |a, b| a * b,
            "/" => |a, b| a / b,
            "div" => |a, b| (a.trunc() / b.trunc()).trunc(),
            "mod" => |a, b| a.trunc() % b.trunc(),
            "**" => |_, _| f64::NAN,
            _ => return Value::any(),
        };
        let values = Vec::from_iter(operands.iter().map(|it| self.value(it)));
        if values.iter().any(Value::is_empty) {
            return Value::default();
        }
        let numbers = values.iter().map(|it| it.numbers().filter(|all| all.len() == 1).map_or(f64::NAN, |all| all[0]));
        // Adding zero turns -0 into 0.
        numbers.reduce(apply).filter(|it| it.is_finite()).map_or_else(Value::any_number, |it| Value::constant(it + 0.0))
    }

    /// A number that is the same for terms that surely are.
    pub fn identity(&self, term: &Term) -> u64 {
        let parts = Vec::from_iter(term.parts().into_iter().map(|part| self.identity(part)));
        match &term.node {
            Node::Literal(it) if it.is_variable => self.0.get(&it.name).map_or(0, |&(_, identity)| identity),
            // Java may answer differently each time.
            Node::Literal(it) if it.name.contains("random") || it.name.find('.').is_some_and(|at| at > 0) => {
                hash(it.span)
            }
            Node::Literal(it) => hash((&it.name, &it.space, parts)),
            Node::Number(number) => hash(number.to_bits()),
            Node::Text(text, _) => hash(text),
            Node::List(_, tail) => hash((tail.is_some(), parts)),
            Node::Operation(operator, _) => hash((operator, parts)),
            Node::Braces(_) => hash(term.span),
        }
    }

    /// Gives the variables of `term` what they get from unifying it with `value`.
    pub fn bind(&mut self, term: &Term, value: &Value, identity: u64) {
        match &term.node {
            _ if value.is_only_free() => {}
            Node::Literal(literal) => {
                self.bind_literal(literal, value, identity);
                self.bind_unknown(&literal.annotations, hash((identity, "annotations")));
            }
            Node::List(items, tail) => {
                let list = value.list.clone().unwrap_or_default().in_order();
                let open = if value.is_any { Value::any() } else { Value::default() };
                let rest = list.rest.as_deref().cloned().unwrap_or_default();
                for (at, item) in items.iter().enumerate() {
                    self.bind(item, &open.clone().or(list.items.get(at).unwrap_or(&rest)), hash((identity, at)));
                }
                if let Some(tail) = tail {
                    let others =
                        Value::list(list.items.into_iter().skip(items.len()).collect(), list.rest.map(|it| *it));
                    self.bind(tail, &open.or(&others), hash((identity, "tail", items.len())));
                }
            }
            _ => {}
        }
    }

    pub fn bind_literal(&mut self, literal: &Literal, value: &Value, identity: u64) {
        if literal.is_variable {
            return self.bind_variable(&literal.name, value, identity);
        }
        let found = value.fields(&literal.key());
        let mut fields = found.map_or_else(|| vec![Value::default(); literal.arguments.len() + 1], |it| it.to_vec());
        if value.is_any {
            fields.iter_mut().for_each(|field| _ = field.grow(&Value::any()));
        }
        self.bind_fields(literal, &fields, identity);
    }

    /// With too few fields, the other variables get the empty set.
    pub fn bind_fields(&mut self, literal: &Literal, fields: &[Value], identity: u64) {
        let none = Value::default();
        if let Space::Variable(name) = &literal.space {
            self.bind_variable(name, fields.first().unwrap_or(&none), hash((identity, 0)));
        }
        for (at, argument) in (1..).zip(&literal.arguments) {
            self.bind(argument, fields.get(at).unwrap_or(&none), hash((identity, at)));
        }
    }

    pub fn bind_variable(&mut self, name: &str, value: &Value, identity: u64) {
        match self.0.get_mut(name) {
            _ if name == "_" || value.is_only_free() => {}
            Some((old, _)) if old.is_free => {
                old.is_free = false;
                old.grow(value);
            }
            Some(_) => {}
            None => _ = self.0.insert(name.to_owned(), (value.clone().bounded(), identity)),
        }
    }

    /// Lets the variables of these terms be anything.
    pub fn bind_unknown<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>, identity: u64) {
        for (at, name) in terms.into_iter().flat_map(Term::variables).enumerate() {
            self.bind_variable(name, &Value::any(), hash((identity, at)));
        }
    }

    /// What holds after one of several ways. With none, it is left as it is.
    pub fn merge(&mut self, ways: Vec<Scope>) {
        let either = |mut one: Scope, other: Scope| {
            one.0.iter_mut().filter(|it| !other.0.contains_key(it.0)).for_each(|(_, (value, _))| value.is_free = true);
            for (name, (value, identity)) in other.0 {
                let own = one.0.entry(name).or_insert((Value::free(), identity));
                own.0.grow(&value);
                own.1 = if own.1 == identity { identity } else { hash((own.1, identity)) };
            }
            one
        };
        if let Some(merged) = ways.into_iter().reduce(either) {
            *self = merged;
        }
    }

    /// Adds the values of `other`, and says whether any is new.
    pub fn absorb(&mut self, other: &Scope) -> bool {
        other.0.iter().fold(false, |has_grown, (name, (value, _))| {
            let value = value.clone().with_origins(&|_| None);
            self.0.entry(name.clone()).or_insert((Value::default(), hash(name))).0.grow(&value) | has_grown
        })
    }

    /// Lets `part` work on the variables with these names.
    pub fn with_only<T>(&mut self, names: &[&str], part: impl FnOnce(&mut Self) -> T) -> T {
        let mut own = Self(names.iter().filter_map(|&name| self.0.remove_entry(name)).collect());
        (part(&mut own), self.0.extend(own.0)).0
    }

    pub fn without(mut self, names: &[&str]) -> Self {
        self.0.retain(|name, _| !names.contains(&name.as_str()));
        self
    }

    /// A count holds only within the condition that takes it.
    pub fn forget_tallies(&mut self) {
        let values = self.0.values_mut().filter(|(value, _)| matches!(value.origin, Some(Origin::Tally(_))));
        values.for_each(|(value, _)| value.origin = None);
    }
}
