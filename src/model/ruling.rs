//! What a user says of how much a kind of finding matters.

use crate::source::Span;

/// An `allow` or a `deny`. Its words are kept as text, so that they add no name to the design.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ruling {
    /// Whether it makes a fault, and not a warning.
    pub denies: bool,
    /// The kind of fault or warning.
    pub kind: String,
    /// The check, or the token, plan or event, that a finding must concern.
    pub name: Option<String>,
    /// The one check that it holds for.
    pub check: Option<String>,
    /// Where it is written, unless a flag gives it.
    pub span: Option<Span>,
}

impl Ruling {
    /// The one that a flag gives as `KIND` or `KIND:NAME`.
    pub(crate) fn of_flag(denies: bool, text: &str) -> Self {
        let (kind, name) = text.split_once(':').map_or((text, None), |(kind, name)| (kind, Some(name.trim())));
        Self { denies, kind: kind.trim().to_owned(), name: name.map(str::to_owned), check: None, span: None }
    }
}
