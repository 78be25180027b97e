//! Things in order of how likely they are to matter.

use std::collections::BTreeMap;

/// The less, the likelier. The doubts of an edit add up, and decide only in which order the edits are tried.
pub(super) type Doubt = usize;

/// The least doubt of each thing.
pub(super) struct Ranking<T>(BTreeMap<T, Doubt>);

impl<T: Ord + Copy> Ranking<T> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn add(&mut self, things: impl IntoIterator<Item = T>, doubt: Doubt) {
        for thing in things {
            self.0.entry(thing).and_modify(|known| *known = doubt.min(*known)).or_insert(doubt);
        }
    }

    pub fn doubt(&self, thing: T) -> Option<Doubt> {
        self.0.get(&thing).copied()
    }

    pub fn best(&self, most: usize) -> Vec<(T, Doubt)> {
        let mut all = Vec::from_iter(self.0.iter().map(|(&thing, &doubt)| (thing, doubt)));
        all.sort_by_key(|&(_, doubt)| doubt);
        all.truncate(most);
        all
    }
}
