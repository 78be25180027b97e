//! Chooses the references to check.

use crate::model::{Design, Reference};
use crate::read::Input;
use crate::source::{Diagnostic, nearest};
use crate::write::quoted_list;

/// The references that `only` names, or all if it names none, in the order written. There is at least one.
pub(super) fn references<'a>(input: &'a Input, only: &[String]) -> Result<Vec<&'a Reference>, Vec<Diagnostic>> {
    let design = &input.design;
    if design.references.is_empty() {
        return Err(vec![nothing_to_check(&input.notes)]);
    }
    let is_called = |reference: &Reference, name: &str| match design.names.get(name) {
        Some(known) if design.references.iter().any(|it| it.name.name == known) => reference.name.name == known,
        _ => design.names.may_read(reference.name.name, name),
    };
    let unknown = only.iter().filter(|name| !design.references.iter().any(|reference| is_called(reference, name)));
    let errors: Vec<_> = unknown.map(|name| no_such_reference(design, name)).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let is_wanted = |reference: &&Reference| only.is_empty() || only.iter().any(|name| is_called(reference, name));
    Ok(design.references.iter().filter(is_wanted).collect())
}

/// The notes say why a protocol that the user can see in the file does not count.
fn nothing_to_check(notes: &[Diagnostic]) -> Diagnostic {
    let error = Diagnostic::new("nothing to check: the files hold no protocol and no scenario")
        .help("write one, or name the file that has one as well; all files together make one design".to_owned());
    notes
        .iter()
        .filter_map(|note| Some((note.span()?, &note.message)))
        .fold(error, |error, (at, why)| error.at(at, why))
}

fn no_such_reference(design: &Design, name: &str) -> Diagnostic {
    let names = || design.references.iter().map(|reference| &design.names[reference.name.name]);
    let help = match nearest(name, names().map(|name| (name, name))) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the design has {}", quoted_list(names(), "and")),
    };
    Diagnostic::new(format!("no protocol or scenario is called `{name}`")).help(help)
}
