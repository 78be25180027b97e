//! Conversations, among several, that can open both by an entry and from outside.
//!
//! Alone, such a one has the design's token first once an entry has opened it. Beside others the environment is never
//! silent as a whole, so its tokens for that conversation wait behind a gate.

use super::conversations::Conversation;
use super::{Environment, Wiring};
use crate::conformance::index::InboxId;
use crate::engine::Label;
use crate::source::Diagnostic;

/// It is shut from an opening that has one of the entries until the design makes one of the first tokens.
pub(in crate::conformance) struct Gate {
    pub entries: Vec<InboxId>,
    /// The tokens that the conversation can begin with, in order.
    pub first: Vec<Label>,
}

impl Gate {
    /// Nothing, if the conversation opens in only one of the two ways.
    pub(super) fn of(
        own: &Conversation,
        entries: Vec<InboxId>,
        all: &[Conversation],
        (wiring, environment): (&Wiring, &Environment),
    ) -> Result<Option<Self>, Diagnostic> {
        let mut outside = own.first.iter().copied().filter(|&label| environment.gives(label)).peekable();
        if entries.is_empty() || outside.peek().is_none() {
            return Ok(None);
        }
        match outside.find(|&label| all.iter().filter(|it| it.has(label)).count() > 1) {
            Some(shared) => Err(cannot_tell_whose(wiring, shared)),
            None => Ok(Some(Self { entries, first: own.first.clone() })),
        }
    }

    pub fn has_first(&self, label: Label) -> bool {
        self.first.binary_search(&label).is_ok()
    }
}

/// A gate would hold the token back from the other conversation too.
fn cannot_tell_whose(wiring: &Wiring, label: Label) -> Diagnostic {
    let (token, help) = (&wiring.tokens[label], "write one reference for each way in which it opens".to_owned());
    let name = wiring.index.spelling(token.name);
    Diagnostic::new(format!("two conversations name `{name}`, so they cannot run side by side"))
        .at(token.span, "it opens one of them from outside, which a plan can also open")
        .help(help)
}
