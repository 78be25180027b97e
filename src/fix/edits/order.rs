//! Edits that make one step come before another.

use super::{Editor, MOST_PARTS, quote, title};
use crate::outcome::FixKind;
use crate::read::syntax::{Braces, Item};
use crate::write::listed;

impl Editor<'_, '_> {
    pub(super) fn reorder(&mut self) {
        for (block, at) in self.places() {
            let step = &block.items[at];
            if step.keyword() != "wait" {
                self.order_parts(step);
            }
            if step.keyword() == "post" {
                let words =
                    format!("change {} to `achieve`, which waits for the plan that it starts", self.quote(step));
                let edit = self.layout().replace(step.words[0].range(), "achieve");
                self.propose(FixKind::Order, 2 + self.innocence(step), words, vec![edit]);
            }
            self.move_within(block, at);
            if step.blocks.is_empty() && self.doubt <= 2 {
                self.move_to_another_plan(step);
            }
        }
    }

    /// One part of a `par`, a list or an `alt` comes before the others, after them, or after one of them.
    fn order_parts(&mut self, step: &Item) {
        let (layout, parts) = (self.layout(), self.parts(step));
        if !(2..=MOST_PARTS).contains(&parts.len()) {
            return;
        }
        let (style, doubt) = (layout.style(&step.range), 1 + self.innocence(step));
        let is_choice = step.keyword() == "alt";
        let (doubt, always) = if is_choice { (doubt.min(2), "always ") } else { (doubt, "") };
        let replaced = |piece: String| vec![layout.replace(step.range.clone(), &piece)];
        for at in 0..parts.len() {
            let mut rest = parts.clone();
            let one = rest.remove(at);
            let (this, others) = (quote(&one), listed(rest.iter().map(|it| quote(it)), "and"));
            let first = replaced(style.sequence(&[one.clone(), style.together(&rest)]));
            let last = replaced(style.sequence(&[style.together(&rest), one.clone()]));
            // Ordering one pair takes away the least, so it is tried first.
            for other in (0..rest.len()).filter(|_| (3..=MOST_PARTS / 3).contains(&parts.len())) {
                let (words, mut rest) = (format!("{always}do {this} before {}", quote(&rest[other])), rest.clone());
                rest[other] = style.sequence(&[one.clone(), rest[other].clone()]);
                self.propose(FixKind::Order, doubt, words, replaced(style.together(&rest)));
            }
            let doubt = doubt + usize::from(parts.len() > 2);
            self.propose(FixKind::Order, doubt, format!("{always}do {this} before {others}"), first);
            self.propose(FixKind::Order, doubt, format!("{always}do {this} after {others}"), last);
        }
    }

    fn move_within(&mut self, block: &Braces, from: usize) {
        let (layout, step) = (self.layout(), &block.items[from]);
        let moved = layout.with_comment(step);
        for to in from.saturating_sub(MOST_PARTS / 2)..block.items.len().min(from + MOST_PARTS / 2) {
            // Moving a step down by one is moving the next one up.
            let (side, position) = match to {
                _ if to < from => ("before", to),
                _ if to > from + 1 => ("after", to + 1),
                _ => continue,
            };
            let other = &block.items[to];
            let words = format!("do {} {side} {}", self.quote(step), self.quote(other));
            let edits = vec![layout.remove(moved.clone()), layout.insert(block, position, &layout.piece(&moved))];
            let doubt = from.abs_diff(to).min(3) + self.innocence(step).min(self.innocence(other));
            self.propose(FixKind::Order, doubt, words, edits);
        }
    }

    /// A statement that comes at the wrong time may belong in another plan of the same agent.
    fn move_to_another_plan(&mut self, step: &Item) {
        let (plans, layout, own) = (self.plans, self.layout(), self.body);
        let moved = layout.with_comment(step);
        let others = plans.bodies.iter().enumerate().filter(|(_, it)| it.agent == own.agent && !std::ptr::eq(*it, own));
        let suspicion = |at| self.clues.suspects.iter().find(|it| it.0 == at).map_or(6, |it| it.1);
        let mut others = Vec::from_iter(others.map(|(at, body)| (suspicion(at), body)));
        others.sort_by_key(|&(doubt, _)| doubt);
        for (doubt, other) in others.into_iter().take(MOST_PARTS / 3) {
            let block = other.block();
            for position in (0..=block.items.len()).rev().take(MOST_PARTS / 3) {
                let before = block.items.get(position).map(|next| quote(&other.layout.text[next.range.clone()]));
                let before = before.map(|next| format!(", before {next}")).unwrap_or_default();
                let words = format!("move {} to {}{before}", self.quote(step), title(plans, other));
                let edits =
                    vec![layout.remove(moved.clone()), other.layout.insert(block, position, &layout.piece(&moved))];
                self.propose(FixKind::Order, 3 + self.innocence(step) + doubt / 2, words, edits);
            }
        }
    }
}
