//! What the XML formats share: parsing with a limit, and the places of errors and elements.

use roxmltree::{Document, Node, ParsingOptions};

use super::limits;
use crate::source::{Diagnostic, FileId, Span};

pub(super) fn parse(file: FileId, text: &str) -> Result<Document<'_>, Diagnostic> {
    parse_within(limits::XML_NODES, file, text)
}

fn parse_within(most_nodes: u32, file: FileId, text: &str) -> Result<Document<'_>, Diagnostic> {
    // The parser counts the document itself as a node.
    let options = ParsingOptions { nodes_limit: most_nodes + 1, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| {
        use roxmltree::Error::{DtdDetected, NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream};
        let (message, offset) = match error {
            NodesLimitReached => (format!("this file has more than the limit of {most_nodes} XML nodes"), 0),
            DtdDetected => {
                ("a document type declaration is not read; delete it".to_owned(), text.find("<!DOCTYPE").unwrap_or(0))
            }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Sources;

    fn refusal(most_nodes: u32, text: &str) -> Option<(String, usize)> {
        let error = parse_within(most_nodes, Sources::default().add("a.xml", text), text).err()?;
        Some((error.message.clone(), error.span()?.range().start))
    }

    #[test]
    fn a_file_may_have_as_many_nodes_as_the_limit() {
        let text = "<a><b c='d'/>e<!--f--></a>";
        assert_eq!(refusal(4, text), None);
        assert_eq!(refusal(3, text).unwrap().0, "this file has more than the limit of 3 XML nodes");
    }

    #[test]
    fn a_document_type_is_named() {
        let (message, offset) = refusal(9, "<!--a--><!DOCTYPE b><b/>").unwrap();
        assert!(message.starts_with("a document type") && offset == 8, "{message}");
    }
}
