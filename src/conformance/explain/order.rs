//! Which tokens a reference puts before a given one. Those beside it in a `par` or an `alt` are not among them.

use ahash::AHashMap;

use crate::engine::Label;
use crate::monitor::Pattern;

pub(super) struct Predecessors {
    /// For each of them, the depth of the innermost part that orders it so.
    depths: AHashMap<Label, usize>,
    label: Label,
    has_come: bool,
}

impl Predecessors {
    /// If `label` has come already, the rest of a loop's round precedes its next turn.
    pub fn of(pattern: &Pattern, label: Label, has_come: bool) -> Self {
        let mut it = Self { depths: AHashMap::new(), label, has_come };
        it.search(pattern, 0);
        it
    }

    /// The more, the closer `other` is written. Nothing, if it is no predecessor.
    pub fn closeness(&self, other: Label) -> Option<usize> {
        self.depths.get(&other).copied()
    }

    /// Gives whether the label is in `pattern`.
    fn search(&mut self, pattern: &Pattern, depth: usize) -> bool {
        let parts = pattern.parts();
        let holders = (0..parts.len()).filter(|&at| self.search(&parts[at], depth + 1));
        let Some(last) = holders.max() else { return matches!(pattern, Pattern::Token(it, _) if *it == self.label) };
        let before = match pattern {
            Pattern::Seq(_) | Pattern::EitherOrBoth(_) => &parts[..last],
            Pattern::Loop(_) if self.has_come => parts,
            _ => &[],
        };
        for other in before.iter().flat_map(Pattern::labels) {
            self.depths.entry(other).or_insert(depth);
        }
        true
    }
}
