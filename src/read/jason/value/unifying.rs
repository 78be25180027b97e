//! Whether the terms of two sets unify.

use super::{List, Origin, Truth, Value, number};

impl Value {
    /// Its alternatives, each of one shape at the top. A list is empty or it is not.
    pub fn cases(&self) -> Vec<Value> {
        let flags =
            [(self.is_any, Value::any()), (self.is_any_number, Value::any_number()), (self.is_free, Value::free())];
        let mut cases = Vec::from_iter(flags.into_iter().filter(|it| it.0).map(|it| it.1));
        cases.extend(self.constants.iter().map(Value::constant));
        cases.extend(self.structures.clone().into_iter().map(|it| Self { structures: [it].into(), ..Self::default() }));
        match &self.list {
            Some(List { items, rest: Some(rest), .. }) if items.is_empty() => {
                cases.extend([Value::list(Vec::new(), None), Value::list(vec![*rest.clone()], Some(*rest.clone()))])
            }
            list => cases.extend(list.clone().map(|list| Self { list: Some(list), ..Self::default() })),
        }
        cases
    }

    /// Whether a term of this set unifies with one of `other`.
    pub fn unifies(&self, other: &Value) -> Truth {
        let is_one_agent = self.origin == other.origin && matches!(self.origin, Some(Origin::Sender | Origin::Own));
        // A source is `self` where the message's content has the agent's name.
        let is_spelt_alike = self.constants.contains("self") == other.constants.contains("self");
        if self.is_only_free() || other.is_only_free() || is_one_agent && is_spelt_alike {
            return Truth::Yes;
        }
        let takes = |one: &Value, other: &Value| {
            let has_number = other.is_any_number || other.constants.iter().any(|it| number(it).is_some());
            (one.is_any || one.is_free) && !other.is_empty() || one.is_any_number && has_number
        };
        let keys =
            self.structures.keys().chain(other.structures.keys().filter(|key| !self.structures.contains_key(key)));
        let literals = keys.filter_map(|key| Some(all_unify(&self.fields(key)?, &other.fields(key)?)));
        let lists = self.list.as_ref().zip(other.list.as_ref()).map(|(one, other)| one.unifies(other));
        let open = (takes(self, other) || takes(other, self)).then_some(Truth::Maybe);
        let constants = Truth::from(!self.constants.is_disjoint(&other.constants));
        let best = literals.chain(lists).chain(open).fold(constants, Truth::max);
        if self.kinds() > 1 || other.kinds() > 1 { best.min(Truth::Maybe) } else { best }
    }
}

pub(in crate::read::jason) fn all_unify(ones: &[Value], others: &[Value]) -> Truth {
    ones.iter().zip(others).map(|(one, other)| one.unifies(other)).min().unwrap_or(Truth::Yes)
}

impl List {
    fn unifies(&self, other: &List) -> Truth {
        let (short, long) = if self.items.len() <= other.items.len() { (self, other) } else { (other, self) };
        let takes_all = |list: &List| list.rest.as_ref().is_some_and(|rest| rest.is_only_free());
        let is_even = short.items.len() == long.items.len();
        let lengths = match (&short.rest, &long.rest) {
            _ if takes_all(short) || is_even && takes_all(long) => Truth::Yes,
            (None, _) if !is_even => return Truth::No,
            (None, None) => Truth::Yes,
            _ => Truth::Maybe,
        };
        lengths.min(all_unify(&short.in_order().items, &long.in_order().items))
    }
}
