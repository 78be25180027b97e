//! PlantUML and Mermaid sequence diagrams, alone and in Markdown.

mod includes;
mod makers;
mod meaning;
mod mermaid;
mod pages;
mod plantuml;
mod preprocessor;

use crate::show;

/// The steps of the one diagram in `text`.
fn steps(path: &str, text: &str) -> String {
    let input = show::input(path, text);
    assert_eq!(show::reference_errors(&input), [""; 0], "{text}");
    let protocol = show::design(&input.design).pop().unwrap_or_else(|| panic!("nothing is read of\n{text}"));
    protocol[protocol.find('{').unwrap() + 1..protocol.len() - 1].to_owned()
}

/// The first error of the one diagram in `text`, without its help.
fn error(path: &str, text: &str) -> String {
    let errors = show::reference_errors(&show::input(path, text));
    errors.first().unwrap_or_else(|| panic!("no error in\n{text}")).split(" [").next().unwrap().to_owned()
}
