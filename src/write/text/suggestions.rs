//! The declarations that would pair a protocol's names with a design's, as lines to paste.

use unicode_width::UnicodeWidthStr;

use super::page::{Heading, Page};
use crate::read::Suggestion;

const MOST_SHOWN: usize = 50;
/// A longer declaration does not push the comments of the others to the right.
const MOST_ALIGNED: usize = 60;

/// `source` is where the names were looked for.
pub(super) fn write(page: &mut Page, suggestions: &[Suggestion], source: &str) {
    if suggestions.is_empty() {
        return;
    }
    page.gap();
    page.title(Heading::NOTE, &format!("some labels or lifelines match nothing in {source}"));
    page.line("  These are guesses, and none is applied. Put those that are right in a .mas file, and name it too:");
    page.gap();
    let shown = &suggestions[..suggestions.len().min(MOST_SHOWN)];
    let widest = shown.iter().map(|it| it.declaration.width()).filter(|&it| it <= MOST_ALIGNED).max().unwrap_or(0);
    for Suggestion { declaration, reason, .. } in shown {
        page.line(&format!("    {declaration}{}  # {reason}", " ".repeat(widest.saturating_sub(declaration.width()))));
    }
    page.more(suggestions.len() - shown.len(), "declaration");
    page.gap();
}
