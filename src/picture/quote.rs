//! The design's own words, for the labels of a picture.

use crate::model::{Ident, Variable};
use crate::source::{Names, Sources, Span};

#[derive(Clone, Copy)]
pub(crate) struct Quoter<'a> {
    pub sources: &'a Sources,
    pub names: &'a Names,
}

impl<'a> Quoter<'a> {
    pub(crate) fn name(self, ident: Ident) -> &'a str {
        &self.names[ident.name]
    }

    /// With commas between them.
    pub(super) fn list(self, idents: &[Ident]) -> String {
        Vec::from_iter(idents.iter().map(|&ident| self.name(ident))).join(", ")
    }

    /// What is written there, on one line.
    pub(crate) fn text(self, span: Span) -> String {
        let text = self.sources.text(span.file).get(span.range()).unwrap_or_default();
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    /// A sentence that names the variables, if there are any.
    pub(super) fn variables<'v>(self, variables: impl IntoIterator<Item = &'v Variable>) -> Option<String> {
        let names = Vec::from_iter(variables.into_iter().map(|variable| variable.name));
        (!names.is_empty()).then(|| format!("Variables: {}.", self.list(&names)))
    }
}
