//! Making a set larger, within bounds.

use std::collections::BTreeMap;

use super::{List, Value, number};

/// Below this depth a term may be anything, so that sets cannot grow for ever.
const DEPTH: usize = 4;
const MOST_NUMBERS: usize = 8;
/// So many terms inside one are told apart.
const MOST_PARTS: usize = 200;

impl Value {
    pub fn or(mut self, other: &Value) -> Self {
        self.join(other);
        self
    }

    /// Adds the terms of `other`, and says whether any is new.
    pub fn grow(&mut self, other: &Value) -> bool {
        if self == other {
            return false;
        }
        // A set of many constants is not copied for each one more.
        if other.parts().next().is_none() {
            let outline = |it: &Value| (it.is_any_number, it.kinds(), it.origin.clone());
            let before = outline(self);
            self.join(other);
            return outline(self) != before;
        }
        let grown = self.clone().or(other).bounded();
        let is_new = grown != *self;
        *self = grown;
        is_new
    }

    fn join(&mut self, other: &Value) {
        // That a variable may have no value says nothing against where its value comes from.
        let is_void = |it: &Value| it.kinds() == usize::from(it.is_free);
        if is_void(self) {
            self.origin = other.origin.clone();
        } else if self.origin != other.origin && !is_void(other) {
            self.origin = None;
        }
        self.is_any |= other.is_any;
        self.is_free |= other.is_free;
        self.constants.extend(other.constants.iter().cloned());
        let numbers = |it: &Value| it.constants.iter().filter_map(|it| number(it)).count();
        if other.is_any_number || numbers(other) > 0 {
            self.is_any_number |= other.is_any_number || numbers(self) > MOST_NUMBERS;
            self.constants.retain(|it| !self.is_any_number || number(it).is_none());
        }
        for (key, fields) in &other.structures {
            let own = self.structures.entry(key.clone()).or_insert_with(|| vec![Value::default(); fields.len()]);
            own.iter_mut().zip(fields).for_each(|(own, field)| own.join(field));
        }
        match (&mut self.list, &other.list) {
            (Some(own), Some(other)) => own.join(other),
            (own, other) => *own = own.take().or(other.clone()),
        }
    }

    /// The same or a larger set, of a size that is cheap to keep.
    pub fn bounded(mut self) -> Self {
        let mut depth = DEPTH;
        self.cut(depth);
        while self.size() > MOST_PARTS && depth > 1 {
            depth -= 1;
            self.cut(depth);
        }
        self
    }

    fn size(&self) -> usize {
        1 + self.parts().map(Value::size).sum::<usize>()
    }

    fn cut(&mut self, depth: usize) {
        if depth == 0 && self.parts().next().is_some() {
            (self.is_any, self.structures, self.list) = (true, BTreeMap::new(), None);
        }
        self.parts_mut().for_each(|part| part.cut(depth - 1));
    }
}

impl List {
    fn join(&mut self, other: &List) {
        let common = self.items.len().min(other.items.len());
        let own = self.items.split_off(common).into_iter().chain(self.rest.take().map(|rest| *rest));
        let further = own.chain(other.items[common..].iter().chain(other.rest.as_deref()).cloned());
        self.rest = further.reduce(|all, one| all.or(&one)).map(Box::new);
        self.items.iter_mut().zip(&other.items).for_each(|(own, item)| own.join(item));
        self.is_shuffled |= other.is_shuffled;
    }
}
