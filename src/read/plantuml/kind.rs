//! Tells a broken sequence diagram from a diagram of another kind, as both begin with `@startuml`.

use super::cursor::{Cursor, is_word};

const OTHER_KEYWORDS: &str = "abstract agent analog annotation archimate artifact binary card circle class clock cloud \
    component concise detach diamond enum exception file folder fork frame hexagon if interface json label map \
    metaclass namespace node nwdiag object package person port portin portout protocol rectangle repeat robust salt \
    split stack start state stop storage struct switch together usecase while";
/// Pieces of lines, with commas between them.
const OTHER_LINKS: &str = "[*],(*),<|,|>,*-,-*,o--,<..,.>, .. , -- ,||-,|o-,}o-,}|-,-u->,-d->,-l->,-r->,-up-,-down-,\
    -left-,-right-,> (,>(,> [,\" -, on link,left to right,top to bottom";

/// What the lines of a diagram have shown.
#[derive(Default)]
pub(super) struct Signs {
    /// An arrow, or an attempt at one.
    pub arrows: bool,
    /// A statement that no other kind has.
    of_sequence: bool,
    of_others: bool,
}

impl Signs {
    /// Once another kind has shown, such a statement is more likely the member of a class or the text of an activity.
    pub fn add_sequence(&mut self, is_shown: bool) {
        self.of_sequence |= is_shown && !self.of_others;
    }

    /// Takes in a line that is no statement of a sequence diagram. `library` is an include that was not read.
    pub fn add_stranger(&mut self, line: &str, library: Option<&str>) {
        let word = Cursor(line.trim_start_matches('$')).take_while(is_word).to_ascii_lowercase();
        let head = line.split(':').next().unwrap_or_default();
        let is_call = line.trim_start_matches('$').trim_start_matches(is_word).starts_with('(');
        self.arrows |= !is_call && head.contains(['-', '=']);
        self.add_sequence(is_call && word.ends_with("participant"));
        // Nearly all macros of the standard library draw the boxes of an architecture.
        self.of_others |= is_call && library.is_some_and(|it| it.contains('/'))
            || OTHER_KEYWORDS.split(' ').any(|keyword| keyword == word)
            || OTHER_LINKS.split(',').any(|link| head.contains(link))
            || line.starts_with([':', '(', '[', '|'])
            || line.ends_with('{');
    }

    /// For a diagram that has errors.
    pub fn show_another_kind(&self) -> bool {
        !self.of_sequence && (self.of_others || !self.arrows)
    }
}
