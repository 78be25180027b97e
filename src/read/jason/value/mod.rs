//! A set of terms: all that a variable or an argument may be.

mod joining;
mod unifying;

pub(super) use unifying::all_unify;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::syntax::Key;

/// The answer for all the terms of a set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Truth {
    No,
    Maybe,
    Yes,
}

/// The default is the empty set.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Value {
    pub is_any: bool,
    pub is_any_number: bool,
    /// Whether it may be a variable with no value.
    pub is_free: bool,
    /// Atoms, numbers, and strings with their opening quote.
    pub constants: BTreeSet<String>,
    /// The namespace and then the arguments of each kind of literal.
    pub structures: BTreeMap<Key, Vec<Value>>,
    pub list: Option<List>,
    pub origin: Option<Origin>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct List {
    pub items: Vec<Value>,
    /// Any number of these may follow.
    pub rest: Option<Box<Value>>,
    /// Whether the items may come in another order.
    pub is_shuffled: bool,
}

/// What else is known of a value, in terms that the model has.
#[derive(Clone, PartialEq)]
pub(super) enum Origin {
    /// It is the agent whose message has led to the plan.
    Sender,
    /// It is the agent itself.
    Own,
    /// It is an agent that has told this belief.
    Teller(Key),
    /// It is the number of these beliefs, or a list that long.
    Tally(Key),
}

impl Truth {
    /// For alternatives of which any may be the case.
    pub fn of_cases(cases: impl IntoIterator<Item = Truth>) -> Truth {
        cases.into_iter().reduce(|one, other| if one == other { one } else { Truth::Maybe }).unwrap_or(Truth::No)
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Truth::Yes } else { Truth::No }
    }
}

impl Value {
    pub fn any() -> Self {
        Self { is_any: true, ..Self::default() }
    }

    pub fn free() -> Self {
        Self { is_free: true, ..Self::default() }
    }

    pub fn any_number() -> Self {
        Self { is_any_number: true, ..Self::default() }
    }

    pub fn one_of(constants: impl IntoIterator<Item = String>) -> Self {
        Self { constants: constants.into_iter().collect(), ..Self::default() }
    }

    pub fn constant(text: impl ToString) -> Self {
        Self::one_of([text.to_string()])
    }

    /// `fields` are the namespace and the arguments.
    pub fn literal(key: Key, fields: Vec<Value>) -> Self {
        match &fields[..] {
            [space] if space.only_constant() == Some("default") => Self::constant(key.0),
            _ => Self { structures: [(key, fields)].into(), ..Self::default() },
        }
    }

    pub fn list(items: Vec<Value>, rest: Option<Value>) -> Self {
        Self { list: Some(List { items, rest: rest.map(Box::new), is_shuffled: false }), ..Self::default() }
    }

    pub fn from(self, origin: Origin) -> Self {
        Self { origin: Some(origin), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.kinds() == 0
    }

    /// How many alternatives it has at the top.
    fn kinds(&self) -> usize {
        let flags = [self.is_any, self.is_any_number, self.is_free, self.list.is_some()];
        flags.into_iter().filter(|&flag| flag).count() + self.constants.len() + self.structures.len()
    }

    pub fn is_only_free(&self) -> bool {
        self.is_free && self.kinds() == 1
    }

    pub fn only_constant(&self) -> Option<&str> {
        self.constants.first().filter(|_| self.kinds() == 1).map(String::as_str)
    }

    /// The list that it surely is.
    pub fn only_list(&self) -> Option<&List> {
        self.list.as_ref().filter(|it| it.rest.is_none() && self.kinds() == 1)
    }

    /// Its members, if all are known numbers.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        (self.constants.len() == self.kinds()).then(|| self.constants.iter().map(|it| number(it)).collect())?
    }

    /// Whether it is one term, with no variable in it.
    pub fn is_exact(&self) -> bool {
        let is_open = self.is_any || self.is_any_number || self.is_free;
        let is_loose = self.list.as_ref().is_some_and(|it| it.rest.is_some() || it.is_shuffled);
        !is_open && !is_loose && self.kinds() == 1 && self.parts().all(Value::is_exact)
    }

    /// Whether it or a value inside it passes `test`.
    pub fn has(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.has(test))
    }

    fn parts(&self) -> impl Iterator<Item = &Value> {
        self.structures
            .values()
            .flatten()
            .chain(self.list.iter().flat_map(|it| it.items.iter().chain(it.rest.as_deref())))
    }

    fn parts_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let items = self.list.iter_mut().flat_map(|it| it.items.iter_mut().chain(it.rest.as_deref_mut()));
        self.structures.values_mut().flatten().chain(items)
    }

    /// With the origin that `new` gives, for it and for each value inside.
    pub fn with_origins(mut self, new: &impl Fn(&Value) -> Option<Origin>) -> Self {
        self.origin = new(&self);
        self.parts_mut().for_each(|part| *part = std::mem::take(part).with_origins(new));
        self
    }

    /// The literals that it may be, each with its fields.
    pub fn literals(&self) -> Vec<(Key, Vec<Value>)> {
        let atoms = self.constants.iter().filter(|it| !it.starts_with('"') && number(it).is_none());
        let atoms = atoms.map(|name| ((name.clone(), 0), vec![Value::constant("default")]));
        atoms.chain(self.structures.clone()).collect()
    }

    /// The fields of its literals of one key. An atom is a constant in the default namespace, and a structure in others.
    pub fn fields(&self, key: &Key) -> Option<Cow<'_, [Value]>> {
        let fields = self.structures.get(key);
        if key.1 > 0 || !self.constants.contains(&key.0) {
            return fields.map(Cow::from);
        }
        Some(vec![fields.into_iter().flatten().fold(Value::constant("default"), Value::or)].into())
    }

    /// What a member may be, if it is a list.
    pub fn members(&self) -> Value {
        let items = self.list.iter().flat_map(|it| it.items.iter().chain(it.rest.as_deref()));
        items.fold(if self.is_any { Value::any() } else { Value::default() }, Value::or)
    }
}

pub(super) fn number(constant: &str) -> Option<f64> {
    constant.parse().ok().filter(|_| !constant.starts_with(char::is_alphabetic))
}

impl List {
    /// With each item as any that can stand in its place.
    pub fn in_order(&self) -> List {
        if !self.is_shuffled {
            return self.clone();
        }
        let any = self.items.iter().chain(self.rest.as_deref()).fold(Value::default(), Value::or);
        List {
            items: vec![any.clone(); self.items.len()],
            rest: self.rest.as_ref().map(|_| any.into()),
            is_shuffled: false,
        }
    }
}
