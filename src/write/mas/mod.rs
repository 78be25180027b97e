//! A design as one `.mas` file.
//!
//! What was written in `.mas` is carried over as text, so it keeps its comments and whatever the language has. Only what
//! other formats declare is written from the model. Each reference stands where its file did, so that checks keep
//! their order. The rest stands where the first such file did, so that an agent from several files is in one piece.

mod blocks;
mod declarations;
mod expressions;

use super::tidy;
use crate::model::Constant;
use crate::read::syntax::{Item, Syntax};
use crate::read::{Input, is_mas};
use crate::source::{Diagnostic, Edit, FileId, LINE_ENDS, Names, Sources, Span};

/// The declarations that rename or hide parts of the protocols as they are read.
const SETTLING: [&str; 3] = ["label", "lifeline", "hide"];

/// Writes parts of a design, with line breaks but no indentation.
#[derive(Clone, Copy)]
pub(crate) struct Printer<'a> {
    pub names: &'a Names,
}

/// The whole design, in the standard layout. `changed` are the constants whose values are not those of their text.
pub fn mas(input: &Input, changed: &[&Constant]) -> Result<String, Diagnostic> {
    let Input { sources, design, .. } = input;
    let (printer, is_own) = (Printer { names: &design.names }, |file| is_mas(sources.path(file)));
    let new_value = |it: &&Constant| Edit { span: it.value.span, text: printer.expression(&it.value) };
    let mut edits = Vec::from_iter(changed.iter().map(new_value));
    let files = Vec::from_iter(sources.ids());
    if design.references.iter().any(|reference| !is_own(reference.name.span.file)) {
        edits.extend(settled(input, files.iter().copied().filter(|&file| is_own(file)))?);
    }
    let mut edited = sources.edited(&edits);
    let first_other = files.iter().copied().find(|&file| !is_own(file));
    let parts = files.chunk_by(|&one, &next| !is_own(one) && !is_own(next)).map(|run| match run[0] {
        file if is_own(file) => edited.remove(&file).unwrap_or_else(|| sources.text(file).to_owned()),
        first => {
            let is_in_run = |span: Span| (first..=run[run.len() - 1]).contains(&span.file);
            printer.declarations(design, &is_in_run, &|span| Some(first) == first_other && !is_own(span.file))
        }
    });
    let text = Vec::from_iter(parts).join("\n\n");
    Ok(tidy(&text, &syntax(Sources::default().add("", ""), &text)?))
}

/// Diagrams are written with their labels and lifelines settled, and that must not happen to them a second time. So
/// those declarations become comments, and the protocols in `files` are written as they are settled too.
fn settled(input: &Input, files: impl Iterator<Item = FileId>) -> Result<Vec<Edit>, Diagnostic> {
    let Input { sources, design, .. } = input;
    let files = files.map(|file| Ok((file, syntax(file, sources.text(file))?))).collect::<Result<Vec<_>, _>>()?;
    let settles = |item: &Item| SETTLING.contains(&item.keyword());
    if !files.iter().flat_map(|(_, syntax)| &syntax.items).any(settles) {
        return Ok(Vec::new());
    }
    let mut edits = Vec::new();
    for (file, Syntax { items, comments, .. }) in &files {
        for item in items.iter().filter(|item| settles(item) || item.keyword() == "protocol") {
            let mut lines = match settles(item) {
                true => {
                    let lines = sources.text(*file)[item.range.clone()].split(LINE_ENDS).filter(|it| !it.is_empty());
                    Vec::from_iter(lines.map(|line| format!("# {line}")))
                }
                false => comments.iter().filter(|it| item.range.contains(&it.start)).map(|it| it.text.into()).collect(),
            };
            let is_within = |span: Span| span.file == *file && item.range.contains(&span.range().start);
            lines.push(Printer { names: &design.names }.declarations(design, &is_within, &is_within));
            edits.push(Edit { span: Span::new(*file, item.range.clone()), text: lines.join("\n") });
        }
    }
    Ok(edits)
}

/// Text that was read, or written here, is wrong only if it passes one of the language's limits.
fn syntax(file: FileId, text: &str) -> Result<Syntax<'_>, Diagnostic> {
    Syntax::of(file, text)
        .map_err(|errors| Diagnostic::new(format!("the design cannot be written in `.mas`: {}", errors[0].message)))
}
