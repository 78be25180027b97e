//! The forms that the report of a check can take.

use std::path::Path;

use super::words::list;
use crate::source::Diagnostic;

/// A form of [`Report`](crate::Report).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a person.
    Text,
    /// For a program.
    Json,
    /// One web page with pictures, which needs no other file.
    Html,
    /// SARIF 2.1.0, for code scanning and editors.
    Sarif,
    /// JUnit XML, for the test view of a CI service.
    Junit,
}

/// Each format with its name and the endings of its files. An ending stands before any that it ends in.
const FORMATS: &[(Format, &str, &[&str])] = &[
    (Format::Text, "text", &[".txt"]),
    (Format::Sarif, "sarif", &[".sarif", ".sarif.json"]),
    (Format::Json, "json", &[".json"]),
    (Format::Html, "html", &[".html", ".htm"]),
    (Format::Junit, "junit", &[".xml"]),
];

impl Format {
    /// The name of every format.
    pub fn names() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|&(_, name, _)| name)
    }

    /// The format of this name.
    pub fn named(name: &str) -> Option<Self> {
        FORMATS.iter().find(|(_, known, _)| *known == name).map(|&(format, ..)| format)
    }

    /// The format that the extension of `path` stands for.
    ///
    /// # Errors
    ///
    /// If it stands for none.
    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        let name = path.to_string_lossy().to_ascii_lowercase();
        let known = FORMATS.iter().find(|(.., endings)| endings.iter().any(|ending| name.ends_with(ending)));
        known.map(|&(format, ..)| format).ok_or_else(|| {
            let endings = list(FORMATS.iter().map(|(_, name, endings)| format!("{} ({name})", endings[0])), "or");
            Diagnostic::new(format!("the name {} does not say which kind of report to write", path.display()))
                .help(format!("end it in {endings}"))
        })
    }
}
