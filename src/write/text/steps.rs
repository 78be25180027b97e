//! A run as a numbered list. A long one loses its middle.

use std::ops::Range;

use super::page::Page;
use crate::write::words::grouped;

/// A long run is shown by its opening and, as that is where it goes wrong, more of its end.
const FIRST_STEPS: usize = 5;
const LAST_STEPS: usize = 12;

pub(super) struct Steps {
    count: usize,
    hidden: Range<usize>,
}

impl Steps {
    pub fn new(count: usize) -> Self {
        Self::keeping(count, FIRST_STEPS, LAST_STEPS)
    }

    pub fn keeping(count: usize, first: usize, last: usize) -> Self {
        // Hiding one step would save no line.
        let hidden = if count > first + last + 1 { first..count - last } else { count..count };
        Self { count, hidden }
    }

    pub fn shown(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.hidden.start).chain(self.hidden.end..self.count)
    }

    pub fn write(&self, page: &mut Page, mark_last: bool, describe: impl Fn(usize) -> String) {
        self.write_with_asides(page, mark_last, describe, |_| &[]);
    }

    /// Above each step stand the hidden ones that come `before` it.
    pub fn write_with_asides<'a>(
        &self,
        page: &mut Page,
        mark_last: bool,
        describe: impl Fn(usize) -> String,
        before: impl Fn(usize) -> &'a [String],
    ) {
        let digits = self.count.to_string().len();
        for index in self.shown() {
            if index == self.hidden.end {
                page.line(&format!("    ... {} more steps", grouped(self.hidden.len())));
            }
            self.write_asides(page, before(index));
            let row = format!("{:>digits$}. {}", index + 1, describe(index));
            if mark_last && index + 1 == self.count {
                page.emphasised_line(&format!("  > {row}"));
            } else {
                page.line(&format!("    {row}"));
            }
        }
    }

    /// Hidden steps, which have no numbers.
    pub fn write_asides(&self, page: &mut Page, asides: &[String]) {
        let (margin, kept) = (" ".repeat(self.count.to_string().len() + "    . ".len()), Self::new(asides.len()));
        for index in kept.shown() {
            if index == kept.hidden.end {
                page.line(&format!("{margin}... {} more hidden steps", grouped(kept.hidden.len())));
            }
            page.line(&format!("{margin}({})", asides[index]));
        }
    }
}
