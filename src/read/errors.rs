//! A list of errors that stays short, and wording that the formats share.

use super::limits;
use crate::model::Ident;
use crate::source::{Diagnostic, Names, Span};

/// The note on protocols that are blank.
pub(super) const SKIPPED: &str = "protocols with no messages are skipped";

/// Keeps the first [`limits::ERRORS`] errors, and whether there were more.
#[derive(Default)]
pub(super) struct Errors {
    kept: Vec<Diagnostic>,
    overflowed: bool,
}

impl Errors {
    /// Adds an error, unless it is at the same place as the one before, whose echo it then is.
    pub fn push(&mut self, error: Diagnostic) {
        if error.span().is_some() && error.span() == self.kept.last().and_then(Diagnostic::span) {
            return;
        }
        if self.kept.len() < limits::ERRORS {
            self.kept.push(error);
        } else {
            self.overflowed = true;
        }
    }

    /// Takes no more than it can keep, so a lazy iterator is spared the cost of wording the rest.
    pub fn extend(&mut self, errors: impl IntoIterator<Item = Diagnostic>) {
        let mut errors = errors.into_iter();
        while !self.overflowed
            && let Some(error) = errors.next()
        {
            self.push(error);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Whether looking for more errors is pointless.
    pub fn is_full(&self) -> bool {
        self.overflowed
    }

    /// The errors in the order of the text.
    pub fn into_vec(mut self) -> Vec<Diagnostic> {
        self.kept.sort_by_key(Diagnostic::span);
        if self.overflowed {
            self.kept.push(Diagnostic::new(format!("stopped after {} errors", limits::ERRORS)));
        }
        self.kept
    }
}

/// Text from the input in backticks, cut short and escaped so that a message stays one readable line.
pub(super) fn quote(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut quoted = String::from("`");
    for (index, character) in text.chars().enumerate() {
        match character {
            _ if index == LONGEST => return quoted + "…`",
            '"' | '\'' | '\\' => quoted.push(character),
            _ if unicode_ident::is_xid_continue(character) => quoted.push(character),
            _ => quoted.extend(character.escape_debug()),
        }
    }
    quoted + "`"
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(format!("blocks are nested deeper than the limit of {}", limits::BLOCK_DEPTH)).at(span, "")
}

/// One note on all of `subjects`, naming the first few, or no note if there are none.
pub(super) fn note_on(what: &str, subjects: &[Ident], names: &Names) -> Option<Diagnostic> {
    const NAMED: usize = 3;
    let first = subjects.first()?;
    let mut list = subjects.iter().take(NAMED).map(|it| quote(&names[it.name])).collect::<Vec<_>>().join(", ");
    if subjects.len() > NAMED {
        list += &format!(" and {} more", subjects.len() - NAMED);
    }
    Some(Diagnostic::new(format!("{what}: {list}")).at(first.span, ""))
}
