//! Edits that make, change or dissolve a block.

use super::{Editor, MOST_PARTS, quote};
use crate::outcome::FixKind;
use crate::read::syntax::{Braces, Item};
use crate::source::Edit;
use crate::write::listed;

impl Editor<'_, '_> {
    pub(super) fn reshape(&mut self) {
        for (block, at) in self.places() {
            let step = &block.items[at];
            match step.keyword() {
                "opt" | "loop" | "forever" => self.change_repetition(step),
                "alt" => self.do_all_regions(step),
                _ => self.choose_among_parts(step),
            }
            self.choose_between_neighbours(block, at);
            self.repeat_the_rest(block, at);
        }
    }

    fn rekeyed(&self, step: &Item, keyword: &str, joint: &str) -> Vec<Edit> {
        let words = step.words.iter().enumerate();
        words.map(|(at, word)| self.layout().replace(word.range(), if at == 0 { keyword } else { joint })).collect()
    }

    fn change_repetition(&mut self, step: &Item) {
        let (keyword, body) = (step.keyword(), self.parts(step).concat());
        let how = if keyword == "opt" { "always" } else { "only once" };
        let words = format!("do {} {how}, without the `{keyword}`", quote(&body));
        self.propose(
            FixKind::Unwrap,
            if keyword == "opt" { 1 } else { 3 },
            words,
            vec![self.layout().replace(step.range.clone(), &body)],
        );
        if keyword == "loop" && step.words.len() == 1 {
            self.propose(
                FixKind::Forever,
                0,
                "change `loop` to `forever`".to_owned(),
                self.rekeyed(step, "forever", ""),
            );
        }
    }

    fn do_all_regions(&mut self, step: &Item) {
        let regions = listed(self.parts(step).iter().map(|part| quote(part)), "and");
        let words = format!("do {regions} in any order, and not just one of them");
        self.propose(FixKind::AnyOrder, 2, words, self.rekeyed(step, "par", "and"));
    }

    /// A `par` or a list becomes an `alt`, or two of its parts do.
    fn choose_among_parts(&mut self, step: &Item) {
        let (layout, parts) = (self.layout(), self.parts(step));
        let words = |parts: &[String]| format!("make {} alternatives", listed(parts.iter().map(|it| quote(it)), "and"));
        let (style, doubt) = (layout.style(&step.range), 2 + self.innocence(step));
        if parts.len() > 1 {
            let edits = match step.keyword() {
                "par" => self.rekeyed(step, "alt", "or"),
                _ => vec![layout.replace(step.range.clone(), &style.block("alt", &parts))],
            };
            self.propose(FixKind::Alternatives, doubt, words(&parts), edits);
        }
        if (3..=MOST_PARTS / 2).contains(&parts.len()) {
            for (one, other) in (0..parts.len()).flat_map(|other| (0..other).map(move |one| (one, other))) {
                let mut rest = parts.clone();
                let pair = [parts[one].clone(), rest.remove(other)];
                rest[one] = style.block("alt", &pair);
                let edit = layout.replace(step.range.clone(), &style.together(&rest));
                self.propose(FixKind::Alternatives, doubt + 3, words(&pair), vec![edit]);
            }
        }
    }

    /// A step becomes the alternative of the next one, or of all that follow.
    fn choose_between_neighbours(&mut self, block: &Braces, at: usize) {
        let (layout, step, after) = (self.layout(), &block.items[at], &block.items[at + 1..]);
        let (Some(next), Some(last)) = (after.first(), after.last()) else { return };
        for (last, doubt) in [(next, 3), (last, 5)] {
            let (first, end) = (layout.with_comment(step), layout.with_comment(last).end);
            let regions = [layout.piece(&first), layout.piece(&(first.end..end))];
            let regions = regions.map(|it| it.trim_start_matches([';', ' ']).to_owned());
            let others = quote(&layout.text[next.range.start..last.range.end]);
            let words = format!("make {} and {others} alternatives", self.quote(step));
            let edit = layout.replace(first.start..end, &layout.style(&(first.start..end)).block("alt", &regions));
            self.propose(FixKind::Alternatives, doubt + self.innocence(step), words, vec![edit]);
        }
    }

    /// A `start` block that takes an event one time goes on taking it.
    fn repeat_the_rest(&mut self, block: &Braces, at: usize) {
        let (layout, step) = (self.layout(), &block.items[at]);
        if step.keyword() == "wait" && self.body.item.keyword() == "start" && block.inside == self.body.block().inside {
            let rest = step.range.start..layout.with_comment(&block.items[block.items.len() - 1]).end;
            let edit = layout.replace(rest.clone(), &layout.style(&rest).block("forever", &[layout.piece(&rest)]));
            let words = format!("put {} and what follows it in a `forever`", self.quote(step));
            self.propose(FixKind::Forever, 1, words, vec![edit]);
        }
    }
}
