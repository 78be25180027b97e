//! What the XML formats share: parsing with a limit, and the places of errors and elements.

use roxmltree::{Document, Node, ParsingOptions};

use super::limits;
use crate::source::{Diagnostic, FileId, Span};

pub(super) fn parse(file: FileId, text: &str) -> Result<Document<'_>, Diagnostic> {
    let options = ParsingOptions { nodes_limit: limits::XML_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| {
        use roxmltree::Error::{NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream};
        let (message, offset) = match error {
            NodesLimitReached => (format!("this file has more than the limit of {} XML nodes", limits::XML_NODES), 0),
            UnclosedRootNode | UnexpectedEndOfStream => ("this file is cut short".to_owned(), text.trim_end().len()),
            _ => {
                let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
                (format!("this file is not well-formed XML: {cause}"), offset_of(error.pos(), text))
            }
        };
        Diagnostic::new(message).at(Span::new(file, offset..offset), "")
    })
}

fn offset_of(position: roxmltree::TextPos, text: &str) -> usize {
    let line_start: usize = text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
    line_start + text[line_start..].chars().take(position.col as usize - 1).map(char::len_utf8).sum::<usize>()
}

/// The `<` and the name that open an element.
pub(super) fn tag(file: FileId, element: Node) -> Span {
    let start = element.range().start;
    let written = &element.document().input_text()[start..];
    let length = written.find(|it: char| it.is_whitespace() || it == '/' || it == '>').unwrap_or(written.len());
    Span::new(file, start..start + length)
}
