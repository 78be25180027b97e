//! The errors that every kind of declaration can have in its name.

use ahash::AHashMap;

use super::Ident;
use crate::source::{Diagnostic, Name, Names};

/// An error for each of `declarations` whose name an earlier one has. Each is a `what`.
pub(crate) fn declared_twice(
    what: &str,
    declarations: impl Iterator<Item = Ident>,
    names: &Names,
) -> impl Iterator<Item = Diagnostic> {
    let mut firsts = AHashMap::new();
    declarations.filter_map(move |Ident { name, span }| {
        let first = firsts.insert(name, span)?;
        let message = format!("the {what} `{}` is declared twice", &names[name]);
        Some(Diagnostic::new(message).at(span, "declared again").at(first, "declared before"))
    })
}

/// The error for a name that no `what` has. It suggests the nearest of `known`.
pub(crate) fn unknown(what: &str, name: Ident, known: impl IntoIterator<Item = Name>, names: &Names) -> Diagnostic {
    let mut known = Vec::from_iter(known);
    known.sort_unstable();
    let help = names.suggest(name.name, known);
    Diagnostic::new(format!("no {what} is called `{}`", &names[name.name])).at(name.span, "").help(help)
}
