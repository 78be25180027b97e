//! Adds the checks in which several conversations run side by side.

use super::checks::Check;
use super::select::reference_called;
use crate::model::{Design, Ident, Reference};
use crate::source::{Diagnostic, Span};

/// Gives `design` a reference for the conversations of these `names`. It is called as they are, with ` + ` between.
pub(super) fn add(design: &mut Design, names: &[String]) -> Result<(), Diagnostic> {
    let mut parts: Vec<Ident> = Vec::new();
    for name in names {
        let part = reference_called(design, name)?;
        if parts.contains(&part) {
            return Err(Diagnostic::new(format!("`--together` names `{name}` twice"))
                .help("to hold one conversation twice at once, write a protocol with `par` and `ref`".to_owned()));
        }
        parts.push(part);
    }
    let [first, _, ..] = parts[..] else {
        return Err(Diagnostic::new("`--together` needs at least two protocols or scenarios")
            .help("put commas between their names".to_owned()));
    };
    let spelling = Vec::from_iter(parts.iter().map(|part| &design.names[part.name])).join(" + ");
    let name = design.names.intern(&spelling);
    if Check::all(design).iter().any(|check| check.name().name == name) {
        return Err(Diagnostic::new(format!("there is already a check called `{spelling}`")));
    }
    // It stands just before the name of its first conversation, so that the two are not taken for one.
    let start = first.span.range().start;
    let name = Ident { name, span: Span::new(first.span.file, start..start) };
    design.references.push(Reference::together(name, &parts));
    Ok(())
}
