//! The file formats, and which extension means which.

use std::path::Path;

use super::builder::Builder;
use super::decode::BadBytes;
use super::includes::Files;
use super::sequence::Excerpt;
use super::{alloy, auml, markdown, mas, mermaid, pdt, plantuml};
use crate::source::{Diagnostic, FileId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Mas,
    Auml,
    Jason,
    Pdt,
    PlantUml,
    Mermaid,
    Markdown,
    Alloy,
}

const EXTENSIONS: &[(&str, Format)] = &[
    ("mas", Format::Mas),
    ("auml", Format::Auml),
    ("pd", Format::Pdt),
    ("mas2j", Format::Jason),
    ("jcm", Format::Jason),
    ("asl", Format::Jason),
    ("puml", Format::PlantUml),
    ("plantuml", Format::PlantUml),
    ("pu", Format::PlantUml),
    ("iuml", Format::PlantUml),
    ("wsd", Format::PlantUml),
    ("mmd", Format::Mermaid),
    ("mermaid", Format::Mermaid),
    ("md", Format::Markdown),
    ("mdx", Format::Markdown),
    ("markdown", Format::Markdown),
    ("als", Format::Alloy),
];

/// Whether its name says that the file is a Petri net, and so no design.
pub(crate) fn is_net(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pnml"))
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        let extension = path.extension().unwrap_or_default();
        if is_net(path) {
            let error = Diagnostic::new(format!("{} is a Petri net, not a design", path.display()));
            return Err(error.help(format!("run `plancheck explore {}`", path.display())));
        }
        let known = EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        known.map(|&(_, format)| format).ok_or_else(|| {
            Diagnostic::new(format!("{} is not a kind of file that plancheck reads", path.display())).help(Self::help())
        })
    }

    /// Advice for someone whose files are of no known format.
    pub fn help() -> String {
        let extensions: Vec<_> = EXTENSIONS.iter().map(|(extension, _)| format!(".{extension}")).collect();
        format!("the known extensions are {}", extensions.join(", "))
    }

    /// PDT saves in the platform's code page without saying which, and its users cannot help that. In a page or a
    /// diagram, a bad byte most likely stands in prose.
    pub fn bad_bytes(self) -> BadBytes {
        if matches!(self, Format::Pdt | Format::Jason | Format::Alloy) || self.is_drawing() {
            BadBytes::Replace
        } else {
            BadBytes::Refuse
        }
    }

    /// Whether its files are written for a checker or a design tool.
    pub fn is_design(self) -> bool {
        matches!(self, Format::Mas | Format::Auml | Format::Pdt)
    }

    /// Whether its files are written to be looked at.
    pub fn is_drawing(self) -> bool {
        matches!(self, Format::PlantUml | Format::Mermaid | Format::Markdown)
    }

    /// Whether its files can name others to be read with them.
    pub fn has_includes(self) -> bool {
        !self.is_design()
    }

    pub fn read(self, files: &mut Files, file: FileId, builder: &mut Builder) {
        let text = &files.text(file);
        match self {
            Format::Mas => mas::read(file, text, builder),
            Format::Jason => builder.jason.push(file),
            Format::Auml => auml::read(file, files.sources.path(file), text, builder),
            Format::Pdt => pdt::read(file, text, builder),
            Format::PlantUml => plantuml::read(Excerpt::whole(file, text), None, files, builder),
            Format::Mermaid => mermaid::read(Excerpt::whole(file, text), None, files, builder),
            Format::Markdown => markdown::read(file, files, builder),
            Format::Alloy => builder.model(|names| alloy::read(file, files, names)),
        }
    }
}
